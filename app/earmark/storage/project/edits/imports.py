"""Taking in the marks of a label file, some of which the project may have already."""

from typing import NamedTuple

import numpy as np

from earmark.model.wording import counted
from earmark.storage.project.contents import Filter
from earmark.storage.project.draft import Draft
from earmark.storage.project.edits import marks as mark_edits
from earmark.storage.project.mark_rows import ACCEPTED, PROPOSED
from earmark.storage.project.parcel import Parcel


class Taken(NamedTuple):
    """Marks that were `added`; and of those that were there, how many were `updated` or are `disputed`."""

    added: int
    updated: int
    disputed: int
    replaced: int

    @property
    def notes(self) -> list[str]:
        notes = [
            f"{counted(self.updated, 'mark')} in the project took the file's status or comment.",
            f"For {counted(self.disputed, 'mark')}, the project keeps its own status or comment.",
            f"They take the place of {counted(self.replaced, 'earlier mark')}.",
        ]
        return [note for note, count in zip(notes, self[1:], strict=True) if count]


def take_in(draft: Draft, parcel: Parcel, *, replacing: str = "") -> Taken:
    """Adds what is new. A mark that is there takes the file's decision and comment, where it has none.

    First, the parcel's recordings lose their marks on the tier that it is `replacing`.
    """
    contents = draft.contents
    names = set(parcel.recordings.values()) if replacing else ()
    replaced = [
        mark for name in names for mark in contents.columns.id[contents.select(Filter(name, replacing))]
    ]
    mark_edits.remove(draft, replaced, remember=False)
    twins = mark_edits.twins_of(contents, parcel)
    theirs, ours = parcel.rows.take(twins >= 0), contents.rows(twins[twins >= 0])
    # A file without statuses is read as all accepted. It has no origins either.
    has_statuses = (theirs.origin != "") | (parcel.rows.status != ACCEPTED).any()
    decides = has_statuses & (theirs.status != PROPOSED)
    status = np.where(decides & (ours.status == PROPOSED), theirs.status, ours.status)
    comment = np.where(ours.comment == "", theirs.comment, ours.comment)
    disputed = (decides & (status != theirs.status)) | ((theirs.comment != "") & (comment != theirs.comment))
    rows = ours.having(status=status, comment=comment, edited=ours.edited | (comment != ours.comment))
    changed = np.flatnonzero(rows.differ(ours))
    changed = changed[np.unique(ours.id[changed], return_index=True)[1]]
    mark_edits.replace_rows(draft, ours.take(changed), rows.take(changed), pin=False)
    added = mark_edits.add(draft, parcel.where(twins < 0))
    return Taken(len(added), len(changed), int(disputed.sum()), len(replaced))
