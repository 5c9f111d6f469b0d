import shutil
import subprocess
import sys

import pytest

from earmark.audio.identity import content_key
from earmark.gui.project import unnamed
from earmark.gui.project.recovery import RecoveryDialog
from earmark.gui.project.saving import SaveWatcher
from earmark.model import Source, Span, ticks
from earmark.model.timecode import TimeFormat
from earmark.storage.project import Project
from earmark.workflows.project import add_results
from earmark.workflows.whereabouts import Condition
from tests import support
from tests.gui.gestures import (
    open_file,
    pause,
    press,
    run_command,
    settle,
    wait_until,
)
from tests.review.making import hit, hold_up_saving, note, read_project

CRASH = """
import os
from PySide6.QtWidgets import QApplication
from earmark.gui.window import MainWindow
from tests.review.making import note

application = QApplication([])
window = MainWindow()
window.marks.add([note(1, 2, "before the crash")])
os._exit(0)
"""


@pytest.fixture
def recording(tmp_path):
    return support.write(tmp_path / "archive" / "a.wav", support.programme(6))


@pytest.fixture
def project(window, recording, monkeypatch):
    """The path of a named project that is open, and has one mark."""
    path = recording.with_name("p.earmark")
    open_file(window, recording)
    window.marks.add([note(1, 2, "mine", recording=str(recording))])
    monkeypatch.setattr(window.chooser, "choose_target", lambda *_: path)
    press(window, "Ctrl+S")
    return path


def take_offer(window, words):
    settle(window)
    (banner,) = [banner for banner in window.messages.banners if words in banner.text]
    banner.button.click()
    settle(window)


def test_unnamed_work_is_offered_back_after_a_crash(new_window):
    subprocess.run([sys.executable, "-c", CRASH], cwd=support.ROOT, check=True)
    window = new_window()
    take_offer(window, "1 mark in a.wav")
    assert window.marks.labels() == ["before the crash"]


def test_only_work_that_no_window_is_using_is_offered(window, new_window, recording):
    window.marks.add([note(1, 2)])
    other = new_window()
    open_file(other, recording)
    assert not other.messages.banners
    other.close()
    assert list(unnamed.folder().glob("*.earmark")) == [window.marks.path]


def test_a_new_project_keeps_the_unnamed_one_for_restoring(window):
    window.marks.add([note(1, 2)])
    press(window, "Ctrl+N")
    assert window.marks.count() == 0
    run_command(window, "project.restore")
    window.findChild(RecoveryDialog).accept()
    settle(window)
    assert window.marks.count() == 1


def test_with_nowhere_to_keep_unnamed_work_the_window_says_so(new_window, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(unnamed, "folder", lambda: tmp_path / "file" / "unnamed")
    window = new_window()
    assert "not being saved" in window.messages.banners[0].text
    assert window.marks.add([note(1, 2)])


def test_a_moved_project_opens_where_it_was_left(window, new_window, project, tmp_path):
    assert not list(unnamed.folder().iterdir())
    window.view.show(Span.from_seconds(1, 4))
    window.view.select(Span.from_seconds(2, 3))
    window.view.seek(ticks(2.5))
    window.commands["time.seconds"].trigger()
    window.close()
    moved = project.parent.rename(tmp_path / "moved")
    window = new_window()
    open_file(window, moved / "p.earmark")
    view = window.view
    assert view.name == window.marks.marks()[0].recording == str(moved / "a.wav")
    assert (view.viewport, view.selection) == (Span.from_seconds(1, 4), Span.from_seconds(2, 3))
    assert (view.playhead, view.time_format) == (ticks(2.5), TimeFormat.SECONDS)
    assert not window.messages.banners


@pytest.mark.parametrize("by_search", [True, False])
def test_a_renamed_recording_is_relinked(window, project, recording, tmp_path, monkeypatch, by_search):
    renamed = recording.rename(tmp_path / "renamed.wav")
    run_command(window, "project.check")
    assert window.marks.condition(str(recording)) is Condition.MISSING
    if by_search:
        monkeypatch.setattr(window.chooser, "choose_folder", lambda _: tmp_path)
        take_offer(window, "a.wav is missing")
    else:
        open_file(window, renamed)
    assert [entry.name for entry in window.marks.recordings()] == [window.view.name] == [str(renamed)]
    assert read_project(project)[0].recording == str(renamed)
    assert not window.messages.banners


def test_a_changed_recording_is_flagged_until_the_user_keeps_the_marks(window, project, recording):
    press(window, "Ctrl+N")
    support.write(recording, support.programme(6, seed=1))
    open_file(window, project)
    assert window.marks.condition(str(recording)) is Condition.CHANGED
    take_offer(window, "a.wav has changed")
    run_command(window, "project.check")
    assert window.marks.condition(str(recording)) is Condition.OK


def test_keeping_the_marks_shows_the_new_sound(window, project, recording):
    support.write(recording, support.programme(9, seed=1))
    run_command(window, "project.check")
    take_offer(window, "a.wav has changed")
    assert window.view.recording.span.length_seconds == 9


@pytest.mark.parametrize("how", ["project.relink", "project.locate", "open"])
def test_a_changed_recording_is_relinked_to_its_original(window, project, recording, monkeypatch, how):
    original = recording.rename(recording.with_name("old.wav"))
    support.write(recording, support.programme(7, seed=1))
    run_command(window, "project.check")
    monkeypatch.setattr(window.chooser, "choose_folder", lambda _: original.parent)
    monkeypatch.setattr(window.chooser, "choose_files", lambda *_: [original])
    open_file(window, original) if how == "open" else run_command(window, how)
    settle(window)
    assert window.marks.marks()[0].recording == window.view.name == str(original)
    assert not window.messages.banners


@pytest.mark.parametrize("swapped", [True, False])
def test_relinking_never_mixes_the_marks_of_two_recordings(window, project, recording, monkeypatch, swapped):
    open_file(window, other := support.write(recording.with_name("b.wav"), support.programme(7, seed=1)))
    window.marks.add([note(3, 4, "other", recording=str(other))])
    sound = other.read_bytes()
    recording.replace(other)
    if swapped:
        recording.write_bytes(sound)
    run_command(window, "project.check")
    monkeypatch.setattr(window.chooser, "choose_folder", lambda _: other.parent)
    run_command(window, "project.relink")
    paths = [str(recording), str(other)]
    assert [mark.recording for mark in read_project(project)] == (paths[::-1] if swapped else paths)


def test_a_project_is_moved_with_its_recordings_and_then_alone(window, project, tmp_path):
    press(window, "Ctrl+N")
    moved = project.parent.rename(tmp_path / "moved") / project.name
    before = moved.read_bytes()
    assert read_project(moved) and moved.read_bytes() == before
    window.marks.adopt(Project(moved))
    settle(window)
    press(window, "Ctrl+N")
    assert read_project(moved.rename(tmp_path / moved.name))[0].recording == str(moved.with_name("a.wav"))


def test_a_recording_that_was_analysed_but_never_shown_gets_its_whole_key(window, project, recording):
    other = support.write(recording.with_name("b.wav"), support.programme(6, seed=2))
    window.marks.add_recordings([Source(other)])
    settle(window)
    pause(0.06)
    key = content_key(other)
    window.marks.add([hit(1, recording=str(other))])
    wait_until(lambda: window.marks.recording(str(other)).key == key, timeout=30)


def test_results_of_a_command_appear_in_the_window(window, project, recording):
    add_results([hit(3, recording=str(recording))], project)
    wait_until(lambda: window.marks.count() == 2, timeout=20)


def test_recordings_that_come_with_a_project_join_it(window, project, recording):
    press(window, "Ctrl+N")
    open_file(window, support.write(recording.with_name("b.wav"), support.programme(2)), project)
    assert (window.marks.path, len(window.marks.recordings())) == (project, 2)


def test_an_edit_made_while_a_large_project_is_being_saved_goes_along(window, project, monkeypatch):
    window.marks.project.most_awaited = 0
    monkeypatch.setattr(window.chooser, "choose_target", lambda *_: project.with_name("copy.earmark"))
    window.commands["project.save_as"].trigger()
    window.marks.add([note(3, 4, "meanwhile")])
    settle(window)
    assert window.marks.path.name == "copy.earmark" and len(read_project(window.marks.path)) == 2


def test_slow_saving_is_shown(window, project, monkeypatch):
    sign, slow_disk = window.findChild(SaveWatcher).sign, hold_up_saving(monkeypatch)
    window.marks.propose([hit(3)], tier="Jingles", recordings=[])
    wait_until(sign.isVisible)
    slow_disk.set()
    settle(window)
    assert not sign.isVisible() and len(read_project(project)) == 2


def test_a_damaged_project_leaves_the_open_one_alone(window, project):
    damaged = shutil.copy(project, project.with_name("damaged.earmark"))
    damaged.write_bytes(project.read_bytes().replace(b"mine", b"mime"))
    open_file(window, damaged)
    assert "damaged" in window.messages.history[-1]
    assert (window.marks.path, window.marks.labels()) == (project, ["mine"])
