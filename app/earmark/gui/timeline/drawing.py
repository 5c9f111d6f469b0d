"""Turns arrays into pictures, one column to a pixel of the screen, so that they are sharp and cheap."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPen


def indexed_image(values: np.ndarray, colours: list[int]) -> QImage:
    """An image of (rows, columns) bytes, each an index into ARGB `colours`."""
    values = np.ascontiguousarray(values)
    rows, columns = values.shape
    image = QImage(values.data, columns, rows, columns, QImage.Format.Format_Indexed8)
    image.setColorTable(colours)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def draw_columns(painter: QPainter, area: QRectF, tops: np.ndarray, bottoms: np.ndarray, colour: str) -> None:
    """Fill each column of `area` between two heights, from 0 at its top to 1. NaN leaves a column empty."""
    rows = max(1, round(area.height() * painter.device().devicePixelRatioF()))
    first = np.nan_to_num(np.clip(tops * rows, 0, rows - 1), nan=rows).astype(np.int16)
    last = np.nan_to_num(np.clip(bottoms * rows, 0, rows - 1), nan=-1).astype(np.int16)
    y = np.arange(rows, dtype=np.int16)[:, None]
    filled = (y >= first) & (y <= last)
    painter.drawImage(area, indexed_image(filled.view(np.uint8), [0, QColor(colour).rgba()]))


def extremes(values: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and highest value between each pair of edges, joined to the next. NaN outside `values`."""
    inside = (edges[1:] > 0) & (edges[:-1] < len(values))
    at = np.clip(edges, 0, len(values) - 1).astype(np.int64)
    part, starts = values[at[0] : at[-1] + 1], at[:-1] - at[0]
    if part.dtype == np.float16:
        # NumPy compares half floats one by one.
        part = part.astype(np.float32)
    low = np.fmin(np.fmin.reduceat(part, starts), values[at[1:]])
    high = np.fmax(np.fmax.reduceat(part, starts), values[at[1:]])
    return np.where(inside, low, np.nan), np.where(inside, high, np.nan)


def draw_line(painter: QPainter, x: np.ndarray, y: np.ndarray, colour: str) -> None:
    """A smooth line through the points, broken where `y` is NaN."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    # Qt is ten times slower with any wider pen, so a dense screen gets two thin lines instead.
    pen = QPen(QColor(colour), 0)
    path = pyqtgraph.arrayToQPath(x.astype(np.float64), y.astype(np.float64), connect="finite")
    for offset in (0.0,) if painter.device().devicePixelRatioF() < 1.5 else (-0.2, 0.2):
        painter.strokePath(path.translated(offset, offset), pen)


def colour_ramp(colours: Sequence[str], low: float = 0, high: float = 255) -> list[int]:
    """ARGB for each byte, passing evenly through `colours` from `low` to `high`."""
    stops = np.linspace(low, high, len(colours))
    channels = np.array([QColor(colour).getRgb() for colour in colours]).T[:3]
    red, green, blue = (np.interp(np.arange(256), stops, each).round().astype(np.uint32) for each in channels)
    return list((0xFF000000 | red << 16 | green << 8 | blue).tolist())
