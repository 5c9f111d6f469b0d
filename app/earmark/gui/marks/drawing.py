"""Painting marks. The cost is bounded by the lane's width: only wide marks are drawn one by one."""

from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetrics, QImage, QPainter, QPen

from earmark.gui.marks.scene import Shapes
from earmark.gui.theme import Colours
from earmark.gui.timeline.lane import Scale
from earmark.storage.project.mark_rows import ACCEPTED, PROPOSED, REJECTED

# In pixels.
_NARROWEST = 2
_BOXED_FROM = 8
_SHORTEST_LABEL = 22
_PADDING = 4
_MOST_BOXES = 120

_STATUS_SIGNS = {PROPOSED: "", ACCEPTED: "✓ ", REJECTED: "✕ "}


def edges(shapes: Shapes, scale: Scale) -> tuple[np.ndarray, np.ndarray]:
    """Left and right in whole pixels, never too close to be seen."""
    left = np.rint(scale.x(shapes.start)).astype(np.int64)
    left[left == scale.width] -= _NARROWEST
    return left, np.maximum(np.rint(scale.x(shapes.end)).astype(np.int64), left + _NARROWEST)


def thinned(shapes: Shapes, scale: Scale) -> Shapes:
    """The marks in view, with only one of those narrow ones that would be drawn on the same pixels."""
    shapes = shapes.within(scale.span)
    if len(shapes.id) <= 4 * scale.width:
        return shapes
    left, right = edges(shapes, scale)
    widths = np.minimum(right - left, _BOXED_FROM)
    # By place, width, status and selection.
    looks = (((left - left.min()) * (_BOXED_FROM + 1) + widths) * 3 + shapes.status) * 2 + shapes.selected
    chosen = np.full(looks.max() + 1, -1)
    chosen[looks] = np.arange(len(looks))
    kept = widths == _BOXED_FROM
    kept[chosen[chosen >= 0]] = True
    return shapes.where(kept)


def _tint(rgb: int, opacity: float) -> QColor:
    return QColor.fromRgba(rgb & 0xFFFFFF | round(opacity * 255) << 24)


def _boxed(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Which marks are wide enough to be drawn one by one. Where too many are, the widest."""
    widths = right - left
    wide = widths >= _BOXED_FROM
    if np.count_nonzero(wide) > _MOST_BOXES:
        wide[:] = False
        wide[np.argpartition(-widths, _MOST_BOXES)[:_MOST_BOXES]] = True
    return wide


def draw_strip(
    painter: QPainter,
    area: QRect,
    left: np.ndarray,
    right: np.ndarray,
    colours: np.ndarray,
    opacity: float = 1,
) -> None:
    """Any number of marks as one row of pixels, stretched over `area`."""
    if len(left):
        _fill(painter, area, _pixels(area.width(), left, right, colours), opacity)


def _pixels(width: int, left: np.ndarray, right: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Each takes the colour of the mark that reaches furthest of those that have begun."""
    reach = np.zeros(width + 1, np.int64)
    np.maximum.at(reach, np.clip(left, 0, width), np.maximum(right, 0) << 32 | colours.astype(np.int64))
    reach = np.maximum.accumulate(reach[:width])
    return np.where(reach >> 32 > np.arange(width), reach, 0).astype(np.uint32)


def _fill(painter: QPainter, area: QRect, pixels: np.ndarray, opacity: float) -> None:
    if not pixels.any():
        return
    image = QImage(pixels.data, len(pixels), 1, QImage.Format.Format_ARGB32_Premultiplied)
    painter.setOpacity(opacity)
    # Qt repeats a texture three times as fast as it stretches an image.
    painter.fillRect(area, QBrush(image))
    painter.setOpacity(1)


def draw_bands(painter: QPainter, scale: Scale, shapes: Shapes, height: int, tint: float, ink: str) -> None:
    """Marks over a picture of the sound: a cap, two edges and a `tint` between them."""
    left, right = edges(shapes, scale)
    wide, whole = right - left >= _BOXED_FROM, QRect(0, 0, scale.width, height)
    covered = _pixels(scale.width, left, right, shapes.colour)
    if tint:
        _fill(painter, whole, covered, tint)
    # Where marks crowd, their edges would hide the sound.
    crowding = min(1.0, scale.width / 12 / max(1, len(left)))
    if crowding > 0.2:
        lines = np.concatenate([left, right[wide] - 1])
        colours = np.concatenate([shapes.colour, shapes.colour[wide]])
        draw_strip(painter, whole, lines, lines + 1, colours, 0.85 * crowding)
    _fill(painter, QRect(0, 0, scale.width, 4), covered, 1)
    if shapes.selected.any():
        left, right, colours = left[shapes.selected], right[shapes.selected], shapes.colour[shapes.selected]
        lines = np.concatenate([left, right - 2])
        draw_strip(painter, whole, lines, lines + 2, np.tile(colours, 2), 1.0 if len(left) < 20 else 0.3)
        draw_strip(painter, QRect(0, 4, scale.width, 2), left, right, np.full(len(left), QColor(ink).rgba()))


def draw_boxes(painter: QPainter, scale: Scale, shapes: Shapes, height: int, colours: Colours) -> None:
    """Marks in a tier's lane. Status shows in shape as well as shade: dashed, solid or struck through."""
    left, right = edges(shapes, scale)
    boxed, area = _boxed(left, right), QRect(0, 3, scale.width, height - 7)
    inks = np.where(shapes.status == REJECTED, QColor(colours.disabled).rgba(), shapes.colour)
    for status, inset, opacity in (
        (REJECTED, area.height() // 2 - 1, 1),
        (PROPOSED, 1, 0.6),
        (ACCEPTED, 0, 1),
    ):
        thin = np.flatnonzero(~boxed & (shapes.status == status))
        draw_strip(painter, area.adjusted(0, inset, 0, -inset), left[thin], right[thin], inks[thin], opacity)
    chosen = np.flatnonzero(boxed)
    chosen = chosen[np.argsort(left[chosen] - right[chosen])]
    for x, stop, status, ink in zip(
        *(a[chosen].tolist() for a in (left, right, shapes.status, inks)), strict=True
    ):
        box = QRectF(x + 0.5, area.top() + 0.5, stop - x - 1, area.height() - 1)
        painter.setPen(
            QPen(_tint(ink, 1), 0, Qt.PenStyle.DashLine if status == PROPOSED else Qt.PenStyle.SolidLine)
        )
        painter.setBrush(_tint(ink, {PROPOSED: 0.3, ACCEPTED: 0.55, REJECTED: 0.08}[status]))
        painter.drawRect(box)
        if status == REJECTED:
            painter.drawLine(QPointF(box.left(), box.center().y()), QPointF(box.right(), box.center().y()))
    if shapes.selected.any():
        _draw_selection(painter, area, left[shapes.selected], right[shapes.selected], colours.text)


def _draw_selection(painter: QPainter, area: QRect, left: np.ndarray, right: np.ndarray, colour: str) -> None:
    ink = np.full(len(left), QColor(colour).rgba())
    for top in (area.top() - 2, area.bottom() + 1):
        draw_strip(painter, QRect(0, top, area.width(), 2), left - 1, right + 1, ink)
    sides = np.concatenate([left - 1, right])
    draw_strip(painter, area, sides, sides + 1, np.tile(ink, 2))


def place_labels(
    shapes: Shapes, scale: Scale, labels: Sequence[str], metrics: QFontMetrics, *, signs: bool
) -> Iterator[tuple[int, str, int]]:
    """Each label that has room, with its x and its mark's status. None reaches the next mark's start.

    A label lies inside its mark or, if that is too narrow, after it.
    """
    left, right = edges(shapes, scale)
    # One mark for each pixel at which any starts.
    starter = np.full(scale.width + 1, -1)
    starter[np.clip(left, 0, scale.width)] = np.arange(len(left))
    starts = np.flatnonzero(starter >= 0)
    limits = np.append(starts[1:], scale.width)
    roomy = limits - starts >= _SHORTEST_LABEL + _PADDING
    for start, limit in zip(starts[roomy].tolist(), limits[roomy].tolist(), strict=True):
        mark = starter[start]
        status, stop = int(shapes.status[mark]), min(int(right[mark]), limit)
        text = " ".join(labels[shapes.label[mark]][:200].split())
        text = _STATUS_SIGNS[status] * signs + text
        inside, after = stop - start - 2 * _PADDING, limit - stop - 2 * _PADDING
        fits_inside = inside >= min(after, metrics.horizontalAdvance(text), 3 * _SHORTEST_LABEL)
        x, room = (start + _PADDING, inside) if fits_inside else (stop + _PADDING, after)
        text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room)
        if room >= _SHORTEST_LABEL and len(text.rstrip("… ")) > (2 if text.endswith("…") else 0):
            yield x, text, status
