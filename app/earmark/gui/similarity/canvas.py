"""The matrix as something to point at, drag over, zoom and walk through by keyboard."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from earmark.gui.picture import KeptPicture
from earmark.gui.similarity.axes import Figure, plot_area, row_label_width
from earmark.gui.similarity.shading import all_cells, mapped, outline
from earmark.gui.theme import Theme, translucent
from earmark.model.axis import TimeWriter, elapsed_time

if TYPE_CHECKING:
    from earmark.workflows.similarity.matrix import Matrix

_Key = Qt.Key
_MOVES = {_Key.Key_Left: (-1, 0), _Key.Key_Right: (1, 0), _Key.Key_Up: (0, -1), _Key.Key_Down: (0, 1)}
_ZOOMS = {_Key.Key_Plus: 2.0, _Key.Key_Equal: 2.0, _Key.Key_Minus: 0.5, _Key.Key_0: 1e-6}
_ENTER = (_Key.Key_Return, _Key.Key_Enter)
_ZOOM_PER_NOTCH = 1.35
_FEWEST_CELLS = 4
_DRAG_STARTS_AFTER = 4


class Canvas(QWidget):
    """A cell is a QPoint(column, row). `block` is the cells that are chosen: one, after a click."""

    pointed = Signal(object)
    block_changed = Signal()
    play_asked = Signal()
    label_asked = Signal()

    def __init__(self, theme: Theme, label_colour: Callable[[str], str]) -> None:
        super().__init__()
        self.matrix: Matrix | None = None
        self.cells = QRectF()
        self.block: QRect | None = None
        self.write_time: TimeWriter = elapsed_time
        self._theme = theme
        self._label_colour = label_colour
        self._message = ""
        self._label_width = 0
        self._figure = KeptPicture(self, self._paint_figure)
        self._anchor = self._cursor = QPoint()
        self._pressed: QPointF | None = None
        self._dragging = False
        self._grabbed: QPointF | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(220, 130)
        theme.changed.connect(self.redraw)

    @property
    def area(self) -> QRectF:
        return plot_area(QRectF(self.rect()), self._label_width)

    def show_matrix(self, matrix: "Matrix | None", message: str) -> None:
        """Zoom and block stay if the same members are in the same places."""
        if not (matrix and self.matrix and _places(matrix) == _places(self.matrix)):
            self.cells = all_cells(matrix) if matrix else QRectF()
            self.block, self._pressed, self._grabbed = None, None, None
        self.matrix, self._message = matrix, message
        if matrix:
            self._label_width = row_label_width(
                matrix.row_axis, QFontMetrics(self._small_font()), self.write_time
            )
        self.setCursor(Qt.CursorShape.CrossCursor if matrix else Qt.CursorShape.ArrowCursor)
        self.redraw()
        self.block_changed.emit()

    def redraw(self) -> None:
        self._figure.spoil()

    def place_of(self, cells: QRect) -> QRectF:
        return mapped(QRectF(cells), self.cells, self.area)

    def zoom(self, factor: float, about: QPointF) -> None:
        """`about` is in cells, and keeps its place."""
        if self.matrix:
            old, whole = self.cells, all_cells(self.matrix)
            width = min(max(old.width() / factor, _FEWEST_CELLS), whole.width())
            height = min(max(old.height() / factor, _FEWEST_CELLS), whole.height())
            left = about.x() - (about.x() - old.left()) * width / old.width()
            top = about.y() - (about.y() - old.top()) * height / old.height()
            self._look_at(QRectF(left, top, width, height))

    def paintEvent(self, event: QPaintEvent) -> None:
        figure, colours = self._figure.current(QColor(Qt.GlobalColor.transparent)), self._theme.colours
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, figure)
            if self.hasFocus() and self.matrix:
                painter.setPen(QColor(colours.accent))
                painter.drawRect(self.area)
            if self.block:
                painter.setClipRect(self.area.adjusted(-2, -2, 2, 2))
                painter.fillRect(self.place_of(self.block), translucent("#ffffff", 0.2))
                outline(painter, self.place_of(self.block))

    def _small_font(self) -> QFont:
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.88)
        return font

    def _paint_figure(self, painter: QPainter) -> None:
        if self.matrix:
            painter.setFont(self._small_font())
            figure = Figure(painter, self.matrix, self.cells, self.area, self._theme.colours)
            figure.paint(self._label_colour, self.write_time)
        else:
            painter.setPen(QColor(self._theme.colours.muted))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, self._message)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.matrix and self.area.contains(event.position()):
            if event.button() == Qt.MouseButton.LeftButton:
                self._pressed, self._dragging = event.position(), False
                self._choose(self._cell_at(event.position()), extend=False)
            elif event.button() == Qt.MouseButton.MiddleButton:
                self._grabbed = self._in_cells(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._grabbed is not None:
            self._look_at(self.cells.translated(self._grabbed - self._in_cells(at)))
        elif self._pressed is not None:
            self._dragging |= (at - self._pressed).manhattanLength() >= _DRAG_STARTS_AFTER
            if self._dragging:
                self._choose(self._cell_at(at), extend=True)
        else:
            self.pointed.emit(self._cell_at(at) if self.matrix and self.area.contains(at) else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed, self._grabbed = self._pressed, None, None
        if pressed is not None:
            self._act()

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.matrix:
            return
        across, up = event.angleDelta().x() / 120, event.angleDelta().y() / 120
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier or abs(across) > abs(up):
            self._look_at(
                self.cells.translated(-across * self.cells.width() / 10, -up * self.cells.height() / 10)
            )
        else:
            self.zoom(_ZOOM_PER_NOTCH**up, self._in_cells(event.position()))

    def event(self, event: QEvent) -> bool:
        """These keys are window-wide shortcuts too, but here they work the matrix."""
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and self._takes(event)
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers = _Key(event.key()), event.modifiers()
        if not self._takes(event):
            super().keyPressEvent(event)
        elif key in _MOVES:
            self._walk(*_MOVES[key], modifiers)
        elif key in _ZOOMS:
            self.zoom(_ZOOMS[key], QRectF(self.block or self.cells).center())
        elif key == _Key.Key_F2:
            self.label_asked.emit()
        else:
            self._act()

    def _takes(self, event: QKeyEvent) -> bool:
        key = event.key()
        on_block = bool(self.block) and key in (*_ENTER, _Key.Key_F2)
        return bool(self.matrix) and (key in _MOVES or key in _ZOOMS or on_block)

    def _act(self) -> None:
        if self.block:
            (self.play_asked if self.block.width() == self.block.height() == 1 else self.label_asked).emit()

    def _walk(self, across: int, down: int, modifiers: Qt.KeyboardModifier) -> None:
        if not self.block:
            self._choose(self.cells.topLeft().toPoint(), extend=False)
            return
        if modifiers & Qt.KeyboardModifier.ControlModifier:
            across *= max(1, round(self.cells.width() / 20))
            down *= max(1, round(self.cells.height() / 20))
        self._choose(
            self._cursor + QPoint(across, down), extend=bool(modifiers & Qt.KeyboardModifier.ShiftModifier)
        )
        cell = QRectF(QPointF(self._cursor), QSizeF(1, 1))
        if not self.cells.contains(cell):
            self._look_at(self.cells.translated(cell.center() - self.cells.center()))

    def _choose(self, cell: QPoint, *, extend: bool) -> None:
        self._cursor = self._inside(cell.x(), cell.y())
        if not extend:
            self._anchor = self._cursor
        self.block = QRect.span(self._anchor, self._cursor)
        self.update()
        self.block_changed.emit()

    def _look_at(self, cells: QRectF) -> None:
        assert self.matrix is not None
        whole = all_cells(self.matrix)
        left = min(max(cells.left(), 0), whole.width() - cells.width())
        top = min(max(cells.top(), 0), whole.height() - cells.height())
        self.cells = QRectF(QPointF(left, top), cells.size())
        self.redraw()

    def _in_cells(self, position: QPointF) -> QPointF:
        return mapped(QRectF(position, position), self.area, self.cells).topLeft()

    def _cell_at(self, position: QPointF) -> QPoint:
        """A drag past the edge stops at the last cell in view."""
        at, cells = self._in_cells(position), self.cells.adjusted(0, 0, -1e-6, -1e-6)
        return self._inside(
            min(max(at.x(), cells.left()), cells.right()), min(max(at.y(), cells.top()), cells.bottom())
        )

    def _inside(self, column: float, row: float) -> QPoint:
        assert self.matrix is not None
        rows, columns = self.matrix.values.shape
        return QPoint(min(max(int(column), 0), columns - 1), min(max(int(row), 0), rows - 1))


def _places(matrix: "Matrix") -> list[object]:
    return [[(mark.recording, mark.span) for mark in side] for side in (matrix.rows, matrix.columns)]
