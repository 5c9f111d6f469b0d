import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from earmark.gui.project.files import ProjectFiles
from earmark.gui.repeats.catalogue import Key
from earmark.model import Span, Status, Tier, ticks
from tests.gui.gestures import (
    LEFT,
    enter_text,
    open_file,
    pause,
    press,
    run_command,
    settle,
    wait_until,
)
from tests.support import invoke, programme, tune, write

SCHEDULES = {"a.wav": [(2, 1), (8, 2), (15, 1)], "b.wav": [(4, 2), (11, 1)]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    for seed, (name, airings) in enumerate(SCHEDULES.items()):
        write(folder / name, programme(20, [(at, tune(number)) for at, number in airings], seed=seed))
    return folder


@pytest.fixture
def panel(window, folder):
    open_file(window, folder)
    press(window, "Ctrl+D")
    settle(window)
    return window.parts.tabs.currentWidget().widget()


def listed(panel):
    QApplication.processEvents()
    model = panel.list.model()
    return [model.index(row).data() for row in range(model.rowCount())]


def starts(window, tier, **wanted):
    return [round(mark.start, 1) for mark in window.marks.marks(tier=tier, **wanted)]


def name_family(window, panel, row, name):
    panel.list.setFocus()
    panel.list.set_current_row(row)
    press(window, "F2")
    enter_text(window, name)
    settle(window)


def click_at(rows, row, x):
    area = rows.visualRect(rows.model().index(row))
    QTest.mouseClick(
        rows.viewport(), LEFT, Qt.KeyboardModifier.NoModifier, QPoint(round(x), area.center().y())
    )


def test_one_key_lists_the_families_with_thumbnails_and_sound(window, panel, sound):
    assert listed(panel) == [
        "Repeat 1, 1.5 s, 3 airings in 2 recordings",
        "Repeat 2, 1.5 s, 2 airings in 2 recordings",
    ]
    panel.list.grab()
    settle(window)
    picture = panel.list.viewport().grab().toImage()
    assert len({picture.pixel(x, y) for x in range(40, 100) for y in range(10, 30)}) > 20
    click_at(panel.list, 1, 15)
    wait_until(lambda: sound.streams and not window.player.playing)
    played = sound.streams[-1].samples
    assert np.count_nonzero(played[:, 0]) / sound.streams[-1].samplerate == pytest.approx(1.5, abs=0.1)
    assert len(panel.table.order()) == 2


def test_naming_fills_the_library_keeps_decisions_and_is_one_undo_step(window, panel):
    store = window.marks
    store.set_status([store.marks(tier="Repeats", label="Repeat 1")[1].id], Status.REJECTED)
    before = store.marks()
    name_family(window, panel, 0, "<b>News")
    assert [(jingle.name, round(jingle.length_seconds, 1)) for jingle in store.jingles()] == [
        ("<b>News", 1.5)
    ]
    assert starts(window, "Jingles", label="<b>News", status=Status.PROPOSED) == [2, 11]
    assert starts(window, "Jingles", status=Status.REJECTED) == [15]
    assert store.labels(tier="Repeats") == ["Repeat 2"]
    assert listed(panel)[0] == "<b>News, 1.5 s, 2 airings in 2 recordings"
    store.undo()
    assert (store.marks(), store.jingles()) == (before, [])


def test_discovering_again_keeps_names_and_dismissals_and_adds_new_airings(window, panel, tmp_path):
    name_family(window, panel, 0, "News")
    panel.list.set_current_row(1)
    press(window, "Delete")
    open_file(window, write(tmp_path / "c.wav", programme(12, [(6, tune(1))], seed=5)))
    press(window, "Ctrl+D")
    settle(window)
    assert listed(panel) == ["News, 1.5 s, 4 airings in 3 recordings"]


def test_the_command_keeps_names_and_dismissals_too(window, panel, folder, tmp_path):
    name_family(window, panel, 0, "News")
    panel.list.set_current_row(1)
    press(window, "Delete")
    window.findChild(ProjectFiles).save_as(project := tmp_path / "p.earmark")
    settle(window)
    new = write(tmp_path / "c.wav", programme(12, [(2, tune(2)), (7, tune(1))], seed=5))
    assert invoke("discover", folder, new, "-o", project).exit_code == 0
    window.marks.settle()
    window.marks.sync()
    assert starts(window, "Jingles", label="News") == [2, 15, 11, 7]
    assert starts(window, "Repeats", rejected=False) == []


def test_a_deleted_airing_stays_away_when_its_family_is_named(window, panel):
    window.marks.remove([window.marks.marks(label="Repeat 1")[1].id])
    name_family(window, panel, 0, "News")
    assert starts(window, "Jingles") == [2, 11]


def test_a_family_whose_original_is_away_is_named_all_the_same(window, tmp_path):
    path = write(tmp_path / "a.wav", programme(16, [(2, tune(1)), (11, tune(1))]))
    open_file(window, path)
    path.unlink()
    press(window, "Ctrl+Shift+D")
    settle(window)
    name_family(window, window.parts.tabs.currentWidget().widget(), 0, "News")
    assert starts(window, "Repeats", label="News") == [2, 11]
    assert "cannot join the jingle library" in window.messages.history[-1]


def test_naming_onto_a_locked_tier_changes_nothing(window, panel):
    window.marks.add_tier(Tier("Jingles", locked=True))
    before = window.marks.marks()
    name_family(window, panel, 0, "News")
    assert (window.marks.marks(), window.marks.jingles()) == (before, [])
    assert "locked" in window.messages.history[-1]


def test_the_map_leads_to_airings_by_mouse_and_by_keyboard(window, panel, folder):
    press(window, "Ctrl+M")
    rows = window.parts.docks["Collection Map"].widget().widget()
    for _ in range(2):
        rows.grab()
        settle(window)
    picture = rows.viewport().grab().toImage()
    middle = rows.visualRect(rows.model().index(1)).center().y()
    assert picture.pixelColor(round(rows.x_of(ticks(11.7))), middle).name() == window.marks.colour(
        "Repeats", "Repeat 1"
    )
    click_at(rows, 1, rows.x_of(ticks(4.5)))
    settle(window)
    assert (window.view.name, window.view.playhead) == (
        str(folder / "b.wav"),
        pytest.approx(ticks(4), rel=0.02),
    )
    assert panel.list.items[panel.list.currentIndex().row()].key == Key("Repeats", "Repeat 2")
    click_at(rows, 0, rows.x_of(ticks(12.5)))
    settle(window)
    assert (window.view.name, window.view.playhead) == (
        str(folder / "a.wav"),
        pytest.approx(ticks(12.5), rel=0.02),
    )
    rows.setFocus()
    press(window, "Right", "Right")
    assert window.marks.current.start == pytest.approx(8, abs=0.05)


def test_cutting_marks_chapters_and_cutting_anew_replaces_them(window, panel):
    run_command(window, "repeats.cut")
    assert starts(window, "Chapters") == [0, 3.5, 16.5, 0, 12.5]
    panel.list.set_current_row(1)
    run_command(window, "repeats.cut")
    assert starts(window, "Chapters") == [0, 9.5, 0, 5.5]


@pytest.mark.parametrize("renamed", [False, True])
def test_cutting_anew_clears_a_recording_whose_airings_are_all_rejected(window, panel, folder, renamed):
    run_command(window, "repeats.cut")
    window.marks.set_status([window.marks.marks(label="Repeat 1")[2].id], Status.REJECTED)
    if renamed:
        name_family(window, panel, 0, "News")
    run_command(window, "repeats.cut")
    assert starts(window, "Chapters") == [0, 3.5, 16.5]


def test_cutting_anew_goes_around_a_chapter_that_has_been_named(window, panel, folder):
    run_command(window, "repeats.cut")
    recording = str(folder / "a.wav")
    window.marks.relabel([window.marks.marks(recording, "Chapters")[1].id], "Interview")
    panel.list.set_current_row(1)
    run_command(window, "repeats.cut")
    chapters = window.marks.marks(recording, "Chapters")
    assert [(round(mark.start, 1), round(mark.end, 1), mark.label) for mark in chapters] == [
        (0, 3.5, "Part 1"),
        (3.5, 15, "Interview"),
        (15, 20, "Part 2"),
    ]


def test_a_recording_without_repeats_says_so(window, tmp_path):
    open_file(window, write(tmp_path / "a.wav", programme(5)))
    press(window, "Ctrl+D")
    settle(window)
    pause(0)
    assert window.messages.history[-1] == "Found 0 repeats in 1 recording."
    assert not window.commands["repeats.cut"].isEnabled()


def test_a_search_takes_over_the_repeats_that_it_finds(window, panel, folder):
    window.go_to(str(folder / "a.wav"), Span.from_seconds(2, 3.5), select=True)
    settle(window)
    run_command(window, "search.everywhere")
    assert (starts(window, "Jingles"), starts(window, "Repeats")) == ([2, 15, 11], [8, 4])
    run_command(window, "marks.undo")
    assert (starts(window, "Jingles"), len(starts(window, "Repeats"))) == ([], 5)
