"""What a user does to the window, through real mouse and key events. Times are in seconds."""

import time

from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication

from earmark.model import ticks

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


def pause(seconds):
    """Run the event loop. Unlike QTest.qWait, it lets other threads have the interpreter."""
    loop = QEventLoop()
    # PySide leaks a few bytes for each connection straight to a C++ slot.
    QTimer.singleShot(round(1000 * seconds), lambda: loop.quit())
    loop.exec()


def wait_until(condition, timeout=120, *, waiting_for=""):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, f"timed out {waiting_for}"
        pause(0.005)


def settle(window):
    """Wait until no job is running, nor starts by itself right after."""
    while True:
        wait_until(lambda: window.jobs.idle, waiting_for=window.jobs._current.keys())
        pause(0.01)
        if window.jobs.idle:
            return


def open_file(window, *paths):
    window.opener.open_paths(paths)
    settle(window)


def press(window, *keys):
    """Send keys such as "Ctrl+F" to whichever widget has the focus."""
    for key in keys:
        combination = QKeySequence(key)[0]
        QTest.keyClick(
            QApplication.focusWidget() or window, combination.key(), combination.keyboardModifiers()
        )
        QApplication.processEvents()


def type_text(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


def enter_text(window, text):
    type_text(text)
    press(window, "Return")


def run_command(window, name):
    """Choose it from its menu, and wait for whatever it starts."""
    window.commands.refresh()
    assert window.commands[name].isEnabled(), name
    window.commands[name].trigger()
    settle(window)


def click_button(parent, text):
    next(button for button in parent.findChildren(QAbstractButton) if button.text() == text).click()


def hear_out(window):
    wait_until(lambda: not window.player.playing)


def point(lane, seconds, y=None):
    return QPointF(lane.scale.x(ticks(seconds)), lane.height() / 2 if y is None else y)


def mouse(widget, kind, at, button=LEFT, modifiers=PLAIN):
    held = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseButtonRelease else button
    changed = Qt.MouseButton.NoButton if kind == QEvent.Type.MouseMove else button
    QApplication.sendEvent(widget, QMouseEvent(kind, at, widget.mapToGlobal(at), changed, held, modifiers))


def drag(lane, start, end, *, y=None, button=LEFT, modifiers=PLAIN):
    first, last = point(lane, start, y), point(lane, end, y)
    mouse(lane, QEvent.Type.MouseButtonPress, first, button, modifiers)
    for at in ((first + last) / 2, last):
        mouse(lane, QEvent.Type.MouseMove, at, button, modifiers)
    mouse(lane, QEvent.Type.MouseButtonRelease, last, button, modifiers)
    QApplication.processEvents()


def click(lane, seconds, *, y=None, modifiers=PLAIN):
    for kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease):
        mouse(lane, kind, point(lane, seconds, y), LEFT, modifiers)
    QApplication.processEvents()


def double_click(lane, seconds, *, y=None):
    click(lane, seconds, y=y)
    for kind in (QEvent.Type.MouseButtonDblClick, QEvent.Type.MouseButtonRelease):
        mouse(lane, kind, point(lane, seconds, y))
    QApplication.processEvents()


def wheel(lane, seconds, notches, *, modifiers=PLAIN):
    at, turn = point(lane, seconds), QPoint(0, round(120 * notches))
    buttons, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        lane, QWheelEvent(at, lane.mapToGlobal(at), QPoint(), turn, buttons, modifiers, phase, False)
    )
    QApplication.processEvents()
