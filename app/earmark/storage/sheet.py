"""Marks in columns, as they pass between label files and projects."""

import gc
import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, replace
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, Self

import numpy as np

from earmark.model import Annotation, Span, Status

# A call into C keeps the interpreter from the window until it returns, so long ones take this many rows.
CHUNK = 2000


@dataclass(frozen=True)
class Sheet:
    """One list for each field of `Annotation`. Going through it makes the objects, which takes far longer."""

    recording: Sequence[str]
    start: Sequence[int]
    end: Sequence[int]
    label: Sequence[str]
    tier: Sequence[str]
    score: Sequence[float | None]
    status: Sequence[Status]
    origin: Sequence[str]
    comment: Sequence[str]
    details: Sequence[Mapping[str, float | str]]
    id: Sequence[int]

    @classmethod
    def of(cls, marks: Iterable[Annotation]) -> "Sheet":
        if isinstance(marks, Sheet):
            return marks
        marks = list(marks)
        paths = (f"span.{name}" if name in ("start", "end") else name for name in _FIELDS)
        names, *others = (list(map(attrgetter(path), marks)) for path in paths)
        # A script may give a mark a `Path`.
        return cls(list(map(os.fspath, names)), *others)

    @classmethod
    def filled(cls, start: Sequence[int], end: Sequence[int], **columns: Sequence[Any]) -> Self:
        """With blanks in the other columns. A mark that comes with no status is somebody's decision."""
        blanks: dict[str, Any] = {"score": None, "status": Status.ACCEPTED, "details": {}, "id": 0}
        columns |= {"start": start, "end": end}
        return cls(*(columns.get(name) or [blanks.get(name, "")] * len(start) for name in _FIELDS))

    @classmethod
    def joined(cls, sheets: Sequence["Sheet"]) -> Self:
        return cls(*(list(chain.from_iterable(map(attrgetter(name), sheets))) for name in _FIELDS))

    def __len__(self) -> int:
        return len(self.start)

    def __iter__(self) -> Iterator[Annotation]:
        with in_bulk():
            spans = _instances(Span, {"start": self.start, "end": self.end})
            columns = {name: getattr(self, name) for name in _FIELDS if name not in ("start", "end")}
            # Rows may share their details, which whoever gets a mark does not expect.
            columns |= {"span": spans, "details": [each or {} for each in self.details]}
            return iter(_instances(Annotation, columns))

    def take(self, rows: Sequence[int]) -> Self:
        return type(self)(*(list(map(getattr(self, name).__getitem__, rows)) for name in _FIELDS))

    def where(self, keep: Iterable[object]) -> Self:
        rows = [row for row, kept in enumerate(keep) if kept]
        return self if len(rows) == len(self) else self.take(rows)

    def in_time_order(self) -> Self:
        order = np.lexsort((self.end, self.start))
        return self if np.all(order[1:] > order[:-1]) else self.take(order.tolist())

    def rows_by(self, name: str) -> dict[Any, list[int]]:
        """The rows that hold each of a column's values."""
        groups = defaultdict(list)
        for row, value in enumerate(getattr(self, name)):
            groups[value].append(row)
        return groups

    def reassigned(self, recordings: Mapping[str, str], tier: str = "") -> Self:
        """With other names for some recordings and, if one is given, on `tier`."""
        names = list(map(recordings.get, self.recording, self.recording))
        return replace(self, recording=names, tier=[tier] * len(self) if tier else self.tier)


_FIELDS = [field.name for field in fields(Sheet)]


def _instances(kind: type, columns: Mapping[str, Sequence[Any]]) -> list[Any]:
    """Filling a frozen class's slots column by column is three times as fast as calling it."""
    made: list[Any] = list(map(object.__new__, repeat(kind, len(next(iter(columns.values()))))))
    for name, values in columns.items():
        deque(map(getattr(kind, name).__set__, made, values), maxlen=0)
    return made


def each_distinct(change: Callable[[str], str], texts: Sequence[str]) -> list[str]:
    """`change` for each text, worked out only once for those that recur."""
    changed = {text: change(text) for text in dict.fromkeys(texts)}
    return list(map(changed.__getitem__, texts))


def chunks(count: int, size: int = CHUNK) -> Iterator[slice]:
    return (slice(first, first + size) for first in range(0, count, size))


@contextmanager
def in_bulk() -> Iterator[None]:
    """Marks hold no cycles, yet the collector would take a third of the time spent on making 100,000."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
