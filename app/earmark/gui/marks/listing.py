"""The rows of a table of marks: filtered and sorted as arrays, and kept in order as single marks change."""

import os
from bisect import bisect
from collections.abc import Sequence
from itertools import filterfalse

import numpy as np

from earmark.storage.project import Filter
from earmark.storage.project.contents import Contents, natural_keys, natural_order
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
        self._ranks = _Ranks()
        self._labels: list[str] = []
        self._label_ranks = np.empty(0)
        self._labels_numbered = 0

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
        renumbered = self._ranks.renumbered
        new_values = self._sort_values(contents, arriving)
        if self._ranks.renumbered != renumbered:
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
            return self._ranks_by_code(columns.labels)[columns.label[slots]]
        if key in ("recording", "tier"):
            codes, inverse = np.unique(getattr(columns, key)[slots], return_inverse=True)
            return self._ranks.of(_names(contents, key, codes.tolist()))[inverse]
        if key == "comment":
            return self._ranks.of(columns.comment[slots].tolist())
        figures = [details.get(key) for details in parse_details(columns.details[slots].tolist())]
        if set(map(type, figures)) <= {float, int, type(None)}:
            return np.array(figures, float)
        # Words, such as "not verified", follow the figures.
        words = self._ranks.of([figure if isinstance(figure, str) else "" for figure in figures])
        numbers = np.array([figure if isinstance(figure, int | float) else None for figure in figures], float)
        return np.where(np.isnan(words), numbers, 1e12 + words)

    def _ranks_by_code(self, labels: list[str]) -> np.ndarray:
        """A project's list of labels only ever grows."""
        known = self._label_ranks if labels is self._labels else np.empty(0)
        ranks = np.append(known, self._ranks.of(labels[len(known) :]))
        if len(known) and self._ranks.renumbered != self._labels_numbered:
            ranks = self._ranks.of(labels)
        self._labels, self._label_ranks, self._labels_numbered = labels, ranks, self._ranks.renumbered
        return ranks


class _Ranks:
    """Numbers for texts, in their natural order; NaN for the empty text.

    A few new texts take numbers between their neighbours', so that the others stay valid. `renumbered` counts
    the times that they did not.
    """

    def __init__(self) -> None:
        self.renumbered = 0
        self._ordered: list[str] = []
        self._numbers: dict[str, float] = {"": np.nan}

    def of(self, texts: Sequence[str]) -> np.ndarray:
        new = list(dict.fromkeys(filterfalse(self._numbers.__contains__, texts)))
        if len(new) > _FEW or not all(map(self._insert, new)):
            known = [*self._ordered, *filterfalse(self._numbers.__contains__, new)]
            order = np.array(natural_order(known), np.intp)
            self._ordered = np.array(known, object)[order].tolist()
            # In the order of `known`, which reads memory in sequence.
            places = np.empty(len(order))
            places[order] = np.arange(len(order))
            self._numbers.update(zip(known, places.tolist(), strict=True))
            self.renumbered += 1
        return np.fromiter(map(self._numbers.__getitem__, texts), float, len(texts))

    def _insert(self, text: str) -> bool:
        ordered, numbers = self._ordered, self._numbers
        place = bisect(ordered, natural_keys([text]), key=lambda other: natural_keys([other]))
        below = numbers[ordered[place - 1]] if place else numbers[ordered[0]] - 2 if ordered else 0
        above = numbers[ordered[place]] if place < len(ordered) else below + 2
        ordered.insert(place, text)
        numbers[text] = (below + above) / 2
        return above - below > 1e-3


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
