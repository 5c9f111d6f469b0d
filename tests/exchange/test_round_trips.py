"""What is written is read again, by Earmark and by other people's libraries."""

import csv
import json
import re
from collections import Counter
from dataclasses import replace

import av
import numpy as np
import pytest
from hypothesis import assume, given, strategies

from earmark.storage.labels.formats import FORMATS
from earmark.storage.labels.reading import read_labels
from earmark.workflows.exchange.export import write_marks
from earmark.workflows.exchange.reading import read_marks
from tests import support
from tests.exchange.samples import MARKS, QUIET, RECORDING, SUFFIXES, annotations, mark, places

lists = strategies.lists(annotations, max_size=4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("round-trips")


def written(marks, folder, format):
    return write_marks(marks, folder / f"out{FORMATS[format].suffixes[0]}", format, job=QUIET).paths[0]


def assert_same_places(found, marks, tolerance, spelling=str):
    left = list(found)
    for each in sorted(marks, key=lambda each: each.span):
        near = [
            other
            for other in left
            if spelling(other.label) == spelling(each.label)
            and abs(other.start - each.start) <= tolerance
            and abs(other.end - each.end) <= 3 * tolerance
        ]
        assert near, (each, left)
        left.remove(min(near, key=lambda other: abs(other.end - each.end)))
    assert not left


@given(lists)
def test_json_holds_everything_exactly(folder, marks):
    assert read_marks(written(marks, folder, "json")) == marks


@given(lists, strategies.sampled_from(["csv", "excel"]))
def test_csv_holds_everything_to_the_sample(folder, marks, format):
    found = read_marks(written(marks, folder, format))
    assert [replace(each, span=old.span) for each, old in zip(found, marks, strict=True)] == marks
    assert_same_places(found, marks, 1e-6)


@pytest.mark.parametrize(
    ("format", "tolerance"),
    [("audacity", 1e-6), ("textgrid", 1e-6), ("raven", 1e-6), ("eaf", 6e-4), ("vtt", 6e-4), ("srt", 6e-4)],
)
@given(marks=lists)
def test_times_and_labels_come_back(folder, format, tolerance, marks):
    # Audacity has no quoting, so this one kind of label is taken for a spreadsheet's.
    assume(format != "audacity" or not any(re.fullmatch(r'".*"".*"', each.label, re.S) for each in marks))
    title, found, _ = read_labels(written(marks, folder, format))
    assert title == FORMATS[format].title or not marks
    spelling = str if format in ("textgrid", "eaf") else lambda label: " ".join(label.split())
    assert_same_places(found, marks, tolerance, spelling)


@given(lists)
def test_rttm_keeps_distinct_speakers_distinct(folder, marks):
    found = read_marks(written(marks, folder, "rttm"))
    pairs = {(old.label, new.label) for old, new in zip(marks, found, strict=True)}
    assert len(pairs) == len({old for old, _ in pairs}) == len({new for _, new in pairs})
    assert_same_places(found, marks, 6e-4, lambda _: "")


@given(lists)
def test_wav_cues_come_back_to_the_sample(folder, marks):
    original = support.write(folder / "original.wav", np.zeros(101), 44_100, subtype="PCM_U8")
    marks = [replace(each, recording=str(original)) for each in [*marks, MARKS[0]]]
    (folder / "out.wav").unlink(missing_ok=True)
    found = read_marks(written(marks, folder, "wav"))
    assert Counter((each.span.samples(44_100), each.label, each.comment) for each in found) == Counter(
        (each.span.samples(44_100), each.label, each.comment) for each in marks
    )


@given(lists)
def test_praatio_reads_any_textgrid(folder, marks):
    from praatio import textgrid

    grid = textgrid.openTextgrid(str(written(marks, folder, "textgrid")), True, reportingMode="error")
    assert grid.validate()
    intervals = [entry for tier in grid.tiers for entry in tier.entries if len(entry) == 2 or entry.label]
    assert len(intervals) == len(marks)


@given(lists)
def test_pympi_finds_no_overlap_in_any_eaf_tier(folder, marks):
    import pympi

    document = pympi.Eaf(str(written(marks, folder, "eaf")), suppress_version_warning=True)
    tiers = [sorted(document.get_annotation_data_for_tier(name)) for name in document.get_tier_names()]
    assert sorted(label for tier in tiers for *_, label in tier) == sorted(each.label for each in marks)
    for tier in tiers:
        times = [time for start, end, _ in tier for time in (start, end)]
        assert times == sorted(times) and all(start < end for start, end, _ in tier)
    assert dict(document.properties)["lastUsedAnnotationId"] == str(len(marks))


def by_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[:6] == ["recording", "start", "end", "label", "score", "delta_bic"]
    return [(float(row["start"]), float(row["end"]), row["label"].removeprefix("'")) for row in rows]


def by_json(path):
    return [(row["start"], row["end"], row["label"]) for row in json.loads(path.read_bytes())["marks"]]


def by_splitting(path):
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()]
    return [(float(start), float(end), label) for start, end, label in rows]


def by_praatio(path):
    from praatio import textgrid

    return [tuple(entry) for tier in textgrid.openTextgrid(str(path), False).tiers for entry in tier.entries]


def by_pympi(path):
    import pympi

    document = pympi.Eaf(str(path), suppress_version_warning=True)
    assert document.get_linked_files()[0]["MEDIA_URL"] == f"file://{RECORDING}"
    found = [row for name in document.get_tier_names() for row in document.get_annotation_data_for_tier(name)]
    return [(start / 1000, end / 1000, label) for start, end, label in found]


def by_pyannote(path):
    from pyannote.database.util import load_rttm

    turns = load_rttm(path)["été_1"].itertracks(yield_label=True)
    return [(turn.start, turn.end, name.replace("_", " ")) for turn, _, name in turns]


def by_pandas(path):
    import pandas

    table = pandas.read_csv(path, sep="\t")
    assert set(table["Begin File"]) == {"été 1.wav"}
    labels = table["Annotation"].str.removeprefix("'")
    return list(zip(table["File Offset (s)"], table["End Time (s)"], labels, strict=True))


def by_webvtt(path):
    import html

    import webvtt

    def seconds(time):
        return time.in_seconds() + time.milliseconds / 1000

    return [
        (seconds(c.start_time), seconds(c.end_time), html.unescape(c.text)) for c in webvtt.read(str(path))
    ]


def by_pysubs2(path):
    import html

    import pysubs2

    return [
        (cue.start / 1000, cue.end / 1000, html.unescape(cue.plaintext)) for cue in pysubs2.load(str(path))
    ]


def by_ffmpeg(path):
    with av.open(str(path), format="ffmetadata") as container:
        return [
            (*(float(each[edge] * each["time_base"]) for edge in ("start", "end")), each["metadata"]["title"])
            for each in container.chapters()
        ]


@pytest.mark.parametrize(
    ("format", "read"),
    [
        ("csv", by_csv),
        ("json", by_json),
        ("audacity", by_splitting),
        ("textgrid", by_praatio),
        ("eaf", by_pympi),
        ("rttm", by_pyannote),
        ("raven", by_pandas),
        ("vtt", by_webvtt),
        ("srt", by_pysubs2),
        ("ffmetadata", by_ffmpeg),
    ],
)
def test_other_libraries_read_the_export(tmp_path, format, read):
    found = read(written(MARKS, tmp_path, format))
    assert sorted((round(start, 3), round(end, 3), label) for start, end, label in found) == places(MARKS)


def test_wavinfo_reads_the_cues(tmp_path):
    import wavinfo

    original = support.write(tmp_path / "a.wav", np.zeros(48_000), 48_000)
    marks = [mark(0.25, 0.5, "été", str(original), comment="note"), mark(0.75, 0.75, "point", str(original))]
    cues = wavinfo.WavInfoReader(str(written(marks, tmp_path, "wav")), info_encoding="utf-8").cues
    assert list(cues.each_cue()) == [(1, 12_000), (2, 36_000)]
    assert [cues.label_and_note(1), cues.label_and_note(2)] == [("été", "note"), ("point", None)]
    assert [cues.range(1), cues.range(2)] == [12_000, None]


def test_a_speaker_and_their_words_survive_webvtt(tmp_path):
    import webvtt

    turn = mark(1, 2, "Voice 1", "", tier="Speakers", comment="Good evening")
    path = written([turn], tmp_path, "vtt")
    assert read_marks(path) == [turn]
    assert webvtt.read(str(path))[0].voice == "Voice 1"


@pytest.mark.parametrize("format", SUFFIXES)
def test_times_before_the_recording_are_never_written(tmp_path, format):
    path = written([mark(-7, 2, "a")], tmp_path, format)
    assert not re.search(rb"-7(\.0|000)", path.read_bytes())
    assert places(read_marks(path)) == [(0, 2, "a")]
