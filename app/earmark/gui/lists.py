"""What the window's lists and tables share."""

from functools import lru_cache
from typing import TypeVar

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QBrush, QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QHeaderView,
    QTableView,
    QTreeWidget,
    QTreeWidgetItem,
)

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
TOP = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight

AnyTable = TypeVar("AnyTable", bound=QTableView)


def as_rows(table: AnyTable) -> AnyTable:
    """Make it look and select like a list with columns."""
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    rows, header = table.verticalHeader(), table.horizontalHeader()
    rows.hide()
    rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    rows.setDefaultSectionSize(table.fontMetrics().height() + 7)
    header.setAccessibleName("Columns")
    header.setHighlightSections(False)
    return table


def make_sortable(table: QTableView) -> None:
    """For a table that has its model. A third click on a heading leaves it unsorted, as it starts."""
    header = table.horizontalHeader()
    # With the table's own, painting a heading would ask every row whether it is selected.
    header.setSelectionModel(QItemSelectionModel(table.model(), header))
    header.setSortIndicatorClearable(True)
    header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
    table.setSortingEnabled(True)


def selected_rows(table: QTableView) -> list[slice]:
    """As ranges, since Qt would otherwise make an index for each of thousands of cells."""
    selection = table.selectionModel().selection()
    return [slice(rows.top(), rows.bottom() + 1) for rows in map(selection.at, range(selection.count()))]


@lru_cache
def swatch(colour: str, pattern: Qt.BrushStyle = Qt.BrushStyle.SolidPattern) -> QIcon:
    """Shared, since Qt keeps a copy of every new picture that it paints."""
    picture = QPixmap(16, 16)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.fillRect(2, 2, 12, 12, QBrush(QColor(colour), pattern))
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon


def edit_cell(tree: QTreeWidget, item: QTreeWidgetItem, heading: int) -> None:
    """Unlike `editItem`, it does not complain if the cell is being edited already."""
    tree.edit(tree.indexFromItem(item, heading), QTreeWidget.EditTrigger.AllEditTriggers, None)  # type: ignore[call-overload]
