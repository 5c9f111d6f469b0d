"""The rows of the recordings list. Cells are made only for the rows on screen."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt

from earmark.gui.lists import LEFT, RIGHT, TOP, Index, Role
from earmark.gui.recordings.indexer import Indexer
from earmark.gui.store.marks import MarkStore
from earmark.gui.widgets import tooltip
from earmark.model.ordering import natural_order
from earmark.model.tiers import JINGLES_TIER
from earmark.workflows.whereabouts import Condition

_HEADINGS = ("Name", "Hits")
ALIGNMENTS = (LEFT, RIGHT)
_ANSWERED = {Role.DisplayRole, Role.ToolTipRole, Role.AccessibleDescriptionRole}


class RecordingsModel(QAbstractTableModel):
    def __init__(self, store: MarkStore, indexer: Indexer, parent: QObject) -> None:
        super().__init__(parent)
        self.names: list[str] = []
        self.counts: dict[str, int] = {}
        self._store, self._indexer = store, indexer
        self._captions: Mapping[str, str] = {}
        self._words: list[str] = []
        self._order = (-1, False)

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.names)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole:
            return _HEADINGS[section]
        return ALIGNMENTS[section == 1] if role == Role.TextAlignmentRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in _ANSWERED:
            return None
        name = self.names[index.row()]
        if role == Role.DisplayRole:
            return self.text(name, index.column())
        words = self.state(name)[2]
        return tooltip(f"{name}\n{words}") if role == Role.ToolTipRole else words

    def text(self, name: str, column: int) -> str:
        if column == 0:
            return self._captions[name]
        return f"{self.counts[name]:,}" if name in self.counts else ""

    def state(self, name: str) -> tuple[str, str, str]:
        """A recording's icon, the icon's colour, and what it means."""
        row, condition = self._store.contents.recording(name), self._store.condition(name)
        if condition is not Condition.OK:
            missing = condition is Condition.MISSING
            return "mdi6.file-hidden" if missing else "mdi6.file-alert-outline", "warning", condition.caption
        if name in self._indexer.errors:
            return "mdi6.alert-circle-outline", "bad", self._indexer.errors[name]
        if row and (row.path, row.track, row.channel) in self._indexer.indexed:
            return "mdi6.waveform", "muted", "Indexed"
        return "mdi6.timer-sand", "disabled", "Not indexed yet"

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = (column, order == Qt.SortOrder.DescendingOrder)
        self._arrange()

    def set_filter(self, text: str) -> None:
        self._words = text.casefold().split()
        self._arrange()

    def read_recordings(self) -> None:
        if self._captions is not self._store.captions:
            self._captions = self._store.captions
            self._arrange()

    def read_counts(self) -> None:
        self.counts = self._store.counts(JINGLES_TIER)
        if self._order[0] == 1:
            self._arrange()

    def _arrange(self) -> None:
        names = list(self._captions)
        for word in self._words:
            names = [name for name in names if word in self._captions[name].casefold()]
        column, descending = self._order
        if column == 0:
            order = natural_order([self._captions[name] for name in names])
            names = [names[place] for place in order[:: -1 if descending else 1]]
        elif column == 1:
            names.sort(key=lambda name: self.counts.get(name, 0), reverse=descending)
        if names != self.names:
            self.beginResetModel()
            self.names = names
            self.endResetModel()
