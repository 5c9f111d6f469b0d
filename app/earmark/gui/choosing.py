"""File dialogs that remember their folder."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from earmark.gui.store.marks import MarkStore
from earmark.model import EarmarkError


class Chooser:
    def __init__(self, window: QWidget, settings: QSettings, store: MarkStore) -> None:
        self._window = window
        self._settings = settings
        self._store = store

    def choose_files(self, title: str, filter: str = "") -> list[Path]:
        paths = list(map(Path, QFileDialog.getOpenFileNames(self._window, title, self._folder(), filter)[0]))
        if paths:
            self._settings.setValue("folder", str(paths[0].parent))
        return paths

    def choose_folder(self, title: str) -> Path | None:
        if not (name := QFileDialog.getExistingDirectory(self._window, title, self._folder())):
            return None
        self._settings.setValue("folder", name)
        return Path(name)

    def choose_target(self, title: str, name: str, filter: str = "") -> Path | None:
        """Where to write. A name typed without an extension gets that of `name`. Never a recording."""
        if not (
            chosen := QFileDialog.getSaveFileName(
                self._window, title, str(Path(self._folder(), name)), filter
            )[0]
        ):
            return None
        target = Path(chosen)
        if not target.suffix and Path(name).suffix:
            target = target.with_suffix(Path(name).suffix)
            if target.exists():  # The dialog has not asked about replacing this one.
                raise EarmarkError(f"{target} already exists. To replace it, choose it by its full name.")
        sources = (entry.source.path for entry in self._store.recordings())
        if target.exists() and any(os.path.exists(path) and path.samefile(target) for path in sources):
            raise EarmarkError(f"{target} is one of your recordings, which Earmark never overwrites.")
        self._settings.setValue("folder", str(target.parent))
        return target

    def _folder(self) -> str:
        return str(self._settings.value("folder", str(Path.home())))
