import os
import struct
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from earmark.model import SECOND, Cancelled, EarmarkError, Job, Source, Status, UsageError
from earmark.model.timecode import TimeFormat
from earmark.storage.labels.formats import FORMATS
from earmark.workflows.exchange.export import check_output, write_marks
from earmark.workflows.exchange.reading import read_marks
from earmark.workflows.recordings import open_recording
from tests import support
from tests.exchange.samples import MARKS, QUIET, SUFFIXES, mark, places


def test_rejected_marks_are_left_out_and_counted(tmp_path):
    result = write_marks([*MARKS, mark(5, 6, "no", status=Status.REJECTED)], tmp_path / "a.csv")
    assert str(result) == f"Wrote 3 marks to {tmp_path / 'a.csv'}, leaving out 1 rejected."
    assert places(read_marks(tmp_path / "a.csv")) == places(MARKS)


def test_csv_has_its_columns_without_marks_and_keeps_formulas_as_text(tmp_path):
    write_marks([], tmp_path / "a.csv", details=["delta_bic"])
    assert (tmp_path / "a.csv").read_text().startswith("recording,start,end,label,score,delta_bic,")
    labels = ["=1+1", "+1", "-a", "@b", "'=c", "'tis"]
    write_marks([mark(0, 1, label, comment=label) for label in labels], tmp_path / "a.csv")
    assert not any(
        cell[:1] in tuple("=+-@") for row in support.csv_rows(tmp_path / "a.csv") for cell in row.values()
    )
    assert [each.label for each in read_marks(tmp_path / "a.csv")] == labels


@pytest.mark.parametrize(
    ("name", "format", "expected"),
    [
        ("a.CSV", None, "csv"),
        ("a.txt", None, "audacity"),
        ("a.txt", "Raven", "raven"),
        ("a.Table.1.selections.txt", None, "raven"),
        ("a.textgrid", None, "textgrid"),
        ("a.log.csv", None, "log"),
    ],
)
def test_the_extension_picks_the_format(tmp_path, name, format, expected):
    assert check_output(tmp_path / name, format).name == expected


@pytest.mark.parametrize(
    ("name", "format", "cause"),
    [
        ("a.xlsx", None, "End it with"),
        ("a.csv", "word", "Choose from"),
        ("no/a.csv", None, "no folder"),
        (".", "csv", "a folder"),
    ],
)
def test_a_bad_output_is_found_before_the_work(tmp_path, name, format, cause):
    with pytest.raises(EarmarkError, match=cause):
        check_output(tmp_path / name, format)


@pytest.mark.parametrize("format", FORMATS)
def test_no_format_replaces_a_recording_under_any_name(tmp_path, format):
    original = support.write(tmp_path / "a.wav", support.tune(0))
    disguised = support.write(tmp_path / "b.csv", support.tune(1), format="FLAC")
    (tmp_path / "link.txt").symlink_to(original)
    before = original.read_bytes(), disguised.read_bytes()
    for target in (original, disguised, tmp_path / "link.txt"):
        with pytest.raises(UsageError):
            write_marks([mark(0, 1, "a", str(original))], target, format)
    assert (original.read_bytes(), disguised.read_bytes()) == before


@pytest.mark.parametrize(
    ("format", "said"),
    [
        ("csv", []),
        ("json", []),
        ("audacity", ["cannot hold: tiers, scores, comments, delta_bic."]),
        (
            "textgrid",
            ["cannot hold: scores, comments, delta_bic.", "cannot share “Jingles”", "cannot share “Notes”"],
        ),
        ("rttm", ["cannot hold: tiers, scores", "points, so 1 mark", "spaces, so 3 labels"]),
        ("raven", ["cannot hold: delta_bic."]),
    ],
)
def test_the_export_says_what_the_format_cannot_hold(tmp_path, format, said):
    notices = []
    result = write_marks(
        [*MARKS, mark(9, 9, "a", tier="Notes")], tmp_path / "a", format, job=Job(on_notice=notices.append)
    )
    assert list(result.notes) == notices
    assert all(part in notice for part, notice in zip(said, notices, strict=True))


def test_a_format_for_one_recording_gets_a_file_for_each(tmp_path):
    names = ["/x/2020/news.wav", "/x/2021/news.wav", "/x/sport.mp3", "/x/none.wav"]
    marks = [mark(number, 9, "a", name) for number, name in enumerate(names[:3])]
    sources = [Source(tmp_path / name) for name in names]
    result = write_marks(marks, tmp_path / "hits.txt", sources=sources)
    assert [path.name for path in result.paths] == [
        "hits.2020_news.txt",
        "hits.2021_news.txt",
        "hits.sport.txt",
    ]
    assert [read_marks(path, recordings=names)[0] for path in result.paths] == marks
    write_marks(marks[:1], tmp_path / "hits.txt", sources=sources)
    assert [len(read_marks(path)) for path in result.paths] == [1, 0, 0]


@pytest.mark.parametrize("format", ["csv", "json", "rttm", "raven"])
def test_a_whole_collection_comes_back_to_its_recordings(tmp_path, format):
    names = ["/x/2020/news.wav", "/x/2021/news.wav", "/x/a b.mp3", "/x/c.wav", "/x/c.mp3"]
    write_marks([mark(1, 2, "a", name) for name in names], tmp_path / "a", format)
    found = read_marks(tmp_path / "a", recordings=names)
    assert [each.recording for each in found] == names


def test_a_failed_or_cancelled_export_leaves_the_old_files(tmp_path, monkeypatch):
    marks = [mark(1, 2, "old", "/a.wav"), mark(1, 2, "old", "/b.wav")]
    write_marks(marks, tmp_path / "x.txt")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    newer = [replace(each, label="new") for each in marks]
    job = Job(on_progress=lambda fraction, _: fraction and job.cancel())
    with pytest.raises(Cancelled):
        write_marks(newer, tmp_path / "x.txt", job=job)

    def full(_):
        raise OSError(28, os.strerror(28))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(EarmarkError, match="No space"):
        write_marks(newer, tmp_path / "x.txt")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_airing_log_has_counts_totals_and_timecodes(tmp_path):
    marks = [
        mark(3600, 3602, "news", "/a.wav"),
        mark(10, 11.52, "news", "/a.wav"),
        mark(1, 2, "news", "/b.wav"),
    ]
    marks.append(mark(20, 22, "news", "/a.wav", status=Status.REJECTED))
    write_marks(marks, tmp_path / "a.log.csv", clock_starts={"/a.wav": 6 * 3600 * SECOND})
    first, second = support.csv_rows(tmp_path / "a.log.csv")
    assert (first["jingle"], first["recording"], first["count"], first["total_seconds"]) == (
        "news",
        "/a.wav",
        "2",
        "3.520",
    )
    assert first["timecodes"] == "0:00:10.000–0:00:11.520; 1:00:00.000–1:00:02.000"
    assert first["clock_times"].startswith("06:00:10.000–") and second["clock_times"] == ""
    write_marks(marks, tmp_path / "a.log.csv", time_format=TimeFormat.SMPTE_25)
    assert support.csv_rows(tmp_path / "a.log.csv")[0]["timecodes"].startswith("00:00:10:00–00:00:11:13")


def test_a_chapter_list_is_in_time_order(tmp_path):
    write_marks([mark(3600, 3700, "Sport"), mark(0, 3600, "News")], tmp_path / "a.chapters.txt", job=QUIET)
    assert (tmp_path / "a.chapters.txt").read_text() == "00:00:00.000 News\n01:00:00.000 Sport\n"


def noise(channels=2, seconds=2, rate=44_100):
    return np.random.default_rng(0).uniform(-1, 1, (seconds * rate, channels))


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        ("a.wav", "PCM_16"),
        ("a.flac", "PCM_24"),
        ("a.wav", "PCM_32"),
        ("a.wav", "FLOAT"),
        ("a.aiff", "DOUBLE"),
    ],
)
def test_a_clip_is_the_original_bit_for_bit(tmp_path, name, subtype):
    original = support.write(tmp_path / "été" / name, noise(), 44_100, subtype=subtype)
    marks = [mark(0.5, 1.25, "../news", str(original))]
    result = write_marks(marks, tmp_path / "clips", "clips", sources=[Source(original, channel=2)])
    assert result.paths == (tmp_path / "clips" / "a 00-00-00.500 _news.wav",)
    assert (soundfile.info(result.paths[0]).subtype, soundfile.info(result.paths[0]).samplerate) == (
        subtype,
        44_100,
    )
    assert np.array_equal(soundfile.read(result.paths[0])[0], soundfile.read(original)[0][22_050:55_125])


def test_clips_of_lossy_sound_skip_what_has_none_and_replace_nothing(tmp_path):
    original = support.encode(tmp_path / "a.mp3", support.programme(3, rate=32_000), 32_000, "libmp3lame")
    hit = mark(1, 2, "a", str(original))
    marks, skipped = (
        [hit, hit, mark(1, 1, "point", str(original)), mark(1, 2, "a", str(tmp_path / "gone.wav"))],
        [],
    )
    result = write_marks(marks, tmp_path, "clips", job=replace(QUIET, on_skip=skipped.append))
    assert [path.name for path in result.paths] == ["a 00-00-01.000 a.wav", "a 00-00-01.000 a (2).wav"]
    assert result.count == 2 and "1 mark got no clip" in result.notes[0] and "gone.wav" in str(skipped[0])
    clip = soundfile.read(result.paths[0], dtype="float32", always_2d=True)[0]
    assert np.array_equal(clip, open_recording(original).read(hit.span))


def test_a_marked_copy_keeps_sound_and_metadata_and_the_original(tmp_path):
    plain = support.write(tmp_path / "plain.wav", noise(), 44_100, subtype="PCM_24").read_bytes()
    bext = b"bext" + struct.pack("<I", 603) + b"A description".ljust(604, b"\0")
    original = tmp_path / "a.wav"
    original.write_bytes(
        b"RIFF" + struct.pack("<I", len(plain) - 8 + len(bext)) + b"WAVE" + bext + plain[12:]
    )
    before = original.read_bytes()
    write_marks([mark(0.5, 1, "first", str(original))], tmp_path / "b.wav")
    assert original.read_bytes() == before and (tmp_path / "b.wav").read_bytes()[8:].startswith(before[8:])
    result = write_marks([mark(1, 1, "second", str(tmp_path / "b.wav"))], tmp_path / "c.wav", job=QUIET)
    assert places(read_marks(tmp_path / "c.wav")) == [(1, 1, "second")]
    assert result.notes == ("The copy lacks 1 marker that b.wav has.",)


@pytest.mark.parametrize(("kind", "stated"), [("FLAC", None), ("RF64", None), ("WAV", 0), ("WAV", 4000)])
def test_a_marked_copy_of_other_kinds_of_file(tmp_path, kind, stated):
    original = support.write(tmp_path / "a", noise(), 44_100, format=kind)
    sound = soundfile.read(original)[0]
    if stated is not None:  # As a recorder leaves it that has crashed.
        whole = original.read_bytes()
        original.write_bytes(whole[:4] + bytes(4) + whole[8:40] + struct.pack("<I", stated) + whole[44:])
    write_marks([mark(0.5, 1, "a", str(original))], tmp_path / "b.wav")
    assert np.array_equal(soundfile.read(tmp_path / "b.wav")[0], sound)
    assert places(read_marks(tmp_path / "b.wav")) == [(0.5, 1, "a")]


def test_cues_are_found_behind_more_than_4_gb_of_sound(tmp_path):
    original = support.write(tmp_path / "a.wav", np.zeros(8), 48_000)
    whole = (
        write_marks([mark(40_000, 40_001, "late", str(original))], tmp_path / "b.wav").paths[0].read_bytes()
    )
    with (tmp_path / "long.wav").open("wb") as file:
        file.write(whole[:60])
        file.seek(2**32 + 60)
        file.write(whole[60:])
    assert places(read_marks(tmp_path / "long.wav")) == [(40_000, 40_001, "late")]
    (tmp_path / "long.wav").unlink()


@pytest.mark.parametrize("format", SUFFIXES)
def test_no_marks_make_a_file_that_reads_as_none(tmp_path, format):
    assert read_marks(write_marks([], tmp_path / "a", format).paths[0]) == []
