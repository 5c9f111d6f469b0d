"""Marks in a project's own form, but outside any. The slow packing and unpacking can be a worker's."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Self

import numpy as np

from earmark.model import Annotation, Status
from earmark.storage.project import schema
from earmark.storage.project.database import ProjectError
from earmark.storage.project.mark_rows import STATUS_CODES, MarkRows
from earmark.storage.sheet import Sheet, each_distinct

# Fifty years, which leaves room for sums in 64 bits.
MAX_TICKS = 2**60
_STATUSES = list(Status)


@dataclass(frozen=True)
class Parcel:
    """`recordings` and `tiers` name the numbers that the rows hold."""

    rows: MarkRows
    recordings: Mapping[int, str]
    tiers: Mapping[int, str]

    @classmethod
    def pack(cls, marks: Iterable[Annotation]) -> Self:
        sheet = Sheet.of(marks)
        if min(sheet.start, default=0) < -MAX_TICKS or max(sheet.end, default=0) > MAX_TICKS:
            raise ProjectError("A mark lies more than 50 years from the start of its recording.")
        (recording, recordings), (tier, tiers) = _numbered(sheet.recording), _numbered(sheet.tier)
        rows = MarkRows(
            id=np.array(sheet.id, np.int64),
            recording=recording,
            tier=tier,
            start=np.array(sheet.start, np.int64),
            end=np.array(sheet.end, np.int64),
            label=_all_storable(sheet.label),
            # SQLite has no negative zero.
            score=np.array(sheet.score, float) + 0.0,
            status=np.fromiter(map(STATUS_CODES.__getitem__, sheet.status), np.int64, len(sheet)),
            origin=_all_storable(sheet.origin),
            edited=np.zeros(len(sheet), np.int64),
            comment=_all_storable(sheet.comment),
            details=np.array(schema.format_details(sheet.details), object),
        )
        return cls(rows, recordings, tiers)

    def where(self, keep: np.ndarray) -> Self:
        """Some of the marks, with only the names that they use."""
        rows = self.rows.take(keep)
        recordings = {number: self.recordings[number] for number in np.unique(rows.recording).tolist()}
        return type(self)(rows, recordings, {n: self.tiers[n] for n in np.unique(rows.tier).tolist()})

    def unpack(self) -> Sheet:
        ids, recording, tier, start, end, label, score, _, origin, _, comment, details = self.rows.lists()
        return Sheet(
            recording=list(map(self.recordings.__getitem__, recording)),
            start=start,
            end=end,
            label=label,
            tier=list(map(self.tiers.__getitem__, tier)),
            score=score,
            status=list(map(_STATUSES.__getitem__, self.rows.status.tolist())),
            origin=origin,
            comment=comment,
            details=schema.parse_details(details),
            id=ids,
        )


def storable(text: str) -> str:
    """Text from a file name that is not UTF-8 holds surrogates, which SQLite refuses."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _all_storable(texts: Sequence[str]) -> np.ndarray:
    return np.array(each_distinct(storable, texts), object)


def _numbered(names: Sequence[str]) -> tuple[np.ndarray, dict[int, str]]:
    numbers = dict(zip(dict.fromkeys(names), count()))
    return np.fromiter(map(numbers.__getitem__, names), np.int64, len(names)), dict(enumerate(numbers))
