"""The toolbar's fields for the selection's start, end and length."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from earmark.gui.widgets import described
from earmark.model import EarmarkError, Span, UsageError
from earmark.model.timecode import format_time, parse_time

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


class TimeField(QLineEdit):
    """One of the selection's start, end and length, to read and to type."""

    def __init__(self, window: "MainWindow", part: str) -> None:
        super().__init__()
        self._window, self._view, self._part = window, window.view, part
        described(
            self, f"Selection {part}", f"The selection's {part}. Type a time such as 1:23.5, then Enter."
        )
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setPlaceholderText("–")
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("00:00:00.000") + 22)
        self.editingFinished.connect(self._apply)
        self.returnPressed.connect(window.focus_timeline)
        self._view.selection_changed.connect(self._show)
        self._view.time_format_changed.connect(self._show)
        self._show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._show()
            self._window.focus_timeline()
        else:
            super().keyPressEvent(event)

    def _show(self) -> None:
        view = self._view
        self.setEnabled(view.recording is not None)
        if not view.selection:
            self.setText("")
        elif self._part == "length":
            self.setText(format_time(view.selection.length, view.time_format))
        else:
            self.setText(view.format_time(getattr(view.selection, self._part)))

    def _apply(self) -> None:
        # What is shown is rounded, so merely passing through must not move the selection.
        if self.isModified() and self.text().strip():
            try:
                self._select(self._typed_span())
            except EarmarkError as error:
                self._window.messages.report(error)
        self._show()

    def _typed_span(self) -> Span:
        view = self._view
        held = view.selection or Span(view.playhead, view.playhead)
        if self._part == "length":
            return Span(held.start, held.start + parse_time(self.text(), view.time_format))
        tick = view.parse_time(self.text())
        if self._part == "end":
            if tick <= held.start:
                raise UsageError(f"The end must come after the start, {view.format_time(held.start)}.")
            return Span(held.start, tick)
        if tick >= view.extent.end:
            raise UsageError(f"The recording ends at {view.format_time(view.extent.end)}.")
        return Span(tick, held.end if tick < held.end else tick + (held.length or view.extent.length))

    def _select(self, span: Span) -> None:
        view = self._view
        view.select(span)
        if view.selection:
            view.seek(view.selection.start)
            to_the_end = view.selection.end == view.extent.end
            view.reveal(Span(span.start, span.start) if to_the_end else view.selection)
