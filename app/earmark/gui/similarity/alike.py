"""“More like this”: the collection's marks, ranked by how much they sound like one."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QAbstractTableModel, QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QSizePolicy, QTableView, QWidget

from earmark.gui.lists import TOP, Index, Role, as_rows
from earmark.gui.store.marks import MarkStore
from earmark.gui.table.model import STATUS_NAMES
from earmark.gui.widgets import column, described, label
from earmark.model import Annotation, Job
from earmark.model.wording import counted

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

JOB = "similarity.alike"
_HEADINGS = ("Likeness", "Label", "Recording", "Start", "Length", "Tier", "Status")
_HINT = "Select a mark, or drag over a sound, and choose Analyse ▸ More Like This."
_COLUMN_GAP = 16


class Ranking(QAbstractTableModel):
    """Shows each mark as it now is, for as long as it covers the sound that was ranked."""

    def __init__(self, store: MarkStore) -> None:
        super().__init__(store)
        self.ranked: list[Annotation] = []
        self._store = store

    def show(self, ranked: list[Annotation]) -> None:
        self.beginResetModel()
        self.ranked = ranked
        self.endResetModel()

    def mark(self, row: int) -> Annotation | None:
        ranked = self.ranked[row]
        mark = self._store.mark(ranked.id)
        return mark if mark and (mark.recording, mark.span) == (ranked.recording, ranked.span) else None

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.ranked)

    def columnCount(self, parent: Index = TOP) -> int:
        return len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> object:
        if role != Role.DisplayRole:
            return None
        return _HEADINGS[section] if orientation == Qt.Orientation.Horizontal else section + 1

    def data(self, index: Index, role: int = Role.DisplayRole) -> str | None:
        if role != Role.DisplayRole:
            return None
        ranked, mark = self.ranked[index.row()], self.mark(index.row())
        shown = mark or ranked
        return (
            f"{ranked.score:.3f}",
            shown.label,
            self._store.caption(shown.recording),
            self._store.format_time(shown.span.start, shown.recording),
            f"{shown.span.length_seconds:.2f} s",
            shown.tier,
            STATUS_NAMES[mark.status] if mark else "Moved or deleted",
        )[index.column()]


class _Table(QTableView):
    def sizeHintForColumn(self, column: int) -> int:
        return super().sizeHintForColumn(column) + _COLUMN_GAP

    def event(self, event: QEvent) -> bool:
        """Tab belongs to the marks window-wide, but here it would leave the ranking's order."""
        is_tab = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Tab, Qt.Key.Key_Backtab)
        if is_tab and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)


class AlikePanel(QWidget):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._window = window
        self.heading = label(_HINT, muted=True)
        self.ranking = Ranking(window.marks)
        self.table = described(
            as_rows(_Table()), "Marks by likeness", "Choose a row to go to its mark and hear it."
        )
        self.table.setModel(self.ranking)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header = self.table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setResizeContentsPrecision(0)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setStretchLastSection(True)
        self.setLayout(layout := column(self.heading, self.table))
        layout.setContentsMargins(8, 6, 8, 4)
        layout.setStretch(1, 1)
        self.table.selectionModel().selectionChanged.connect(self._go_to_row)
        window.marks.marks_changed.connect(self._repaint)
        window.marks.display_changed.connect(self._repaint)
        window.marks.opened.connect(self._forget)

    def rank(self, example: Annotation) -> None:
        store = self._window.marks
        marks, sources = store.marks(), [entry.source for entry in store.recordings()]
        start = store.format_time(example.span.start, example.recording)
        place = f"{store.caption(example.recording)} at {start}"
        name = f"“{example.label}” in {place}" if example.label else place

        def work(job: Job) -> list[Annotation]:
            from earmark.workflows.similarity.ranking import more_like

            return more_like(example, marks, sources=sources, job=job)

        def done(ranked: list[Annotation]) -> None:
            self.ranking.show(ranked)
            found = f"{counted(len(ranked), 'mark')} by likeness to {name}"
            self.heading.setText(found if ranked else f"There are no other marks to compare with {name}.")

        def ended() -> None:
            if self.heading.text() == waiting:
                self._forget()

        self.ranking.show([])
        self.heading.setText(waiting := f"Ranking the marks by likeness to {name}…")
        self._window.jobs.start(JOB, "More like this", work, on_done=done, on_ended=ended)

    def _go_to_row(self) -> None:
        rows = self.table.selectionModel().selectedRows()
        if rows and (mark := self.ranking.mark(rows[0].row())):
            self._window.marks.reveal(mark, play=True)

    def _repaint(self) -> None:
        self.table.viewport().update()

    def _forget(self) -> None:
        self.ranking.show([])
        self.heading.setText(_HINT)
