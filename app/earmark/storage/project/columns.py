"""A project's marks as arrays, so that any number can be filtered, sorted, drawn and edited at once."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count, filterfalse

import numpy as np

from earmark.storage.project.mark_rows import (
    NO_ROWS,
    PROPOSED,
    STATUS_WORDS,
    TYPES,
    MarkRow,
    MarkRows,
)

_TYPES = TYPES | {"label": np.int64, "text": object, "decided": bool}
# Where each field of a row is.
_ROW = ["text" if name == "label" else name for name in TYPES]


class MarkColumns:
    """One array per field, all indexed by slot. A mark keeps its slot while it exists; a free slot has id 0.

    They are as in `MarkRows`, but `label` indexes `labels`, and `text` spells it out. `decided` is set for
    every mark but the untouched proposals of a run.
    """

    id: np.ndarray
    recording: np.ndarray
    tier: np.ndarray
    start: np.ndarray
    end: np.ndarray
    label: np.ndarray
    score: np.ndarray
    status: np.ndarray
    origin: np.ndarray
    edited: np.ndarray
    comment: np.ndarray
    details: np.ndarray
    text: np.ndarray
    decided: np.ndarray

    def __init__(self) -> None:
        self.labels: list[str] = []
        self.label_codes: dict[str, int] = {}
        self.sorted_ids = np.empty(0, np.int64)
        self._sorted_slots = np.empty(0, np.intp)
        for name, kind in _TYPES.items():
            setattr(self, name, np.empty(0, kind))

    def holds(self, ids: np.ndarray) -> np.ndarray:
        return self._find(ids)[1]

    def slots(self, ids: Iterable[int]) -> np.ndarray:
        """Of those marks that exist, once each."""
        places, found = self._find(ids if isinstance(ids, np.ndarray) else np.fromiter(ids, np.int64))
        slots = self._sorted_slots[places[found]]
        return slots[np.sort(np.unique(slots, return_index=True)[1])]

    def rows(self, slots: np.ndarray) -> MarkRows:
        return MarkRows(*(getattr(self, name)[slots] for name in _ROW))

    def row(self, mark: int) -> MarkRow | None:
        """Quick enough for every row that a table paints."""
        place = self.sorted_ids.searchsorted(mark)
        if place == len(self.sorted_ids) or self.sorted_ids[place] != mark:
            return None
        slot = self._sorted_slots.item(place)
        *first, score, status, origin, edited, comment, details = [getattr(self, n).item(slot) for n in _ROW]
        score = score if score == score else None
        return MarkRow._make((*first, score, STATUS_WORDS[status], origin, edited, comment, details))

    def texts(self, codes: np.ndarray) -> list[str]:
        return list(map(self.labels.__getitem__, codes.tolist()))

    def drop(self, ids: np.ndarray) -> None:
        if len(ids):
            places = self.sorted_ids.searchsorted(ids)
            self.id[self._sorted_slots[places]] = 0
            self.sorted_ids = np.delete(self.sorted_ids, places)
            self._sorted_slots = np.delete(self._sorted_slots, places)

    def put(self, rows: MarkRows, replaced: MarkRows) -> None:
        """An edit shares most of its arrays with the `replaced` rows, and those need no copying."""
        if rows.id is not replaced.id:
            replaced = NO_ROWS
            self._make_room(np.sort(rows.id[~self.holds(rows.id)]))
        slots = self._sorted_slots[self.sorted_ids.searchsorted(rows.id)]
        if rows.label is not replaced.label:
            relabelled = self.text[slots] != rows.label
            self.label[slots[relabelled]] = self._codes(rows.label[relabelled].tolist())
        self.decided[slots] = (rows.status != PROPOSED) | (rows.edited != 0) | (rows.origin == "")
        for name, values, old in zip(_ROW, rows.arrays(), replaced.arrays(), strict=True):
            if values is not old:
                getattr(self, name)[slots] = values

    def _codes(self, texts: list[str]) -> np.ndarray:
        """A label that is new gets the next code."""
        first, unseen = (
            len(self.labels),
            list(filterfalse(self.label_codes.__contains__, dict.fromkeys(texts))),
        )
        self.label_codes.update(zip(unseen, count(first)))
        self.labels += unseen
        if len(unseen) == len(texts):
            return np.arange(first, len(self.labels))
        return np.fromiter(map(self.label_codes.__getitem__, texts), np.int64, len(texts))

    def _find(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places = self.sorted_ids.searchsorted(ids)
        if not len(self.sorted_ids):
            return places, np.zeros(len(ids), bool)
        return places, self.sorted_ids.take(places, mode="clip") == ids

    def _make_room(self, ids: np.ndarray) -> None:
        """Gives a slot to each of these new ids, which are in order."""
        if not len(ids):
            return
        if (lacking := len(self.sorted_ids) + len(ids) - len(self.id)) > 0:
            extra = max(lacking, len(self.id) // 8) + 64
            for name, kind in _TYPES.items():
                setattr(self, name, np.concatenate([getattr(self, name), np.zeros(extra, kind)]))
        places = self.sorted_ids.searchsorted(ids)
        self.sorted_ids = np.insert(self.sorted_ids, places, ids)
        self._sorted_slots = np.insert(self._sorted_slots, places, np.flatnonzero(self.id == 0)[: len(ids)])


class MarksById(Mapping[int, MarkRow]):
    def __init__(self, columns: MarkColumns) -> None:
        self._columns = columns

    def __getitem__(self, mark: int) -> MarkRow:
        if row := self._columns.row(mark):
            return row
        raise KeyError(mark)

    def __iter__(self) -> Iterator[int]:
        return iter(self._columns.sorted_ids.tolist())

    def __len__(self) -> int:
        return len(self._columns.sorted_ids)
