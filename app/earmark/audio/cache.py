"""The cache folder. Files appear in it whole or not at all, so processes share it without locks."""

import os
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO

import platformdirs

DEFAULT_CAP = 50 * 10**9
_ABANDONED_AFTER_SECONDS = 3600
_USED = "used"


def root() -> Path:
    return _expanded(os.environ.get("EARMARK_CACHE") or platformdirs.user_cache_dir("earmark"))


@lru_cache(maxsize=1)
def _expanded(path: str) -> Path:
    return Path(path).expanduser()


def folder(name: str) -> Path:
    # The user may point the cache at a folder that holds other things, which clearing must never touch.
    path = root() / f"earmark-{name}"
    path.mkdir(parents=True, exist_ok=True)
    return path


def entry(fingerprint: str) -> Path:
    """The folder for all that is kept about the files that look like this at a glance."""
    return root().joinpath("earmark-indexes", fingerprint)


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """No fsync: a reader checks what it finds, and a writer whose file may go unchecked syncs it itself."""
    draft = folder("indexes") / f"{secrets.token_hex(8)}.draft"
    try:
        with draft.open("wb") as file:
            yield file
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def mark_used(fingerprint: str) -> None:
    with suppress(OSError):
        (entry(fingerprint) / _USED).touch()


def cap() -> int:
    """In bytes."""
    try:
        return int((root() / "earmark-cap").read_text())
    except (OSError, ValueError):
        return DEFAULT_CAP


def set_cap(size: int) -> None:
    with writing(root() / "earmark-cap") as file:
        file.write(str(size).encode())


def entries() -> list[tuple[float, int, Path]]:
    """When each entry was last used, its size and its folder, the longest unused first."""
    found = []
    for path in (root() / "earmark-indexes").glob("*/"):
        with suppress(OSError, ValueError), os.scandir(path) as files:
            statuses = [file.stat() for file in files]
            found.append((max(s.st_mtime for s in statuses), sum(s.st_size for s in statuses), path))
    return sorted(found)


def trim(size: int, *, spare_since: float = float("inf")) -> None:
    """Drop the entries that are longest unused until `size` bytes are left, sparing those used since then."""
    for draft in (root() / "earmark-indexes").glob("*.draft"):
        with suppress(OSError):
            if draft.stat().st_mtime < time.time() - _ABANDONED_AFTER_SECONDS:
                draft.unlink()
    found = entries()
    excess = sum(bytes_held for _, bytes_held, _ in found) - size
    for used, bytes_held, path in found:
        if excess <= 0 or used >= spare_since:
            return
        shutil.rmtree(path, ignore_errors=True)
        excess -= bytes_held


def clear() -> None:
    trim(0)
    shutil.rmtree(root() / "earmark-paths", ignore_errors=True)
