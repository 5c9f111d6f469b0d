"""Connects the store to the window: lanes, commands, messages and the Marks panel."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QWidget

from earmark.gui.marks import clock, commands
from earmark.gui.marks.editing import Editing
from earmark.gui.marks.lanes import MarkLanes
from earmark.gui.marks.navigation import Navigation
from earmark.gui.table.table import MarksTable
from earmark.gui.widgets import choice, panel, row
from earmark.model import Annotation

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


class MarksFeature(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._store = window, window.marks
        store = self._store
        self.lanes = MarkLanes(store, window.view, window.theme, window.timeline)
        self.editing = Editing(window, self.lanes)
        window.commands.add(*commands.actions(window, Navigation(window, self.lanes.scene), self.editing))
        window.timeline.context_actions += ["marks.label", "marks.select"]
        clock.install(window)
        self.panel = window.add_panel("Marks", self._build_panel, order=20)

        store.failed.connect(window.messages.error)
        store.noticed.connect(window.messages.info)
        store.results_withheld.connect(self._explain_withheld)
        store.reveal_requested.connect(self._reveal)
        store.menu_requested.connect(self._show_menu)
        store.history_changed.connect(self._name_history)
        window.view.recording_changed.connect(self._follow_recording)
        window.theme.changed.connect(self._follow_theme)
        self._follow_theme()

    def _build_panel(self) -> QWidget:
        store, buttons = self._store, self._window.commands
        table = MarksTable(store, empty="Select a stretch and press Ctrl+B to label it.")
        tiers = choice("Tier", "List the marks of one tier, or of all.", {})

        def list_tiers() -> None:
            names = [None, *(tier.name for tier in store.tiers())]
            tiers.clear()
            for name in names:
                tiers.addItem(name or "All tiers", name)
            tiers.setCurrentIndex(names.index(table.filters.tier) if table.filters.tier in names else 0)
            table.set_tier(tiers.currentData())

        tiers.activated.connect(lambda: table.set_tier(tiers.currentData()))
        store.tiers_changed.connect(list_tiers)
        list_tiers()
        top = row(tiers, buttons.button("marks.label", ""), buttons.button("marks.tiers", ""))
        return panel(top, table)

    def _reveal(self, mark: Annotation, play: bool) -> None:
        self._window.go_to(mark.recording, mark.span, play=play)

    def _show_menu(self, at: QPoint) -> None:
        self._window.commands.context_menu(commands.CONTEXT_MENU).popup(at)

    def _name_history(self) -> None:
        table, store = self._window.commands, self._store
        for name, verb, what in (
            ("marks.undo", "&Undo", store.undo_text),
            ("marks.redo", "&Redo", store.redo_text),
        ):
            table[name].setText(f"{verb} {what.replace('&', '&&')}".strip())

    def _explain_withheld(self) -> None:
        self._window.messages.offer(
            "Results that you had deleted or moved were left out.",
            "Allow Them Next Time",
            self._store.forget_deleted,
        )

    def _follow_recording(self) -> None:
        """The keys must not act on marks that were left behind in another recording."""
        store, name = self._store, self._window.view.name
        chosen = store.contents.columns.slots(store.selected)
        if name and not len(store.contents.select(store.filter(name), chosen)):
            store.select([])
        store.set_viewed(name)

    def _follow_theme(self) -> None:
        self._store.palette = self._window.theme.colours.categories
        self._store.display_changed.emit()
