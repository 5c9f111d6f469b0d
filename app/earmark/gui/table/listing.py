"""The rows of a table of marks: filtered and sorted as arrays, and kept in order as single marks change."""

import os

import numpy as np

from earmark.gui.table.ranks import Ranks
from earmark.storage.project import Filter
from earmark.storage.project.contents import Contents
from earmark.storage.project.schema import parse_details

# Up to this many changed marks are moved to their places; for more, all are sorted anew.
_FEW = 40
_NUMERIC = ("start", "end", "score", "status")


class Listing:
    """`ids` are the marks in order. `key` is a field of a mark, "length", a detail's key, or "" for none.

    Marks that tie go by recording and time, and those without a value come last in either direction.
    """

    def __init__(self) -> None:
        self.filter = Filter()
        self.key = ""
        self.descending = False
        self.ids = np.empty(0, np.int64)
        self.slots = np.empty(0, np.intp)
        self._values = np.empty(0)
        self._labels, self._words = Ranks([]), Ranks([])

    def rebuild(self, contents: Contents) -> None:
        slots = contents.in_order(contents.select(self.filter))
        values = self._sort_values(contents, slots)
        order = np.argsort(values, kind="stable")
        self.slots, self._values = slots[order], values[order]
        self.ids = contents.columns.id[self.slots]

    def update(self, contents: Contents, touched: set[int] | None) -> None:
        if touched is None or len(touched) > _FEW:
            self.rebuild(contents)
            return
        staying = ~np.isin(self.ids, list(touched))
        slots, values = self.slots[staying], self._values[staying]
        arriving = contents.in_order(contents.select(self.filter, contents.columns.slots(touched)))
        renumbered = self._labels.renumbered + self._words.renumbered
        new_values = self._sort_values(contents, arriving)
        if self._labels.renumbered + self._words.renumbered != renumbered:
            values = self._sort_values(contents, slots)
        order = np.argsort(new_values, kind="stable")
        arriving, new_values = arriving[order], new_values[order]
        places = [_place(contents, slots, values, *mark) for mark in zip(arriving, new_values, strict=True)]
        self.slots, self._values = np.insert(slots, places, arriving), np.insert(values, places, new_values)
        self.ids = contents.columns.id[self.slots]

    def row_of(self, mark: int) -> int | None:
        rows = np.flatnonzero(self.ids == mark)
        return int(rows[0]) if len(rows) else None

    def _sort_values(self, contents: Contents, slots: np.ndarray) -> np.ndarray:
        values = self._raw_values(contents, slots).astype(float)
        return np.where(np.isnan(values), np.inf, -values if self.descending else values)

    def _raw_values(self, contents: Contents, slots: np.ndarray) -> np.ndarray:
        columns, key = contents.columns, self.key
        if not key:
            return np.zeros(len(slots))
        if key in _NUMERIC:
            return getattr(columns, key)[slots]
        if key == "length":
            return columns.end[slots] - columns.start[slots]
        if key == "label":
            if self._labels.texts is not columns.labels:
                self._labels = Ranks(columns.labels)
            return self._labels.at(columns.label[slots])
        if key in ("recording", "tier"):
            codes, inverse = np.unique(getattr(columns, key)[slots], return_inverse=True)
            return self._words.of(_names(contents, key, codes.tolist()))[inverse]
        if key == "comment":
            return self._words.of(columns.comment[slots].tolist())
        figures = [details.get(key) for details in parse_details(columns.details[slots].tolist())]
        if set(map(type, figures)) <= {float, int, type(None)}:
            return np.array(figures, float)
        # Words, such as "not verified", follow the figures.
        words = self._words.of([figure if isinstance(figure, str) else "" for figure in figures])
        numbers = np.array([figure if isinstance(figure, int | float) else None for figure in figures], float)
        return np.where(np.isnan(words), numbers, 1e12 + words)


def _names(contents: Contents, key: str, codes: list[int]) -> list[str]:
    if key == "tier":
        return [contents.tiers[code].name for code in codes]
    return [contents.recordings[code].path.rpartition(os.sep)[2] for code in codes]


def _place(contents: Contents, slots: np.ndarray, values: np.ndarray, slot: int, value: float) -> int:
    """Narrows down by one sort key after another."""
    columns = contents.columns
    first, stop = np.searchsorted(values, value), np.searchsorted(values, value, "right")
    for column in (columns.recording, columns.start, columns.id):
        tied = column[slots[first:stop]]
        first, stop = (
            first + np.searchsorted(tied, column[slot]),
            first + np.searchsorted(tied, column[slot], "right"),
        )
    return int(first)
