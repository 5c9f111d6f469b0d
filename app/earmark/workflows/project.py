"""Projects outside the window: reading their marks, adding results, and finding their recordings again."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from earmark.model import Annotation, AudioError, Job, Source, Status
from earmark.model.paths import PathLike, absolute
from earmark.model.tiers import JINGLES_TIER
from earmark.storage.project import Filter, Project, is_project
from earmark.storage.project.draft import Draft
from earmark.storage.project.edits import marks as mark_edits
from earmark.storage.project.edits import recordings as recording_edits
from earmark.storage.project.edits import rerun
from earmark.storage.project.rows import RecordingRow
from earmark.storage.sheet import Sheet, in_bulk

__all__ = ["add_marks", "add_results", "is_project", "read_project"]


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
    """By path: conditions, the content of new and changed recordings, and where missing ones went."""

    conditions: dict[str, Condition]
    contents: dict[str, Content]
    moved: dict[str, str]


def read_project(path: PathLike) -> list[Annotation]:
    """All marks, rejected ones too, but for the near misses that the project's sensitivity hides."""
    with Project(absolute(path)) as project:
        return project.contents.find(Filter(floors=project.floors))


def add_marks(marks: Iterable[Annotation], path: PathLike) -> int:
    """Add to a project, creating it if need be, those marks that it lacks. Returns how many they are."""
    with _editing(path) as draft:
        return len(mark_edits.add(draft, marks, skip_existing=True))


@in_bulk()
def add_results(
    marks: Iterable[Annotation],
    path: PathLike,
    *,
    sources: Iterable[Source] = (),
    labels: Iterable[str] | None = None,
) -> int:
    """Add marks to a project, creating it if need be, and return how many it took.

    Proposals with an origin are a run's results. They replace the untouched proposals on their tier in their
    recordings and in `sources`, and give way to decisions and edits. A search replaces only the hits of its
    own `labels`, by default those that it found. Any other mark is added unless it is there already.
    """
    marks, sources = Sheet.of(marks), list(sources)
    fields = zip(marks.origin, marks.status, marks.comment, strict=True)
    is_result = [origin and status == Status.PROPOSED and not comment for origin, status, comment in fields]
    results, scanned = marks.where(is_result), [str(absolute(source.path)) for source in sources]
    runs = results.rows_by("tier")
    if labels is not None:
        runs.setdefault(JINGLES_TIER, [])
    with _editing(path) as draft:
        recording_edits.add_recordings(draft, sources)
        taken = len(mark_edits.add(draft, marks.where(not each for each in is_result), skip_existing=True))
        for tier, rows in runs.items():
            searched = list(labels or ()) if tier == JINGLES_TIER else None
            taken += rerun.propose(
                draft, results.take(rows), tier=tier, recordings=scanned, labels=searched
            ).proposed
    return taken


@contextmanager
def _editing(path: PathLike) -> Iterator[Draft]:
    with Project(absolute(path), create=True) as project:
        with project.edit(None) as draft:
            yield draft
        # Apart from the edit, as reading many files would keep a window on the project waiting.
        unread = {
            row.path: identify(row.path)
            for row in project.contents.recordings.values()
            if is_glance(row.key) and condition(row, Job()) is Condition.OK
        }
        with project.edit(None) as draft:
            recording_edits.change_recordings(
                draft, {name: found._asdict() for name, found in unread.items() if found}
            )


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


def survey(rows: Sequence[RecordingRow], missing: Sequence[RecordingRow], job: Job) -> Survey:
    """Look at recordings. One that is new to the project may turn out to be one of the `missing`."""
    conditions, contents = {}, {}
    for row in rows:
        job.check()
        conditions[row.path] = condition(row, job)
        changed = conditions[row.path] is Condition.CHANGED
        found = identify(row.path) if changed or is_glance(row.key) else None
        if found and (changed or found.key != row.key):
            contents[row.path] = found
    known = [row for row in missing if row.key]
    new = [Path(row.path) for row in rows if not row.key and row.path in contents]
    return Survey(conditions, contents, find_moved(known, new, job) if known and new else {})


def find_moved(rows: Sequence[RecordingRow], files: Iterable[Path], job: Job) -> dict[str, str]:
    """New paths among `files` for missing recordings, by content. One never read is matched by its name."""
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
