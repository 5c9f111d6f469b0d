"""Reads the marks of any label file or project."""

from collections.abc import Iterable
from pathlib import Path

from earmark.model import Annotation, Job
from earmark.model.paths import PathLike, absolute
from earmark.storage.labels.reading import read_labels
from earmark.storage.project import Entry, Filter, Project, is_project
from earmark.storage.sheet import Sheet, in_bulk
from earmark.workflows.exchange.matching import locate, reassigned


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
    return read_with_entries(path, job)[0]


def read_with_entries(path: Path, job: Job) -> tuple[Sheet, list[Entry]]:
    """The marks and, of a project, its recordings."""
    if not is_project(path):
        labels = read_labels(path)
        for doubt in labels.doubts(path):
            job.on_notice(doubt)
        return labels.marks, []
    with in_bulk(), Project(path) as project:
        return project.contents.extract(Filter(floors=project.floors)).unpack(), project.contents.entries()
