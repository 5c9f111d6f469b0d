"""The Speakers panel: its settings, and pages for speakers, turns, kept voices and comparison."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QSpinBox, QTabWidget, QWidget

from earmark.gui.speakers.compare_page import ComparePage
from earmark.gui.speakers.consent import ASK, DOWNLOAD, WITHOUT
from earmark.gui.speakers.roster import Roster
from earmark.gui.speakers.runs import Settings
from earmark.gui.speakers.voices_page import VoicesPage
from earmark.gui.table.table import MarksTable
from earmark.gui.widgets import Advanced, choice, column, described, label, row
from earmark.model.recognition import FEATURES
from earmark.model.speakers import MOST_SPEAKERS
from earmark.model.tiers import SPEAKERS_TIER

if TYPE_CHECKING:
    from earmark.gui.speakers.feature import Speakers
    from earmark.gui.window import MainWindow

_METHODS = {"Adapted HMM": "adapted", "HMM as published": "hmm"}
_FEATURES = {text: name for name, text in FEATURES.items()}
_DETECTOR = {
    "Use; ask to download": ASK,
    "Use; download it": DOWNLOAD,
    "Do not use": WITHOUT,
    "From a folder…": "",
}


class SpeakersPanel(QWidget):
    def __init__(self, window: "MainWindow", speakers: "Speakers") -> None:
        super().__init__()
        self._runs, button = speakers.runs, window.commands.button
        self.count = QSpinBox(maximum=MOST_SPEAKERS)
        self.count.setSpecialValueText("Auto")
        described(
            self.count, "Number of speakers", "How many speakers there are. On Auto, Earmark finds out."
        )
        self.method, self.features = choice("Method", "", _METHODS), choice("Features", "", _FEATURES)
        self.dimensions = choice("Dimensions", "", {"23": 23, "13": 13, "7": 7})
        self.detector = choice("Detector", "", _DETECTOR)
        advanced = Advanced()
        advanced.add_row("Method", self.method, "The default, or Kim and Sikora's, which needs examples.")
        advanced.add_row("Features", self.features, "What the published method's HMMs see.")
        advanced.add_row("Dimensions", self.dimensions, "How many features the published method uses.")
        advanced.add_row(
            "Detector", self.detector, "Pretrained models that hear speech, overlap and voices in real talk."
        )
        advanced.header.addWidget(label("Speakers", wrap=False))
        advanced.header.addWidget(self.count)

        self.roster = Roster(window, speakers.cast, speakers.edits)
        self.turns = MarksTable(window.marks, SPEAKERS_TIER, empty="No turns yet.")
        self.voices = VoicesPage(window, speakers)
        self.compare = ComparePage(window, speakers.comparer)
        self.pages = QTabWidget(documentMode=True)
        for widget in (self.pages, self.pages.tabBar()):
            widget.setAccessibleName("Pages of the Speakers panel")
        self.pages.tabBar().setExpanding(True)
        for title, page in (
            ("Who", self.roster),
            ("Turns", self.turns),
            ("Voices", self.voices),
            ("Compare", self.compare),
        ):
            self.pages.addTab(page, title)
            page.setContentsMargins(0, 6, 0, 0)
        find = button("speakers.find", primary=True)
        example, again = button("speakers.example", "Add Example…"), button("speakers.again")
        self.setLayout(layout := column(find, row(example, again), advanced, self.pages))
        layout.setContentsMargins(8, 8, 8, 8)
        layout.setStretch(3, 1)

        self.count.valueChanged.connect(self._apply)
        saved = self._runs.settings
        for box, value in (
            (self.method, saved.method),
            (self.features, saved.features),
            (self.dimensions, saved.dimensions),
        ):
            box.setCurrentIndex(box.findData(value))
            box.currentIndexChanged.connect(self._apply)
        self.detector.activated.connect(self._choose_detector)
        self._runs.consent.changed.connect(self._show_detector)
        self._show_detector()
        self._apply()

    def _apply(self) -> None:
        method, features, dimensions = map(
            QComboBox.currentData, (self.method, self.features, self.dimensions)
        )
        self._runs.choose(Settings(method, self.count.value() or None, features, dimensions))
        for widget in (self.features, self.dimensions):
            widget.setEnabled(method == "hmm")
        for other in (self.count, self.detector):
            other.setEnabled(method != "hmm")

    def _choose_detector(self) -> None:
        if chosen := self.detector.currentData():
            self._runs.consent.set_choice(chosen)
        else:
            self._runs.consent.choose_folder()

    def _show_detector(self) -> None:
        place = self.detector.findData(self._runs.consent.choice)
        self.detector.setCurrentIndex(place if place >= 0 else self.detector.findData(""))
