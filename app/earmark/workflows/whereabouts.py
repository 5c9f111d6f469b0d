"""Whether a project's recordings are still there and unchanged, and where missing ones have gone."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from earmark.model import AudioError, Job
from earmark.model.paths import absolute
from earmark.storage.project.rows import RecordingRow


class Condition(StrEnum):
    OK = "ok"
    MISSING = "missing"
    CHANGED = "changed"

    @property
    def caption(self) -> str:
        return {
            Condition.OK: "",
            Condition.MISSING: "The file is missing.",
            Condition.CHANGED: "The file has changed since it was marked, so its marks may be out of place.",
        }[self]


class Content(NamedTuple):
    """What identifies a file. Until it has been read whole, its `key` is only the glance that begins one."""

    key: str
    size: int
    modified: int


class Survey(NamedTuple):
    """By path: conditions, the content of new and changed recordings, and where lost ones went."""

    conditions: dict[str, Condition]
    contents: dict[str, Content]
    moved: dict[str, str]


def identify(name: str) -> Content | None:
    """Quick, whatever the file's size. None if it cannot be read."""
    from earmark.audio import identity

    path = Path(name)
    try:
        if not (path.is_absolute() and path.is_file()):
            return None
        status = path.stat()
        key = identity.known_key(path) or identity.glance(path, status.st_size)
    except (OSError, ValueError, AudioError):
        return None
    return Content(key, status.st_size, status.st_mtime_ns)


def is_glance(key: str) -> bool:
    """Whether the key stands for only a few samples of its file, or for none."""
    return "-" not in key


def keys_agree(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def condition(row: RecordingRow, job: Job) -> Condition:
    """A file is read only if its size is the same and its date is not."""
    path = Path(row.path)
    try:
        if not (path.is_absolute() and path.is_file()):
            return Condition.MISSING
        status = path.stat()
    except (OSError, ValueError):
        return Condition.MISSING
    if not row.key or (status.st_size, status.st_mtime_ns) == (row.size, row.modified):
        return Condition.OK
    return Condition.OK if status.st_size == row.size and _holds(path, row, job) else Condition.CHANGED


def survey(rows: Sequence[RecordingRow], lost: Sequence[RecordingRow], job: Job) -> Survey:
    """Look at recordings. A new one may turn out to be one of the `lost`, which are missing or changed."""
    conditions, contents = {}, {}
    for row in rows:
        job.check()
        conditions[row.path] = condition(row, job)
        changed = conditions[row.path] is Condition.CHANGED
        found = identify(row.path) if changed or is_glance(row.key) else None
        if found and (changed or found.key != row.key):
            contents[row.path] = found
    known = [row for row in lost if row.key]
    new = [Path(row.path) for row in rows if not row.key and row.path in contents]
    return Survey(conditions, contents, find_moved(known, new, job) if known and new else {})


def find_moved(rows: Sequence[RecordingRow], files: Iterable[Path], job: Job) -> dict[str, str]:
    """New paths among `files` for lost recordings, by content. One never read is matched by its name."""
    by_size, by_name, dates = defaultdict(list), defaultdict(list), {}
    for path in files:
        job.check()
        try:
            if path.is_file():
                status = path.stat()
                by_size[status.st_size].append(path)
                dates[path] = status.st_mtime_ns
                for name in {path.name, path.stem}:
                    by_name[name].append(path)
        except OSError:
            continue
    found: dict[str, str] = {}
    taken: set[Path] = set()
    for done, row in enumerate(rows):
        name = row.path.replace("\\", "/").rpartition("/")[2]
        job.progress(done / len(rows), f"Looking for {name}")
        if row.key:
            # Of identical copies, the one with the old name.
            candidates = sorted(by_size[row.size], key=lambda path: path.name != name)
            if is_glance(row.key):
                # A glance proves no match, so the name or the date must agree too.
                candidates = [path for path in candidates if path.name == name or dates[path] == row.modified]
        else:
            candidates = by_name[name] if len(by_name[name]) == 1 else []
        for path in candidates:
            if path not in taken and (not row.key or _holds(path, row, job)):
                found[row.path] = str(absolute(path))
                taken.add(path)
                break
    return found


def known_otherwise(rows: Collection[RecordingRow], names: Iterable[str], job: Job) -> dict[str, str]:
    """For each recording that is among `names` under another path, through a link or a move: that path."""
    names = set(names)
    new = sorted(name for name in names - {row.path for row in rows} if Path(name).is_absolute())
    if not new or not (unnamed := [row for row in rows if row.path not in names]):
        return {}
    real = {os.path.realpath(name): name for name in new}
    linked = {row.path: name for row in unnamed if (name := real.pop(os.path.realpath(row.path), None))}
    missing = [row for row in unnamed if row.key and not os.path.isfile(row.path)]
    return find_moved(missing, map(Path, real.values()), job) | linked


def files_under(folder: Path) -> Iterable[Path]:
    return (Path(parent, name) for parent, _, names in os.walk(folder) for name in sorted(names))


def _holds(path: Path, row: RecordingRow, job: Job) -> bool:
    from earmark.audio import identity

    try:
        glance = identity.glance(path, row.size)
        return glance == row.key or (
            glance == identity.glance_of(row.key) and identity.content_key(path, job) == row.key
        )
    except AudioError:
        return False
