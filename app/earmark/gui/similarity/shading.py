"""Draws part of a matrix's picture."""

import math
from functools import cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from earmark.gui.timeline.drawing import colour_ramp, indexed_image
from earmark.model.similarity import SHADES

if TYPE_CHECKING:
    from earmark.workflows.similarity.matrix import Matrix


@cache
def shade_colours() -> list[int]:
    return colour_ramp(SHADES)


def mapped(part: QRectF, whole: QRectF, onto: QRectF) -> QRectF:
    """Where `part` of `whole` lies once `whole` is stretched over `onto`."""
    across, down = onto.width() / whole.width(), onto.height() / whole.height()
    left, top = (
        onto.left() + (part.left() - whole.left()) * across,
        onto.top() + (part.top() - whole.top()) * down,
    )
    return QRectF(left, top, part.width() * across, part.height() * down)


def all_cells(matrix: "Matrix") -> QRectF:
    return QRectF(0, 0, len(matrix.columns), len(matrix.rows))


def draw_cells(painter: QPainter, matrix: "Matrix", cells: QRectF, area: QRectF) -> None:
    """Stretch `cells`, whose x counts columns and whose y counts rows, over `area`."""
    inside = cells.intersected(all_cells(matrix))
    if inside.isEmpty() or area.isEmpty():
        return
    area = mapped(inside, cells, area)
    ratio = painter.device().devicePixelRatioF()
    width, height = math.ceil(area.width() * ratio), math.ceil(area.height() * ratio)
    # Averaging would dim the lone dots of mutual similarity, so the denser direction picks its level.
    pick = max if matrix.settings.measure == "mutual" else min
    level = matrix.picture.level_for(pick(inside.width() / width, inside.height() / height))
    size = 2**level
    wanted = QRectF(inside.topLeft() / size, inside.size() / size)
    crop = wanted.toAlignedRect()
    shades = matrix.picture.levels[level][crop.top() : crop.bottom() + 1, crop.left() : crop.right() + 1]
    image = indexed_image(shades, shade_colours())
    held = QRectF(crop.left(), crop.top(), image.width(), image.height())
    if image.width() > width or image.height() > height:
        fitted = min(image.width(), width), min(image.height(), height)
        image = image.scaled(*fitted, mode=Qt.TransformationMode.SmoothTransformation)
    painter.drawImage(area, image, mapped(wanted, held, QRectF(image.rect())))


def outline(painter: QPainter, area: QRectF) -> None:
    """White edged with black, which shows on every shade, and never too small to see."""
    across, down = (max(0.0, (6 - side) / 2) for side in (area.width(), area.height()))
    for colour, width in (("#000000", 3), ("#ffffff", 1)):
        painter.setPen(QPen(QColor(colour), width))
        painter.drawRect(area.adjusted(-across, -down, across, down))
