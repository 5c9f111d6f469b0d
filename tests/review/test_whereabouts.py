"""Projects and recordings that have moved or changed."""

import random
import sys
import time

import pytest

from earmark.model import Job
from earmark.storage.project import Project
from earmark.workflows.project import add_results
from earmark.workflows.whereabouts import Condition, condition, files_under, find_moved
from tests.review.making import hit, read_project


@pytest.fixture
def archive(tmp_path):
    """A project with two recordings of one size. On Linux, the second's name is not UTF-8."""
    folder = tmp_path / "archive"
    (folder / "audio").mkdir(parents=True)
    files = [
        folder / "audio" / name for name in ("a.wav", "\udce9.wav" if sys.platform == "linux" else "é.wav")
    ]
    for seed, file in enumerate(files):
        file.write_bytes(random.Random(seed).randbytes(200_000))
    add_results([hit(0, recording=str(file)) for file in files], folder / "p.earmark")
    return folder, files


def test_a_project_moves_with_its_recordings_or_alone(archive, tmp_path):
    folder, files = archive
    moved = folder.rename(tmp_path / "elsewhere")
    expected = [str(moved / "audio" / file.name) for file in files]
    assert [mark.recording for mark in read_project(moved / "p.earmark")] == expected
    add_results([], moved / "p.earmark")
    alone = (moved / "p.earmark").rename(tmp_path / "p.earmark")
    assert [mark.recording for mark in read_project(alone)] == expected


def test_missing_recordings_are_found_by_content_not_by_name(archive, tmp_path):
    folder, files = archive
    (tmp_path / "new" / "deep").mkdir(parents=True)
    swapped = [
        file.rename(tmp_path / "new" / "deep" / other.name)
        for file, other in zip(files, files[::-1], strict=True)
    ]
    with Project(folder / "p.earmark") as project:
        recordings = list(project.contents.recordings.values())
    assert {condition(row, Job()) for row in recordings} == {Condition.MISSING}
    found = find_moved(recordings, files_under(tmp_path / "new"), Job())
    assert found == dict(zip(map(str, files), map(str, swapped), strict=True))


def test_a_file_that_only_looks_alike_is_not_relinked(archive, tmp_path):
    folder, (lost, _) = archive
    data = bytearray(lost.read_bytes())
    data[20_000] ^= 1
    time.sleep(0.02)
    (tmp_path / "twin.wav").write_bytes(data)
    lost.unlink()
    with Project(folder / "p.earmark") as project:
        assert find_moved([project.contents.recording(str(lost))], [tmp_path / "twin.wav"], Job()) == {}


def test_a_changed_recording_is_flagged_and_a_touched_one_is_not(archive):
    folder, (touched, changed) = archive
    time.sleep(0.02)
    touched.touch()
    changed.write_bytes(changed.read_bytes()[::-1])
    with Project(folder / "p.earmark") as project:
        found = [condition(row, Job()) for row in project.contents.recordings.values()]
    assert found == [Condition.OK, Condition.CHANGED]
