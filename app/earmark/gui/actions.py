"""The one table of actions, which feeds menus, toolbar, buttons and the shortcut sheet."""

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import itemgetter

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QMainWindow,
    QMenu,
    QPushButton,
    QToolButton,
)

from earmark.gui.focus import ControlsKeepKeys
from earmark.gui.theme import icon
from earmark.gui.widgets import described, tooltip
from earmark.model import EarmarkError

MENUS = {"File": "&File", "Edit": "&Edit", "View": "&View", "Play": "&Play", "Marks": "&Marks"}
MENUS |= {"Analyse": "&Analyse", "Help": "&Help"}
# Groups with a fixed place in their menu. Others come at None, in the order they were added.
_FIRST_GROUPS = ("open", "recording", "project", "exchange", "undo", "selection", "zoom", "scroll", "lanes")
_GROUPS = (*_FIRST_GROUPS, None, "areas", "layout", "theme", "cancel", "cache", "quit")
_SUBMENUS_LAST = 100


@dataclass(frozen=True, kw_only=True)
class Action:
    """`menu` may name a submenu, as in "File/Export". Within a `group`, entries go by `order`.

    `toolbar` is the text of the action's toolbar button, if it has one.
    """

    id: str
    text: str
    run: Callable[[], object]
    menu: str
    tip: str
    keys: tuple[str, ...] = ()
    icon: str = ""
    group: str = ""
    order: int = 0
    toolbar: str = ""
    enabled: Callable[[], object] | None = None
    checked: Callable[[], object] | None = None

    @property
    def name(self) -> str:
        return self.text.replace("&", "").rstrip("…")

    @property
    def key_names(self) -> list[str]:
        return [QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText) for key in self.keys]

    @property
    def full_tip(self) -> str:
        return f"{self.tip}  ({self.key_names[0]})" if self.keys else self.tip


class Commands(QObject):
    failed = Signal(object)

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._table: dict[str, tuple[Action, QAction]] = {}
        self._owners: dict[str, str] = {}
        self._menus: dict[str, QMenu] = {}
        self._groups: dict[str, list[str]] = {}
        self._entries: dict[str, list[tuple[tuple[int, int, int], QAction]]] = {}
        ControlsKeepKeys(self)
        for name, title in MENUS.items():
            window.menuBar().addMenu(self._new_menu(name, title))

    def __getitem__(self, action_id: str) -> QAction:
        return self._table[action_id][1]

    def __iter__(self) -> Iterator[Action]:
        return (action for action, _ in self._table.values())

    def add(self, *actions: Action) -> None:
        for action in actions:
            for claim in (action.id, *action.key_names):
                if claim in self._owners:
                    raise ValueError(f"{action.id} and {self._owners[claim]} both claim {claim}")
                self._owners[claim] = action.id
            entry = QAction(action.text, self._window, checkable=action.checked is not None)
            entry.setShortcuts([QKeySequence(key) for key in action.keys])
            entry.setToolTip(tooltip(action.full_tip))
            if action.icon:
                entry.setIcon(icon(action.icon))
            entry.triggered.connect(partial(self._run, action))
            self._table[action.id] = (action, entry)
            self._window.addAction(entry)
            self._place(entry, action.menu, action.group, action.order)
            _update(action, entry)

    def menu(self, path: str, group: str = "") -> QMenu:
        """A menu, or a submenu such as "File/Open recent", which is made in `group` on first use."""
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            self._place(self._new_menu(path, title).menuAction(), parent, group, _SUBMENUS_LAST)
        return self._menus[path]

    def context_menu(self, action_ids: Iterable[str]) -> QMenu:
        """A menu to pop up once, with a line for each empty id and between actions from different menus."""
        self.refresh()
        menu = QMenu(self._window, toolTipsVisible=True)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for home, ids in groupby(action_ids, lambda each: each and self._table[each][0].menu.split("/")[0]):
            if home:
                menu.addSeparator()
                menu.addActions(list(map(self.__getitem__, ids)))
        return menu

    def offer_menu(self, view: QAbstractScrollArea, action_ids: Sequence[str]) -> None:
        """Give a list these actions as its context menu."""
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(
            lambda at: self.context_menu(action_ids).popup(view.viewport().mapToGlobal(at))
        )

    def refresh(self) -> None:
        """Read every action's `enabled` and `checked` again."""
        for action, entry in self._table.values():
            _update(action, entry)

    def button(self, action_id: str, text: str | None = None, *, primary: bool = False) -> QAbstractButton:
        """A button that follows the action. With `text=""` it is flat and shows only the icon."""
        action, entry = self._table[action_id]
        button: QAbstractButton
        if text == "":
            button = QToolButton()
            button.setDefaultAction(entry)
        else:
            button = _ActionButton(entry, text or action.text.replace("&", ""))
            button.setProperty("primary", primary)
            if action.icon:
                button.setIcon(icon(action.icon, "on_accent" if primary else "text"))
        # A click leaves the focus where it is, so that Space still plays.
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        return described(button, action.name, action.full_tip)

    def _run(self, action: Action, _checked: bool = False) -> None:
        try:
            action.run()
        except EarmarkError as error:
            self.failed.emit(error)
        finally:
            self.refresh()

    def _new_menu(self, path: str, title: str) -> QMenu:
        menu = self._menus[path] = QMenu(title, self._window, toolTipsVisible=True)
        menu.aboutToShow.connect(self.refresh)
        return menu

    def _place(self, entry: QAction, path: str, group: str, order: int = 0) -> None:
        menu, entries = self.menu(path, group), self._entries.setdefault(path, [])
        groups = self._groups.setdefault(path, [])
        additions = [(order, entry)]
        if group not in groups:
            groups.append(group)
            # Qt hides the separator that leads a menu.
            additions.append((-1, separator := QAction(menu)))
            separator.setSeparator(True)
        for place, added in additions:
            rank = (_GROUPS.index(group if group in _GROUPS else None), groups.index(group), place)
            position = bisect(entries, rank, key=itemgetter(0))
            if position < len(entries):
                menu.insertAction(entries[position][1], added)
            else:
                menu.addAction(added)
            entries.insert(position, (rank, added))


def _update(action: Action, entry: QAction) -> None:
    if action.enabled:
        entry.setEnabled(bool(action.enabled()))
    if action.checked:
        entry.setChecked(bool(action.checked()))


class _ActionButton(QPushButton):
    def __init__(self, entry: QAction, text: str) -> None:
        super().__init__(text)
        self._entry = entry
        self.setCheckable(entry.isCheckable())
        self.clicked.connect(entry.trigger)
        entry.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        self.setEnabled(self._entry.isEnabled())
        self.setChecked(self._entry.isChecked())
