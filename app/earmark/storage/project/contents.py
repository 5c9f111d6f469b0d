"""Everything in a project, held in memory, and the questions that can be asked of it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from earmark.model import Annotation, Jingle, Source, Span, Status, Tier
from earmark.model.ordering import naturally_sorted
from earmark.storage.project.columns import MarkColumns, MarksById
from earmark.storage.project.mark_rows import REJECTED, STATUS_CODES, MarkRows
from earmark.storage.project.parcel import MAX_TICKS, Parcel
from earmark.storage.project.rows import (
    TABLES,
    Change,
    DismissedRow,
    JingleRow,
    KeptRow,
    RecordingRow,
    TierRow,
)

COLOUR = re.compile(r"(#[0-9a-fA-F]{6})?")


@dataclass(frozen=True, slots=True)
class Entry:
    """A recording in a project. `name` is its path, as marks spell it; `clock_start` is the user's."""

    name: str
    track: int
    channel: int | None
    clock_start: int | None
    key: str

    @property
    def source(self) -> Source:
        return Source(Path(self.name), self.track, self.channel)


@dataclass(frozen=True, slots=True)
class Filter:
    """Which marks; None allows any. `floors` hides a tier's untouched proposals under a score."""

    recording: str | None = None
    tier: str | None = None
    label: str | None = None
    status: Status | None = None
    within: Span | None = None
    decided: bool | None = None
    rejected: bool | None = None
    min_score: float | None = None
    floors: Mapping[str, float] = field(default_factory=dict)


class Contents:
    """Each table's rows by id. Only `apply` changes them."""

    def __init__(self) -> None:
        self.recordings: dict[int, RecordingRow] = {}
        self.tiers: dict[int, TierRow] = {}
        self.columns = MarkColumns()
        self.marks = MarksById(self.columns)
        self.dismissed: dict[int, DismissedRow] = {}
        self.jingles: dict[int, JingleRow] = {}
        self.kept: dict[int, KeptRow] = {}
        rows = self.recordings, self.tiers, self.marks, self.dismissed, self.jingles, self.kept
        self.tables: dict[str, Any] = dict(zip(TABLES, rows, strict=True))
        self.recording_ids: dict[str, int] = {}
        self.tier_ids: dict[str, int] = {}

    def apply(self, change: Change) -> None:
        if change.table == "mark":
            self.columns.drop(change.gone())
            self.columns.put(change.added, change.removed)
            return
        rows = self.tables[change.table]
        names = {"recording": self.recording_ids, "tier": self.tier_ids}.get(change.table)
        if names is not None:
            for row in change.removed:
                names.pop(row[1], None)
            names.update((row[1], row.id) for row in change.added)
        for row_id in change.gone().tolist():
            del rows[row_id]
        rows.update((row.id, row) for row in change.added)

    def check(self) -> None:
        """Raises ValueError unless the rows make sense together."""
        columns, slots = self.columns, self.select(Filter())
        start, end = columns.start[slots], columns.end[slots]
        used_recordings = {
            *np.unique(columns.recording[slots]).tolist(),
            *(row.recording for row in self.dismissed.values()),
        }
        used_tiers = {
            *np.unique(columns.tier[slots]).tolist(),
            *(row.tier for row in self.dismissed.values()),
        }
        faults = {
            "an id is not positive": any(min(rows, default=1) < 1 for rows in self.tables.values()),
            "a mark has no recording or tier": used_recordings - self.recordings.keys()
            or used_tiers - self.tiers.keys(),
            "a mark's times are impossible": np.any((start > end) | (start < -MAX_TICKS) | (end > MAX_TICKS)),
            "a name is used twice": len(self.recording_ids) < len(self.recordings)
            or len(self.tier_ids) < len(self.tiers)
            or len({row.name for row in self.jingles.values()}) < len(self.jingles),
            "a tier's colour is invalid": not all(
                COLOUR.fullmatch(row.colour) for row in self.tiers.values()
            ),
            "a jingle's audio is invalid": any(
                row.rate < 1 or len(row.samples) % 4 for row in self.jingles.values()
            ),
        }
        for fault, found in faults.items():
            if found:
                raise ValueError(fault)

    def select(self, wanted: Filter, among: np.ndarray | None = None) -> np.ndarray:
        """The slots of the matching marks, in no particular order. `among` limits it to some slots."""
        columns, at = self.columns, slice(None) if among is None else among
        mask = columns.id[at] > 0
        for name, codes, column in (
            (wanted.recording, self.recording_ids, columns.recording),
            (wanted.tier, self.tier_ids, columns.tier),
            (wanted.label, columns.label_codes, columns.label),
            (wanted.status, STATUS_CODES, columns.status),
        ):
            if name is not None:
                mask &= column[at] == codes.get(name, -1)
        if wanted.within is not None:
            start, end, span = columns.start[at], columns.end[at], wanted.within
            touches = (start <= span.end) & (end >= span.start)
            mask &= touches & (((start < span.end) & (end > span.start)) | (start == end) | (not span.length))
        if wanted.decided is not None:
            mask &= columns.decided[at] == wanted.decided
        if wanted.rejected is not None:
            mask &= (columns.status[at] == REJECTED) == wanted.rejected
        if wanted.min_score is not None:
            mask &= columns.score[at] >= wanted.min_score
        for tier, floor in wanted.floors.items():
            if tier in self.tier_ids:
                under = (columns.tier[at] == self.tier_ids[tier]) & (columns.score[at] < floor)
                mask &= ~under | (columns.decided[at] > 0)
        return np.flatnonzero(mask) if among is None else among[mask]

    def in_order(self, slots: np.ndarray) -> np.ndarray:
        """By recording, as they were added, then by time."""
        columns = self.columns
        return slots[np.lexsort((columns.id[slots], columns.start[slots], columns.recording[slots]))]

    def rows(self, slots: np.ndarray) -> MarkRows:
        return self.columns.rows(slots)

    def rows_of(self, ids: Iterable[int]) -> MarkRows:
        """Of those marks that exist, once each."""
        return self.rows(self.columns.slots(ids))

    def parcel(self, rows: MarkRows) -> Parcel:
        """It stays as it is, whatever becomes of the project."""
        recordings = {row: self.recordings[row].path for row in set(rows.recording.tolist())}
        return Parcel(rows, recordings, {row.id: row.name for row in self.tiers.values()})

    def annotations(self, rows: MarkRows) -> list[Annotation]:
        return list(self.parcel(rows).unpack())

    def extract(self, wanted: Filter) -> Parcel:
        return self.parcel(self.rows(self.in_order(self.select(wanted))))

    def find(self, wanted: Filter) -> list[Annotation]:
        return list(self.extract(wanted).unpack())

    def labels(self, slots: np.ndarray, most: int | None = None) -> list[str]:
        """In natural order. Of more than `most`, the commonest and then the newest."""
        uses = np.bincount(self.columns.label[slots])
        codes = np.flatnonzero(uses)
        if most is not None:
            codes = codes[np.argsort(uses[codes], kind="stable")[-most:]]
        return naturally_sorted(self.columns.texts(codes))

    def label_codes(self, slots: np.ndarray) -> np.ndarray:
        return np.flatnonzero(np.bincount(self.columns.label[slots]))

    def counts(self, wanted: Filter) -> dict[str, int]:
        """Each recording's number of matching marks."""
        ids, counts = np.unique(self.columns.recording[self.select(wanted)], return_counts=True)
        return {
            self.recordings[row].path: count for row, count in zip(ids.tolist(), counts.tolist(), strict=True)
        }

    def recording(self, name: str) -> RecordingRow | None:
        return self.recordings.get(self.recording_ids.get(name, 0))

    def entries(self) -> list[Entry]:
        return [as_entry(row) for _, row in sorted(self.recordings.items())]

    def tier(self, name: str) -> TierRow | None:
        return self.tiers.get(self.tier_ids.get(name, 0))

    def tier_rows(self) -> list[TierRow]:
        return sorted(self.tiers.values(), key=lambda row: (row.position, row.id))


def as_entry(row: RecordingRow) -> Entry:
    return Entry(row.path, row.track, row.channel, row.clock_start, row.key)


def as_tier(row: TierRow) -> Tier:
    return Tier(row.name, row.colour, bool(row.hidden), bool(row.locked))


def as_jingle(row: JingleRow) -> Jingle:
    return Jingle(row.name, np.frombuffer(row.samples, "<f4").astype(np.float32), row.rate)
