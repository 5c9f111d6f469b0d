"""The Recordings panel."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QItemSelectionModel, Qt, QTimer
from PySide6.QtWidgets import QHeaderView, QLineEdit, QStackedWidget, QTableView, QWidget

from earmark.gui.focus import OwnKeys
from earmark.gui.lists import as_rows, make_sortable, selected_rows
from earmark.gui.recordings.cells import Cells
from earmark.gui.recordings.indexer import Indexer
from earmark.gui.recordings.model import RecordingsModel
from earmark.gui.widgets import column, described, hint, row
from earmark.model.wording import counted

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_CONTEXT_MENU = ("file.open", "file.folder", "file.track", "recordings.index", "recordings.remove")
_Select = QItemSelectionModel.SelectionFlag


class RecordingsPanel(QWidget):
    def __init__(self, window: "MainWindow", indexer: Indexer) -> None:
        super().__init__()
        self._window, self._store = window, window.marks
        self._following = False
        self.model = RecordingsModel(self._store, indexer, self)
        self.filter = described(
            QLineEdit(clearButtonEnabled=True), "Filter", "List only names with these words."
        )
        self.table = self._make_table()
        self._pages = QStackedWidget()
        self._pages.addWidget(hint("mdi6.folder-music-outline", "Drop recordings or folders here."))
        self._pages.addWidget(self.table)
        top = row(self.filter, window.commands.button("file.folder", ""))
        top.setSpacing(2)
        self.setLayout(layout := column(top, self._pages))
        layout.setContentsMargins(8, 2, 8, 8)

        # One count serves a whole burst of changes.
        self._recount = QTimer(self, singleShot=True, interval=0)
        self._recount.timeout.connect(self._show_counts)
        # Short recordings are indexed by the hundred each second.
        self._redraw = QTimer(self, singleShot=True, interval=150)
        self._redraw.timeout.connect(self.table.viewport().update)
        self.filter.textChanged.connect(self.model.set_filter)
        self.model.modelReset.connect(self._follow_open)
        self._store.recordings_changed.connect(self._show_recordings)
        self._store.marks_changed.connect(self._recount.start)
        indexer.changed.connect(self._redraw_soon)
        window.view.recording_changed.connect(self._follow_open)
        self._show_recordings()
        self._show_counts()

    def step(self, direction: int) -> None:
        row = self.table.currentIndex().row()
        if 0 <= (target := row + direction if row >= 0 else 0) < len(self.model.names):
            self._point_at(target)
            self._window.go_to(self.model.names[target])

    def remove_selected(self) -> None:
        names = self._selected()
        if names and self._store.remove_recordings(names):
            self._window.messages.info(
                f"Removed {counted(len(names), 'recording')}. Ctrl+Z brings back the marks too."
            )

    def _make_table(self) -> QTableView:
        table = as_rows(QTableView())
        table.setAccessibleName("Recordings")
        table.setModel(self.model)
        table.setItemDelegate(Cells(self.model))
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        make_sortable(table)
        OwnKeys(table, {Qt.Key.Key_Delete: self.remove_selected})
        self._window.commands.offer_menu(table, _CONTEXT_MENU)
        table.selectionModel().selectionChanged.connect(self._open_selected)
        table.clicked.connect(self._open_selected)
        return table

    def _show_recordings(self) -> None:
        self.model.read_recordings()
        total = len(self._store.contents.recordings)
        self.filter.setPlaceholderText(f"Filter {total:,} recordings" if total > 1 else "Filter")
        self._pages.setCurrentIndex(int(total > 0))
        self.table.viewport().update()

    def _redraw_soon(self) -> None:
        if not self._redraw.isActive():
            self._redraw.start()

    def _show_counts(self) -> None:
        self.model.read_counts()
        widest = f"{max([1000, *self.model.counts.values()]):,}"
        self.table.setColumnWidth(1, self.fontMetrics().horizontalAdvance(widest) + 14)
        self.table.viewport().update()

    def _open_selected(self, *_: object) -> None:
        if not self._following and len(names := self._selected()) == 1:
            self._window.go_to(names[0])

    def _selected(self) -> list[str]:
        return [name for rows in selected_rows(self.table) for name in self.model.names[rows]]

    def _follow_open(self) -> None:
        if self._window.view.name in self.model.names:
            self._point_at(self.model.names.index(self._window.view.name))

    def _point_at(self, row: int) -> None:
        self._following = True
        self.table.selectionModel().setCurrentIndex(
            self.model.index(row, 0), _Select.ClearAndSelect | _Select.Rows
        )
        self._following = False
