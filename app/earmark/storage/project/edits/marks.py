"""A user's edits of marks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import repeat

import numpy as np

from earmark.model import Annotation, Status
from earmark.model.time import MILLISECOND
from earmark.storage.project.contents import Contents, Filter
from earmark.storage.project.database import ProjectError
from earmark.storage.project.draft import Draft
from earmark.storage.project.edits.recordings import recording_ids
from earmark.storage.project.edits.shared import check_unlocked
from earmark.storage.project.edits.tiers import tier_id
from earmark.storage.project.mark_rows import STATUS_CODES, MarkRows
from earmark.storage.project.parcel import Parcel, storable
from earmark.storage.project.rows import Change, DismissedRow


def as_rows(draft: Draft, parcel: Parcel) -> MarkRows:
    """Adds the recordings and tiers that the parcel names."""
    recordings = recording_ids(draft, parcel.recordings.values())
    return parcel.rows.having(
        recording=_renumbered(
            parcel.rows.recording, {n: recordings[x] for n, x in parcel.recordings.items()}
        ),
        tier=_renumbered(parcel.rows.tier, {n: tier_id(draft, x) for n, x in parcel.tiers.items()}),
    )


def add(draft: Draft, marks: Iterable[Annotation] | Parcel, *, skip_existing: bool = False) -> list[int]:
    """Returns the new ids. `skip_existing` leaves out the marks that are there already."""
    parcel = marks if isinstance(marks, Parcel) else Parcel.pack(marks)
    if skip_existing:
        parcel = parcel.where(~already_there(draft.contents, parcel))
    rows = as_rows(draft, parcel)
    check_unlocked(draft, rows.tier)
    ids = draft.new_ids(len(rows))
    # A comment is the user's work, wherever the mark came from.
    draft.put_marks(rows.having(id=np.arange(ids.start, ids.stop), edited=rows.comment != ""))
    return list(ids)


def already_there(contents: Contents, parcel: Parcel) -> np.ndarray:
    return twins_of(contents, parcel) >= 0


def twins_of(contents: Contents, parcel: Parcel) -> np.ndarray:
    """Each mark's slot, by label and place, or -1. Files round times, and some know no tiers."""
    columns, rows, twins = contents.columns, parcel.rows, np.full(len(parcel.rows), -1)
    recording = _renumbered(
        rows.recording, {n: contents.recording_ids.get(x, 0) for n, x in parcel.recordings.items()}
    )
    slots = np.flatnonzero(np.isin(columns.recording, np.unique(recording)) & (columns.id > 0))
    if not len(slots):
        return twins
    tier = _renumbered(
        rows.tier, {n: contents.tier_ids.get(x, -1) if x else 0 for n, x in parcel.tiers.items()}
    )
    label = np.fromiter(map(columns.label_codes.get, rows.label, repeat(-1)), np.int64, len(rows))
    # Complex numbers sort by two keys at once.
    held = columns.recording[slots] * 2.0**28 + columns.label[slots] + 1j * columns.start[slots]
    order, wanted = np.argsort(held), recording * 2.0**28 + label + 1j * rows.start
    slots, held = slots[order], held[order]
    at, stop = (held.searchsorted(wanted + 1j * margin) for margin in (-MILLISECOND, MILLISECOND))
    while len(unsure := np.flatnonzero((twins < 0) & (at < stop))):
        other = slots[at[unsure]]
        same_end = np.abs(columns.end[other] - rows.end[unsure]) < 2 * MILLISECOND
        same_tier = (tier[unsure] == 0) | (tier[unsure] == columns.tier[other])
        twins[unsure] = np.where(same_end & same_tier, other, -1)
        at += 1
    return twins


def change(draft: Draft, marks: Iterable[Annotation], *, pin: bool = True) -> None:
    """Marks are matched by id. With `pin`, later runs leave the changed ones alone."""
    columns, parcel = draft.contents.columns, Parcel.pack({mark.id: mark for mark in marks}.values())
    rows = as_rows(draft, parcel.where(columns.holds(parcel.rows.id)))
    before = draft.contents.rows_of(rows.id)
    replace_rows(draft, before, rows.having(edited=before.edited), pin=pin)


def set_status(draft: Draft, ids: Iterable[int], status: Status) -> None:
    rows = draft.contents.rows_of(ids)
    replace_rows(draft, rows, rows.having(status=STATUS_CODES[status]), pin=False)


def set_text(draft: Draft, ids: Iterable[int], field: str, text: str, *, pin: bool = True) -> None:
    """`field` is "label", "comment" or "tier"."""
    if rows := draft.contents.rows_of(ids):
        value = tier_id(draft, text) if field == "tier" else storable(text)
        replace_rows(draft, rows, rows.having(**{field: value}), pin=pin)


def remove(
    draft: Draft, ids: Iterable[int], *, remember: bool = True, floors: Mapping[str, float] | None = None
) -> None:
    """Deleted results stay away in later runs, but to delete all that a tier shows is to start it afresh."""
    contents, rows = draft.contents, draft.contents.rows_of(ids)
    check_unlocked(draft, rows.tier)
    draft.drop_marks(rows)
    emptied = [
        tier
        for tier, count in Counter(rows.tier.tolist()).items()
        if count > 1 and not len(contents.select(Filter(tier=contents.tiers[tier].name, floors=floors or {})))
    ]
    if emptied:
        draft.drop("dismissed", [row for row in contents.dismissed.values() if row.tier in emptied])
    if remember:
        _dismiss(draft, rows.take(~np.isin(rows.tier, emptied)))


def forget_dismissed(draft: Draft) -> None:
    draft.drop("dismissed", list(draft.contents.dismissed.values()))


def split(draft: Draft, ids: Iterable[int], at: int) -> list[int]:
    """Cuts those of the marks that cover `at`, and returns the ids of their second parts."""
    rows = draft.contents.rows_of(ids)
    if not (rows := rows.take((rows.start < at) & (at < rows.end))):
        raise ProjectError("To split a mark, put the playhead inside it.")
    replace_rows(draft, rows, rows.having(end=at), pin=True)
    new_ids = list(draft.new_ids(len(rows)))
    draft.put_marks(rows.having(id=new_ids, start=at, edited=1))
    return new_ids


def merge(draft: Draft, ids: Iterable[int]) -> list[int]:
    """Joins the marks that share a recording and a tier. The longest gives its label and status."""
    groups = defaultdict(list)
    for row in sorted(draft.contents.rows_of(ids), key=lambda row: row.start):
        groups[row.recording, row.tier].append(row)
    joined, absorbed = [], []
    for rows in (rows for rows in groups.values() if len(rows) > 1):
        longest = max(rows, key=lambda row: (row.status != Status.REJECTED, row.end - row.start))
        comment = "; ".join(dict.fromkeys(row.comment for row in rows if row.comment))
        end = max(row.end for row in rows)
        joined.append(longest._replace(start=rows[0].start, end=end, comment=comment, edited=1))
        absorbed += [row for row in rows if row is not longest]
    if not joined:
        raise ProjectError("To merge, select two or more marks of one tier and recording.")
    merged = MarkRows.of(joined)
    replace_rows(draft, draft.contents.rows_of(merged.id), merged, pin=True)
    draft.drop_marks(gone := MarkRows.of(absorbed))
    _dismiss(draft, gone)
    return merged.id.tolist()


def _renumbered(numbers: np.ndarray, others: dict[int, int]) -> np.ndarray:
    old = sorted(others)
    return np.array([others[number] for number in old], np.int64)[np.searchsorted(old, numbers)]


def replace_rows(draft: Draft, before: MarkRows, rows: MarkRows, *, pin: bool) -> None:
    differing = rows.differ(before)
    rows, before = rows.take(differing), before.take(differing)
    check_unlocked(draft, np.append(rows.tier, before.tier))
    if pin:
        _dismiss(draft, before.take(before.edited == 0))
    draft.apply(Change("mark", before, rows.having(edited=1) if pin else rows))


def _dismiss(draft: Draft, rows: MarkRows) -> None:
    results = rows.take(rows.origin != "")
    numbered = zip(draft.new_ids(len(results)), results.places(), strict=True)
    draft.apply(Change("dismissed", (), [DismissedRow(new, *place) for new, place in numbered]))
