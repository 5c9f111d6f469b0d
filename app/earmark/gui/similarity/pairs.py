"""The pair that was clicked: described, marked on the timeline, and played."""

from pathlib import PurePath
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter

from earmark.gui.playback.pieces import Excerpt
from earmark.gui.theme import translucent
from earmark.model import SECOND, Annotation, Span

if TYPE_CHECKING:
    from earmark.gui.timeline.lane import Lane, Scale
    from earmark.gui.window import MainWindow
    from earmark.workflows.similarity.matrix import Matrix

# The first of a pair must still be in mind when the second begins.
LONGEST_PLAYED = 10 * SECOND
_PAUSE_SECONDS = 0.3
_BADGE = 15


class PairLink(QObject):
    """`pair` is the row's member, shown as 1, and the column's, shown as 2."""

    changed = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.pair: tuple[Annotation, ...] = ()
        self._window = window
        window.timeline.add_overlay(self.paint)
        window.marks.opened.connect(self.clear)
        self.changed.connect(window.timeline.refresh)

    def describe(self, matrix: "Matrix", row: int, column: int) -> str:
        value = float(matrix.values[row, column])
        figure = f"{value:.3f}" if matrix.settings.measure == "lsi" else f"{value:,.1f}"
        first, second = self._name(matrix.rows[row]), self._name(matrix.columns[column])
        return f"{matrix.quantity}: {figure}\n1  {first}\n2  {second}"

    def choose(self, first: Annotation, second: Annotation) -> None:
        self.pair = (first, second)
        self.changed.emit()
        if not self._here() and self._window.marks.recording(first.recording):
            self._window.opener.visit(first.recording, self._reveal_and_play, first.span.end)
        else:
            self._reveal_and_play()

    def clear(self) -> None:
        if self.pair:
            self.pair = ()
            self.changed.emit()

    def paint(self, painter: QPainter, scale: "Scale", lane: "Lane") -> None:
        for number, mark in enumerate(self.pair):
            if mark.recording != lane.view.name:
                continue
            left, right = scale.x(mark.span.start), scale.x(mark.span.end)
            area = QRectF(left, 0, max(right - left, 2), lane.height() - 2)
            colour = lane.colours.warning
            painter.fillRect(area, translucent(colour, 0.25))
            painter.setPen(QColor(colour))
            painter.drawRect(area)
            if lane.height() > 3 * _BADGE:
                badge = QRectF(
                    area.center().x() - _BADGE / 2,
                    lane.height() - (2 - number) * (_BADGE + 2),
                    _BADGE,
                    _BADGE,
                )
                painter.fillRect(badge, QColor(colour))
                painter.setPen(QColor(lane.colours.canvas))
                painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, str(number + 1))

    def _name(self, mark: Annotation) -> str:
        times = (
            self._window.marks.format_time(edge, mark.recording) for edge in (mark.span.start, mark.span.end)
        )
        file = "" if mark.recording == self._window.view.name else PurePath(mark.recording).name
        return "  ".join(filter(None, (file, " – ".join(times), mark.label)))

    def _here(self) -> list[Span]:
        return [mark.span for mark in self.pair if mark.recording == self._window.view.name]

    def _reveal_and_play(self) -> None:
        view = self._window.view
        if not self.pair:
            return
        if spans := self._here():
            both = Span(min(span.start for span in spans), max(span.end for span in spans))
            if not all(span.overlap(view.viewport) for span in spans):
                view.reveal(both)
        first, second = (Excerpt(mark.recording, _played(mark.span)) for mark in self.pair)
        self._window.player.play(*([first] if first == second else [first, _PAUSE_SECONDS, second]))


def _played(span: Span) -> Span:
    """A point mark has no sound of its own, so the second around it plays."""
    return (
        Span(span.start, min(span.end, span.start + LONGEST_PLAYED))
        if span.length
        else span.widen(SECOND // 2)
    )
