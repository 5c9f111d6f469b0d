"""Creating, renaming, recolouring, reordering, hiding and locking tiers."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QColorDialog,
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QMenu,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from earmark.gui.lists import edit_cell, swatch
from earmark.gui.store.marks import MarkStore
from earmark.gui.widgets import column, described, label, row
from earmark.model import Tier
from earmark.model.wording import first_free

_HEADINGS = ("Tier", "Marks", "Shown", "Locked", "Lane per Label")
_NAME, _COUNT, _SHOWN, _LOCKED, _LANES = range(len(_HEADINGS))
_COLOUR_NAMES = ("Orange", "Sky blue", "Green", "Pink", "Yellow", "Vermilion", "Violet", "Grey")


def _change(store: MarkStore, name: str, /, **fields: object) -> None:
    if tier := store.tier(name):
        store.change_tier(name, replace(tier, **fields))  # type: ignore[arg-type]


def _fill_colour_menu(menu: QMenu, store: MarkStore, name: str, window: QWidget) -> None:
    def pick_other() -> None:
        dialog = QColorDialog(QColor(store.colour(name)), window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(lambda colour: _change(store, name, colour=colour.name()))
        dialog.open()

    menu.clear()
    menu.addAction("One for Each Label", lambda: _change(store, name, colour=""))
    for text, colour in zip(_COLOUR_NAMES, store.palette, strict=True):
        menu.addAction(swatch(colour), text, lambda colour=colour: _change(store, name, colour=colour))
    menu.addAction("Other…", pick_other)


def tier_menu(store: MarkStore, name: str, window: QWidget) -> QMenu | None:
    """The menu of a lane's header."""
    tier = store.tier(name)
    if tier is None:
        return None
    menu, by_label = QMenu(), store.lane_per_label(name)
    _fill_colour_menu(menu.addMenu("Colour"), store, name, window)
    for text, checked, run in (
        ("Lane per Label", by_label, lambda: store.set_lane_per_label(name, not by_label)),
        ("Locked", tier.locked, lambda: _change(store, name, locked=not tier.locked)),
    ):
        action = menu.addAction(text, run)
        action.setCheckable(True)
        action.setChecked(checked)
    menu.addAction("Hide", lambda: _change(store, name, hidden=True))
    menu.addSeparator()
    menu.addAction("Manage Tiers…", lambda: show_manager(store, window))
    return menu


def show_manager(store: MarkStore, window: QWidget) -> "TierManager":
    manager = window.findChild(TierManager) or TierManager(store, window)
    manager.show()
    manager.raise_()
    manager.activateWindow()
    return manager


class TierManager(QDialog):
    """Every change is an edit like any other: made at once, and undone from the Edit menu."""

    def __init__(self, store: MarkStore, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Tiers")
        self._store = store
        self._names: list[str] = []
        self.list = described(QTreeWidget(), "Tiers", "Double-click a name to change it.")
        self.list.setRootIsDecorated(False)
        self.list.setHeaderLabels(_HEADINGS)
        self.list.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        self.list.setSelectionBehavior(QTreeWidget.SelectionBehavior.SelectItems)
        header = self.list.header()
        header.setAccessibleName("Columns")
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        self.buttons = self._make_buttons()
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.reject)
        note = label("New labels (Ctrl+B) go on the tier that is chosen here.", muted=True, wrap=False)
        self.setLayout(
            layout := column(row(self.list, column(*self.buttons.values(), None)), row(note, close))
        )
        layout.setContentsMargins(12, 12, 12, 12)
        self.resize(600, 320)
        QShortcut(QKeySequence.StandardKey.Undo, self, store.undo)
        QShortcut(QKeySequence.StandardKey.Redo, self, store.redo)
        self.list.itemChanged.connect(self._apply)
        self.list.itemDoubleClicked.connect(self._rename)
        self.list.currentItemChanged.connect(self._choose)
        for signal in (store.tiers_changed, store.marks_changed, store.display_changed):
            signal.connect(self._fill)
        self._fill()

    @property
    def current(self) -> str:
        place = self.list.currentIndex().row()
        return self._names[place] if 0 <= place < len(self._names) else ""

    def add_tier(self) -> None:
        name = first_free("Tier {}", self._store.contents.tier_ids)
        if self._store.add_tier(Tier(name)):
            self._go_to(name)
            self._rename()

    def _make_buttons(self) -> dict[str, QPushButton]:
        buttons = {}
        for text, tip, run in (
            ("&New", "Add a tier.", self.add_tier),
            ("&Rename", "Rename the tier.", self._rename),
            ("C&olour", "Choose the tier's colour.", None),
            ("Move &up", "Move the tier's lane up.", partial(self._move, -1)),
            ("Move &down", "Move the tier's lane down.", partial(self._move, 1)),
            ("De&lete", "Delete the tier and its marks. Undo brings them back.", self._delete),
        ):
            name = text.replace("&", "")
            button = buttons[name] = described(QPushButton(text, autoDefault=False), name, tip)
            if run:
                button.clicked.connect(run)
            else:
                button.setMenu(QMenu(button))
                button.menu().aboutToShow.connect(self._offer_colours)
        return buttons

    def _offer_colours(self) -> None:
        _fill_colour_menu(self.buttons["Colour"].menu(), self._store, self.current, self)

    def _fill(self) -> None:
        """Rows are reused, so an open editor and the row that Qt is reporting on both survive."""
        store, tiers = self._store, self._store.tiers()
        self._names = [tier.name for tier in tiers]
        self.list.blockSignals(True)
        while self.list.topLevelItemCount() > len(tiers):
            self.list.takeTopLevelItem(len(tiers))
        for place, tier in enumerate(tiers):
            item = self.list.topLevelItem(place) or QTreeWidgetItem(self.list)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setText(_NAME, tier.name)
            item.setIcon(_NAME, swatch(store.colour(tier.name)))
            item.setText(_COUNT, f"{store.count(tier=tier.name):,}")
            ticks = {_SHOWN: not tier.hidden, _LOCKED: tier.locked, _LANES: store.lane_per_label(tier.name)}
            for heading, ticked in ticks.items():
                item.setCheckState(heading, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.list.blockSignals(False)
        self._enable_buttons()

    def _choose(self) -> None:
        if self.current:
            self._store.target = (self.current, "")
        self._enable_buttons()

    def _enable_buttons(self) -> None:
        for name, button in self.buttons.items():
            button.setEnabled(name == "New" or bool(self.current))

    def _apply(self, item: QTreeWidgetItem, heading: int) -> None:
        store, name = self._store, self._names[self.list.indexOfTopLevelItem(item)]
        ticked = item.checkState(heading) == Qt.CheckState.Checked
        if heading == _NAME:
            _change(store, name, name=item.text(_NAME).strip())
        elif heading == _LANES:
            store.set_lane_per_label(name, ticked)
        else:
            _change(store, name, **({"hidden": not ticked} if heading == _SHOWN else {"locked": ticked}))
        self._fill()
        self._choose()

    def _rename(self) -> None:
        if item := self.list.currentItem():
            edit_cell(self.list, item, _NAME)

    def _move(self, by: int) -> None:
        if name := self.current:
            self._store.move_tier(name, self._names.index(name) + by)
            self._go_to(name)

    def _delete(self) -> None:
        if self.current:
            self._store.remove_tier(self.current)

    def _go_to(self, name: str) -> None:
        if name in self._names and (item := self.list.topLevelItem(self._names.index(name))):
            self.list.setCurrentItem(item)
