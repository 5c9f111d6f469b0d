import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from earmark.model import Source, Status, Tier
from earmark.storage.project import Filter, Project, ProjectError, is_project
from earmark.storage.project.contents import as_jingle, as_tier
from earmark.storage.project.edits import marks
from earmark.workflows.project import add_results
from tests.review.making import A, B, furnish, hit, note, places, read_project, rows
from tests.support import ROOT

# Each edit adds 50 marks under one label, and prints that label once the edit is confirmed.
EDITOR = """
import itertools, resource, sys
from pathlib import Path
from earmark.storage.project import Project, ProjectError
from earmark.storage.project.edits import marks
from tests.review.making import note

project = Project(Path(sys.argv[1]), create=True)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[4]), -1))
for number in range(int(sys.argv[3])):
    label = f"{sys.argv[2]}{number}"
    try:
        with project.edit("Add") as draft:
            marks.add(draft, [note(start, start + 1, label) for start in range(50)])
    except ProjectError as error:
        sys.exit(f"{len(project.contents.marks)} in memory. {error}")
    print(label, flush=True)
"""
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs the resource module")


def editor(path, name, edits=10**6, room=-1):
    command = [sys.executable, "-c", EDITOR, str(path), name, str(edits), str(room)]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def whole_edits(path):
    labels, counts = np.unique([mark.label for mark in read_project(path)], return_counts=True)
    assert set(counts) == {50}
    return set(labels)


def save_as(project, path):
    (snapshot := project.snapshot()).write(path)
    assert project.move_to(path, snapshot)


def tamper(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)


def test_version_1_opens(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("version-1.earmark"), tmp_path))
    recording = tmp_path / "été 查找.wav"
    recording.touch()
    with Project(path) as project:
        contents, name = project.contents, str(recording)
        assert contents.find(Filter()) == [
            hit(1, recording=name, details={"delta_bic": -12.5, "check": "not verified"}),
            note(3, 3, "point", recording=name),
            hit(5, recording=name, status=Status.REJECTED, comment="it's <b>speech</b>"),
        ]
        assert contents.entries()[0].source == Source(recording, 2, 1)
        assert as_tier(contents.tier_rows()[0]) == Tier("Chapters", "#0072b2", hidden=True, locked=True)
        assert [as_jingle(row).samples[1] for row in contents.jingles.values()] == [-0.75]
        assert [row[1:] for row in contents.kept.values()] == [("voice", "Host", b"\0\1\2")]
        assert project.view == {"time_format": "smpte25", "floors": {"Jingles": 0.5}}
    assert add_results([hit(9, recording=name)], path) == 0


@posix
def test_killing_the_process_loses_no_confirmed_edit(tmp_path):
    path, confirmed = tmp_path / "p.earmark", set()
    for attempt in range(4):
        with editor(path, f"run {attempt}: ") as process:
            confirmed.add(process.stdout.readline().strip())
            time.sleep(0.011 * (attempt + 1))
            process.kill()
            confirmed.update(process.stdout.read().splitlines())
        assert confirmed <= whole_edits(path)


@posix
def test_a_full_disk_fails_one_edit_and_keeps_the_rest(tmp_path):
    path = tmp_path / "p.earmark"
    confirmed, complaint = editor(path, "", room=100_000).communicate()
    assert whole_edits(path) == set(confirmed.split())
    assert complaint.startswith(
        f"{50 * len(confirmed.split())} in memory. Cannot save to {path}: the disk is full"
    )


@posix
def test_two_processes_create_and_edit_one_project(tmp_path):
    path = tmp_path / "p.earmark"
    outputs = [process.communicate() for process in [editor(path, name, 25) for name in "ab"]]
    assert [complaint for _, complaint in outputs] == ["", ""]
    assert len(whole_edits(path)) == 50


def test_a_second_window_sees_edits_and_undo_never_overwrites_them(tmp_path, store):
    path = tmp_path / "p.earmark"
    store.adopt(Project(path, create=True))
    (first,) = store.add([note(0, 1, "first")])
    store.add([note(2, 3, "second")])
    with Project(path) as other, other.edit("Relabel") as draft:
        marks.set_text(draft, [first], "label", "theirs")
    store.sync()
    assert store.labels() == ["second", "theirs"]
    store.undo()
    store.undo()
    assert "another window" in store.failures[0]
    assert store.marks() == read_project(path) == [note(0, 1, "theirs")]


def test_a_project_that_another_program_has_locked_is_synced_later(tmp_path, store):
    path = tmp_path / "p.earmark"
    store.adopt(Project(path, create=True))
    store.add([hit(0, score=0.4)])
    store.set_floor("Jingles", 0.5)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        store.sync()
    assert (len(read_project(path)), store.failures) == (1, [])
    store.sync()
    store.settle()
    assert read_project(path) == []


@pytest.mark.parametrize(
    ("harm", "reason"),
    [
        (lambda path: tamper(path, "PRAGMA user_version = 2"), "newer Earmark"),
        (lambda path: tamper(path, "PRAGMA application_id = 7"), "no Earmark project"),
        (lambda path: tamper(path, "UPDATE mark SET start = 0"), "checksum"),
        (lambda path: tamper(path, "UPDATE mark SET start = 'x', checksum = NULL"), "wrong type"),
        (lambda path: tamper(path, "UPDATE mark SET details = '[]', checksum = NULL"), "details"),
        (lambda path: tamper(path, "UPDATE mark SET status = 'maybe', checksum = NULL"), "damaged"),
        (lambda path: tamper(path, "UPDATE mark SET end = -1, checksum = NULL"), "times"),
        (lambda path: tamper(path, "DELETE FROM tier"), "no recording or tier"),
        (
            lambda path: tamper(path, "CREATE TRIGGER t AFTER INSERT ON mark BEGIN DELETE FROM mark; END"),
            "tables",
        ),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
        (lambda path: path.write_bytes(b"RIFF" * 999), "no Earmark project"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason_and_left_untouched(tmp_path, harm, reason):
    path = furnish(tmp_path / "p.earmark")
    harm(path)
    before = path.read_bytes()
    for use in (read_project, lambda path: add_results([hit(0)], path)):
        with pytest.raises(ProjectError, match=reason):
            use(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_fuzzed_file_is_refused_or_reads_as_it_was(tmp_path):
    path = furnish(tmp_path / "p.earmark")
    sound, chance, refused = path.read_bytes(), random.Random(4), 0
    with Project(path) as project:
        expected = rows(project), project.view
    used = [place for place in range(len(sound)) if any(sound[place : place + 2])]
    for _ in range(600):
        data = bytearray(sound)
        for place in chance.sample(used, chance.choice([1, 1, 3])):
            data[place] = chance.choice(
                [0, 255, chance.randrange(256), data[place] ^ 1 << chance.randrange(8)]
            )
        path.write_bytes(data)
        try:
            with Project(path) as project:
                assert (rows(project), project.view) == expected
        except ProjectError:
            refused += 1
        assert path.read_bytes() == data
    assert refused > 300


def test_other_programs_may_edit_rows_if_they_clear_the_checksum(tmp_path):
    path = furnish(tmp_path / "p.earmark")
    tamper(path, "UPDATE mark SET label = 'news', checksum = NULL WHERE label = 'ident'")
    assert [mark.label for mark in read_project(path)] == ["news", "point", "news"]


def test_results_are_added_again_without_doubling(tmp_path):
    path = tmp_path / "a #1?.earmark"
    first = [hit(0), hit(0, label="sting"), hit(0, recording=B), note(5, 6, "mine")]
    assert add_results(first, path) == 4
    add_results(first, path)
    assert is_project(path)
    assert len(read_project(path)) == 4
    add_results([], path, sources=[Source(Path(A))], labels=["ident"])
    assert places(read_project(path)) == [(0, 2, "sting"), (5, 6, "mine"), (0, 2, "ident")]


def test_save_as_keeps_the_history_and_spares_other_files(tmp_path, store):
    store.add([hit(0)])
    recording = tmp_path / "a.wav"
    recording.write_bytes(b"RIFF")
    with pytest.raises(ProjectError, match="no Earmark project"):
        save_as(store.project, recording)
    assert recording.read_bytes() == b"RIFF"
    save_as(store.project, tmp_path / "p.earmark")
    assert read_project(tmp_path / "p.earmark") == [hit(0)]
    store.undo()
    assert read_project(tmp_path / "p.earmark") == []


def test_work_survives_the_loss_of_the_open_file(tmp_path, store):
    path = tmp_path / "p.earmark"
    store.adopt(Project(path, create=True))
    store.add([hit(0)])
    path.unlink()
    assert not store.add([hit(10)])
    save_as(store.project, path)
    assert store.add([hit(20)])
    assert read_project(path) == [hit(0), hit(20)]


def test_details_that_look_like_json_come_back_as_they_were(tmp_path):
    details = [{}, {"a": "}\n{", "b": "},{"}, {}, {"}\0{": 1.5, "c": "\n"}]
    add_results([hit(10 * n, details=each) for n, each in enumerate(details)], tmp_path / "a.earmark")
    assert [mark.details for mark in read_project(tmp_path / "a.earmark")] == details
