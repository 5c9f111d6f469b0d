"""A lane of curves over time, such as ΔBIC or each speaker's likelihood, with a threshold line."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from earmark.gui.theme import Theme
from earmark.gui.timeline.drawing import draw_columns, draw_line, extremes
from earmark.gui.timeline.lane import Lane, Scale
from earmark.gui.view import ViewState

_MARGIN = 5
_LEGEND = 15
_LEAST_HEIGHT = 46


@dataclass(frozen=True, eq=False)
class Curve:
    """Value `i` lies at `start + i * hop` ticks. NaN is a break in the line."""

    values: np.ndarray
    start: int
    hop: int
    name: str = ""
    colour: str = ""


def _natural_limits(curves: Sequence[Curve], threshold: float | None) -> tuple[float, float]:
    """Peaks matter and troughs do not, so the deepest troughs are left out."""
    ends = [] if threshold is None else [threshold]
    for curve in curves:
        sample = curve.values[:: 1 + len(curve.values) // 2000]
        top = float(np.fmax.reduce(curve.values, initial=-np.inf if threshold is None else threshold))
        if np.isfinite(top):
            low, usual = np.percentile(np.append(sample[np.isfinite(sample)], top), [5, 50]).tolist()
            ends += [max(low, usual - (top - usual)), top]
    return min(ends, default=0.0), max(ends, default=1.0)


def _figure(value: float) -> str:
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}").replace("-", "−")


class ScoreLane(Lane):
    """Hidden while it is empty. It empties when another recording opens."""

    def __init__(self, view: ViewState, theme: Theme, title: str, *, height: int = 72) -> None:
        super().__init__(view, theme, title, height=height)
        self.setMinimumHeight(min(height, _LEAST_HEIGHT))
        self.curves: list[Curve] = []
        self.threshold: float | None = None
        self._limits = (0.0, 1.0)
        self.hide()
        view.recording_changed.connect(self.clear)

    def set_curves(
        self,
        curves: Sequence[Curve],
        *,
        threshold: float | None = None,
        limits: tuple[float, float] | None = None,
    ) -> None:
        self.curves = [curve for curve in curves if len(curve.values)]
        self.threshold = threshold
        low, high = limits or _natural_limits(self.curves, threshold)
        self._limits = (low, high if high > low else low + 1)
        self.setVisible(bool(self.curves))
        self.refresh()

    def clear(self) -> None:
        self.set_curves([])

    def axis(self) -> list[tuple[float, str]]:
        values = [*([] if self.threshold is None else [self.threshold]), *self._limits]
        return [(float(self._y(np.array(value))), _figure(value)) for value in values]

    def paint(self, painter: QPainter, scale: Scale) -> None:
        if self.threshold is not None:
            y = round(float(self._y(np.array(self.threshold)))) + 0.5
            painter.setPen(QPen(QColor(self.colours.muted), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(0, y, scale.width, y))
        colours = [
            curve.colour or self.theme.category(number + 1) for number, curve in enumerate(self.curves)
        ]
        for curve, colour in zip(self.curves, colours, strict=True):
            first, last = ((tick - curve.start) / curve.hop for tick in (scale.span.start, scale.span.end))
            if last - first > scale.width:
                low, high = extremes(curve.values, np.linspace(first, last, self.pixels[0] + 1))
                painter.setOpacity(1 if len(self.curves) == 1 else 0.75)
                height = self.height()
                draw_columns(
                    painter, QRectF(self.rect()), self._y(high) / height, self._y(low) / height, colour
                )
            elif len(shown := np.arange(max(0, int(first)), min(len(curve.values), int(last) + 2))):
                x = (shown - first) * scale.width / (last - first)
                draw_line(painter, x, self._y(curve.values[shown]), colour)
        self._paint_legend(painter, colours)

    def _y(self, values: np.ndarray) -> np.ndarray:
        low, high = self._limits
        share = np.clip((high - values.astype(np.float64)) / (high - low), 0, 1)
        foot = _LEGEND + 2 if any(curve.name for curve in self.curves) else _MARGIN
        return np.asarray(_MARGIN + share * (self.height() - _MARGIN - foot))

    def _paint_legend(self, painter: QPainter, colours: list[str]) -> None:
        painter.setOpacity(1)
        painter.setPen(QColor(self.colours.text))
        metrics, x = self.fontMetrics(), 4
        for curve, colour in zip(self.curves, colours, strict=True):
            if name := metrics.elidedText(curve.name, Qt.TextElideMode.ElideRight, 140):
                area = QRectF(x, self.height() - _LEGEND - 1, metrics.horizontalAdvance(name) + 22, _LEGEND)
                painter.fillRect(QRectF(x + 4, area.center().y() - 1, 9, 3), QColor(colour))
                painter.drawText(area.adjusted(17, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)
                x = round(area.right())
