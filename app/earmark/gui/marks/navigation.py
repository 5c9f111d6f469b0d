"""The keys of a review. They follow the table that is on screen, and otherwise the timeline."""

from typing import TYPE_CHECKING

import numpy as np

from earmark.gui.marks.scene import Scene
from earmark.gui.table import review
from earmark.gui.table.accept_above import AcceptAbove
from earmark.gui.table.table import MarksTable
from earmark.model import Status

if TYPE_CHECKING:
    from collections.abc import Callable

    from earmark.gui.window import MainWindow


class Navigation:
    def __init__(self, window: "MainWindow", scene: Scene) -> None:
        self._window, self._store, self._scene = window, window.marks, scene

    def step(self, direction: int) -> None:
        order, start = self._listed(), None
        if order is None:
            order = self._on_timeline()
            start = int(
                np.searchsorted(self._store.contents.columns.start[order], self._window.view.playhead)
            )
            start -= direction < 0
        review.step(self._store, order, direction, start)

    def decide(self, status: Status) -> None:
        review.decide(self._store, self._order(), status)

    def accept_above(self) -> None:
        AcceptAbove(self._store, self._order(), self._window).open()

    def play(self) -> None:
        if mark := self._store.current:
            self._store.reveal(mark, play=True)

    def reverse(self, undo_or_redo: "Callable[[], None]") -> None:
        """Go back to the mark concerned, so that a slip in a review is seen, and can be decided anew."""
        store, touched = self._store, set[int]()

        def note() -> None:
            touched.update(store.touched or ())

        store.marks_changed.connect(note)
        undo_or_redo()
        store.marks_changed.disconnect(note)
        shown = store.contents.select(store.filter(), store.contents.columns.slots(touched))
        if len(shown) == 1 and (mark := store.mark(int(store.contents.columns.id[shown[0]]))):
            store.reveal(mark)

    def _order(self) -> np.ndarray:
        listed = self._listed()
        return self._on_timeline() if listed is None else listed

    def _listed(self) -> np.ndarray | None:
        store = self._store
        current = store.current
        for table in self._window.findChildren(MarksTable):
            follows = table.isVisible() and (current is None or table.filters.tier in (None, current.tier))
            if follows and store.count(tier=table.filters.tier):
                return table.order()
        return None

    def _on_timeline(self) -> np.ndarray:
        return self._store.contents.in_order(self._scene.slots())
