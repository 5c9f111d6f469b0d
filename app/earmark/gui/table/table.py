"""The sortable, filterable table of marks that every panel embeds."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QPoint, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTableView, QToolButton, QWidget

from earmark.gui.lists import as_rows, make_sortable, selected_rows
from earmark.gui.store.marks import MarkStore
from earmark.gui.table import review
from earmark.gui.table.accept_above import AcceptAbove
from earmark.gui.table.cells import Cells
from earmark.gui.table.filter_bar import FilterBar
from earmark.gui.table.model import Detail, MarksModel
from earmark.gui.table.widths import Widths
from earmark.gui.theme import icon
from earmark.gui.widgets import column, described, hint, label, row
from earmark.model import Status
from earmark.model.wording import counted
from earmark.storage.project.mark_rows import PROPOSED

_Select = QItemSelectionModel.SelectionFlag


class MarksTable(QWidget):
    """Lists one tier's marks, or all for None. It follows the store only while it is on screen."""

    def __init__(
        self,
        store: MarkStore,
        tier: str | None = None,
        *,
        details: Sequence[Detail] = (),
        empty: str = "No marks yet.",
    ) -> None:
        super().__init__()
        self._store = store
        self._stale = True
        self._syncing = False
        self.model = MarksModel(store, details, self)
        self._cells = Cells(self.model)
        self.filters = FilterBar(store, tier)
        self.view = self._make_view()
        self._widths = Widths(self.view, self.model)
        self.summary = label(muted=True, wrap=False)
        self.summary.setMinimumWidth(40)
        self._pages = QStackedWidget()
        self._pages.addWidget(hint("mdi6.format-list-bulleted", empty))
        self._pages.addWidget(self.view)
        self._pages.setMinimumHeight(64)
        self._footer = self._make_footer()
        self.setLayout(layout := column(self.filters, self._pages, self._footer))
        layout.setStretch(1, 1)

        self.filters.changed.connect(self._relist)
        store.marks_changed.connect(self._follow_marks)
        # An open editor must not write to whichever mark has its id in the next project.
        store.about_to_close.connect(self.view.reset)
        store.about_to_close.connect(self._unsort)
        store.selection_changed.connect(self._follow_selection)
        store.recordings_changed.connect(self._fit_columns)
        store.tiers_changed.connect(self._fit_columns)
        store.display_changed.connect(self._fit_columns)
        self._fit_columns()

    def set_tier(self, tier: str | None) -> None:
        if tier != self.filters.tier:
            self.filters.tier = tier
            self.filters.label.choose(None)
            self._fit_columns()
            self._relist()

    def set_label(self, text: str | None) -> None:
        self.filters.label.choose(text)

    def order(self) -> np.ndarray:
        """The slots of the listed marks, from top to bottom."""
        if self._stale:
            self._rebuild()
        return self.model.listing.slots

    def sizeHint(self) -> QSize:
        return QSize(300, 220)

    def showEvent(self, event: QShowEvent) -> None:
        self.order()
        self._follow_selection()
        super().showEvent(event)

    def _make_view(self) -> QTableView:
        view = as_rows(QTableView())
        view.setAccessibleName("Marks")
        view.setModel(self.model)
        view.setItemDelegate(self._cells)
        view.setEditTriggers(QTableView.EditTrigger.DoubleClicked)
        view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header = view.horizontalHeader()
        header.setMinimumSectionSize(20)
        header.setSectionsMovable(True)
        header.setStretchLastSection(True)
        make_sortable(view)
        header.sortIndicatorChanged.connect(self._sort)
        view.selectionModel().selectionChanged.connect(self._publish_selection)
        view.clicked.connect(self._reveal)
        view.doubleClicked.connect(self._play_unless_editable)
        view.customContextMenuRequested.connect(self._request_menu)
        return view

    def _make_footer(self) -> QWidget:
        self.buttons: dict[str, QToolButton] = {}
        for name, picture, tip, run in (
            ("Play", "play", "Play the mark in context.  (Enter)", self._play),
            ("Accept", "check", "Accept the mark and play the next.  (A)", self._accept),
            ("Reject", "close", "Reject the mark and play the next.  (R)", self._reject),
            (
                "Accept Above a Score",
                "check-all",
                "Accept all listed marks above a score.",
                self._accept_above,
            ),
        ):
            button = self.buttons[name] = described(QToolButton(), name, tip)
            button.setText(name)
            button.setIcon(icon(f"mdi6.{picture}"))
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            if name in ("Accept", "Reject"):
                button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.clicked.connect(run)
        footer = QWidget()
        footer.setLayout(layout := row(*self.buttons.values(), None, self.summary))
        layout.setSpacing(0)
        return footer

    def _play(self) -> None:
        if mark := self._store.current:
            self._store.reveal(mark, play=True)
        else:
            review.step(self._store, self.order(), 1)

    def _accept(self) -> None:
        review.decide(self._store, self.order(), Status.ACCEPTED)

    def _reject(self) -> None:
        review.decide(self._store, self.order(), Status.REJECTED)

    def _accept_above(self) -> None:
        AcceptAbove(self._store, self.order(), self.window()).open()

    def _fit_columns(self) -> None:
        self._widths.fit(self.filters.tier)
        self._cells.forget()
        self.view.viewport().update()

    def _sort(self, section: int, order: Qt.SortOrder) -> None:
        listing = self.model.listing
        listing.key = self.model.columns[section].key if section >= 0 else ""
        listing.descending = order == Qt.SortOrder.DescendingOrder
        self._relist()
        self._follow_selection()

    def _unsort(self) -> None:
        with QSignalBlocker(header := self.view.horizontalHeader()):
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.model.listing.key, self._stale = "", True

    def _relist(self) -> None:
        self._stale = True
        if self.isVisible():
            self._rebuild()

    def _rebuild(self) -> None:
        self._stale = False
        self.model.listing.filter = self.filters.filter()
        self.model.listing.rebuild(self._store.contents)
        self._show_listing()
        self.view.viewport().update()

    def _follow_marks(self) -> None:
        if self._stale or self._store.touched is None or not self.isVisible():
            self._relist()
        else:
            listing, touched = self.model.listing, self._store.touched
            before = listing.ids
            listing.update(self._store.contents, touched)
            self._show_listing()
            self._redraw_rows(before, touched)

    def _redraw_rows(self, before: np.ndarray, touched: set[int]) -> None:
        """Only the rows on screen that hold another mark than `before`, or one that changed."""
        view, viewport = self.view, self.view.viewport()
        top, height = max(0, view.rowAt(0)), view.verticalHeader().defaultSectionSize()
        rows = slice(top, top + viewport.height() // height + 2)
        pairs = zip_longest(before[rows].tolist(), self.model.listing.ids[rows].tolist())
        for at, (old, new) in enumerate(pairs, top):
            if old != new or new in touched:
                viewport.update(0, view.rowViewportPosition(at), viewport.width(), height)

    def _show_listing(self) -> None:
        self._syncing = True
        self.model.show_listing()
        self._syncing = False
        self._select_rows()
        self._widths.fit(self.filters.tier)
        store, slots = self._store, self.model.listing.slots
        left = np.count_nonzero(store.contents.columns.status[slots] == PROPOSED)
        of_all = f" of {len(slots)}" if len(slots) < 1000 else ""
        self.summary.setText(f"{left:,}{of_all} left" if left else counted(len(slots), "mark"))
        described(self.summary, self.summary.text(), "How many of the listed marks await review.")
        any_marks = bool(len(slots) or store.count(tier=self.filters.tier))
        self._pages.setCurrentIndex(int(any_marks))
        self.filters.setVisible(any_marks)
        self._footer.setVisible(any_marks)

    def _follow_selection(self) -> None:
        if not self._syncing and self.isVisible() and (index := self._select_rows()).isValid():
            self.view.scrollTo(index)

    def _select_rows(self) -> QModelIndex:
        """Select the store's marks, and return the index of its current one."""
        model, selected = self.model, self._store.selected
        chosen = np.isin(model.listing.ids, selected)
        edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).tolist()
        selection = QItemSelection()
        for first, stop in zip(edges[::2], edges[1::2], strict=True):
            selection.select(model.index(first, 0), model.index(stop - 1, len(model.columns) - 1))
        at = model.listing.row_of(selected[-1]) if selected else None
        current = QModelIndex() if at is None else model.index(at, max(0, self.view.columnAt(0)))
        self._syncing = True
        self.view.selectionModel().select(selection, _Select.ClearAndSelect)
        if at != self.view.currentIndex().row() and self.view.state() != QTableView.State.EditingState:
            # Results that arrive must not pull the list from under someone who is scrolling it.
            self.view.setAutoScroll(False)
            self.view.selectionModel().setCurrentIndex(current, _Select.NoUpdate)
            self.view.setAutoScroll(True)
        self._syncing = False
        return current

    def _publish_selection(self) -> None:
        if self._syncing:
            return
        ids = self.model.listing.ids
        chosen = [mark for rows in selected_rows(self.view) for mark in ids[rows].tolist()]
        current = self.model.mark_id(self.view.currentIndex().row())
        self._syncing = True
        self._store.select(sorted(chosen, key=current.__eq__))
        self._syncing = False
        self._reveal()

    def _reveal(self) -> None:
        if len(self._store.selected) == 1 and (mark := self._store.current):
            self._store.reveal(mark)

    def _play_unless_editable(self, index: QModelIndex) -> None:
        if not index.flags() & Qt.ItemFlag.ItemIsEditable:
            self._play()

    def _request_menu(self, at: QPoint) -> None:
        self._store.menu_requested.emit(self.view.viewport().mapToGlobal(at))
