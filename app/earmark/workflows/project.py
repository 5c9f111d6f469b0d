"""Projects outside the window: adding marks and results to them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from earmark.model import Annotation, Job, Source, Span, Status, UsageError
from earmark.model.paths import PathLike, absolute
from earmark.model.tiers import JINGLES_TIER, REPEATS_TIER
from earmark.model.wording import counted
from earmark.storage.project import Filter, Project
from earmark.storage.project.draft import Draft
from earmark.storage.project.edits import recordings as recording_edits
from earmark.storage.project.edits import rerun
from earmark.storage.project.edits.imports import take_in
from earmark.storage.project.parcel import Parcel
from earmark.storage.sheet import Sheet, in_bulk
from earmark.workflows.discovery.families import IN_MUSIC
from earmark.workflows.discovery.keeping import Floors, known_marks, take_families
from earmark.workflows.whereabouts import Condition, condition, identify, is_glance, known_otherwise


def known_families(path: PathLike, sources: Iterable[Source], job: Job) -> list[Annotation]:
    """The marks whose names must hold in a discovery, under the paths that its results will have."""
    scanned = {str(absolute(source.path)) for source in sources}
    with Project(absolute(path)) as project:
        moved = known_otherwise(project.contents.recordings.values(), scanned, job)
        known = known_marks(project.contents, project.floors, scanned | moved.keys())
    return [replace(mark, recording=moved.get(mark.recording, mark.recording)) for mark in known]


def add_marks(marks: Iterable[Annotation], path: PathLike, *, job: Job | None = None) -> int:
    """Add to a project, creating it if need be, the marks and decisions that it lacks. Returns how many."""
    job, parcel = job or Job(), Parcel.pack(marks)
    with _editing(path, parcel.recordings.values(), job) as (draft, _):
        return _import(draft, parcel, job)


def _import(draft: Draft, parcel: Parcel, job: Job) -> int:
    taken = take_in(draft, parcel)
    for note in taken.notes:
        job.on_notice(note)
    return taken.added + taken.updated


@in_bulk()
def add_results(
    marks: Iterable[Annotation],
    path: PathLike,
    *,
    sources: Iterable[Source] = (),
    tier: str | None = None,
    labels: Iterable[str] | None = None,
    within: Span | None = None,
    job: Job | None = None,
) -> int:
    """Add marks to a project, creating it if need be, and return how many it took.

    Proposals with an origin are a run's results. They replace the untouched proposals on their tier in their
    recordings and in `sources`, and give way to decisions and edits. A search replaces only the hits of its
    own `labels`, by default those that it found. Any other mark is added unless it is there already.
    `tier` is the run's, in case it has no results. A run `within` a span leaves the proposals outside it.
    A run on the Repeats tier is a discovery, whose named and dismissed families stay so.
    """
    job, marks, sources = job or Job(), Sheet.of(marks), list(sources)
    fields = zip(marks.origin, marks.status, marks.comment, strict=True)
    is_result = [
        origin and status == Status.PROPOSED and comment in ("", IN_MUSIC)
        for origin, status, comment in fields
    ]
    results, scanned = marks.where(is_result), [str(absolute(source.path)) for source in sources]
    runs = results.rows_by("tier")
    if tier or labels is not None:
        runs.setdefault(tier or JINGLES_TIER, [])
    with _editing(path, [*scanned, *marks.recording], job) as (draft, floors):
        _check_tracks(draft, sources, job)
        recording_edits.add_recordings(draft, sources)
        taken = _import(draft, Parcel.pack(marks.where(not each for each in is_result)), job)
        for name, rows in runs.items():
            if name == tier == REPEATS_TIER and labels is None and within is None:
                taken += take_families(draft, floors, results.take(rows), scanned).proposed
                continue
            searched = list(labels or ()) if name == JINGLES_TIER else None
            taken += rerun.propose(
                draft, results.take(rows), tier=name, recordings=scanned, labels=searched, within=within
            ).proposed
    return taken


def _check_tracks(draft: Draft, sources: Iterable[Source], job: Job) -> None:
    """A project holds one track of a recording, and one channel or their mix."""
    contents, other_channels = draft.contents, []
    for source in sources:
        row = contents.recording(str(absolute(source.path)))
        if row and row.track != source.track and len(contents.select(Filter(row.path))):
            raise UsageError(
                f"The project's marks in {source.path.name} are on track {row.track}, not {source.track}. "
                "Choose that track, or another project."
            )
        if row and row.channel != source.channel:
            other_channels.append(source.path.name)
    if other_channels:
        job.on_notice(
            f"The project had another channel of {counted(len(other_channels), 'recording')}, such as "
            f"{other_channels[0]}. It holds one at a time, and a run replaces its proposals in any."
        )


@contextmanager
def _editing(path: PathLike, recordings: Iterable[str], job: Job) -> Iterator[tuple[Draft, Floors]]:
    """Those of the `recordings` that the project knows by another path are relinked first."""
    with Project(absolute(path), create=True) as project:
        moved = known_otherwise(project.contents.recordings.values(), recordings, job.part(1, 1))
        # A link may lead elsewhere tomorrow, so a path that still holds stays the project's.
        links = {new: old for old, new in moved.items() if os.path.exists(old)}
        with project.edit(None) as draft:
            recording_edits.relink(draft, moved)
            yield draft, project.floors
            recording_edits.relink(draft, links)
        if gone := [new for new in moved.values() if new not in links]:
            job.on_notice(f"The project now has {counted(len(gone), 'recording')} in a new place: {gone[0]}")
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
