import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from earmark.model import EarmarkError, Jingle, Job, LimitError, UsageError
from earmark.storage import library
from earmark.workflows.search.find import find
from earmark.workflows.search.library import additions, is_library, load_jingles, read_library, write_library
from tests import support

JINGLES = [Jingle("News / 查找", support.tune(1), 16_000), Jingle("pips", support.tune(2, rate=8000), 8000)]


def test_a_library_comes_back_exactly_under_any_name(tmp_path):
    for _ in range(2):
        write_library(JINGLES, tmp_path / "shared")
    assert is_library(tmp_path / "shared") and not is_library(support.write(tmp_path / "a.wav", np.zeros(9)))
    for found, jingle in zip(read_library(tmp_path / "shared"), JINGLES, strict=True):
        assert (found.name, found.rate, found.samples.dtype) == (jingle.name, jingle.rate, np.float32)
        assert np.array_equal(found.samples, jingle.samples)


def test_a_version_1_library_opens():
    (jingle,) = read_library(Path(__file__).with_name("version-1.jingles"))
    assert (jingle.name, jingle.rate, len(jingle.samples)) == ("Été pip", 8000, 800)
    assert np.allclose(jingle.samples, np.sin(2 * np.pi * 1000 * np.arange(800) / 8000) / 2, atol=1e-6)


def test_a_library_replaces_no_recording_and_no_other_archive(tmp_path):
    with zipfile.ZipFile(tmp_path / "tapes.zip", "w") as archive:
        archive.writestr("a.wav", b"\0")
    for path in (support.write(tmp_path / "a.jingles", np.zeros(9), format="WAV"), tmp_path / "tapes.zip"):
        with pytest.raises(UsageError, match="never replaces"):
            write_library(JINGLES, path)


@pytest.mark.parametrize(
    ("listing", "cause"),
    [
        ({"version": 2}, "newer Earmark"),
        ({"version": 1, "jingles": [{"name": "a", "file": "../../absent"}]}, "damaged"),
        ({"version": 1, "jingles": [{"name": "a", "file": "earmark-jingles.json"}]}, "not a plain WAV"),
        ({"version": 1, "jingles": [{}] * 10_001}, "past the limit"),
    ],
)
def test_a_bad_library_is_refused_with_the_reason(tmp_path, listing, cause):
    with zipfile.ZipFile(tmp_path / "a", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("earmark-jingles.json", json.dumps(listing))
    with pytest.raises(EarmarkError, match=cause):
        read_library(tmp_path / "a")


@pytest.mark.parametrize(
    ("samples", "rate"),
    [([], 16_000), ([np.nan] * 9000, 16_000), (np.ones((2, 9000)), 16_000), (support.tune(1), 16)],
)
def test_a_library_that_could_not_be_read_again_is_not_written(tmp_path, samples, rate):
    with pytest.raises(UsageError, match="sting"):
        write_library([Jingle("sting", samples, rate)], tmp_path / "a.jingles")
    assert not list(tmp_path.iterdir())


def test_too_much_sound_is_refused(tmp_path, monkeypatch):
    write_library(JINGLES, tmp_path / "a")
    monkeypatch.setattr(library, "MOST_SAMPLES", 30_000)
    with pytest.raises(LimitError):
        read_library(tmp_path / "a")


def test_files_become_jingles_and_useless_ones_are_skipped(tmp_path):
    support.write(tmp_path / "news.flac", support.tune(1, rate=44_100), 44_100)
    support.write(tmp_path / "silence.wav", np.zeros(16_000))
    skipped = []
    (jingle,) = load_jingles([tmp_path], Job(on_skip=skipped.append))
    assert (jingle.name, round(jingle.length_seconds, 2)) == ("news", 1.5)
    assert "silence" in str(skipped[0])


def test_adding_replaces_nothing_and_repeats_nothing():
    assert additions([replace(JINGLES[0], name="before it was renamed")], JINGLES) == []
    namesake = replace(JINGLES[0], name="pips", samples=JINGLES[0].samples / 2)
    added = additions([JINGLES[1], namesake, namesake], JINGLES)
    assert [jingle.name for jingle in added] == ["pips (2)"]
    assert additions([namesake], JINGLES + added) == []


def test_find_takes_a_library(tmp_path):
    write_library(JINGLES, tmp_path / "a.jingles")
    recording = support.write(
        tmp_path / "a.wav", support.programme(12, [(3, support.tune(1)), (8, support.tune(2))])
    )
    hits = find(recording, tmp_path / "a.jingles")
    assert [(hit.label, round(hit.start, 1)) for hit in hits] == [("News / 查找", 3), ("pips", 8)]
