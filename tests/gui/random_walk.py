"""A user who does anything at all, in a seeded order: every command, key, control, dialog and lane."""

import gc
import random
from collections import Counter, deque
from itertools import count
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QSpinBox,
    QWidget,
)

from tests import support
from tests.gui.errands import Errands
from tests.gui.gestures import LEFT, PLAIN, double_click, drag, mouse, open_file, pause, press, settle, wheel
from tests.review.making import rows

WORDS = ("Ann", "Bo", "ident", "<b>&x</b>", "", " ", "0:03", "2,5", "0.5", "14:30", "=1+1", "-1", "9" * 30)
HELD = (PLAIN, PLAIN, PLAIN, *(Qt.KeyboardModifier[f"{key}Modifier"] for key in ("Shift", "Control", "Alt")))


def make_archive(folder):
    """Recordings with jingles and voices, one too short, one silent, one broken, and files of other kinds."""
    folder.mkdir()
    jingle = support.tune(1)
    for number in range(3):
        airings = [(3 + number, jingle), (11, support.tune(2)), (16, jingle)]
        support.write(folder / f"show {number} é.wav", support.programme(20, airings, seed=number))
    support.write(folder / "short.wav", jingle[:800])
    support.write(folder / "silence.flac", 0 * jingle)
    (folder / "broken.mp3").write_bytes(b"ID3" + bytes(99))
    (folder / "show 0 é.txt").write_text("1\t5\tAnn\n5\t9\tBo\n12\t12\tpoint\n")
    return folder


def edited_state(store):
    """All that an edit can change. What is learnt of a file's content is no edit."""
    state = rows(store)
    state["recording"] = {row.id: row[:5] for row in state["recording"].values()}
    return state


class Walker:
    """`patch` is a pytest MonkeyPatch. It answers file dialogs from `folder`, and keeps the walk offline."""

    def __init__(self, window, folder, seed, patch):
        self.window, self.chance = window, random.Random(seed)
        self.trail = deque(maxlen=30)
        self.tally = Counter()
        self.archive = make_archive(folder / "archive")
        self.originals = {path: path.read_bytes() for path in self.archive.iterdir()}
        self.output = folder / "output"
        self.output.mkdir()
        self.next_folder = None
        self._numbers, self._size = count(), window.size()
        self._moves = {
            self.command: 24, self.key: 18, self.gesture: 20, self.control: 24, self.type_text: 3,
            self.open_something: 3, self.resize: 0.3, self.wait: 5, self.wait_for_jobs: 3,
            Errands(self, folder).run_one: 1.5,
        }  # fmt: skip
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        patch.setattr(QDesktopServices, "openUrl", lambda _: True)
        patch.setattr(QFileDialog, "getOpenFileNames", lambda *_, **__: ([str(self._any_file())], ""))
        patch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(self._any_file()), ""))
        patch.setattr(QFileDialog, "getExistingDirectory", self._any_folder)
        patch.setattr(QFileDialog, "getSaveFileName", self._any_target)
        # Answers a dialog or menu that runs an event loop of its own. An answer may open another, and Qt does
        # not fire a timer from within its own slot.
        self._watchdog = QTimer(window, interval=300)
        self._watchdog.timeout.connect(lambda: QTimer.singleShot(0, self._answer_overlay))
        window.marks.opened.connect(self._note_start)
        self._note_start()
        open_file(window, self.archive)

    def walk(self, steps):
        for _ in range(steps):
            self._watchdog.start()
            if not self._answer_overlay():
                self.chance.choices(list(self._moves), list(self._moves.values()))[0]()
            pause(0)
        self._watchdog.stop()

    def come_to_rest(self):
        self.window.player.stop()
        while True:
            settle(self.window)
            others = [
                top for top in QApplication.topLevelWidgets() if top.isVisible() and top is not self.window
            ]
            if not others:
                break
            others[0].close()
        self.window.activateWindow()
        self.window.focus_timeline()
        settle(self.window)

    def undo_everything(self):
        """Checks that this gives back the project as it was opened, and that redoing gives back the end."""
        self.come_to_rest()
        store = self.window.marks
        end, steps = edited_state(store), len(store.project.history.done)
        for command, expected in (("marks.undo", self._start), ("marks.redo", end)):
            for _ in range(steps):
                self.window.commands[command].trigger()
            self.come_to_rest()
            assert edited_state(store) == expected, f"{command} ended at “{store.undo_text}”"
        assert {path: path.read_bytes() for path in self.originals} == self.originals

    def census(self):
        """The Qt objects that are left once the project is closed, by class."""
        self.come_to_rest()
        self.window.commands["project.new"].trigger()
        # Its pictures take memory by the pixel.
        self.window.resize(self._size)
        while self.window.messages.banners:
            self.window.messages.dismiss_newest()
        self.come_to_rest()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        objects = Counter(type(child).__name__ for child in self.window.findChildren(QObject))
        objects["top level"] = len(QApplication.topLevelWidgets())
        return objects

    def command(self):
        action = self._any_action(lambda action: True)
        self.did("command", action.id)
        self.window.commands[action.id].trigger()

    def key(self):
        key = self.chance.choice(
            [*self._any_action(lambda action: action.keys).keys * 3, "Up", "Down", "Tab"]
        )
        self.did("key", key)
        press(self.window, key)

    def type_text(self, field=None):
        field, word = field or QApplication.focusWidget(), self.chance.choice(WORDS)
        if isinstance(field, QLineEdit):
            self.did("type", word)
            field.selectAll()
            QTest.keyClicks(field, word)
            press(self.window, self.chance.choice(["Return", "Return", "Tab", "Esc"]))

    def gesture(self):
        lanes = [lane for lane in self.window.timeline.lanes if lane.isVisible()]
        if not lanes:
            self.open_something()
            return
        chance, lane = self.chance, self.chance.choice(lanes)
        start, end = (
            chance.uniform(lane.scale.span.start_seconds, lane.scale.span.end_seconds) for _ in "ab"
        )
        kind = chance.choice(["drag", "drag", "drag", "click", "double click", "wheel"])
        self.did(kind, lane.title)
        if kind == "wheel":
            wheel(lane, start, chance.uniform(-12, 6), modifiers=chance.choice(HELD))
        elif kind == "double click":
            double_click(lane, start)
        else:
            drag(lane, start, end if kind == "drag" else start, modifiers=chance.choice(HELD))

    def control(self, within=None):
        chance = self.chance
        tops = [top for top in QApplication.topLevelWidgets() if top.isVisible()]
        widgets = [each for top in ([within] if within else tops) for each in top.findChildren(QWidget)]
        usable = [each for each in widgets if each.isVisible() and each.isEnabled() and each.accessibleName()]
        usable += [
            each for each in widgets if within and each.isVisible() and isinstance(each, QAbstractButton)
        ]
        if not usable:
            return
        widget = chance.choice(usable)
        self.did("control", f"{type(widget).__name__} {widget.accessibleName()[:30]}")
        if isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QComboBox):
            widget.setFocus()
            for _ in range(chance.randint(1, 3)):
                QTest.keyClick(widget, chance.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))
        elif isinstance(widget, QAbstractSlider | QSpinBox):
            widget.setValue(chance.randint(widget.minimum(), widget.maximum()))
        elif isinstance(widget, QLineEdit):
            widget.setFocus()
            self.type_text(widget)
        else:
            self._poke(widget.viewport() if isinstance(widget, QAbstractItemView) else widget)

    def open_something(self):
        path = self.chance.choice([self.archive, self._any_file(), self._any_file()])
        self.did("open", path.suffix)
        self.window.opener.open_paths([path])

    def resize(self):
        self.did("resize", "")
        self.window.resize(self.chance.randint(700, 1600), self.chance.randint(500, 900))

    def wait(self):
        self.did("wait", "")
        pause(0.03)

    def wait_for_jobs(self):
        self.did("wait", "for jobs")
        settle(self.window)

    def _poke(self, widget):
        chance = self.chance
        # Rows start at the top, so that is where most of the clicks go.
        first, last = (
            QPointF(chance.random() * widget.width(), chance.random() ** 3 * widget.height()) for _ in "ab"
        )
        last, held = chance.choice([first, first, last]), chance.choice(HELD)
        kinds = QEvent.Type
        for kind, at in (
            (kinds.MouseButtonPress, first),
            (kinds.MouseMove, last),
            (kinds.MouseButtonRelease, last),
        ):
            mouse(widget, kind, at, LEFT, held)
        if chance.random() < 0.2:
            mouse(widget, kinds.MouseButtonDblClick, last)
            mouse(widget, kinds.MouseButtonRelease, last)
        elif chance.random() < 0.2:
            QApplication.sendEvent(
                widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, last.toPoint(), QPoint(99, 99))
            )

    def _answer_overlay(self):
        """Use, or leave, whatever stands in front of the window. False if nothing does."""
        chance, overlay = self.chance, QApplication.activePopupWidget() or QApplication.activeModalWidget()
        if isinstance(QApplication.focusWidget(), QLineEdit) and not overlay and chance.random() < 0.7:
            self.type_text()
        elif overlay is None:
            if chance.random() < 0.2:
                self.window.activateWindow()
            return False
        elif isinstance(overlay, QMenu):
            entries = [entry for entry in overlay.actions() if entry.isEnabled() and not entry.isSeparator()]
            overlay.close()
            if entries and (entry := chance.choice(entries)) is not self.window.commands["file.quit"]:
                self.did("menu", entry.text())
                entry.trigger()
        elif overlay.isModal() and not isinstance(overlay, QFileDialog) and chance.random() < 0.8:
            self.control(overlay)
        else:
            self.did("close", type(overlay).__name__)
            overlay.close()
        return True

    def _any_action(self, allowed):
        commands = self.window.commands
        commands.refresh()
        actions = [
            each
            for each in commands
            if commands[each.id].isEnabled() and each.id != "file.quit" and allowed(each)
        ]
        weights = [self._appeal(each) for each in actions]
        return self.chance.choices(actions, weights)[0]

    def _appeal(self, action):
        """Analyses make the marks that all else works on, and a new project throws them away."""
        if self.tally["command", action.id] and action.id.startswith(("project.new", "theme.")):
            return 0.2
        if (times := self.tally["command", action.id]) < 3:
            return 10 if times else 300
        return 4 if action.menu == "Analyse" or action.id == "marks.label" else 1

    def _any_file(self):
        return self.chance.choice([*sorted(self.originals) * 3, *sorted(self.output.iterdir())[-6:]])

    def _any_folder(self, *_, **__):
        folder, self.next_folder = self.next_folder, None
        return str(folder or self.chance.choice([self.archive, self.output]))

    def _any_target(self, _parent, _title, name="", *_, **__):
        return str(self.output / f"{next(self._numbers):05} {Path(name).name}"), ""

    def _note_start(self):
        self._start = edited_state(self.window.marks)

    def did(self, kind, what):
        self.trail.append(f"{kind} {what}")
        self.tally[kind, what] += 1
