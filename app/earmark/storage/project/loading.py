"""Reading a whole project, and refusing one that makes no sense."""

import json
from typing import Any, NamedTuple

import numpy as np

from earmark.storage.project import location
from earmark.storage.project.contents import Contents
from earmark.storage.project.database import Database, ProjectError
from earmark.storage.project.mark_rows import NO_ROWS, MarkRows
from earmark.storage.project.rows import TABLES, Change
from earmark.storage.sheet import in_bulk


class Loaded(NamedTuple):
    """`outdated` are the ids of the recordings whose stored paths are no longer right."""

    contents: Contents
    view: dict[str, Any]
    outdated: set[int]
    revision: int
    next_id: int


@in_bulk()
def load(database: Database) -> Loaded:
    """Within a transaction."""
    try:
        return _load(database)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise ProjectError(
            f"Cannot open {database.path}: it is damaged ({error}). The file was left as it is."
        ) from error


def _load(database: Database) -> Loaded:
    database.check_structure()
    ((_, revision, next_id),) = database.rows("project")
    contents = Contents()
    recordings, outdated = location.locate(database.rows("recording"), database.folder)
    contents.apply(Change("recording", (), recordings))
    for table in TABLES.keys() - {"recording", "mark"}:
        contents.apply(Change(table, (), list(map(TABLES[table]._make, database.rows(table)))))
    marks = MarkRows.joined(list(map(MarkRows.from_lists, database.columns("mark"))))
    contents.apply(Change("mark", NO_ROWS, marks))
    contents.check()
    view = {key: json.loads(value) for key, value in database.rows("setting")}
    view["floors"] = {tier: float(floor) for tier, floor in view.get("floors", {}).items()}
    others = (max(rows, default=0) for rows in contents.tables.values() if isinstance(rows, dict))
    next_id = max(next_id, max(int(np.max(marks.id, initial=0)), *others) + 1)
    if max(revision, next_id) > 2**62:
        raise ValueError("its counters are impossible")
    return Loaded(contents, view, outdated, revision, next_id)
