"""The Hits panel: what to find, how sensitive to be, and the table of hits."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit, QWidget

from earmark.gui.search.finder import METHODS, Finder
from earmark.gui.search.preview import Preview
from earmark.gui.search.sensitivity import Sensitivity
from earmark.gui.table.model import Detail
from earmark.gui.table.table import MarksTable
from earmark.gui.widgets import Advanced, choice, column, described, label, row
from earmark.model.tiers import JINGLES_TIER

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_DETAILS = (
    Detail("delta_bic", "ΔBIC", "{:.0f}"),
    Detail("speed", "Speed", "{:.3f}"),
    Detail("verified", "Verified"),
)
# As wide as leaves the ΔBIC column in sight.
_LABEL_WIDTH = 106
_METHOD_TIP = "The default scans, then verifies with ΔBIC and the waveform. The others are the paper's."


class HitsPanel(QWidget):
    def __init__(self, window: "MainWindow", finder: Finder, preview: Preview) -> None:
        super().__init__()
        self._window, self._finder, self._preview = window, finder, preview
        store, commands = window.marks, window.commands
        self.name = described(
            QLineEdit(), "Name of the jingle", "The label that the selection's hits will get."
        )
        self.note = label(muted=True, wrap=False)
        self.method = choice("Method", _METHOD_TIP, METHODS)
        self.method.setCurrentIndex(self.method.findData(finder.method))
        self.advanced = Advanced()
        self.advanced.add_row("Method", self.method, _METHOD_TIP)
        self.advanced.header.addWidget(self.note)
        self.sensitivity = Sensitivity(store, window.theme)
        empty = "Drag across a jingle and press Ctrl+F.\nEvery airing of it will be listed here."
        self.table = MarksTable(store, JINGLES_TIER, details=_DETAILS, empty=empty)
        self.table.view.setColumnWidth(self.table.model.column_of("label"), _LABEL_WIDTH)
        self.advanced.header.addWidget(commands.button("compare.play", ""))
        find = row(
            self.name, commands.button("search.here", "Find"), commands.button("search.everywhere", "In All")
        )
        self.setLayout(layout := column(find, self.advanced, self.sensitivity, self.table))
        layout.setContentsMargins(8, 8, 8, 6)
        layout.setStretch(3, 1)

        self.name.textChanged.connect(self._set_name)
        self.name.returnPressed.connect(commands["search.here"].trigger)
        self.method.currentIndexChanged.connect(lambda: finder.set_method(self.method.currentData()))
        finder.started.connect(self._leave_name)
        finder.found.connect(self._show_all)
        preview.changed.connect(self._show_preview)
        for signal in (window.view.selection_changed, store.marks_changed):
            signal.connect(self._follow)
        self._follow()
        self._show_preview()

    def _set_name(self, text: str) -> None:
        self._finder.names.typed = text

    def _leave_name(self) -> None:
        if self.name.hasFocus():
            self._window.focus_timeline()

    def _show_all(self, name: str) -> None:
        """A filter left over from another jingle must not hide the new hits."""
        if self.name.text().strip() in (name, name.rpartition(" ")[0]):
            self.name.clear()
        self.table.set_label(None)

    def _follow(self) -> None:
        selected = self._window.view.selection is not None
        self.name.setPlaceholderText(self._finder.names.suggested() if selected else "Name (optional)")
        self.sensitivity.setVisible(bool(len(self._window.marks.scores(tier=JINGLES_TIER, shown=False))))

    def _show_preview(self) -> None:
        if (matches := self._preview.matches) is None:
            self.note.clear()
        else:
            self.note.setText(
                f"Preview: {len(matches) or 'no'} other {'match' if len(matches) == 1 else 'matches'}"
            )
