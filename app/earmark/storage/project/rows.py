"""The rows that a project is made of, as they are held in memory. An edit only adds and removes them."""

from typing import Any, NamedTuple

import numpy as np

from earmark.storage.project.mark_rows import MarkRow


class RecordingRow(NamedTuple):
    """`key`, `size` and `modified` identify the content that was marked; they are empty until it is read."""

    id: int
    path: str
    track: int = 1
    channel: int | None = None
    clock_start: int | None = None
    key: str = ""
    size: int = 0
    modified: int = 0


class TierRow(NamedTuple):
    id: int
    name: str
    position: int
    colour: str = ""
    hidden: int = 0
    locked: int = 0


class DismissedRow(NamedTuple):
    """Where a result stood before the user edited or deleted it, so that no later run puts it back."""

    id: int
    recording: int
    tier: int
    start: int
    end: int
    label: str


class JingleRow(NamedTuple):
    id: int
    name: str
    rate: int
    samples: bytes


class KeptRow(NamedTuple):
    id: int
    kind: str
    name: str
    data: bytes


TABLES: dict[str, Any] = {
    "recording": RecordingRow,
    "tier": TierRow,
    "mark": MarkRow,
    "dismissed": DismissedRow,
    "jingle": JingleRow,
    "kept": KeptRow,
}


class Change(NamedTuple):
    """Rows removed from one table, then rows added to it. A changed row is in both, under one id.

    They are `MarkRows` for marks, and otherwise sequences of the table's rows.
    """

    table: str
    removed: Any
    added: Any

    def inverse(self) -> "Change":
        return Change(self.table, self.added, self.removed)

    def gone(self) -> np.ndarray:
        """The ids of the rows that nothing takes the place of."""
        removed, added = (
            rows.id if self.table == "mark" else np.array([row.id for row in rows], np.int64)
            for rows in (self.removed, self.added)
        )
        return np.setdiff1d(removed, added, assume_unique=True)
