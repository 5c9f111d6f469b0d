"""An edit under way."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from earmark.storage.project.contents import Contents
from earmark.storage.project.mark_rows import NO_ROWS, MarkRows
from earmark.storage.project.rows import Change


@dataclass
class Draft:
    """Its changes show in `contents` at once, and are taken back if it fails."""

    contents: Contents
    next_id: int
    changes: list[Change] = field(default_factory=list)

    def new_ids(self, count: int = 1) -> range:
        self.next_id += count
        return range(self.next_id - count, self.next_id)

    def put(self, table: str, rows: Sequence[Any]) -> None:
        """Add rows, each in the place of any that has its id."""
        current = self.contents.tables[table]
        rows = [row for row in rows if current.get(row.id) != row]
        self.apply(Change(table, [current[row.id] for row in rows if row.id in current], rows))

    def drop(self, table: str, rows: Sequence[Any]) -> None:
        self.apply(Change(table, rows, ()))

    def put_marks(self, rows: MarkRows) -> None:
        """Add marks, each in the place of any that has its id."""
        new = ~self.contents.columns.holds(rows.id)
        before = self.contents.rows_of(rows.id)
        differing, wanted = before.differ(rows.take(~new)), new.copy()
        wanted[~new] = differing
        self.apply(Change("mark", before.take(differing), rows.take(wanted)))

    def drop_marks(self, rows: MarkRows) -> None:
        self.apply(Change("mark", rows, NO_ROWS))

    def apply(self, change: Change) -> None:
        if change.removed or change.added:
            self.contents.apply(change)
            self.changes.append(change)
