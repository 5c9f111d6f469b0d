"""Outlines a selection's matches in the open recording while the user adjusts it."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen

from earmark.gui.search.finder import Finder
from earmark.gui.switch import Switch
from earmark.gui.theme import translucent
from earmark.gui.timeline.lane import Lane, Scale
from earmark.model import SECOND, EarmarkError, Job, Span

if TYPE_CHECKING:
    from earmark.audio.recording import Recording
    from earmark.gui.window import MainWindow

_KEY = "preview"
# A longer selection is seldom meant as a query, and its preview would lag behind the pointer.
_LONGEST = 60 * SECOND


def _matches(recording: "Recording", span: Span, job: Job) -> list[Span]:
    from earmark.workflows.search.find import preview

    try:
        found = [mark.span for mark in preview(recording, span, job=job)]
    except EarmarkError:  # Nobody asked for a preview. A search will say what is wrong.
        return []
    return [match for match in found if 2 * match.overlap(span) < match.length]


class Preview(QObject):
    """`matches` leaves out the selection itself, and is None while there is nothing to say."""

    changed = Signal()

    def __init__(self, window: "MainWindow", finder: Finder) -> None:
        super().__init__(window)
        self._window, self._view = window, window.view
        self.wanted = Switch(window.settings, "search/preview", True, self._update)
        self.matches: list[Span] | None = None
        self._asked: Span | None = None
        window.timeline.add_overlay(self._paint, on=("waveform", "overview"))
        self._view.selection_changed.connect(self._update)
        self._view.recording_grew.connect(self._update)
        finder.started.connect(self._give_way)

    def _update(self) -> None:
        jobs, recording, selection = self._window.jobs, self._view.recording, self._view.selection
        if not (
            self.wanted and recording and recording.complete and selection and selection.length <= _LONGEST
        ):
            self._clear()
            return
        if self._asked and not self._asked.overlap(selection):
            self._clear()
        # One at a time. Cancelling at each step of a drag would show nothing until the pointer rests.
        if selection != self._asked and not jobs.running(_KEY):
            self._asked = selection
            work = partial(_matches, recording, selection)
            jobs.start(_KEY, "Previewing", work, on_done=self._take, quiet=True, tied=True)

    def _take(self, matches: list[Span]) -> None:
        self._show(matches)
        self._update()

    def _clear(self) -> None:
        self._asked = None
        self._window.jobs.cancel(_KEY)
        self._show(None)

    def _give_way(self) -> None:
        """To the hits of a real search."""
        self._clear()
        self._asked = self._view.selection

    def _show(self, matches: list[Span] | None) -> None:
        if matches != self.matches:
            self.matches = matches
            self._window.timeline.refresh()
            self.changed.emit()

    def _paint(self, painter: QPainter, scale: Scale, lane: Lane) -> None:
        painter.setPen(QPen(QColor(lane.colours.selection), 1, Qt.PenStyle.DashLine))
        painter.setBrush(translucent(lane.colours.selection, 0.16))
        columns = {(round(scale.x(match.start)), round(scale.x(match.end))) for match in self.matches or ()}
        for left, right in columns:
            painter.drawRect(QRectF(left + 0.5, 2.5, max(2, right - left), lane.height() - 6))
