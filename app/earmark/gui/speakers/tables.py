"""What the panel's small tables share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QBrush, QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from earmark.gui.widgets import described, tooltip


def table(name: str, tip: str, headings: Sequence[str] = ()) -> QTableWidget:
    """Its first column takes the room that the others leave."""
    result = described(QTableWidget(0, len(headings)), name, tip)
    result.setHorizontalHeaderLabels(headings)
    result.setShowGrid(False)
    result.setWordWrap(False)
    result.setTabKeyNavigation(False)
    result.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
    result.setEditTriggers(QTableWidget.EditTrigger.DoubleClicked)
    rows, header = result.verticalHeader(), result.horizontalHeader()
    rows.hide()
    rows.setDefaultSectionSize(result.fontMetrics().height() + 7)
    header.setAccessibleName("Columns")
    header.setHighlightSections(False)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    if first := result.horizontalHeaderItem(0):
        first.setTextAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return result


@contextmanager
def filling(filled: QTableWidget) -> Iterator[None]:
    """Tells the view of all new cells at once, since it measures every column again each time it is told."""
    model = filled.model()
    with QSignalBlocker(model):
        yield
    with QSignalBlocker(filled):
        model.dataChanged.emit(model.index(0, 0), model.index(model.rowCount() - 1, model.columnCount() - 1))


def cell(text: str, *, figure: bool = False, editable: bool = False) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    if figure:
        item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    elif len(text) > 12:
        item.setToolTip(tooltip(text))
    if not editable:
        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
    return item


def swatch(colour: str, pattern: Qt.BrushStyle = Qt.BrushStyle.SolidPattern) -> QIcon:
    picture = QPixmap(16, 16)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.fillRect(2, 2, 12, 12, QBrush(QColor(colour), pattern))
    icon = QIcon(picture)
    icon.addPixmap(picture, QIcon.Mode.Selected)
    return icon
