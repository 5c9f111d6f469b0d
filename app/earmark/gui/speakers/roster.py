"""The page that lists the open recording's speakers, with their talk time and turns."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTableWidgetItem, QWidget

from earmark.gui.lists import swatch
from earmark.gui.speakers.cast import Cast
from earmark.gui.speakers.edits import Edits
from earmark.gui.speakers.tables import cell, filling, table
from earmark.gui.widgets import column, hint, label, row
from earmark.model.tiers import SPEAKERS_TIER
from earmark.model.timecode import format_time

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_EMPTY = (
    "Find Speakers splits the recording by voice.\n\n"
    "To name them first, drag over 10 s or more of each voice, and add it as an example."
)


class Roster(QWidget):
    def __init__(self, window: "MainWindow", cast: Cast, edits: Edits) -> None:
        super().__init__()
        self._store, self._cast, self._edits = window.marks, cast, edits
        self._names: list[str] = []
        tip = "Double-click a name to change it. Keys 1 to 9 give the selected turns to a speaker."
        self.table = table("Speakers", tip, ["Speaker", "Talk time", "Share", "Turns"])
        self.origin = label(muted=True)
        buttons = [
            window.commands.button(f"speakers.{name}", "")
            for name in ("play", "rename", "merge", "split", "keep")
        ]
        listing = QWidget()
        doubtful = window.commands.button("speakers.doubtful", "Least Certain")
        listing.setLayout(column(self.table, row(*buttons, None, doubtful), self.origin))
        self._pages = QStackedWidget()
        self._pages.addWidget(hint("mdi6.account-voice", _EMPTY))
        self._pages.addWidget(listing)
        self.setLayout(column(self._pages))

        self.table.itemChanged.connect(self._rename)
        self.table.itemSelectionChanged.connect(self._choose)
        cast.chosen_changed.connect(self._select_chosen)
        for signal in (self._store.marks_changed, self._store.viewed_changed, window.theme.changed):
            signal.connect(self._fill)

    def showEvent(self, event: QShowEvent) -> None:
        self._fill()

    def _fill(self) -> None:
        if not self.isVisible():
            return
        store, talks = self._store, self._cast.talk()
        total = sum(talk.length for talk in talks) or 1
        self._names = [talk.name for talk in talks]
        self.table.blockSignals(True)
        self.table.setRowCount(len(talks))
        with filling(self.table):
            for place, talk in enumerate(talks):
                name = cell(talk.name, editable=True)
                name.setIcon(swatch(store.colour(SPEAKERS_TIER, talk.name)))
                figures = (
                    format_time(talk.length, decimals=0),
                    f"{talk.length / total:.0%}",
                    f"{talk.turns:,}",
                )
                for number, item in enumerate([name, *(cell(text, figure=True) for text in figures)]):
                    self.table.setItem(place, number, item)
        self.table.blockSignals(False)
        self._select_chosen()
        self._pages.setCurrentIndex(int(bool(talks)))
        proposed = store.contents.rows(store.slots(store.viewed, SPEAKERS_TIER, decided=False)[:1])
        self.origin.setText(f"Method: {proposed[0].origin}." if proposed else "")

    def _select_chosen(self) -> None:
        model, selection = self.table.model(), QItemSelection()
        for place, name in enumerate(self._names):
            if name in self._cast.chosen:
                selection.select(model.index(place, 0), model.index(place, model.columnCount() - 1))
        self.table.blockSignals(True)
        self.table.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.table.blockSignals(False)

    def _choose(self) -> None:
        self._cast.choose([self._names[index.row()] for index in self.table.selectionModel().selectedRows()])

    def _rename(self, item: QTableWidgetItem) -> None:
        old, new = self._names[item.row()], item.text().strip()

        def rename() -> None:
            self._edits.rename(old, new)
            self._fill()

        # The table must not be refilled while it is still handing over the edited cell.
        QTimer.singleShot(0, self, rename)
