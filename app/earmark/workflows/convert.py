"""Reads marks from any label file or project, finds their recordings, and writes them in another format."""

from collections.abc import Iterable
from pathlib import Path

from earmark.model import Annotation, Job, UsageError
from earmark.model.paths import PathLike, Paths, absolute, listed
from earmark.model.wording import counted, quoted
from earmark.storage.labels.reading import looks_like_labels, read_cues, read_labels
from earmark.storage.project import Entry, Filter, Project
from earmark.storage.sheet import Sheet, in_bulk
from earmark.workflows.export import Exported, check_output, write_marks
from earmark.workflows.matching import locate, reassigned
from earmark.workflows.project import add_marks, is_project

__all__ = [
    "Exported",
    "check_output",
    "convert",
    "locate",
    "looks_like_labels",
    "read_cues",
    "read_marks",
    "read_sheet",
    "reassigned",
    "write_marks",
]


def read_marks(path: PathLike, *, recordings: Iterable[PathLike] | None = None) -> list[Annotation]:
    """The marks in a label file, a WAV file or a project. The content decides the format.

    A mark's `recording` is what the file calls it, and empty in formats that name none. Given `recordings`,
    names that mean one of them become its path, and marks that name none go to the only one.
    """
    path = absolute(path)
    marks = read_sheet(path, Job(on_notice=lambda _: None))
    if recordings is None:
        return list(marks)
    known = [str(absolute(recording)) for recording in recordings]
    found = locate(set(marks.recording), path, known)
    if len(known) == 1:
        found[""] = known[0]
    return reassigned(marks, found)


def read_sheet(path: Path, job: Job) -> Sheet:
    """As `read_marks`, in columns. It gives notice if it had to guess the encoding."""
    return _read(path, job)[0]


@in_bulk()
def convert(
    labels: Paths,
    out: PathLike,
    *,
    format: str | None = None,
    recordings: Paths = (),
    tiers: Iterable[str] = (),
    job: Job | None = None,
) -> Exported:
    """Write the marks of label files or projects to `out`.

    `recordings` are files or folders in which to find what the marks belong to. `tiers` keeps only those.
    """
    job, files = job or Job(), listed(labels)
    chosen = check_output(out, format)
    if any(path.resolve() == absolute(out).resolve() for path in files):
        raise UsageError(f"{out} is also the input. Choose another name, so that nothing is lost.")
    marks, entries = _gather(files, recordings, tiers, job.part(0, 0.5), needs_sound=chosen.write is None)
    if chosen.name == "project":
        return Exported(add_marks(marks, out), (absolute(out),))
    clocks = {entry.name: entry.clock_start for entry in entries if entry.clock_start is not None}
    sources = [entry.source for entry in entries]
    return write_marks(marks, out, format, sources=sources, clock_starts=clocks, job=job.part(0.5, 1))


def gather(labels: Paths, *, recordings: Paths = (), tiers: Iterable[str] = (), job: Job) -> list[Annotation]:
    """The marks that `convert` would be given."""
    return list(_gather(listed(labels), recordings, tiers, job, needs_sound=False)[0])


def _gather(
    files: list[Path], recordings: Paths, tiers: Iterable[str], job: Job, *, needs_sound: bool
) -> tuple[Sheet, list[Entry]]:
    """Marks, and the recordings of projects. Names stay as they are unless they must, or can, be found."""
    known: list[str] = []
    if recordings:
        from earmark.audio.files import find_sources

        known = [str(source.path) for source in find_sources(recordings)]
    sheets: list[Sheet] = []
    entries: list[Entry] = []
    for done, path in enumerate(files):
        job.progress(done / len(files), f"Reading {path.name}")
        read, own = _read(path, job)
        sheets.append(_located(read, path, known, job, needs_sound=needs_sound))
        entries += own
    marks = Sheet.joined(sheets)
    if not (chosen := set(tiers)):
        return marks, entries
    if absent := chosen - (present := set(marks.tier)):
        others = ", ".join(map(quoted, sorted(present))) or "none"
        raise UsageError(f"No mark is on the tier {quoted(min(absent))}. The tiers are: {others}.")
    return marks.where(map(chosen.__contains__, marks.tier)), entries


def _located(marks: Sheet, path: Path, known: list[str], job: Job, *, needs_sound: bool) -> Sheet:
    names = set(marks.recording)
    if not known and not needs_sound:
        return marks.reassigned({"": path.stem} | locate(names & {""}, path))
    found = dict.fromkeys(names, known[0]) if len(known) == len(names) == 1 else locate(names, path, known)
    if missing := names - found.keys():
        job.on_notice(
            f"{path.name} has marks for {counted(len(missing), 'recording')} that could not be found, "
            f"such as {quoted(min(missing) or path.stem)}."
        )
    return marks.reassigned({"": path.stem} | found)


def _read(path: Path, job: Job) -> tuple[Sheet, list[Entry]]:
    if not is_project(path):
        labels = read_labels(path)
        for doubt in labels.doubts(path):
            job.on_notice(doubt)
        return labels.marks, []
    with in_bulk(), Project(path) as project:
        return project.contents.extract(Filter(floors=project.floors)).unpack(), project.contents.entries()
