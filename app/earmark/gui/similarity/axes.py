"""Paints a matrix with its labels and colour bar."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from earmark.gui.similarity.shading import draw_cells, shade_colours
from earmark.gui.theme import Colours, translucent
from earmark.gui.timeline.drawing import indexed_image
from earmark.model import Annotation
from earmark.model.axis import Axis, TimeWriter

if TYPE_CHECKING:
    from earmark.workflows.similarity.matrix import Matrix

# In pixels.
_TOP, _RIGHT, _BOTTOM = 6, 72, 24
_STRIP = 5
_BAR = 10
_NARROW_LABEL, _WIDEST_LABEL = 48, 170
_MOST_DIVIDERS = 60
_Align = Qt.AlignmentFlag


def row_label_width(axis: Axis, metrics: QFontMetrics, write_time: TimeWriter) -> int:
    """Room for the groups' names, and for the members' own, which show on zooming in."""
    labels = partial(axis.labels, write_time=write_time)
    longest = max(range(len(axis)), key=lambda member: len(axis.marks[member].label))
    own = labels(longest, longest + 1, 1) + labels(len(axis) - 1, len(axis), 1)
    return _widest(labels(0, len(axis), 20) + own, metrics)


def _widest(labels: list[tuple[float, str]], metrics: QFontMetrics) -> int:
    return min(max((metrics.horizontalAdvance(text) for _, text in labels), default=0) + 10, _WIDEST_LABEL)


def plot_area(whole: QRectF, left: int) -> QRectF:
    """In a narrow panel the labels give way to the cells."""
    return whole.adjusted(min(left, round(0.4 * whole.width())) + _STRIP + 6, _TOP, -_RIGHT, -_BOTTOM)


class Figure:
    """`cells` is the part of the matrix that fills `area`."""

    def __init__(
        self, painter: QPainter, matrix: "Matrix", cells: QRectF, area: QRectF, colours: Colours
    ) -> None:
        self._painter, self._matrix, self._colours = painter, matrix, colours
        self._cells, self._area = cells, area
        self._metrics: QFontMetrics = painter.fontMetrics()

    def paint(self, label_colour: Callable[[str], str], write_time: TimeWriter) -> None:
        cells, area, matrix = self._cells, self._area, self._matrix
        draw_cells(self._painter, matrix, cells, area)
        self._dividers()
        self._painter.setPen(QColor(self._colours.muted))
        self._row_labels(write_time)
        self._column_labels(write_time)
        self._colour_bar()
        left = QRectF(area.left() - _STRIP - 1, area.top(), _STRIP, area.height())
        below = QRectF(area.left(), area.bottom() + 1, area.width(), _STRIP)
        self._strip(matrix.rows, cells.top(), cells.bottom(), left, (-1, 1), label_colour)
        self._strip(matrix.columns, cells.left(), cells.right(), below, (1, -1), label_colour)

    def _x(self, column: float) -> float:
        return self._area.left() + (column - self._cells.left()) / self._cells.width() * self._area.width()

    def _y(self, row: float) -> float:
        return self._area.top() + (row - self._cells.top()) / self._cells.height() * self._area.height()

    def _dividers(self) -> None:
        cells, area = self._cells, self._area
        self._painter.setPen(translucent("#ffffff", 0.55))
        for y in map(self._y, _edges(self._matrix.row_axis, cells.top(), cells.bottom())):
            self._painter.drawLine(QLineF(area.left(), y, area.right(), y))
        for x in map(self._x, _edges(self._matrix.column_axis, cells.left(), cells.right())):
            self._painter.drawLine(QLineF(x, area.top(), x, area.bottom()))

    def _row_labels(self, write_time: TimeWriter) -> None:
        line = self._metrics.height()
        most = self._area.height() / (line + 1)
        for row, text in self._matrix.row_axis.labels(
            self._cells.top(), self._cells.bottom(), most, write_time
        ):
            place = QRectF(0, self._y(row) - line / 2, self._area.left() - _STRIP - 6, line)
            self._text(place, text, _Align.AlignRight)

    def _column_labels(self, write_time: TimeWriter) -> None:
        labels = partial(
            self._matrix.column_axis.labels, self._cells.left(), self._cells.right(), write_time=write_time
        )
        width = max(_widest(labels(self._area.width() / _NARROW_LABEL), self._metrics), _NARROW_LABEL)
        for column, text in labels(self._area.width() / width):
            top = self._area.bottom() + _STRIP + 2
            place = QRectF(self._x(column) - width / 2 + 2, top, width - 4, self._metrics.height())
            self._text(place, text, _Align.AlignHCenter)

    def _colour_bar(self) -> None:
        painter, picture, line = self._painter, self._matrix.picture, self._metrics.height()
        bar = QRectF(self._area.right() + 7, self._area.top(), _BAR, self._area.height())
        painter.drawImage(bar, indexed_image(np.arange(256, dtype=np.uint8)[::-1, None], shade_colours()))
        for value in round_values(picture.low, picture.high, bar.height() / (2.5 * line)):
            y = bar.bottom() - (value - picture.low) / (picture.high - picture.low) * bar.height()
            painter.drawLine(QLineF(bar.right(), y, bar.right() + 3, y))
            self._text(QRectF(bar.right() + 5, y - line / 2, 38, line), _brief(value), _Align.AlignLeft)
        painter.save()
        painter.translate(self._area.right() + _RIGHT - line, bar.bottom())
        painter.rotate(-90)
        self._text(QRectF(0, 0, bar.height(), line), self._matrix.quantity, _Align.AlignHCenter)
        painter.restore()

    def _strip(
        self,
        marks: list[Annotation],
        first: float,
        stop: float,
        area: QRectF,
        shape: tuple[int, int],
        label_colour: Callable[[str], str],
    ) -> None:
        """Each member's label as a colour, which shows how labels fall in any order."""
        pixels = math.ceil(max(area.width(), area.height()))
        members = (first + (np.arange(pixels) + 0.5) * (stop - first) / pixels).astype(int).tolist()
        labels = [marks[min(member, len(marks) - 1)].label for member in members]
        inks = {label: QColor(label_colour(label)).rgba() if label else 0 for label in set(labels)}
        palette = list(dict.fromkeys(inks.values()))[:256]
        numbers = {label: palette.index(ink) if ink in palette else 0 for label, ink in inks.items()}
        indexes = np.array([numbers[label] for label in labels], np.uint8).reshape(shape)
        self._painter.drawImage(area, indexed_image(indexes, palette))

    def _text(self, place: QRectF, text: str, align: Qt.AlignmentFlag) -> None:
        text = self._metrics.elidedText(
            " ".join(text.split()), Qt.TextElideMode.ElideMiddle, int(place.width())
        )
        self._painter.drawText(place, align | _Align.AlignVCenter, text)


def round_values(low: float, high: float, most: float) -> list[float]:
    """At most about `most` round numbers from `low` to `high`."""
    least = (high - low) / max(most, 2)
    unit = 10 ** math.floor(math.log10(least))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
    return [number * step for number in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]


def _brief(value: float) -> str:
    size, suffix = next(
        pair
        for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k"), (1, ""))
        if abs(value) >= pair[0] or pair[0] == 1
    )
    return f"{value / size:.4g}{suffix}".replace("-", "−")


def _edges(axis: Axis, first: float, stop: float) -> list[int]:
    edges = [start for start, _, _ in axis.bands if first < start < stop]
    return edges if len(edges) <= _MOST_DIVIDERS else []
