"""Rows of the mark table: one as a tuple, and any number as arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from earmark.model import Status

STATUS_CODES = {status.value: code for code, status in enumerate(Status)}
PROPOSED, ACCEPTED, REJECTED = STATUS_CODES.values()
STATUS_WORDS = list(STATUS_CODES)


class MarkRow(NamedTuple):
    """As in the file. `details` stays JSON until it is needed."""

    id: int
    recording: int
    tier: int
    start: int
    end: int
    label: str
    score: float | None
    status: str
    origin: str
    edited: int
    comment: str
    details: str


_TEXTS = ("label", "origin", "comment", "details")
TYPES = dict.fromkeys(MarkRow._fields, np.int64) | dict.fromkeys(_TEXTS, object) | {"score": float}


@dataclass(frozen=True, eq=False, slots=True)
class MarkRows:
    """An array for each field, which nobody changes. `status` holds codes, and `score` NaN for none."""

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

    @classmethod
    def of(cls, rows: Iterable[tuple[Any, ...]]) -> Self:
        return cls.from_lists(list(zip(*rows, strict=True)) or [()] * len(TYPES))

    @classmethod
    def from_lists(cls, columns: Sequence[Sequence[Any]]) -> Self:
        named = dict(zip(TYPES, columns, strict=True))
        named["status"] = list(map(STATUS_CODES.__getitem__, named["status"]))
        return cls(*(np.array(named[name], kind) for name, kind in TYPES.items()))

    @classmethod
    def joined(cls, parts: Sequence["MarkRows"]) -> Self:
        return cls(*map(np.concatenate, zip(*(part.arrays() for part in (NO_ROWS, *parts)), strict=True)))

    def __len__(self) -> int:
        return len(self.id)

    def __getitem__(self, row: int) -> MarkRow:
        return next(iter(self.take([row])))

    def __iter__(self) -> Iterator[MarkRow]:
        return map(MarkRow._make, zip(*self.lists(), strict=True))

    def arrays(self) -> list[np.ndarray]:
        return [getattr(self, name) for name in TYPES]

    def lists(self) -> list[list[Any]]:
        """The columns with values as in `MarkRow`."""
        named = {name: getattr(self, name).tolist() for name in TYPES}
        named["score"] = np.where(np.isnan(self.score), None, self.score).tolist()  # type: ignore[call-overload]
        named["status"] = list(map(STATUS_WORDS.__getitem__, named["status"]))
        return list(named.values())

    def places(self) -> Iterator[tuple[int, int, int, int, str]]:
        """Each mark's recording, tier, start, end and label."""
        return zip(*(array.tolist() for array in self.arrays()[1:6]), strict=True)

    def take(self, rows: np.ndarray | slice | list[int]) -> Self:
        """By position or by mask."""
        if isinstance(rows, np.ndarray) and rows.dtype == bool and rows.all():
            return self
        return type(self)(*(array[rows] for array in self.arrays()))

    def having(self, **values: Any) -> Self:
        """With other values in some fields: one for all the rows, or one for each."""
        arrays = {name: np.empty(len(self), TYPES[name]) for name in values}
        for name, array in arrays.items():
            array[:] = values[name]
        return replace(self, **arrays)

    def differ(self, other: "MarkRows") -> np.ndarray:
        """Row by row."""
        unequal = (self.score != other.score) & ~(np.isnan(self.score) & np.isnan(other.score))
        for name in TYPES.keys() - {"score"}:
            if getattr(self, name) is not getattr(other, name):
                unequal |= getattr(self, name) != getattr(other, name)
        return unequal


NO_ROWS = MarkRows.of([])
