"""The page with a comparison's figures and its confusion matrix."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QHeaderView, QScrollArea, QStackedWidget, QWidget

from earmark.gui.lists import swatch
from earmark.gui.speakers.comparison import ERRORS, Comparer
from earmark.gui.speakers.tables import cell, filling, table
from earmark.gui.theme import translucent
from earmark.gui.widgets import choice, column, described, hint, label, row

if TYPE_CHECKING:
    from earmark.analysis.metrics.diarization import Comparison
    from earmark.gui.window import MainWindow

_EMPTY = "Import a reference, or keep this run and make another, to see where they differ."
_MOST_SHOWN = 60
_MOST_FITTED = 5


class ComparePage(QWidget):
    def __init__(self, window: "MainWindow", comparer: Comparer) -> None:
        super().__init__()
        self._comparer, self._theme = comparer, window.theme
        self.reference = choice("Reference", "The tier that is taken to be right.", {})
        self.result = choice("Result", "The tier that is scored.", {})
        self.collar = QDoubleSpinBox(suffix=" s", maximum=5, singleStep=0.05, value=comparer.collar)
        described(self.collar, "Collar", "This much on each side of a reference turn's edges is not scored.")
        self.figures = table(
            "Figures", "How well the result agrees with the reference.", ["Measure", "Value"]
        )
        self.figures.horizontalHeader().hide()
        self.figures.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.matrix = table("Confusion matrix", "Seconds that each pair of speakers shares.")
        self.matrix.verticalHeader().show()
        self.matrix.verticalHeader().setMaximumWidth(100)
        self.matrix.horizontalHeader().setMaximumSectionSize(90)
        self.matrix.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        form = QFormLayout()
        form.addRow("Reference", self.reference)
        form.addRow("Result", self.result)
        form.addRow("Collar", row(self.collar, None, window.commands.button("speakers.error", "Next Error")))
        caption = label("Confusion in seconds: reference down, result across", muted=True)
        scores, scrolled = QWidget(), QScrollArea(widgetResizable=True)
        scores.setLayout(column(form, self.figures, caption, self.matrix))
        # The other pages must not become as tall as this one.
        scrolled.setWidget(scores)
        scrolled.setAccessibleName("Scores")
        scrolled.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._pages = QStackedWidget()
        self._pages.addWidget(hint("mdi6.compare-vertical", _EMPTY))
        self._pages.addWidget(scrolled)
        button = window.commands.button
        self.setLayout(
            column(
                row(button("speakers.reference", "Import Reference…"), button("speakers.keep_run")),
                self._pages,
            )
        )

        for signal in (self.reference.activated, self.result.activated, self.collar.valueChanged):
            signal.connect(self._choose)
        comparer.changed.connect(self._fill)

    def showEvent(self, event: QShowEvent) -> None:
        self._comparer.set_active(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._comparer.set_active(False)

    def _choose(self) -> None:
        comparer = self._comparer
        comparer.reference, comparer.result = self.reference.currentText(), self.result.currentText()
        comparer.collar = self.collar.value()
        comparer.update()

    def _fill(self) -> None:
        comparer = self._comparer
        self._pages.setCurrentIndex(int(comparer.outcome is not None))
        if comparer.outcome:
            for box, tier in ((self.reference, comparer.reference), (self.result, comparer.result)):
                box.clear()
                box.addItems(comparer.tiers())
                box.setCurrentText(tier)
            self._fill_figures(comparer.outcome)
            self._fill_matrix(comparer.outcome)

    def _fill_figures(self, outcome: "Comparison") -> None:
        rows = outcome.scores.summary()
        self.figures.setRowCount(len(rows))
        for place, (measure, value) in enumerate(rows):
            name = cell(measure.strip())
            for kind, (colour, pattern) in ERRORS.items():
                if measure.strip().startswith(kind):
                    name.setIcon(swatch(getattr(self._theme.colours, colour), pattern))
            self.figures.setItem(place, 0, name)
            self.figures.setItem(place, 1, cell(value, figure=True))
        self.figures.setFixedHeight(self.figures.verticalHeader().length() + 2 * self.figures.frameWidth())

    def _fill_matrix(self, outcome: "Comparison") -> None:
        rows, columns, seconds = outcome.scores.table()
        rows, columns, colours = rows[:_MOST_SHOWN], columns[:_MOST_SHOWN], self._theme.colours
        self.matrix.clear()
        self.matrix.setRowCount(len(rows))
        self.matrix.setColumnCount(len(columns))
        modes, heading = QHeaderView.ResizeMode, self.matrix.horizontalHeader()
        heading.setSectionResizeMode(
            modes.Stretch if len(columns) <= _MOST_FITTED else modes.ResizeToContents
        )
        self.matrix.setMinimumHeight(
            (min(len(rows), 8) + 1) * self.matrix.verticalHeader().defaultSectionSize() + 8
        )
        with filling(self.matrix):
            self.matrix.setVerticalHeaderLabels(["(nobody)" if name is None else name for name in rows])
            self.matrix.setHorizontalHeaderLabels(["(nobody)" if name is None else name for name in columns])
            for down, true in enumerate(rows):
                for across, found in enumerate(columns):
                    if (value := seconds[down][across]) >= 0.05:
                        item = cell(f"{value:,.1f}", figure=True)
                        right = found is not None and true is not None and outcome.pairing.get(found) == true
                        strength = 0.08 + 0.3 * (value / sum(seconds[down])) ** 0.5
                        item.setBackground(translucent(colours.accent if right else colours.bad, strength))
                        self.matrix.setItem(down, across, item)
