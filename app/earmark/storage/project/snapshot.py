"""A project as it was at one moment, for writing to another file."""

import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earmark.storage.atomic import replacing
from earmark.storage.project.database import Database, ProjectError, is_project
from earmark.storage.project.history import History


@dataclass(frozen=True)
class Snapshot:
    """It comes from memory, so the project's own file may be lost. Any thread may write it."""

    tables: dict[str, Any]
    revision: int
    history: History

    def write(self, path: Path) -> None:
        if os.path.exists(path) and path.stat().st_size and not is_project(path):
            raise ProjectError(f"Cannot save over {path}: it is no Earmark project.")
        with replacing(path) as draft:
            try:
                self._fill(draft, path.parent)
            except ProjectError as error:
                raise ProjectError(str(error).replace(str(draft), str(path))) from error
            # SQLite would play a crashed project's journal back into its successor.
            Path(f"{path}-journal").unlink(missing_ok=True)

    def _fill(self, draft: Path, folder: Path) -> None:
        with (
            closing(Database(draft, create=True)) as copy,
            copy.explained("save"),
            copy.transaction(write=True),
        ):
            copy.folder = folder
            for table, rows in self.tables.items():
                copy.write(table, rows)
