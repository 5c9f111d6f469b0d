"""The Repeats panel: the families above, and the chosen one's airings below."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from earmark.gui.repeats.catalogue import Catalogue
from earmark.gui.repeats.discovery import JOB, Discovery
from earmark.gui.repeats.family_list import FamilyList
from earmark.gui.table.table import MarksTable
from earmark.gui.widgets import column, hint, row
from earmark.model.tiers import REPEATS_TIER

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_HINTS = (
    "Discover finds whatever recurs in your recordings: jingles, idents, adverts and repeated reports. "
    "It needs no example.",
    "Listening for whatever recurs…",
    "Nothing recurs here for a second or longer. A jingle that airs once in each recording is found when "
    "several are open.",
)


class RepeatsPanel(QWidget):
    def __init__(self, window: "MainWindow", catalogue: Catalogue, discovery: Discovery) -> None:
        super().__init__()
        self._window, self._catalogue, self._discovery = window, catalogue, discovery
        self.list = FamilyList(window, catalogue, discovery)
        self.table = MarksTable(window.marks, REPEATS_TIER, empty="Choose a family to see its airings.")
        button = window.commands.button
        families = QWidget()
        buttons = row(button("repeats.name", "Name"), button("repeats.cut", "Cut at This Jingle"), None)
        buttons.addWidget(button("repeats.dismiss", ""))
        families.setLayout(layout := column(self.list, buttons))
        layout.setContentsMargins(0, 0, 0, 6)
        self._results = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self._results.addWidget(families)
        self._results.addWidget(self.table)
        self._results.setSizes([600, 400])
        self._pages = QStackedWidget()
        for page in (*(hint("mdi6.radar", text) for text in _HINTS), self._results):
            self._pages.addWidget(page)
        top = row(
            button("repeats.discover", "Discover", primary=True),
            button("repeats.discover_here", "This Recording"),
            None,
            button("dock.Collection Map", "Map"),
        )
        self.setLayout(layout := column(top, self._pages))
        layout.setContentsMargins(8, 8, 8, 8)
        layout.setStretch(1, 1)
        catalogue.changed.connect(self._fill)
        catalogue.chosen_changed.connect(self._show_airings)
        discovery.finished.connect(self._present)
        window.jobs.changed.connect(self._turn_page)
        window.marks.recordings_changed.connect(self._turn_page)
        self._show_airings()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fill()

    def _fill(self) -> None:
        if self.isVisible():
            self.list.fill()
            self._turn_page()

    def _turn_page(self) -> None:
        waiting = 1 if self._window.jobs.running(JOB) else 2 if self._discovery.found_nothing else 0
        self._pages.setCurrentIndex(len(_HINTS) if self.list.items else waiting)

    def _show_airings(self) -> None:
        tier, label = self._catalogue.chosen or (REPEATS_TIER, None)
        self.table.set_tier(tier)
        self.table.set_label(label)

    def _present(self) -> None:
        self._fill()
        # The keys go to the list, unless the user has turned to a text field meanwhile.
        focus = self.window().focusWidget()
        if self.list.isVisible() and not (
            focus and focus.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        ):
            self.list.setFocus()
