"""The open recording's speakers, and which of them the commands act on."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from earmark.gui.store.marks import MarkStore
from earmark.model import Annotation, Span
from earmark.model.tiers import SPEAKERS_TIER
from earmark.model.time import joined


class Talk(NamedTuple):
    """`length` is in ticks."""

    name: str
    length: int
    turns: int


class Cast(QObject):
    """`chosen` follows the selected turns, or the rows selected in the panel."""

    chosen_changed = Signal()

    def __init__(self, store: MarkStore) -> None:
        super().__init__(store)
        self._store = store
        self.chosen: list[str] = []
        store.selection_changed.connect(self._follow_selection)
        store.marks_changed.connect(self._drop_absent)
        store.viewed_changed.connect(lambda: self.choose([]))

    @property
    def one(self) -> str | None:
        return self.chosen[0] if len(self.chosen) == 1 else None

    @property
    def turn_selected(self) -> bool:
        current = self._store.current
        return bool(current and (current.tier, current.recording) == (SPEAKERS_TIER, self._store.viewed))

    def any(self) -> bool:
        return bool(self._store.tier(SPEAKERS_TIER) and self._store.count(self._store.viewed, SPEAKERS_TIER))

    def names(self) -> list[str]:
        """In the order of their lanes."""
        return self._store.labels(self._store.viewed, SPEAKERS_TIER)

    def turns(self, name: str | None = None, *, decided: bool | None = None) -> list[Annotation]:
        store = self._store
        return store.marks(store.viewed, SPEAKERS_TIER, label=name, decided=decided, rejected=False)

    def selected_turns(self) -> list[Annotation]:
        store = self._store
        return [m for m in store.selected_marks() if m.tier == SPEAKERS_TIER and m.recording == store.viewed]

    def spans(self, name: str) -> list[Span]:
        """When this speaker talks."""
        return joined(turn.span for turn in self.turns(name))

    def talk(self) -> list[Talk]:
        """From the store's arrays, as it is read after every edit. Time that two turns share counts once."""
        store, columns = self._store, self._store.contents.columns
        slots = store.slots(store.viewed, SPEAKERS_TIER, rejected=False)
        slots = slots[np.argsort(columns.start[slots], kind="stable")]
        labels, rows = columns.label[slots], []
        for name in self.names():
            own = slots[labels == columns.label_codes[name]]
            start, reach = columns.start[own], np.maximum.accumulate(columns.end[own])
            length = (reach - np.maximum(start, np.r_[start[:1], reach[:-1]])).sum()
            rows.append(Talk(name, int(length), len(own)))
        return rows

    def by_doubt(self) -> list[int]:
        """The ids of the proposed turns: the least certain first, and of equals the longest."""
        store, columns = self._store, self._store.contents.columns
        slots = store.slots(store.viewed, SPEAKERS_TIER, decided=False)
        order = np.lexsort((columns.start[slots] - columns.end[slots], columns.score[slots]))
        return list(columns.id[slots[order]].tolist())

    def choose(self, names: list[str]) -> None:
        if names != self.chosen:
            self.chosen = names
            self.chosen_changed.emit()

    def _follow_selection(self) -> None:
        if self._store.selected and self._store.tier(SPEAKERS_TIER):
            self.choose(list(dict.fromkeys(turn.label for turn in self.selected_turns())))

    def _drop_absent(self) -> None:
        if self.chosen:
            present = self.names()
            self.choose([name for name in self.chosen if name in present])
