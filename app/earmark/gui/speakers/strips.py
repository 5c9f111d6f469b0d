"""A lane of thin rows of coloured spans, which cannot be edited."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QBrush, QColor, QPainter

from earmark.gui.theme import Theme
from earmark.gui.timeline.lane import Lane, Scale
from earmark.gui.view import ViewState
from earmark.model import Span

_ROW = 20
_SOLID = Qt.BrushStyle.SolidPattern


@dataclass(frozen=True)
class Strip:
    """Spans of one colour in one row. `edges` is (spans, 2) ticks."""

    row: int
    name: str
    colour: str
    edges: np.ndarray
    pattern: Qt.BrushStyle = _SOLID

    @classmethod
    def of(
        cls, row: int, name: str, colour: str, spans: Iterable[Span], pattern: Qt.BrushStyle = _SOLID
    ) -> "Strip":
        edges = np.array([(span.start, span.end) for span in spans], np.int64).reshape(-1, 2)
        return cls(row, name, colour, edges, pattern)


class StripLane(Lane):
    """Hidden while it is empty. One row has the lane's title, and several have one each."""

    def __init__(self, view: ViewState, theme: Theme, title: str, rows: Sequence[str] = ()) -> None:
        super().__init__(view, theme, "" if rows else title, height=_ROW * max(1, len(rows)) + 4)
        self.setAccessibleName(title)
        self._rows = rows
        self.strips: Sequence[Strip] = ()
        self.hide()

    def set_strips(self, strips: Sequence[Strip]) -> None:
        self.strips = strips
        self.setVisible(bool(strips))
        self.refresh()

    def axis(self) -> list[tuple[float, str]]:
        return [(2 + _ROW * (number + 0.5), name) for number, name in enumerate(self._rows)]

    def paint(self, painter: QPainter, scale: Scale) -> None:
        metrics, taken = self.fontMetrics(), np.zeros((max(1, len(self._rows)), scale.width + 1), bool)
        names = []
        painter.setPen(Qt.PenStyle.NoPen)
        for strip in self.strips:
            colour, top = QColor(strip.colour), 3 + _ROW * strip.row
            shown = strip.edges[(strip.edges[:, 1] > scale.span.start) & (strip.edges[:, 0] < scale.span.end)]
            left, right = np.rint(scale.x(shown)).clip(0, scale.width).astype(int).T
            # However many spans there are, each run of pixels is drawn once.
            depth = np.bincount(left, minlength=scale.width + 2)
            depth -= np.bincount(np.maximum(right, left + 1), minlength=scale.width + 2)
            ends = np.flatnonzero(np.diff(np.cumsum(depth) > 0, prepend=False)).reshape(-1, 2)
            colour.setAlphaF(0.55 if strip.name else 1)
            painter.setBrush(QBrush(colour, strip.pattern))
            painter.drawRects([QRect(first, top, stop - first, _ROW - 3) for first, stop in ends.tolist()])
            width = metrics.horizontalAdvance(strip.name) + 8
            for first, _ in ends[ends[:, 1] - ends[:, 0] >= width].tolist() if strip.name else ():
                if not taken[strip.row, first : first + width].any():
                    taken[strip.row, first : first + width] = True
                    names.append((QRect(first + 4, top, width, _ROW - 3), strip.name))
        painter.setPen(QColor(self.colours.text))
        for box, name in names:
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, name)
