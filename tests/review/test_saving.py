"""Edits that are saved in the background."""

import sqlite3

import pytest

from earmark.model import Status
from earmark.storage.project import Project
from earmark.storage.project.database import Database
from earmark.storage.project.edits import marks
from earmark.workflows.project import add_marks
from tests.review.making import A, hit, hold_up_saving, note, read_project, rows


@pytest.fixture
def path(store, tmp_path):
    store.adopt(Project(tmp_path / "p.earmark", create=True))
    store.add([note(0, 1, "mine")])
    return store.path


def find(store, *starts):
    assert store.propose(list(map(hit, starts)), tier="Jingles", recordings=[A])


def test_results_do_not_wait_for_the_disk_but_a_decision_does(store, path, monkeypatch):
    disk = hold_up_saving(monkeypatch)
    find(store, 10)
    find(store, 10, 20)
    assert (store.count(), len(read_project(path))) == (3, 1)
    disk.set()
    store.set_status([store.marks()[-1].id], Status.REJECTED)
    assert read_project(path) == store.marks()


def test_results_that_pile_up_are_saved_together(store, path, monkeypatch):
    disk, commits, commit = hold_up_saving(monkeypatch), [], Database.commit
    monkeypatch.setattr(Database, "commit", lambda *given: commits.append(commit(*given)))
    for count in range(1, 20):
        find(store, *range(10, 10 + 5 * count, 5))
    disk.set()
    store.settle()
    assert len(commits) <= 2
    store.undo()
    assert read_project(path) == store.marks() and (store.count(), store.failures) == (19, [])


def test_a_large_edit_is_confirmed_only_once_it_is_saved(store, path, monkeypatch):
    disk, saved, store.project.most_awaited = hold_up_saving(monkeypatch), [], 5
    store.add(map(hit, range(6)))
    store.when_saved(lambda: saved.append(len(read_project(path))))
    store.sync()
    assert not saved
    disk.set()
    store.settle()
    assert saved == [7]


def test_what_fails_to_be_saved_is_taken_back_with_all_that_followed(store, path, monkeypatch):
    store.add([note(2, 3, "undone")])
    store.undo()
    before, confirmed = rows(store.project), []
    with monkeypatch.context() as patch:
        disk = hold_up_saving(patch, sqlite3.OperationalError("no room"))
        store.set_floor("Jingles", 0.95)
        find(store, 10)
        find(store, 20)
        store.when_saved(lambda: confirmed.append(True))
        disk.set()
        store.settle()
    assert len(store.failures) == 1 and not confirmed
    assert (rows(store.project), store.redo_text) == (before, "Add Marks")
    store.redo()
    with Project(path) as saved:
        assert (rows(saved), saved.floors) == (rows(store.project), {"Jingles": 0.95})


def test_results_that_wait_their_turn_never_overwrite_another_windows_edit(store, path, monkeypatch, qtbot):
    disk, commit = hold_up_saving(monkeypatch), Database.commit

    def commit_then_be_overtaken(database, first):
        monkeypatch.setattr(Database, "commit", commit)
        commit(database, first)
        with Project(path) as other, other.edit("Add") as draft:
            marks.add(draft, [note(5, 6, "theirs")])

    monkeypatch.setattr(Database, "commit", commit_then_be_overtaken)
    find(store, 10)
    qtbot.waitUntil(store.project.saving.running)
    find(store, 20)
    disk.set()
    store.settle()
    store.sync()
    assert "another program changed it" in store.failures[0]
    assert store.marks() == read_project(path) == [note(0, 1, "mine"), note(5, 6, "theirs"), hit(10)]


def test_a_large_project_takes_in_other_edits_in_the_background(store, path):
    store.project.most_awaited = 1
    add_marks([note(5, 6, "theirs")], path)
    store.sync()
    assert store.count() == 1
    store.add([note(7, 8, "later")])
    store.settle()
    assert store.marks() == read_project(path) and store.count() == 3


def test_closing_waits_for_the_disk(store, path):
    find(store, 10)
    store.set_view("place", 7)
    store.close()
    with Project(path) as saved:
        assert (len(saved.contents.marks), saved.view["place"]) == (2, 7)
