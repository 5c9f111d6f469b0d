"""Chooses, among the marks that a caller gives, those on some tiers and recordings."""

import os
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from earmark.model import Annotation, EarmarkError, Job, Source, UsageError
from earmark.model.annotation import unrejected
from earmark.model.paths import PathLike, Paths, absolute
from earmark.model.wording import quoted
from earmark.storage.labels.matching import match_names

# A label file, a project, or the marks themselves.
Marks = PathLike | Iterable[Annotation]


def tiers_named(name: str, present: Collection[str]) -> set[str]:
    """The tier of this name or, if there is none, those that differ from it only in letter case."""
    if name in present:
        return {name}
    if alike := {tier for tier in present if tier.casefold() == name.casefold()}:
        return alike
    others = ", ".join(map(quoted, sorted(filter(None, present)))) or "none"
    raise UsageError(f"No mark is on the tier {quoted(name)}. The tiers are: {others}.")


def check_tier(tier: str | None, marks: Marks | None) -> None:
    if tier is not None and marks is None:
        raise UsageError("A tier chooses among marks, so give the marks too.")


def on_tier(given: Marks, tier: str | None, job: Job, recordings: Paths | None = None) -> list[Annotation]:
    """All but the rejected marks, of one tier or for None of all. `recordings` are as for `read_marks`."""
    if isinstance(given, str | os.PathLike):
        from earmark.workflows.exchange.reading import read_marks

        given = read_marks(given, recordings=recordings, job=job)
    marks = list(given)
    if tier is not None:
        chosen = tiers_named(tier, {mark.tier for mark in marks})
        marks = [mark for mark in marks if mark.tier in chosen]
    return unrejected(marks)


def on_sources(given: Marks, tier: str | None, sources: Sequence[Source], job: Job) -> list[Annotation]:
    """As `on_tier`, each under its recording's path. With no `sources`, on whichever they name."""
    paths = {str(source.path) for source in sources}
    marks = on_tier(given, tier, job, paths or None)
    names = {mark.recording for mark in marks}
    # A path that leads to a file means that file, and no other of the same name.
    matches = match_names({name for name in names if not os.path.isfile(name)}, paths)
    matches |= {name: path for name in names if (path := str(absolute(name))) in paths or not paths}
    if len(paths) == 1:
        matches[""] = next(iter(paths))
    found = [replace(mark, recording=matches[mark.recording]) for mark in marks if mark.recording in matches]
    if not found:
        meant = ", ".join(sorted(name or "no recording" for name in names)[:3])
        raise EarmarkError("None of the marks is on these recordings." + (meant and f" They name {meant}."))
    if len(found) < len(marks):
        job.on_notice(f"{len(marks) - len(found):,} of the marks are on other recordings, and were left out.")
    return found
