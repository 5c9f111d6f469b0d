"""A list whose rows are painted by a subclass."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from earmark.gui.lists import Index, Role
from earmark.gui.theme import Theme


class Rows(QListView):
    """`describe` words a row for screen readers."""

    def __init__(self, theme: Theme, height: int, describe: Callable[[Any], str]) -> None:
        super().__init__(uniformItemSizes=True)
        self.theme = theme
        self.row_height = height
        self._model = _Model(describe, self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        theme.changed.connect(self.redraw)

    @property
    def items(self) -> Sequence[Any]:
        return self._model.items

    def set_items(self, items: Sequence[Any]) -> None:
        """The scroll position stays."""
        if len(items) == len(self.items):
            self._model.items = items
            self.redraw()
            return
        position = self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.items = items
        self._model.endResetModel()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(position)

    def set_current_row(self, row: int | None) -> None:
        self.setCurrentIndex(QModelIndex() if row is None else self._model.index(row))

    def redraw(self) -> None:
        self.viewport().update()

    def paint_row(self, painter: QPainter, area: QRect, item: Any) -> None:
        raise NotImplementedError

    def draw_text(
        self, painter: QPainter, area: QRect, text: str, colour: str, *, right: bool = False
    ) -> None:
        side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
        fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, area.width())
        painter.setPen(QColor(colour))
        painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, fitted)


class _Model(QAbstractListModel):
    def __init__(self, describe: Callable[[Any], str], parent: Rows) -> None:
        super().__init__(parent)
        self.items: Sequence[Any] = []
        self._describe = describe

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.items)

    def data(self, index: Index, role: int = Role.DisplayRole) -> str | None:
        spoken = role in (Role.DisplayRole, Role.AccessibleTextRole)
        return self._describe(self.items[index.row()]) if spoken else None


class _Painter(QStyledItemDelegate):
    def __init__(self, rows: Rows) -> None:
        super().__init__(rows)
        self._rows = rows

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, self._rows.row_height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(self._rows.theme.colours.highlight))
        self._rows.paint_row(painter, option.rect, self._rows.items[index.row()])
        painter.restore()
