"""Writes the marks of label files or projects in another format, having found their recordings."""

from collections.abc import Iterable
from pathlib import Path

from earmark.model import Annotation, Job
from earmark.model.paths import PathLike, Paths, absolute, listed
from earmark.model.wording import counted, quoted
from earmark.storage.labels.formats import Format
from earmark.storage.project import Entry
from earmark.storage.sheet import Sheet, in_bulk
from earmark.workflows.exchange.choosing import tiers_named
from earmark.workflows.exchange.export import Exported, check_output, write_marks
from earmark.workflows.exchange.matching import locate
from earmark.workflows.exchange.reading import read_with_entries
from earmark.workflows.project import add_marks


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
    Without them, RTTM, the airing log and chapters take only their own tier from a project.
    """
    job, files = job or Job(), listed(labels)
    chosen = check_output(out, format, files)
    marks, entries = _gather(files, recordings, tiers, job.part(0, 0.5), needs_sound=chosen.write is None)
    if chosen.name == "project":
        return Exported(add_marks(marks, out, job=job), (absolute(out),))
    if entries and not tiers:
        marks = _on_usual_tier(marks, chosen, job)
    clocks = {entry.name: entry.clock_start for entry in entries if entry.clock_start is not None}
    sources = [entry.source for entry in entries]
    return write_marks(
        marks, out, format, sources=sources, clock_starts=clocks, inputs=files, job=job.part(0.5, 1)
    )


def _on_usual_tier(marks: Sheet, format: Format, job: Job) -> Sheet:
    """A project's reference turns must not pass for results, nor its chapters for airings."""
    present = set(marks.tier)
    if len(present) == 1 or not (tier := format.usual_tier(present)):
        return marks
    others = ", ".join(map(quoted, sorted(present - {tier})))
    job.on_notice(f"{format.title} takes the tier {tier}. To have others, name them: {others}.")
    return marks.where(map(tier.__eq__, marks.tier))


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
        read, own = read_with_entries(path, job)
        sheets.append(_located(read, path, known, job, needs_sound=needs_sound))
        entries += own
    marks = Sheet.joined(sheets)
    present = set(marks.tier)
    if chosen := {
        tier for name in ([tiers] if isinstance(tiers, str) else tiers) for tier in tiers_named(name, present)
    }:
        marks = marks.where(map(chosen.__contains__, marks.tier))
    return marks, entries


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
