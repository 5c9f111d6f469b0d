"""The list of jingles, with each one's colour, length and number of hits."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStackedLayout,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from earmark.gui.actions import Commands
from earmark.gui.focus import OwnKeys
from earmark.gui.library.shelf import Shelf
from earmark.gui.lists import RIGHT, edit_cell, swatch
from earmark.gui.widgets import column, described, hint, row, tooltip
from earmark.model.ordering import naturally_sorted
from earmark.model.tiers import JINGLES_TIER
from earmark.model.wording import counted

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_NAME = Qt.ItemDataRole.UserRole
# While the list has the focus, these keys act on jingles and not on marks.
_KEYS = {
    Qt.Key.Key_Space: "library.play",
    Qt.Key.Key_Return: "library.find",
    Qt.Key.Key_F2: "library.rename",
    Qt.Key.Key_Delete: "library.remove",
}
_ROOMY_LETTERS = 38
_MENU = ("play", "find", "rename", "remove", "", "add_selection", "add_files", "share")


class JingleList(QTreeWidget):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self.setColumnCount(3)
        self.setHeaderLabels(["Name", "Length", "Hits"])
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(24)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        OwnKeys(self, {key: commands[action].trigger for key, action in _KEYS.items()})
        commands.offer_menu(self, [name and f"library.{name}" for name in _MENU])
        self.itemDoubleClicked.connect(commands["library.play"].trigger)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow dock the names need the room that the lengths take."""
        super().resizeEvent(event)
        self.setColumnHidden(1, self.width() < _ROOMY_LETTERS * self.fontMetrics().averageCharWidth())

    @property
    def editing(self) -> bool:
        return self.state() == QAbstractItemView.State.EditingState


class LibraryPanel(QWidget):
    def __init__(self, window: "MainWindow", shelf: Shelf) -> None:
        super().__init__(acceptDrops=True)
        self._window, self._store, self._shelf = window, window.marks, shelf
        self.list = described(
            JingleList(window.commands), "Jingles", "Space plays, Enter finds, F2 renames and Delete removes."
        )
        self._pages = QStackedLayout()
        self._pages.addWidget(
            hint("mdi6.music-note-plus", "Keep a selection with Ctrl+L, or drop sound files here.")
        )
        self._pages.addWidget(self.list)
        button = window.commands.button
        buttons = row(
            *(button(f"library.{name}", "") for name in ("add_selection", "add_files", "play", "share")),
            None,
            button("library.find_all", "Find All"),
        )
        buttons.setSpacing(0)
        self.setLayout(layout := column(self._pages, buttons))
        layout.setContentsMargins(8, 2, 8, 8)
        # A search changes the marks many times a second.
        self._recount = QTimer(self, singleShot=True, interval=150)
        self._recount.timeout.connect(self._show_hits)
        self._store.jingles_changed.connect(self._fill)
        self._store.marks_changed.connect(self._schedule_recount)
        self._store.tiers_changed.connect(self._schedule_recount)
        window.theme.changed.connect(self._schedule_recount)
        self.list.itemSelectionChanged.connect(self._report_choice)
        self.list.itemDelegate().closeEditor.connect(self._renamed, Qt.ConnectionType.QueuedConnection)
        self._fill()

    def edit_name(self, name: str) -> None:
        if item := self._items().get(name):
            self.list.setFocus()
            self.list.setCurrentItem(item)
            edit_cell(self.list, item, 0)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self._window.dragEnterEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self._shelf.add_paths(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )

    def _items(self) -> dict[str, QTreeWidgetItem]:
        items = filter(None, map(self.list.topLevelItem, range(self.list.topLevelItemCount())))
        return {item.data(0, _NAME): item for item in items}

    def _fill(self) -> None:
        chosen = set(self._shelf.chosen)
        self.list.clear()
        jingles = {jingle.name: jingle for jingle in self._store.jingles()}
        for jingle in map(jingles.__getitem__, naturally_sorted(jingles)):
            item = QTreeWidgetItem(self.list, [jingle.name, f"{jingle.length_seconds:.1f} s"])
            item.setData(0, _NAME, jingle.name)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setToolTip(0, tooltip(jingle.name))
            for figures in (1, 2):
                item.setTextAlignment(figures, RIGHT)
            if jingle.name in chosen:
                item.setSelected(True)
        self._pages.setCurrentIndex(int(self.list.topLevelItemCount() > 0))
        self._report_choice()
        self._show_hits()

    def _schedule_recount(self) -> None:
        if not self._recount.isActive():
            self._recount.start()

    def _show_hits(self) -> None:
        # Any change to an item would put its old name back into the editor.
        if self.list.editing:
            return
        store = self._store
        for name, item in self._items().items():
            hits = store.count(tier=JINGLES_TIER, label=name, rejected=False)
            item.setText(2, f"{hits:,}" if hits else "")
            item.setToolTip(2, counted(hits, "hit"))
            item.setForeground(1, QColor(self._window.theme.colours.muted))
            item.setIcon(0, swatch(store.colour(JINGLES_TIER, name)))

    def _report_choice(self) -> None:
        self._shelf.choose([name for name, item in self._items().items() if item.isSelected()])

    def _renamed(self) -> None:
        for old, item in self._items().items():
            if (new := item.text(0).strip()) != old:
                item.setText(0, old)
                if new and self._store.rename_jingle(old, new):
                    self.list.setCurrentItem(self._items()[new])
                break
        self._show_hits()
