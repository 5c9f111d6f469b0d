"""The page that lists the project's kept voices."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QListWidget, QStackedWidget, QWidget

from earmark.gui.widgets import column, described, hint, row
from earmark.model.ordering import naturally_sorted
from earmark.model.speakers import KEPT

if TYPE_CHECKING:
    from earmark.gui.speakers.feature import Speakers
    from earmark.gui.window import MainWindow


class VoicesPage(QWidget):
    def __init__(self, window: "MainWindow", speakers: "Speakers") -> None:
        super().__init__()
        self._store, self._speakers, button = window.marks, speakers, window.commands.button
        self.list = described(QListWidget(), "Kept voices", "Select those to look for, or none for all.")
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        listing = QWidget()
        buttons = row(
            button("speakers.find_voices", "Find in All Recordings"), None, button("speakers.forget", "")
        )
        listing.setLayout(column(self.list, buttons))
        self._pages = QStackedWidget()
        self._pages.addWidget(
            hint("mdi6.account-search", "Keep a speaker's voice, to find it in other recordings.")
        )
        self._pages.addWidget(listing)
        self.setLayout(column(self._pages))
        self._store.kept_changed.connect(self._fill)
        self.list.itemSelectionChanged.connect(self._choose)
        self._fill()

    def _fill(self) -> None:
        self.list.clear()
        self.list.addItems(naturally_sorted(self._store.kept(KEPT)))
        self._pages.setCurrentIndex(int(self.list.count() > 0))

    def _choose(self) -> None:
        self._speakers.choose_voices([item.text() for item in self.list.selectedItems()])
