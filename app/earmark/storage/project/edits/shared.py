"""What edits of several kinds check and do."""

from collections.abc import Iterable

import numpy as np

from earmark.storage.project.contents import Filter
from earmark.storage.project.database import ProjectError
from earmark.storage.project.draft import Draft
from earmark.storage.project.parcel import storable


def check_unlocked(draft: Draft, tiers: np.ndarray | list[int]) -> None:
    for tier in draft.contents.tiers.values():
        if tier.locked and tier.id in tiers:
            raise ProjectError(f"The tier “{tier.name}” is locked.")


def check_new_name(kind: str, name: str, taken: Iterable[str]) -> None:
    if not name.strip():
        raise ProjectError(f"A {kind} needs a name.")
    if storable(name) in taken:
        raise ProjectError(f"There is already a {kind} “{name}”.")


def remove_marks_of(draft: Draft, owner: str, ids: set[int]) -> None:
    """`owner` is "recording" or "tier"."""
    contents = draft.contents
    slots = contents.select(Filter())
    marks = contents.rows(slots[np.isin(getattr(contents.columns, owner)[slots], list(ids))])
    check_unlocked(draft, marks.tier)
    draft.drop_marks(marks)
    draft.drop("dismissed", [row for row in contents.dismissed.values() if getattr(row, owner) in ids])
