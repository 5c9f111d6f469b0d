from itertools import pairwise

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from earmark.gui.entry import FloatingEntry
from earmark.gui.marks import drawing
from earmark.gui.marks.scene import Shapes
from earmark.gui.marks.tier_lane import TierLane
from earmark.gui.marks.tiers import TierManager
from earmark.gui.theme import DARK
from earmark.gui.timeline.lane import Scale
from earmark.model import Span, Status, Tier, ticks
from tests import support
from tests.gui.gestures import (
    click,
    double_click,
    drag,
    enter_text,
    mouse,
    open_file,
    pause,
    point,
    press,
    settle,
    type_text,
)
from tests.review.making import hit, many_hits, note, places

ALT, CONTROL = Qt.KeyboardModifier.AltModifier, Qt.KeyboardModifier.ControlModifier


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, samples = tmp_path_factory.mktemp("review"), support.programme(20)
    return [str(support.write(folder / name, samples[cut:])) for cut, name in enumerate(("a.wav", "b.wav"))]


@pytest.fixture
def store(window, files):
    open_file(window, files[0])
    return window.marks


def lanes(window):
    pause(0)
    return {lane.title: lane for lane in window.timeline.lanes if isinstance(lane, TierLane)}


def spans(store):
    return [(round(mark.start, 1), round(mark.end, 1)) for mark in store.marks()]


def test_hits_are_reviewed_across_recordings_without_the_mouse(window, store, files):
    store.add([hit(5, recording=files[0]), hit(12, recording=files[0]), hit(8, recording=files[1])])
    press(window, "Ctrl+2", "Tab")
    assert window.player.playing
    press(window, "A", "R")
    settle(window)
    assert (window.view.name, store.current.start, window.player.playing) == (files[1], 8, True)
    press(window, "Ctrl+Z")
    settle(window)
    assert (window.view.name, store.current.start) == (files[0], 12)
    press(window, "A", "R")
    assert [mark.status for mark in store.marks()] == [Status.ACCEPTED, Status.ACCEPTED, Status.REJECTED]
    assert window.messages.history[-1] == "Nothing is left to review here."


def test_tab_goes_on_from_the_playhead_when_no_table_lists_the_marks(window, store, files):
    store.add([note(start, start + 1, recording=files[0]) for start in (2, 8, 14)])
    window.parts.tabs.hide()
    click(window.timeline.waveform, 5)
    press(window, "Tab", "Tab", "Shift+Tab")
    assert store.current.start == 8


def test_labelling_a_selection_and_a_point_with_completion(window, store):
    drag(window.timeline.waveform, 2, 4)
    press(window, "Ctrl+B")
    enter_text(window, "Traffic Announcement")
    click(window.timeline.waveform, 10)
    press(window, "Ctrl+B")
    type_text("ann")
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Tab)
    assert spans(store) == [(2, 4), (10, 10)]
    assert [(mark.tier, mark.label) for mark in store.marks()] == [("Notes", "Traffic Announcement")] * 2
    assert not any(entry.isVisible() for entry in window.findChildren(FloatingEntry))
    press(window, "Ctrl+Z")
    assert store.count() == 1


def test_marks_are_moved_and_resized_with_the_mouse(window, store, files):
    store.add([note(2, 4, recording=files[0]), note(10, 10, recording=files[0])])
    lane = lanes(window)["Notes"]
    drag(lane, 3, 4)
    drag(lane, 5, 7)
    drag(lane, 10, 12)
    assert spans(store) == [(3, 7), (12, 12)]
    click(lane, 5, modifiers=CONTROL)
    drag(lane, 5, 0.5)
    assert spans(store) == [(0, 4), (9, 9)]
    store.change_tier("Notes", Tier("Notes", locked=True))
    drag(lane, 2, 6)
    assert spans(store) == [(0, 4), (9, 9)]


def test_speaker_lanes_share_boundaries_and_trade_turns(window, store, files):
    turns = [(0, 6, "Ann"), (6, 12, "Bo"), (12, 18, "Ann")]
    store.add([hit(*turn, recording=files[0], tier="Speakers") for turn in turns])
    ann, bo = lanes(window).values()
    drag(ann, 6, 7)
    drag(bo, 12, 11, modifiers=ALT)
    assert spans(store) == [(0, 7), (7, 11), (12, 18)]
    click(ann, 15)
    press(window, "Shift+Return", "2")
    assert [mark.label for mark in store.marks()] == ["Ann", "Bo", "Ann", "Bo"]
    mouse(ann, QEvent.Type.MouseButtonPress, point(ann, 13))
    for kind in (QEvent.Type.MouseMove, QEvent.Type.MouseButtonRelease):
        mouse(ann, kind, point(ann, 13.5, y=1.5 * ann.height()))
    assert places(store.marks())[2][::2] == (12, "Bo")
    press(window, "M")
    assert places(store.marks())[2] == (12, 18, "Bo")


def test_keys_nudge_comment_relabel_and_delete(window, store, files):
    store.add([note(2, 4, recording=files[0]), note(8, 9, recording=files[0])])
    double_click(lanes(window)["Notes"], 3)
    type_text("door")
    press(window, "Return", "Left", "Left", "Shift+Right", "Alt+Right", "N")
    enter_text(window, "a car")
    assert places([store.current]) == [(1.99, 4.02, "door")]
    assert store.current.comment == "a car"
    press(window, "Shift+M", "Delete")
    assert store.count() == 0
    press(window, "Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert places(store.marks()) == [(2, 4, "door"), (8, 9, "")]


def test_the_tier_manager(window, store, files):
    store.add([note(2, 4, recording=files[0])])
    window.commands["marks.tiers"].trigger()
    manager = window.findChild(TierManager)
    manager.buttons["New"].click()
    manager.list.currentItem().setText(0, "Music")
    manager.buttons["Move up"].click()
    assert list(lanes(window)) == ["Music", "Notes"]
    manager.buttons["Colour"].menu().aboutToShow.emit()
    manager.buttons["Colour"].menu().actions()[3].trigger()
    manager.list.topLevelItem(1).setCheckState(2, Qt.CheckState.Unchecked)
    manager.list.topLevelItem(1).setCheckState(3, Qt.CheckState.Checked)
    assert store.tiers() == [Tier("Music", store.palette[2]), Tier("Notes", hidden=True, locked=True)]
    assert list(lanes(window)) == ["Music"]
    manager.list.topLevelItem(0).setText(0, "Notes")
    assert manager.list.topLevelItem(0).text(0) == "Music"
    assert "already a tier" in window.messages.history[-1]
    window.commands["marks.label"].trigger()
    assert store.current.tier == "Music"


def test_clock_time_asks_for_a_start(window, store):
    window.commands["time.clock"].trigger()
    enter_text(window, "23:59:50")
    assert window.view.format_time(ticks(15)) == "00:00:05.000"
    press(window, "Ctrl+Z")
    assert window.view.format_time(ticks(15)) == "0:00:15.000"


def test_even_the_shortest_mark_shows_in_every_lane(window, store, files):
    store.add([note(10, 10.0001, recording=files[0])])
    timeline, colour = window.timeline, QColor(store.colour("Notes"))
    for lane in (timeline.overview, timeline.waveform, timeline.spectrogram, lanes(window)["Notes"]):
        assert lane.grab().toImage().pixelColor(round(lane.scale.x(ticks(10))), 3) == colour


def test_labels_never_collide(window, store, files):
    crowd = many_hits(400, files[:1], seconds=11)
    store.add(
        [*crowd, *(hit(start, start + 0.3, "A long label", recording=files[0]) for start in range(13, 19))]
    )
    lane = lanes(window)["Jingles"]
    metrics, names, seen = lane.fontMetrics(), store.contents.columns.labels, 0
    for view in (Span.from_seconds(0, 20), Span.from_seconds(7, 16), Span.from_seconds(3, 3.2)):
        window.view.show(view)
        placed = list(drawing.place_labels(lane.shapes.within(view), lane.scale, names, metrics, signs=True))
        assert all(
            x + metrics.horizontalAdvance(text) < after for (x, text, _), (after, *_) in pairwise(placed)
        )
        seen += len(placed)
    assert seen > 10


def test_thinning_a_crowd_changes_no_pixel():
    random, scale = np.random.default_rng(0), Scale(Span(10_000, 60_000), 200)
    start, status, ones = random.integers(0, 70_000, 9000), random.integers(0, 3, 9000), np.ones(9000, int)
    end = start + random.integers(0, 600, 9000) + 5000 * (np.arange(9000) < 5)
    crowd = Shapes(np.arange(9000), start, end, ones, ones, status, ones * 0xFF0072B2, np.arange(9000) > 8995)
    pictures = [QImage(200, 26, QImage.Format.Format_RGB32) for _ in "ab"]
    for picture, shapes in zip(
        pictures, (crowd.within(scale.span), few := drawing.thinned(crowd, scale)), strict=True
    ):
        picture.fill(0)
        with QPainter(picture) as painter:
            drawing.draw_boxes(painter, scale, shapes, 26, DARK)
    assert len(few.id) < 2000 and pictures[0] == pictures[1]
