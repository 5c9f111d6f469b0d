"""The files and folders that were opened last."""

import os
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from PySide6.QtCore import QSettings

from earmark.model.paths import absolute

MOST_RECENT = 10


class Recent:
    def __init__(self, settings: QSettings) -> None:
        self._settings = settings

    @property
    def paths(self) -> list[Path]:
        """The newest first."""
        saved = str(self._settings.value("recent", "")).split()
        return [Path(os.fsdecode(unquote_to_bytes(path))) for path in saved]

    def add(self, path: Path) -> None:
        # Quoted, since Qt's strings cannot hold the names in old archives that are not UTF-8.
        paths = dict.fromkeys(quote(os.fsencode(each)) for each in [absolute(path), *self.paths])
        self._settings.setValue("recent", " ".join(list(paths)[:MOST_RECENT]))

    def clear(self) -> None:
        self._settings.remove("recent")
