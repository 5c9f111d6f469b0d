import threading
from dataclasses import replace

import av
import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from earmark.gui.shell.tracks import TrackDialog
from earmark.model import Annotation, Source, Span, ticks
from earmark.workflows import recordings
from earmark.workflows.project import add_results
from tests.gui.gestures import (
    PLAIN,
    drag,
    open_file,
    press,
    run_command,
    settle,
    wait_until,
)
from tests.gui.window.material import pixels, rgb
from tests.support import programme, write


def names(window):
    return [entry.source.path.name for entry in window.marks.recordings()]


def write_streams(path, *tracks):
    """Each track is a list of (start in seconds, samples at 16 kHz)."""
    with av.open(str(path), "w") as container:
        streams = [container.add_stream("pcm_f32le", rate=16_000, layout="mono") for _ in tracks]
        for stream, parts in zip(streams, tracks, strict=True):
            for start, samples in parts:
                for at in range(0, len(samples), 1600):
                    frame = av.AudioFrame.from_ndarray(samples[None, at : at + 1600], "flt", "mono")
                    frame.sample_rate, frame.pts = 16_000, start * 16_000 + at
                    container.mux(stream.encode(frame))
    return path


def test_a_recording_opens_by_menu_by_drop_and_from_the_recent_files(window, show, other_show, monkeypatch):
    assert not window.timeline.isVisible()
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(show)], ""))
    press(window, "Ctrl+O")
    settle(window)
    assert window.timeline.isVisible()
    assert window.windowTitle().startswith("show.wav")
    assert window.status.facts.text() == "22.05 kHz · stereo · 0:00:30"

    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(other_show)])
    actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPoint(600, 400), actions, data, Qt.MouseButton.LeftButton, PLAIN)
        QApplication.sendEvent(window, event)
        assert event.dropAction() == Qt.DropAction.CopyAction
    settle(window)
    assert window.view.source.path == other_show

    menu = window.commands.menu("File/Open Recent")
    menu.aboutToShow.emit()
    menu.actions()[1].trigger()
    settle(window)
    assert window.view.source.path == show
    assert names(window) == ["show.wav", "other.wav"]


@pytest.mark.parametrize(("content", "cause"), [(b"", "is empty"), (b"\0\1" * 500, "not audio")])
def test_a_bad_file_gets_a_message_and_changes_nothing(opened, show, tmp_path, content, cause):
    (bad := tmp_path / "<b>bad.wav").write_bytes(content)
    drag(opened.timeline.waveform, 1, 2)
    open_file(opened, bad)
    assert str(bad) in opened.messages.banners[-1].text
    assert cause in opened.messages.banners[-1].text
    assert (opened.view.source.path, names(opened), opened.recent.paths) == (show, ["show.wav"], [show])
    assert opened.view.selection


@pytest.fixture
def halfway(monkeypatch):
    """Opening stops at half of the recording until the event is set."""
    go_on, real = threading.Event(), recordings.open_recording

    def slowly(source, job):
        whole = real(source, job.without_partials())
        half = replace(whole.facts, length=whole.facts.length // 2)
        job.on_partial(replace(whole, key="", facts=half, expected_length=whole.facts.length))
        while not go_on.wait(0.01):
            job.check()
        return whole

    monkeypatch.setattr(recordings, "open_recording", slowly)
    return go_on


def test_the_picture_fills_in_while_the_window_stays_usable(window, show, halfway):
    lane = window.timeline.waveform
    window.opener.open_paths([show])
    wait_until(lambda: window.view.recording and lane.isVisible())

    def inked():
        columns = (pixels(lane) == rgb(lane.colours.waveform)).all(axis=2).any(axis=0)
        return np.flatnonzero(columns)[-1] / lane.width()

    assert inked() == pytest.approx(0.5, abs=0.01)
    drag(lane, 3, 4)
    window.go_to(str(show), Span.from_seconds(25, 26))
    assert window.view.playhead < ticks(5)
    halfway.set()
    settle(window)
    assert inked() > 0.99
    assert window.view.selection.start_seconds == pytest.approx(3)
    assert window.view.playhead == ticks(25)


def test_cancelling_leaves_no_half_recording(window, show, halfway):
    window.opener.open_paths([show])
    wait_until(lambda: window.view.recording)
    press(window, "Ctrl+.")
    assert window.view.recording is None


def test_the_last_of_several_requests_is_the_one_shown(window, show, other_show):
    for path in (show, other_show, show, other_show):
        window.go_to(str(path), Span.from_seconds(2, 3), select=True)
    settle(window)
    assert (window.view.source.path, window.view.selection) == (other_show, Span.from_seconds(2, 3))


def test_a_recording_that_leaves_the_project_while_it_opens_stays_out(opened, show, other_show):
    opened.marks.add_recordings([Source(other_show)])
    opened.go_to(str(other_show))
    opened.marks.undo()
    settle(opened)
    assert (names(opened), opened.view.source.path) == (["show.wav"], show)
    assert opened.marks.redo_text


def test_labels_that_come_with_a_recording_are_put_on_it(window, show, tmp_path):
    (labels := tmp_path / "cues.txt").write_text("1.0\t2.0\tIntro\n")
    open_file(window, labels, show)
    assert [(mark.recording, mark.label) for mark in window.marks.marks()] == [(str(show), "Intro")]


def test_a_recording_that_comes_with_a_project_joins_that_project(window, show, other_show, tmp_path):
    add_results([Annotation(str(show), Span(0, 9), "a")], project := tmp_path / "p.earmark")
    open_file(window, other_show, project)
    assert (window.marks.path, names(window)) == (project, ["show.wav", "other.wav"])
    assert window.view.source.path == other_show


def test_track_and_channel_can_be_chosen_and_the_choice_undone(window, show, tmp_path):
    film = write_streams(tmp_path / "film.mka", [(0, programme(3))], [(0, programme(5, seed=1))])
    open_file(window, film)
    assert "2 sound tracks" in window.messages.banners[-1].text
    window.messages.banners[-1].button.click()
    dialog = window.findChild(TrackDialog)
    dialog.track.setCurrentIndex(1)
    dialog.accept()
    settle(window)
    assert (window.view.source, window.view.extent.end_seconds) == (Source(film, 2), 5)
    window.marks.undo()
    settle(window)
    assert window.view.source == Source(film, 1)

    open_file(window, show)
    run_command(window, "file.track")
    dialog = window.findChildren(TrackDialog)[-1]
    dialog.channel.setCurrentIndex(2)
    dialog.accept()
    settle(window)
    open_file(window, show)
    assert window.view.source == Source(show, 1, 2)


def test_a_gap_is_shown(window, tmp_path):
    open_file(window, write_streams(tmp_path / "gap.mka", [(0, programme(4)), (6, programme(4))]))
    lane = window.timeline.spectrogram
    assert "1 gap" in window.status.facts.text()
    gap = pixels(lane)[:-1, round(lane.scale.x(ticks(4.1))) : round(lane.scale.x(ticks(5.9)))]
    hatched = (gap != rgb(lane.colours.canvas)).any(axis=2)
    assert 0.05 < hatched.mean() < 0.3


def test_a_recording_of_a_few_samples_or_of_silence_draws(window, tmp_path):
    for name, samples in (("tiny.wav", np.ones(3) / 2), ("silent.wav", np.zeros(16_000))):
        open_file(window, write(tmp_path / name, samples))
        press(window, "Ctrl+A", "Z", "+", "End")
        window.grab()
        settle(window)
        assert window.view.selection == Span.from_samples(0, len(samples), 16_000)


@pytest.mark.parametrize("name", ["Émission 查找/été & [*] <b>.wav", "caf\udce9/old.wav", "caf\udce9.wav"])
def test_any_name_opens_and_comes_back_from_the_recent_files(sound, new_window, show, tmp_path, name):
    path = tmp_path / name
    try:
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(show.read_bytes())
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    open_file(first := new_window(), path)
    first.grab()
    assert first.view.source.path == path
    first.close()
    assert new_window().recent.paths == [path]
