import re
import subprocess
import sys
import threading
from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPushButton,
    QSlider,
    QTabBar,
    QWidget,
)

from earmark.gui.actions import Action
from earmark.gui.errors import log_path
from earmark.gui.parts import Part
from earmark.gui.shell.help import ShortcutSheet, sections
from earmark.gui.table.table import MarksTable
from earmark.gui.theme import DARK, LIGHT
from earmark.gui.widgets import tooltip
from earmark.model import Annotation, Span
from tests.gui.gestures import open_file, pause, press, settle, wait_until
from tests.gui.window.material import pixels, rgb
from tests.support import ROOT, tune, write

CONTROLS = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider)
# Machado, Oliveira and Fernandes's matrices on linear RGB, for protanopes, deuteranopes and tritanopes.
DICHROMATS = (
    [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]],
    [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.011820, 0.042940, 0.968881]],
    [[1.255528, -0.076749, -0.178779], [-0.078411, 0.930809, 0.147602], [0.004733, 0.691367, 0.303900]],
)
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def linear(colour):
    values = np.array(rgb(colour)) / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def cielab(light):
    shares = TO_XYZ @ np.clip(light, 0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(shares > 0.008856, np.cbrt(shares), 7.787 * shares + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def contrast(one, other):
    darker, lighter = sorted(linear(colour) @ TO_XYZ[1] for colour in (one, other))
    return (lighter + 0.05) / (darker + 0.05)


def menu_entries(menu):
    for entry in menu.actions():
        yield from menu_entries(entry.menu()) if entry.menu() else [entry]


def test_every_action_has_a_menu_entry_and_a_tooltip_and_no_key_is_taken_twice(window):
    entries = set(menu_entries(window.menuBar()))
    for action in window.commands:
        assert window.commands[action.id] in entries
        assert action.tip.endswith("."), action.id
    with pytest.raises(ValueError, match=r"search\.here"):
        window.commands.add(Action(id="x", text="X", run=print, menu="Help", tip="X.", keys=("ctrl+f",)))


def test_every_menu_fits_a_small_screen_and_uses_no_mnemonic_twice(window):
    for menu in window.findChildren(QMenu):
        letters = re.findall("&(.)", " ".join(entry.text() for entry in menu.actions()).lower())
        assert len(letters) == len(set(letters)), menu.title()
        assert menu.sizeHint().height() <= 600, menu.title()


def test_every_panel_fits_a_small_screen_and_names_its_controls(opened):
    for part in opened.findChildren(Part):
        part.show()
        settle(opened)
        assert opened.size().toTuple() == (1366, 768)
        assert not part.horizontalScrollBar().maximum(), part.title
    for widget in (widget for kind in CONTROLS for widget in opened.findChildren(kind)):
        inner = widget.window() is not opened or isinstance(widget.parent(), (*CONTROLS, QTabBar))
        if not (inner or isinstance(widget, QHeaderView) or widget.objectName().startswith("qt_")):
            assert widget.accessibleName(), (widget, widget.parent())


def test_a_tables_edge_falls_between_two_columns(opened):
    opened.marks.add([Annotation(opened.view.name, Span(0, 9), "Sting", "Jingles", score=0.9)])
    view = next(table.view for table in opened.findChildren(MarksTable) if table.isVisible())
    for width in (400, 470, 400):
        opened.parts.tabs.setFixedWidth(width)
        pause(0.02)
        edge = view.viewport().width()
        assert view.columnViewportPosition(view.columnAt(edge)) == edge


def test_a_narrow_window_keeps_the_toolbars_buttons(window):
    for width, roomy in ((window.toolbar.sizeHint().width() - 120, False), (1600, True)):
        window.resize(width, 700)
        pause(0.02)
        assert all(button.isVisible() for button in window.toolbar.findChildren(QPushButton))
        assert window.toolbar.volume.isVisible() == roomy


def test_the_shortcut_sheet_and_the_manual_list_every_key(window):
    manual = (ROOT / "docs" / "keys.md").read_text(encoding="utf-8")
    for name, keys, tip in (row for rows in sections(window.commands).values() for row in rows):
        assert f"| {name} | {keys} |" in manual or sys.platform == "darwin", (
            f"docs/keys.md lacks: | {name} | {keys} | {tip} |"
        )
    press(window, "F1")
    sheet = window.findChild(ShortcutSheet)
    sheet.search.setText("ctrl+shift+f")
    headings = map(sheet.tree.topLevelItem, range(sheet.tree.topLevelItemCount()))
    assert [heading.text(0) for heading in headings if not heading.isHidden()] == ["Analyse"]


def test_the_keyboard_reaches_every_area_and_controls_keep_their_keys(opened):
    visited = []
    for _ in range(12):
        press(opened, "F6")
        visited.append(QApplication.focusWidget())
    for area in (opened.timeline, opened.toolbar, opened.parts.tabs, opened.parts.docks["Recordings"]):
        assert any(area is focus or area.isAncestorOf(focus) for focus in visited)
    opened.toolbar.fields["start"].setFocus()
    press(opened, "0", "Space", "L", "Tab")
    assert (opened.player.playing, opened.player.looping) == (False, False)
    assert opened.toolbar.fields["end"].hasFocus()
    press(opened, "Esc", "L")
    assert opened.player.looping


def test_layout_and_preferences_are_remembered(sound, new_window, show):
    first = new_window()
    open_file(first, show)
    press(first, "Ctrl+T", "{")
    for action in ("dock.Recordings", "view.spectrogram"):
        first.commands[action].trigger()
    first.close()
    second = new_window()
    assert (second.theme.colours, second.player.volume, second.recent.paths) == (LIGHT, 0.9, [show])
    assert second.parts.docks["Recordings"].isHidden()
    assert second.timeline.spectrogram.isHidden()
    second.commands["layout.reset"].trigger()
    assert second.parts.docks["Recordings"].isVisible()
    press(second, "Ctrl+T")
    assert list(pixels(second.pages)[2, 2]) == rgb(DARK.canvas)


@pytest.mark.parametrize("colours", [DARK, LIGHT])
def test_colours_are_legible_and_distinct_to_colour_blind_eyes(colours):
    for ground in (colours.window, colours.panel, colours.canvas):
        for ink in (colours.text, colours.muted, colours.accent, colours.bad, colours.warning):
            assert contrast(ink, ground) >= 4.5, (ink, ground)
    assert contrast(colours.on_accent, colours.accent) >= 4.5
    for ground in (colours.panel, colours.canvas):
        assert min(contrast(ink, ground) for ink in colours.categories) >= 3
    for eye in (np.eye(3), *map(np.array, DICHROMATS)):
        for pair in combinations(colours.categories, 2):
            one, other = (cielab(eye @ linear(colour)) for colour in pair)
            assert np.linalg.norm(one - other) > 18, pair


def test_a_tooltip_shows_text_as_it_is(qapp):
    document = QTextDocument()
    document.setHtml(tooltip(text := "<img src=x> &amp; <b>a\nb"))
    assert document.toPlainText() == text


def test_an_unexpected_error_is_shown_and_logged(window, caplog):
    QTimer.singleShot(0, lambda: 1 / 0)
    window.jobs.start("a", "", lambda _: [][0])
    threading.Thread(target=lambda: {}["key"]).start()
    wait_until(lambda: len(window.messages.banners) == 3)
    for kind in ("ZeroDivisionError", "IndexError", "KeyError"):
        assert any(kind in banner.text for banner in window.messages.banners)
        assert f"\n{kind}" in log_path().read_text()
    pause(0.01)
    caplog.clear()


def test_the_window_opens_without_the_heavy_libraries():
    script = (
        "import sys; from PySide6.QtWidgets import QApplication; from earmark.gui.launch import MainWindow;"
        "application = QApplication([]); window = MainWindow(); window.show();"
        "print(*sys.modules); window.close()"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"av", "scipy", "numba", "sklearn", "librosa", "sounddevice", "onnxruntime"} & set(
        loaded.split()
    )


def test_the_toolbars_analyses_stay_in_sight_on_a_small_screen(window):
    window.resize(1024, 640)
    pause(0.05)
    buttons = window.toolbar.findChildren(QPushButton)
    assert [button.text() for button in buttons if button.isVisible()] == ["Find", "Speakers", "Discover"]


def test_showing_and_hiding_panels_leaves_nothing_behind(window):
    def widgets_after_toggling():
        for dock in [*window.parts.docks.values()] * 4:
            dock.setVisible(not dock.isVisible())
            pause(0.005)
        return len(window.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly))

    assert widgets_after_toggling() == widgets_after_toggling()


def test_garbage_is_not_kept_along_with_a_library_that_loads():
    program = """
import gc, weakref
from PySide6.QtWidgets import QApplication
from earmark.gui.launch import prepare_interpreter

application, collector = QApplication([]), prepare_interpreter()
def garbage(): pass
garbage.itself, held = garbage, weakref.ref(garbage)
del garbage
frozen = gc.get_freeze_count()
import scipy.fft
collector.check()
assert gc.get_freeze_count() > frozen and held() is None
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_file_that_the_desktop_sends_as_an_event_is_opened(tmp_path):
    program = """
import sys
from PySide6.QtCore import QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication
from earmark.gui import launch

def show(window):
    window.view.recording_changed.connect(lambda: print(window.view.name))
    window.view.recording_changed.connect(lambda: QTimer.singleShot(0, window.close))
    QTimer.singleShot(30_000, window.close)
    QApplication.postEvent(QApplication.instance(), QFileOpenEvent(sys.argv[1]))

launch._show = show
sys.exit(launch.launch([]))
"""
    write(path := tmp_path / "sent.wav", tune(1))
    ran = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True, check=True)
    assert str(path) in ran.stdout
