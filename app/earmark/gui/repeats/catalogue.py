"""The project's families, as read from its marks, and which of them the user has chosen."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from earmark.gui.store.marks import MarkStore
from earmark.model import Annotation
from earmark.model.tiers import JINGLES_TIER, REPEATS_TIER

TIERS = (JINGLES_TIER, REPEATS_TIER)


class Key(NamedTuple):
    """A family is the marks of one label on one tier."""

    tier: str
    label: str

    @property
    def named(self) -> bool:
        return self.tier == JINGLES_TIER


@dataclass(frozen=True)
class Entry:
    key: Key
    clearest: Annotation
    airings: int
    recordings: int


class Catalogue(QObject):
    """The choice follows the selected mark, so that a hit's jingle can be cut at from anywhere."""

    changed = Signal()
    chosen_changed = Signal()

    def __init__(self, store: MarkStore, parent: QObject) -> None:
        super().__init__(parent)
        self.chosen: Key | None = None
        self._store = store
        self._entries: list[Entry] | None = None
        # A search changes the marks many times a second.
        self._announcement = QTimer(self, singleShot=True, interval=0)
        self._announcement.timeout.connect(self.changed)
        store.marks_changed.connect(self._forget)
        store.selection_changed.connect(self._follow_selection)

    @property
    def entries(self) -> list[Entry]:
        """Named families by their number of airings, and then the others as discovery ranked them."""
        if self._entries is None:
            self._entries = [entry for tier in TIERS for entry in sorted(self._read(tier), key=_place)]
        return self._entries

    def entry(self, key: Key | None) -> Entry | None:
        return next((entry for entry in self.entries if entry.key == key), None)

    def choose(self, key: Key | None) -> None:
        if key != self.chosen:
            self.chosen = key
            self.chosen_changed.emit()

    def marks(self, key: Key) -> list[Annotation]:
        """With the rejected ones."""
        return self._store.marks(tier=key.tier, label=key.label)

    def _read(self, tier: str) -> list[Entry]:
        contents, slots = self._store.contents, self._store.slots(tier=tier, rejected=False)
        columns = contents.columns
        slots = slots[np.lexsort((-np.nan_to_num(columns.score[slots]), columns.label[slots]))]
        groups = np.split(slots, np.flatnonzero(np.diff(columns.label[slots])) + 1) if len(slots) else []
        clearest = contents.annotations(contents.rows(np.array([group[0] for group in groups], np.intp)))
        return [
            Entry(Key(tier, mark.label), mark, len(group), len(set(columns.recording[group].tolist())))
            for mark, group in zip(clearest, groups, strict=True)
        ]

    def _forget(self) -> None:
        self._entries = None
        if self.chosen and not self._store.count(tier=self.chosen.tier, label=self.chosen.label):
            self.choose(None)
        self._announcement.start()

    def _follow_selection(self) -> None:
        if (mark := self._store.current) and mark.tier in TIERS:
            self.choose(Key(mark.tier, mark.label))


def _place(entry: Entry) -> tuple[float, int, str]:
    rank = entry.clearest.details.get("rank", 0)
    return 0 if entry.key.named or isinstance(rank, str) else rank, -entry.airings, entry.key.label
