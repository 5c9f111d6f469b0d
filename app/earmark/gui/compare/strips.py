"""Draws a query above a hit, each as a waveform over a spectrogram."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from earmark.gui.picture import KeptPicture
from earmark.gui.theme import Theme
from earmark.gui.timeline.drawing import draw_columns, extremes, indexed_image
from earmark.gui.timeline.spectrogram import colour_table, loud_level
from earmark.model import Span

if TYPE_CHECKING:
    from earmark.workflows.search.alignment import Alignment, Side

_NAMES_WIDTH = 56
_WAVEFORM_SHARE = 0.28
_GAP = 3
# In the index's steps. A jingle is loud throughout, and would otherwise sit at the top of the colours.
_HEADROOM = 6


class Strips(QWidget):
    """Each side is drawn at its own level, so that a faint airing looks like its query."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.alignment: Alignment | None = None
        self.playhead: tuple[int, int] | None = None
        self._theme = theme
        self._edges = Span(0, 0)
        self._picture = KeptPicture(self, self._draw)
        self.setMinimumHeight(60)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        theme.changed.connect(self._redraw)

    def set_alignment(self, alignment: "Alignment | None", edges: Span) -> None:
        self.alignment, self._edges = alignment, edges
        self._redraw()

    def set_playhead(self, playhead: tuple[int, int] | None) -> None:
        """The strip, counting from the top, and the tick."""
        if playhead != self.playhead:
            self.playhead = playhead
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        picture = self._picture.current(QColor(self._theme.colours.panel))
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, picture)
            if self.playhead and self.alignment:
                strip = self._strip(self.playhead[0])
                line = QRectF(self._x(self.playhead[1]), strip.top(), 1.5, strip.height())
                painter.fillRect(line & strip, QColor(self._theme.colours.playhead))

    def _redraw(self) -> None:
        self._picture.spoil()

    def _strip(self, number: int) -> QRectF:
        height = (self.height() - _GAP) / 2
        return QRectF(_NAMES_WIDTH, number * (height + _GAP), self.width() - _NAMES_WIDTH, height)

    def _x(self, tick: int) -> float:
        assert self.alignment
        window = self.alignment.window
        share = min(max((tick - window.start) / max(1, window.length), -1), 2)
        return _NAMES_WIDTH + share * (self.width() - _NAMES_WIDTH)

    def _draw(self, painter: QPainter) -> None:
        colours = self._theme.colours
        for number, name in enumerate(("Query", "Hit")):
            strip = self._strip(number)
            painter.fillRect(strip, QColor(colours.canvas))
            painter.setPen(QColor(colours.muted))
            painter.drawText(
                QRectF(2, strip.top(), _NAMES_WIDTH, strip.height()), Qt.AlignmentFlag.AlignVCenter, name
            )
        if not self.alignment:
            return
        painter.setClipRect(self._strip(0) | self._strip(1))
        for number, side in enumerate((self.alignment.query, self.alignment.hit)):
            if len(side.mel):
                self._draw_side(painter, self._strip(number), side)
        painter.setPen(QPen(QColor(colours.selection), 1, Qt.PenStyle.DashLine))
        for x in map(self._x, (self._edges.start, self._edges.end)):
            painter.drawLine(QPointF(x, 0), QPointF(x, self.height()))

    def _draw_side(self, painter: QPainter, strip: QRectF, side: "Side") -> None:
        left, right = self._x(side.span.start), self._x(side.span.end)
        waveform = QRectF(left, strip.top(), right - left, strip.height() * _WAVEFORM_SHARE)
        spectrogram = QRectF(waveform.bottomLeft(), QPointF(right, strip.bottom()))
        # Scaled by what lies between the hit's edges, not by whatever is louder beside it.
        inside = self._edges.crop(side.span).shift(-side.span.start)

        def within(values: np.ndarray) -> np.ndarray:
            first, stop = (
                len(values) * tick // max(1, side.span.length) for tick in (inside.start, inside.end)
            )
            return values[first:stop] if stop > first else values

        table = colour_table(dark=self._theme.dark, top=loud_level(within(side.mel)) + _HEADROOM)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(spectrogram, indexed_image(side.mel.T[::-1], table))
        if side.samples is None or not len(side.samples):
            painter.drawText(waveform, Qt.AlignmentFlag.AlignCenter, "The original is offline")
            return
        columns = max(1, round(waveform.width() * self.devicePixelRatioF()))
        low, high = extremes(side.samples, np.linspace(0, len(side.samples), columns + 1))
        scale = 0.47 / max(float(np.abs(within(side.samples)).max()), 1e-9)
        draw_columns(painter, waveform, 0.5 - high * scale, 0.5 - low * scale, self._theme.colours.waveform)
