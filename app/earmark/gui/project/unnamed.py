"""Projects that have no name yet. Each is a file in the user's data folder, locked by the window using it."""

import secrets
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from PySide6.QtCore import QLockFile

from earmark.model.wording import counted
from earmark.storage.project import SUFFIX, Project, ProjectError
from earmark.storage.project.contents import Contents

_MOST_NAMED = 2


def folder() -> Path:
    return platformdirs.user_data_path("earmark", appauthor=False) / "unnamed"


def new_path() -> Path:
    with suppress(OSError):
        folder().mkdir(parents=True, exist_ok=True)
    return folder() / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(3)}{SUFFIX}"


def claim(path: Path) -> QLockFile | None:
    """None if a running window has it. The lock of a process that has died is taken over."""
    lock = QLockFile(f"{path}.lock")
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None


def discard(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
        Path(f"{path}-journal").unlink()


def holds_work(contents: Contents) -> bool:
    """Merely to have opened one recording is none."""
    clocks = any(row.clock_start is not None for row in contents.recordings.values())
    return bool(contents.tiers or contents.jingles or contents.kept or len(contents.recordings) > 1 or clocks)


@dataclass(frozen=True)
class Left:
    """An unnamed project that no window is using."""

    path: Path
    modified: float
    summary: str

    def __str__(self) -> str:
        return f"{time.strftime('%d %b %Y, %H:%M', time.localtime(self.modified))}: {self.summary}"


def left_behind() -> list[Left]:
    """Newest first. Those that hold no work are deleted on the way."""
    found = []
    for path in folder().glob(f"*{SUFFIX}"):
        if lock := claim(path):
            with suppress(OSError):
                modified = path.stat().st_mtime
                if summary := _summary(path):
                    found.append(Left(path, modified, summary))
                else:
                    discard(path)
            lock.unlock()
    return sorted(found, key=lambda left: -left.modified)


def _summary(path: Path) -> str:
    try:
        with Project(path) as project:
            contents = project.contents
    except ProjectError:
        return "a project that cannot be opened" if path.stat().st_size else ""
    names = [Path(entry.name).name for entry in contents.entries()]
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    where = ", ".join(names[:_MOST_NAMED]) + more or "no recording"
    return f"{counted(len(contents.marks), 'mark')} in {where}" if holds_work(contents) else ""
