"""Taking in a run's results: they replace earlier proposals, and give way to whatever the user has done."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from enum import Enum, auto
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from earmark.model import SECOND, Annotation, Span, Status
from earmark.model.tiers import CHAPTERS_TIER, REPEATS_TIER, SOUNDS_TIER, SPEAKERS_TIER
from earmark.storage.project.contents import Filter
from earmark.storage.project.draft import Draft
from earmark.storage.project.edits.marks import as_rows
from earmark.storage.project.edits.recordings import recording_ids
from earmark.storage.project.edits.shared import check_unlocked
from earmark.storage.project.edits.tiers import tier_id
from earmark.storage.project.mark_rows import MarkRow, MarkRows
from earmark.storage.project.parcel import Parcel, storable
from earmark.storage.project.rows import DismissedRow
from earmark.storage.sheet import Sheet

# What is left of a turn beside a decided one is dropped if shorter than this.
_SLIVER = SECOND // 10


class Rule(Enum):
    """How a result gives way to a mark that the user has decided on, edited or deleted."""

    LABEL = auto()  # It is dropped if it has the mark's label and covers half of the shorter of the two.
    CLASS = auto()  # Likewise, but labels that differ only in letter case are one, as they are in training.
    PLACE = auto()  # It is also dropped under another label, if it covers half of the longer.
    TURNS = auto()  # It is cut around the mark; a rejected or deleted one cuts only its own label.

    @classmethod
    def for_tier(cls, name: str) -> "Rule":
        if name.startswith(SPEAKERS_TIER) or name == CHAPTERS_TIER:
            return cls.TURNS
        return {REPEATS_TIER: cls.PLACE, SOUNDS_TIER: cls.CLASS}.get(name, cls.LABEL)


class Outcome(NamedTuple):
    """How many results are now proposed, and how many were left out only because the user deleted them."""

    proposed: int
    deleted: int


class _Obstacles:
    """One recording's decided marks and dismissed places, searchable by time."""

    def __init__(self, rows: Iterable[MarkRow | DismissedRow]) -> None:
        self._rows = sorted(rows, key=lambda row: row.start)
        self._starts = [row.start for row in self._rows]
        self._reach = list(accumulate((row.end for row in self._rows), max))

    def touching(self, result: MarkRow) -> list[MarkRow | DismissedRow]:
        near = self._rows[bisect_left(self._reach, result.start) : bisect_right(self._starts, result.end)]
        return [row for row in near if row.end >= result.start]


def propose(
    draft: Draft,
    marks: Iterable[Annotation],
    *,
    tier: str,
    recordings: Iterable[str],
    labels: Iterable[str] | None = None,
    within: Span | None = None,
    rule: Rule | None = None,
) -> Outcome:
    """Replace the untouched proposals on `tier` in `recordings`: all, or those with `labels` and `within`."""
    contents, columns, rule = draft.contents, draft.contents.columns, rule or Rule.for_tier(tier)
    found = Sheet.of(marks).reassigned({}, tier)
    # Without an origin a result would pass for the user's own, and no later run could replace it.
    found = replace(found, origin=[origin or "analysis" for origin in found.origin])
    names = dict.fromkeys([*recordings, *found.recording])
    known = recording_ids(draft, names)
    if not found and tier not in contents.tier_ids:
        return Outcome(0, 0)
    scope, own_tier = {known[name] for name in names}, tier_id(draft, tier)
    check_unlocked(draft, [own_tier])
    slots = contents.select(Filter(), np.flatnonzero(np.isin(columns.recording, list(scope))))

    obstacles = defaultdict(list)
    dismissed = (row for row in contents.dismissed.values() if row.recording in scope)
    settled: list[MarkRow | DismissedRow] = [
        *contents.rows(contents.select(Filter(decided=True), slots)),
        *dismissed,
    ]
    for row in settled:
        # A hit that was moved to another tier, or whose tier was renamed, is still the same hit.
        if row.tier == own_tier or (rule in (Rule.LABEL, Rule.CLASS) and getattr(row, "origin", True)):
            obstacles[row.recording].append(row)
    by_recording = {recording: _Obstacles(rows) for recording, rows in obstacles.items()}

    results, deleted = _give_way(as_rows(draft, Parcel.pack(found)), by_recording, rule)

    earlier = contents.select(Filter(tier=contents.tiers[own_tier].name, within=within, decided=False), slots)
    if labels is not None:
        replaced = [columns.label_codes.get(text, -1) for text in {*map(storable, labels), *results.label}]
        earlier = earlier[np.isin(columns.label[earlier], replaced)]
    _exchange(draft, contents.rows(earlier), results)
    return Outcome(len(results), deleted)


def _give_way(results: MarkRows, obstacles: dict[int, _Obstacles], rule: Rule) -> tuple[MarkRows, int]:
    """What is left of the results, and how many are gone only because the user deleted them."""
    hindered, left, deleted = np.isin(results.recording, list(obstacles)), [], 0
    for result in results.take(hindered):
        near = obstacles[result.recording].touching(result)
        blocking = [row for row in near if _blocks(row, result, rule)]
        parts = (
            cut_around(result, blocking) if rule is Rule.TURNS and blocking else [] if blocking else [result]
        )
        deleted += not parts and all(isinstance(row, DismissedRow) for row in near)
        left += parts
    return MarkRows.joined([results.take(~hindered), MarkRows.of(left)]), deleted


def _blocks(obstacle: MarkRow | DismissedRow, result: MarkRow, rule: Rule) -> bool:
    overlap = min(obstacle.end, result.end) - max(obstacle.start, result.start)
    shorter, longer = sorted((obstacle.end - obstacle.start, result.end - result.start))
    spelt = str.casefold if rule is Rule.CLASS else str
    same_label = spelt(obstacle.label) == spelt(result.label)
    if rule is Rule.TURNS:
        return overlap > 0 and (same_label or getattr(obstacle, "status", Status.REJECTED) != Status.REJECTED)
    return 2 * overlap >= shorter if same_label else rule is Rule.PLACE and 2 * overlap >= longer


def cut_around(turn: MarkRow, obstacles: list[MarkRow | DismissedRow]) -> list[MarkRow]:
    starts = accumulate((row.end for row in obstacles), max, initial=turn.start)
    ends = [*(row.start for row in obstacles), turn.end]
    return [
        turn._replace(start=start, end=end)
        for start, end in zip(starts, ends, strict=True)
        if end - start >= _SLIVER
    ]


def _exchange(draft: Draft, earlier: MarkRows, results: MarkRows) -> None:
    """A result in the place of an earlier one takes over its id, so that it stays selected."""
    taken = dict(zip(earlier.places(), earlier.id.tolist(), strict=True))
    new_ids = iter(draft.new_ids(len(results)))
    results = results.having(id=[taken.pop(place, 0) or next(new_ids) for place in results.places()])
    draft.drop_marks(earlier.take(~np.isin(earlier.id, results.id)))
    draft.put_marks(results)
