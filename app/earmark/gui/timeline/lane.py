"""One strip of the timeline: its time scale, its cached picture, and the one mouse mode."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import overload

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QHideEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from earmark.gui.picture import KeptPicture
from earmark.gui.theme import Colours, Theme, translucent
from earmark.gui.view import ViewState
from earmark.model import Span

# In pixels.
GRIP = 5
_OVERHANG = 16
_DRAG_STARTS_AFTER = 3
_ZOOM_PER_NOTCH = 1.35


@dataclass(frozen=True)
class Scale:
    """Maps the ticks of `span` onto `width` logical pixels."""

    span: Span
    width: int

    @cached_property
    def ticks_per_pixel(self) -> float:
        return max(1, self.span.length) / max(1, self.width)

    @overload
    def x(self, tick: int) -> float: ...
    @overload
    def x(self, tick: np.ndarray) -> np.ndarray: ...
    def x(self, tick: int | np.ndarray) -> float | np.ndarray:
        """Held to just beyond the edges, since Qt cannot draw a shape that is billions of pixels wide."""
        x = (tick - self.span.start) / self.ticks_per_pixel
        if isinstance(x, np.ndarray):
            return np.clip(x, -_OVERHANG, self.width + _OVERHANG, out=x)
        return float(min(max(x, -_OVERHANG), self.width + _OVERHANG))

    def tick(self, x: float) -> int:
        return self.span.start + round(x * self.ticks_per_pixel)


Overlay = Callable[[QPainter, Scale, "Lane"], None]


class Lane(QWidget):
    """Subclasses give `paint`. Drag selects, edges drag, a click seeks, and the wheel zooms."""

    header_changed = Signal()
    double_clicked = Signal(object)

    selection_opacity = 0.13

    def __init__(self, view: ViewState, theme: Theme, title: str, *, height: int | None = None) -> None:
        super().__init__()
        self.view = view
        self.theme = theme
        self.title = title
        self.swatch = ""
        self.overlays: list[Overlay] = []
        self._picture = KeptPicture(self, self._draw_picture)
        self._playhead_x = 0
        self._pressed_x: float | None = None
        self._anchor: int | None = None
        self._panned_from: int | None = None
        self._pointer_x = 0.0
        self._edge_scroll = QTimer(self, interval=30)
        self._edge_scroll.timeout.connect(self._scroll_towards_pointer)
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        if height is None:
            self.setMinimumHeight(44)
        else:
            self.setFixedHeight(height)
        for signal in (view.recording_changed, view.recording_grew, theme.changed):
            signal.connect(self.refresh)
        view.viewport_changed.connect(self.viewport_moved)
        view.selection_changed.connect(self._repaint)
        view.playhead_moved.connect(self._repaint_playhead)

    @property
    def scale(self) -> Scale:
        return Scale(self.view.viewport, self.width())

    @property
    def colours(self) -> Colours:
        return self.theme.colours

    @property
    def pixels(self) -> tuple[int, int]:
        """Width and height in the screen's own pixels."""
        ratio = self.devicePixelRatioF()
        return max(1, round(self.width() * ratio)), max(1, round(self.height() * ratio))

    def paint(self, painter: QPainter, scale: Scale) -> None:
        """Draw the lane's content, over a clear canvas."""

    def axis(self) -> list[tuple[float, str]]:
        """Labels for the header, each with its y."""
        return []

    def header_menu(self) -> QMenu | None:
        return None

    def refresh(self) -> None:
        """Have `paint` called again."""
        self._picture.spoil()
        self.header_changed.emit()

    def viewport_moved(self) -> None:
        self._picture.spoil()

    def paint_cursors(self, painter: QPainter, scale: Scale) -> None:
        """Draw what moves too often to be cached: the selection and the playhead."""
        if selection := self.view.selection:
            left, right = round(scale.x(selection.start)), round(scale.x(selection.end))
            tint = translucent(self.colours.selection, self.selection_opacity)
            painter.fillRect(left, 0, right - left, self.height(), tint)
            for x in (left, right):
                self.paint_line(painter, x, self.colours.selection)
        self._playhead_x = min(round(scale.x(self.view.playhead)), scale.width + _OVERHANG)
        self.paint_line(painter, self._playhead_x, self.colours.playhead)

    def paint_line(self, painter: QPainter, x: int, colour: str) -> None:
        painter.fillRect(
            min(x, self.width() - 1) if x == self.width() else x, 0, 1, self.height(), QColor(colour)
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        picture = self._picture.current(QColor(self.colours.canvas))
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, picture)
            if self.view.recording:
                self.paint_cursors(painter, self.scale)

    def _draw_picture(self, painter: QPainter) -> None:
        if not self.view.recording:
            return
        scale = self.scale
        painter.save()
        self.paint(painter, scale)
        for overlay in self.overlays:
            painter.restore()
            painter.save()
            overlay(painter, scale, self)
        painter.restore()
        painter.fillRect(QRectF(0, self.height() - 1, self.width(), 1), QColor(self.colours.border))

    def _repaint(self) -> None:
        """Lanes come and go, and PySide leaks a little for each connection straight to `update`."""
        self.update()

    def _repaint_playhead(self) -> None:
        x = round(self.scale.x(self.view.playhead))
        if x != self._playhead_x:
            for each in (x, self._playhead_x):
                self.update(QRect(each - 6, 0, 13, self.height()))

    def hideEvent(self, event: QHideEvent) -> None:
        self._end_gesture()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x = event.position().x()
        if event.button() == Qt.MouseButton.MiddleButton:
            self._panned_from = self.scale.tick(x)
        elif event.button() == Qt.MouseButton.LeftButton:
            self._pressed_x, self._anchor = x, None
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                held = self.view.selection or Span(self.view.playhead, self.view.playhead)
                self._anchor = held.start if self.scale.tick(x) > (held.start + held.end) // 2 else held.end
                self._stretch_to(x)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x = self._pointer_x = event.position().x()
        if self._panned_from is not None:
            self.view.scroll(self._panned_from - self.scale.tick(x))
        elif self._pressed_x is None:
            on_edge = self._opposite_edge(x) is not None
            self.setCursor(Qt.CursorShape.SizeHorCursor if on_edge else Qt.CursorShape.IBeamCursor)
        elif self._anchor is not None or abs(x - self._pressed_x) >= _DRAG_STARTS_AFTER:
            if self._anchor is None:
                opposite = self._opposite_edge(self._pressed_x)
                self._anchor = self.scale.tick(self._pressed_x) if opposite is None else opposite
                self._edge_scroll.start()
            self._stretch_to(x)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed_x is not None and self._anchor is None:
            self.view.select(None)
            self.view.seek(self.scale.tick(self._pressed_x))
        elif self._anchor is not None and self.view.selection:
            self.view.seek(self.view.selection.start)
        self._end_gesture()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.double_clicked.emit(self.scale.tick(event.position().x()))

    def wheelEvent(self, event: QWheelEvent) -> None:
        across, up = event.angleDelta().x() / 120, event.angleDelta().y() / 120
        if abs(across) > abs(up) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.view.scroll(-(across or up) * self.view.viewport.length / 10)
        else:
            self.view.zoom(_ZOOM_PER_NOTCH**up, self.zoom_centre(event.position()))

    def zoom_centre(self, pointer: QPointF) -> int | None:
        return self.scale.tick(pointer.x())

    def _opposite_edge(self, x: float) -> int | None:
        """If `x` is on an edge of the selection, its other edge."""
        if not (selection := self.view.selection):
            return None
        to_start, to_end = abs(x - self.scale.x(selection.start)), abs(x - self.scale.x(selection.end))
        if min(to_start, to_end) > GRIP:
            return None
        return selection.end if to_start < to_end else selection.start

    def _stretch_to(self, x: float) -> None:
        if self._anchor is not None:
            self.view.select(Span(*sorted((self._anchor, self.scale.tick(min(max(x, 0), self.width()))))))

    def _scroll_towards_pointer(self) -> None:
        if beyond := min(self._pointer_x, 0) + max(self._pointer_x - self.width(), 0):
            self.view.scroll(beyond * self.scale.ticks_per_pixel / 2)
            self._stretch_to(self._pointer_x)

    def _end_gesture(self) -> None:
        self._pressed_x = self._anchor = self._panned_from = None
        self._edge_scroll.stop()
