"""The mel spectrogram: from the index when far, and from the original's samples when close."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

from earmark.gui.theme import Theme, translucent
from earmark.gui.timeline.closeup import Closeup
from earmark.gui.timeline.drawing import colour_ramp, indexed_image
from earmark.gui.timeline.lane import Lane, Scale
from earmark.gui.timeline.waveform import draw_absences
from earmark.gui.view import ViewState
from earmark.model import Span

# Lightness changes steadily along each ramp, so they read the same to colour-blind eyes.
_DARK_RAMP = ("#0d0e14", "#1d1447", "#4d1a7a", "#892881", "#c53e73", "#f2705d", "#fdb47c", "#fcf8c0")
_LIGHT_RAMP = ("#ffffff", "#eef4f2", "#c4e4d6", "#84c7c3", "#489fbd", "#336fab", "#2a3f84", "#14143c")
# In the index's steps of 0.625 dB.
_RANGE = 104
_FREQUENCIES = (1000, 4000, 250, 2000, 500, 6000, 100, 3000)
_LEVEL_SAMPLES = 2000


def colour_table(*, dark: bool, top: float) -> list[int]:
    """ARGB for each byte of the index, with `top` as the ramp's loud end."""
    return colour_ramp(_DARK_RAMP if dark else _LIGHT_RAMP, top - _RANGE, top)


def loud_level(mel: np.ndarray) -> float:
    """The level that only the loudest cells of a recording pass."""
    some = mel[:: max(1, len(mel) // _LEVEL_SAMPLES)]
    return max(float(np.percentile(some, 99.8)) if len(some) else 0.0, _RANGE)


class SpectrogramLane(Lane):
    # A tint would change the colours, which are the data.
    selection_opacity = 0.0

    def __init__(self, view: ViewState, theme: Theme, closeup: Closeup) -> None:
        super().__init__(view, theme, "Spectrogram")
        self._closeup = closeup
        self._table: list[int] = []
        closeup.changed.connect(self.viewport_moved)
        for signal in (view.recording_changed, view.recording_grew, theme.changed):
            signal.connect(self._forget_colours)

    def axis(self) -> list[tuple[float, str]]:
        from earmark.analysis.features.indexed import MEL_BANDS, MEL_EDGES

        bands = np.interp(_FREQUENCIES, MEL_EDGES, np.arange(len(MEL_EDGES))) - 0.5
        names = [f"{hertz // 1000} kHz" if hertz >= 1000 else f"{hertz} Hz" for hertz in _FREQUENCIES]
        return list(zip((self.height() * (1 - bands / MEL_BANDS)).tolist(), names, strict=True))

    def paint(self, painter: QPainter, scale: Scale) -> None:
        recording, columns = self.view.recording, self.pixels[0]
        assert recording is not None
        self._table = self._table or colour_table(dark=self.theme.dark, top=loud_level(recording.mel))
        tile = self._closeup.tile(columns)
        if not (tile and tile.covers(scale.span)):
            self._draw(painter, scale, scale.span, recording.spectrogram(scale.span, columns))
        if tile:
            step = tile.span.length / len(tile.levels)
            first = max(0, int((scale.span.start - tile.span.start) / step) - 1)
            shown = tile.levels[first : int((scale.span.end - tile.span.start) / step) + 2]
            span = Span(round(first * step), round((first + len(shown)) * step)).shift(tile.span.start)
            self._draw(painter, scale, span, shown)
        draw_absences(painter, scale, self)

    def paint_line(self, painter: QPainter, x: int, colour: str) -> None:
        painter.fillRect(x - 1, 0, 3, self.height(), translucent(self.colours.canvas, 0.55))
        super().paint_line(painter, x, colour)

    def _draw(self, painter: QPainter, scale: Scale, span: Span, levels: np.ndarray) -> None:
        image: QImage = indexed_image(levels.T[::-1], self._table)
        image.reinterpretAsFormat(QImage.Format.Format_RGB32)
        left, width = (
            ticks / scale.ticks_per_pixel for ticks in (span.start - scale.span.start, span.length)
        )
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(QRectF(left, 0, width, self.height()), image)

    def _forget_colours(self) -> None:
        self._table = []
