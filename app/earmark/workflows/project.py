"""Projects outside the window: reading their marks, and adding marks and results."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from earmark.model import Annotation, Job, Source, Span, Status
from earmark.model.paths import PathLike, absolute
from earmark.model.tiers import JINGLES_TIER
from earmark.storage.project import Filter, Project
from earmark.storage.project.draft import Draft
from earmark.storage.project.edits import marks as mark_edits
from earmark.storage.project.edits import recordings as recording_edits
from earmark.storage.project.edits import rerun
from earmark.storage.sheet import Sheet, in_bulk
from earmark.workflows.whereabouts import Condition, condition, identify, is_glance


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
    tier: str | None = None,
    labels: Iterable[str] | None = None,
    within: Span | None = None,
) -> int:
    """Add marks to a project, creating it if need be, and return how many it took.

    Proposals with an origin are a run's results. They replace the untouched proposals on their tier in their
    recordings and in `sources`, and give way to decisions and edits. A search replaces only the hits of its
    own `labels`, by default those that it found. Any other mark is added unless it is there already.
    `tier` is the run's, in case it has no results. A run `within` a span leaves the proposals outside it.
    """
    marks, sources = Sheet.of(marks), list(sources)
    fields = zip(marks.origin, marks.status, marks.comment, strict=True)
    is_result = [origin and status == Status.PROPOSED and not comment for origin, status, comment in fields]
    results, scanned = marks.where(is_result), [str(absolute(source.path)) for source in sources]
    runs = results.rows_by("tier")
    if tier or labels is not None:
        runs.setdefault(tier or JINGLES_TIER, [])
    with _editing(path) as draft:
        recording_edits.add_recordings(draft, sources)
        taken = len(mark_edits.add(draft, marks.where(not each for each in is_result), skip_existing=True))
        for name, rows in runs.items():
            searched = list(labels or ()) if name == JINGLES_TIER else None
            taken += rerun.propose(
                draft, results.take(rows), tier=name, recordings=scanned, labels=searched, within=within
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
