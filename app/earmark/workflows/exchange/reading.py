"""Reads the marks of any label file or project."""

from pathlib import Path

from earmark.model import Annotation, Job
from earmark.model.paths import PathLike, Paths, absolute
from earmark.storage.labels.reading import read_labels
from earmark.storage.project import Entry, Filter, Project, is_project
from earmark.storage.sheet import Sheet, in_bulk
from earmark.workflows.exchange.matching import locate_or_only, reassigned


def read_marks(
    path: PathLike, *, recordings: Paths | None = None, job: Job | None = None
) -> list[Annotation]:
    """The marks in a label file, a WAV file or a project. The content decides the format.

    A mark's `recording` is what the file calls it, and empty in formats that name none. Given `recordings`,
    which are files or folders, names that mean one of them become its path. Marks that name none go to the
    recording that the label file is named after, or else to the only one.
    """
    path = absolute(path)
    marks = read_sheet(path, job or Job())
    if recordings is None:
        return list(marks)
    from earmark.audio.files import find_sources

    known = [str(source.path) for source in find_sources(recordings)]
    return reassigned(marks, locate_or_only(set(marks.recording), path, known))


def read_sheet(path: Path, job: Job) -> Sheet:
    """As `read_marks`, in columns."""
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
