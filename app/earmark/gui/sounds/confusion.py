"""A confusion matrix as a table: rows are classes, and columns what they were heard as."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt

from earmark.gui.lists import TOP, Index, Role
from earmark.gui.theme import Theme, translucent
from earmark.gui.widgets import tooltip
from earmark.model import Annotation
from earmark.model.wording import counted

if TYPE_CHECKING:
    from earmark.workflows.recognition.validate import Validation

_LONGEST_HEADING = 28


class ConfusionModel(QAbstractTableModel):
    """The first column is the class's accuracy. Its clips are those that were heard wrongly."""

    def __init__(self, theme: Theme, parent: QObject) -> None:
        super().__init__(parent)
        self.result: Validation | None = None
        self._theme = theme

    def show(self, result: "Validation | None") -> None:
        self.beginResetModel()
        self.result = result
        self.endResetModel()

    def clips(self, index: Index) -> list[Annotation]:
        if not self.result or not index.isValid():
            return []
        classes = self.result.classes
        truth = classes[index.row()]
        if index.column():
            return self.result.cell(truth, classes[index.column() - 1])
        return [mark for mark in self.result.marks if mark.details["truth"] == truth != mark.label]

    def rowCount(self, parent: Index = TOP) -> int:
        return len(self.result.classes) if self.result and not parent.isValid() else 0

    def columnCount(self, parent: Index = TOP) -> int:
        return self.rowCount(parent) and self.rowCount(parent) + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        if not self.result or role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if across and not section:
            return (
                "Right"
                if role == Role.DisplayRole
                else tooltip("The share of the class that was recognised.")
            )
        name = self.result.classes[section - across]
        if role == Role.ToolTipRole:
            return tooltip(f"Heard as {name}" if across else name)
        return str(section) if across else f"{section + 1}  {name.rpartition('/')[2][:_LONGEST_HEADING]}"

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not self.result:
            return None
        row, heard, classes = index.row(), index.column() - 1, self.result.classes
        counts = self.result.confusion[row]
        count = int(counts[heard if heard >= 0 else row])
        share = count / counts.sum()
        if role == Role.DisplayRole:
            return f"{share:.0%}" if heard < 0 else str(count or "")
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.BackgroundRole and heard >= 0 and count:
            colours = self._theme.colours
            return translucent(colours.accent if heard == row else colours.warning, 0.2 + 0.35 * share**0.5)
        if role in (Role.ToolTipRole, Role.AccessibleTextRole):
            outcome = "recognised" if heard in (row, -1) else f"heard as {classes[heard]}"
            text = f"{classes[row]}: {count:,} of {counted(counts.sum(), 'clip')} {outcome}"
            return tooltip(text) if role == Role.ToolTipRole else text
        return None
