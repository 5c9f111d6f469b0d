"""Typing a label, a comment or a time, without a dialog."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget
from shiboken6 import isValid

from earmark.gui.widgets import described

_WIDTH = 240


def complete_labels(editor: QLineEdit, labels: Sequence[str]) -> None:
    completer = QCompleter([label for label in labels if label], editor)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    editor.setCompleter(completer)


class FloatingEntry(QLineEdit):
    """A field over the window. Enter or leaving it keeps the text, Tab first completes it, Esc drops it."""

    def __init__(
        self, window: QWidget, at: QPoint, prompt: str, text: str, keep: Callable[[str], object]
    ) -> None:
        super().__init__(text, window, placeholderText=prompt)
        self._keep: Callable[[str], object] | None = keep
        self._before = text
        self._focus_before = window.focusWidget()
        described(self, prompt, f"{prompt}. Enter keeps it, and Esc leaves it as it was.")
        self.resize(_WIDTH, self.sizeHint().height())
        self.move(
            max(0, min(at.x(), window.width() - _WIDTH)), max(0, min(at.y(), window.height() - self.height()))
        )
        self.selectAll()
        self.show()
        self.setFocus()

    def finish(self, *, keep: bool, confirmed: bool = False) -> None:
        """Unless `confirmed`, a text that was not changed is not handed on."""
        handler, self._keep = self._keep, None
        if handler is None:
            return
        if self.hasFocus():
            self._give_back_focus()
        self.hide()
        self.deleteLater()
        if keep and (confirmed or self.text() != self._before):
            handler(self.text().strip())

    def focusNextPrevChild(self, forward: bool) -> bool:
        completer = self.completer()
        if completer and self.isModified() and completer.currentCompletion():
            self.setText(completer.currentCompletion())
        self.finish(keep=True)
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.finish(keep=True, confirmed=bool(self.text()))
        elif event.key() == Qt.Key.Key_Escape:
            self.finish(keep=False)
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() not in (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason):
            self.finish(keep=True)

    def _give_back_focus(self) -> None:
        if self._focus_before is not None and isValid(self._focus_before):
            self._focus_before.setFocus()
