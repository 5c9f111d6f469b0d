"""Where the keyboard is, and which keys the focused control keeps for itself."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QTabBar,
    QWidget,
)

_Key = Qt.Key
_LEAVING = {_Key.Key_Tab, _Key.Key_Backtab}
_PRESSING = {_Key.Key_Space, _Key.Key_Return, _Key.Key_Enter}
_PAGING = {_Key.Key_Home, _Key.Key_End, _Key.Key_PageUp, _Key.Key_PageDown}
_STEPPING = {_Key.Key_Left, _Key.Key_Right, *_PAGING}
# Text fields claim the keys that type by themselves.
_KEPT_KEYS = {
    QLineEdit: _LEAVING | _PRESSING | {_Key.Key_Escape},
    QAbstractSpinBox: _LEAVING | _PRESSING | _STEPPING,
    QComboBox: _LEAVING | _PRESSING | _STEPPING,
    QAbstractButton: _LEAVING | _PRESSING,
    QAbstractSlider: _LEAVING | _STEPPING,
    QTabBar: _LEAVING | _STEPPING,
    QAbstractItemView: _PAGING,
}


def _keeps(control: QObject, event: QKeyEvent) -> bool:
    if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
        return isinstance(control, QAbstractItemView) and event.matches(QKeySequence.StandardKey.SelectAll)
    return any(event.key() in keys for kind, keys in _KEPT_KEYS.items() if isinstance(control, kind))


class ControlsKeepKeys(QObject):
    """Lets a focused control have the keys that work it, although they are also window-wide shortcuts."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._watch)

    def _watch(self, old: QWidget | None, new: QWidget | None) -> None:
        if old is not None:
            old.removeEventFilter(self)
        if new is not None and isinstance(new, tuple(_KEPT_KEYS)):
            new.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and _keeps(watched, event)
        ):
            event.accept()
            return True
        return False


class OwnKeys(QObject):
    """While `widget` itself has the focus, these keys act on it, although they are window-wide shortcuts."""

    def __init__(self, widget: QWidget, keys: Mapping[Qt.Key, Callable[[], object]]) -> None:
        super().__init__(widget)
        self._keys: dict[int, Callable[[], object]] = {key.value: run for key, run in keys.items()}
        if _Key.Key_Return in keys:
            self._keys[_Key.Key_Enter.value] = keys[_Key.Key_Return]
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return False
        # A cell's editor passes on the keys that it does not use.
        if not (run := self._keys.get(event.key())) or QApplication.focusWidget() is not watched:
            return False
        if event.type() == QEvent.Type.KeyPress:
            run()
        event.accept()
        return True


def _entrance(area: QWidget) -> QWidget | None:
    for widget in (area, *area.findChildren(QWidget)):
        if widget.isVisible() and widget.isEnabled() and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
            return widget
    return None


def move_focus(areas: list[QWidget], step: int) -> None:
    """Give the keyboard to the next area, or the previous. Tab goes on from there."""
    # In a table Tab means "next mark", so each table is an area of its own.
    areas = [each for area in areas for each in (area, *area.findChildren(QAbstractItemView))]
    stops = list(dict.fromkeys(filter(None, map(_entrance, areas))))
    focus = QApplication.focusWidget()
    holders = [area for area in areas if focus and (area is focus or area.isAncestorOf(focus))]
    here = _entrance(holders[-1]) if holders else None
    target = stops[(stops.index(here) + step) % len(stops) if here in stops else 0]
    target.setFocus(Qt.FocusReason.TabFocusReason)
