import os
import signal
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest

import earmark
from earmark import Annotation, AudioError, Cancelled, EarmarkWarning, Job
from earmark.analysis.threads import CORES
from earmark.audio import cache
from earmark.audio.files import find_sources
from earmark.workflows.batch.each import mark_each
from tests.support import let_files_age, run_earmark, voice, write


@pytest.fixture
def folder(tmp_path):
    for number in range(4):
        write(tmp_path / "in" / f"{number}.wav", voice(number, 2 + number))
    return tmp_path / "in"


def note_visit(visits, recording, job):
    visits.append(recording.path.name)
    return [Annotation(str(recording.path), recording.span, "x", score=0.5, details={"speed": 1.01})]


def test_a_second_run_does_only_new_and_changed_files(folder):
    def run(fingerprint="a"):
        visits = []
        let_files_age()
        return mark_each(find_sources(folder), partial(note_visit, visits), remember=fingerprint), sorted(
            visits
        )

    first, _ = run()
    assert run() == (first, [])
    write(folder / "1.wav", voice(9, 1))
    write(folder / "4.wav", voice(8, 1))
    (folder / "0.wav").rename(folder / "moved.wav")
    marks, visits = run()
    assert visits == ["1.wav", "4.wav"]
    assert marks[-1].recording == str(folder / "moved.wav")
    assert len(run("other settings")[1]) == 5


def test_a_cancelled_run_resumes(folder):
    let_files_age()
    done, visits = [], []
    job = Job(on_partial=lambda marks: (done.extend(marks), job.cancel()))
    sources = find_sources(folder) * 20
    with pytest.raises(Cancelled):
        mark_each(sources, partial(note_visit, []), job=job, remember="a")
    assert len(mark_each(sources[:4], partial(note_visit, visits), remember="a")) == 4
    assert done
    assert not {str(folder / name) for name in visits} & {mark.recording for mark in done}


def test_bad_files_stop_nothing_and_progress_only_grows(folder):
    (folder / "bad.wav").write_text("no sound")
    fractions = []
    with pytest.warns(EarmarkWarning, match=r"bad\.wav"):
        marks = earmark.index(folder, job=Job(on_progress=lambda fraction, _: fractions.append(fraction)))
    assert [mark.end for mark in marks] == [2, 3, 4, 5]
    assert fractions == sorted(fractions)
    assert fractions[-1] == pytest.approx(1)
    with pytest.raises(AudioError, match=r"bad\.wav"):
        earmark.index(folder / "bad.wav")


def test_a_path_that_cannot_even_be_looked_at_stops_nothing(folder):
    with pytest.warns(EarmarkWarning, match="Cannot read"):
        assert len(earmark.index([folder / f"{'x' * 300}.wav", folder])) == 4


@pytest.mark.skipif(CORES < 2, reason="needs two cores")
def test_large_compressed_files_are_indexed_by_helpers(folder, monkeypatch):
    earmark.index(folder)
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, (3_000_000, 2))
    path = write(folder / "large.flac", noise, 48_000, subtype="PCM_24")
    monkeypatch.setattr("earmark.workflows.recordings.build_index", lambda *_: pytest.fail("Indexed here"))
    assert len(earmark.index(folder)) == 5
    assert earmark.open_recording(path).facts.length == 3_000_000


def test_the_command_lists_bad_files_at_the_end(folder):
    (folder / "[bad].wav").touch()
    done = run_earmark("index", folder)
    assert done.returncode == 1
    assert "Indexed 4 recordings" in done.stderr
    assert done.stderr.endswith("[bad].wav is empty.\n")


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
def test_processes_share_a_cache_and_survive_one_being_killed(folder):
    for number in range(4, 24):
        write(folder / f"{number}.wav", voice(0, 2).repeat(20 + number))
    command = [sys.executable, "-m", "earmark", "index", folder]
    victim, *others = (subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(3))
    while not list(cache.root().rglob("*.index")) and victim.poll() is None:
        time.sleep(0.01)
    victim.send_signal(signal.SIGKILL)
    victim.wait()
    assert [process.wait() for process in others] == [0, 0]
    pictures = []
    for path in folder.iterdir():
        earmark.open_recording(path, Job(on_partial=pictures.append))
    assert pictures == []
    assert earmark.cache_usage().recordings == 24


def test_the_cap_drops_the_longest_unused_and_clearing_spares_other_files(folder):
    for path in [*sorted(folder.iterdir()), folder / "0.wav"]:
        earmark.open_recording(path)
        time.sleep(0.02)
    earmark.cap_cache(earmark.cache_usage().size - 1)
    kept = {path.name.split("-")[0] for path in cache.root().rglob("*.index")}
    assert len(kept) == 3
    assert earmark.open_recording(folder / "1.wav").key.split("-")[0] not in kept
    (cache.root() / "mine.txt").write_text("mine")
    assert "for 0 recordings" in run_earmark("cache", "--clear").stdout
    assert (cache.root() / "mine.txt").exists()


def test_indexing_keeps_within_the_cap(folder):
    earmark.index(folder / "3.wav")
    earmark.cap_cache(earmark.cache_usage().size + 1)
    for path in cache.root().rglob("*"):
        os.utime(path, (0, 0))
    earmark.index(folder / "2.wav")
    assert earmark.cache_usage().recordings == 1
