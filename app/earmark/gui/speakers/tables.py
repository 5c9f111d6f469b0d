"""What the panel's small tables share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from earmark.gui.lists import LEFT, RIGHT, as_rows
from earmark.gui.widgets import described, tooltip


def table(name: str, tip: str, headings: Sequence[str] = ()) -> QTableWidget:
    """Its first column takes the room that the others leave."""
    result = described(as_rows(QTableWidget(0, len(headings))), name, tip)
    result.setHorizontalHeaderLabels(headings)
    result.setEditTriggers(QTableWidget.EditTrigger.DoubleClicked)
    header = result.horizontalHeader()
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setDefaultAlignment(RIGHT)
    if first := result.horizontalHeaderItem(0):
        first.setTextAlignment(LEFT)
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
        item.setTextAlignment(RIGHT)
    elif len(text) > 12:
        item.setToolTip(tooltip(text))
    if not editable:
        item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
    return item
