"""Similarity matrices of clips, marks or steps, and rankings by likeness."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace

from earmark.audio.files import find_sources
from earmark.model import Annotation, EarmarkError, Job, Source, Span, Status, UsageError, ticks
from earmark.model.axis import Kind
from earmark.model.paths import PathLike, Paths, absolute, listed
from earmark.model.similarity import SHORTEST_STEP_SECONDS, MatrixSettings
from earmark.storage.labels.matching import match_names
from earmark.workflows.similarity.matrix import Matrix, check_output
from earmark.workflows.similarity.ranking import more_like
from earmark.workflows.similarity.request import Request

__all__ = ["Matrix", "more_like", "similarity"]

_LATEST_SECONDS = 1e7


def similarity(
    paths: Paths,
    *,
    against: Paths | None = None,
    marks: PathLike | Iterable[Annotation] | None = None,
    tier: str | None = None,
    clips: bool = False,
    step: float | None = None,
    span: tuple[float, float] | None = None,
    method: str = "bic",
    order: str = "time",
    n_best: int = 3,
    factors: int | None = None,
    weight: float | None = None,
    out: PathLike | None = None,
    track: int = 1,
    channel: int | None = None,
    job: Job | None = None,
) -> Matrix:
    """How alike each pair of sounds is, saved to `out` if that is given.

    One recording is compared with itself in equal steps, and two that are named, with each other. More files
    are compared whole, as clips. `step`, in seconds, or `clips` overrides that; `against` gives the columns.
    With `marks` (a label file, a project or a list), those of `tier` are compared, or with `step` label the
    steps. `span`, in seconds, confines `paths`. `method` is "bic", "mutual" or "lsi", and `weight` is λ.
    """
    job = (job or Job()).without_partials()
    settings = MatrixSettings(method, order, n_best, factors, weight)
    _check_choices(marks is not None, tier, clips, step, span)
    given = listed(paths)
    sources = find_sources(given, track=track, channel=channel)
    others = find_sources(against, track=track, channel=channel) if against else []
    if not sources:
        raise UsageError("Give at least one recording or folder to compare.")
    if out is not None:
        label_file = [absolute(marks)] if isinstance(marks, str | os.PathLike) else []
        check_output(absolute(out), [source.path for source in sources + others] + label_file)
    two_named = not others and [source.path for source in sources] == given and len(given) == 2
    kind: Kind = "clips" if clips or (len(sources) > 1 and not two_named) else "steps"
    if step is not None or marks is not None:
        kind = "marks" if step is None else "steps"
    if kind == "steps" and two_named:
        sources, others = sources[:1], sources[1:]
    request = Request(
        kind,
        sources,
        others,
        Span.from_seconds(*span) if span else None,
        ticks(step) if step else None,
        [] if marks is None else _marks_on(sources + others, marks, tier, job),
    )
    # A table takes about as long to write as its values to compute.
    ready = 0.5 if str(out).lower().endswith(".csv") else 0.95
    matrix = request.run(job.part(0, ready)).matrix(settings, job.part(ready, ready))
    if out is not None:
        job.progress(ready, f"Writing {absolute(out).name}")
        matrix.save(out, job=job.part(ready, 1))
    return matrix


def _check_choices(
    has_marks: bool, tier: str | None, clips: bool, step: float | None, span: tuple[float, float] | None
) -> None:
    if clips and (has_marks or step is not None):
        raise UsageError("Clips are compared whole, so they go with neither marks nor a step.")
    if tier is not None and not has_marks:
        raise UsageError("A tier chooses among marks, so give the marks too.")
    if step is not None and not SHORTEST_STEP_SECONDS <= step <= _LATEST_SECONDS:
        raise UsageError(
            f"A step lasts from {SHORTEST_STEP_SECONDS} s to {_LATEST_SECONDS:,.0f} s, not {step:g} s."
        )
    if span and not 0 <= span[0] < span[1] <= _LATEST_SECONDS:
        raise UsageError(
            f"A span starts at 0 s or later and ends after that, unlike {span[0]:g} to {span[1]:g} s."
        )


def _marks_on(
    sources: Sequence[Source], given: PathLike | Iterable[Annotation], tier: str | None, job: Job
) -> list[Annotation]:
    """The marks that are not rejected, each under its recording's path."""
    paths = {str(source.path) for source in sources}
    if isinstance(given, str | os.PathLike):
        from earmark.workflows.convert import read_marks

        given = read_marks(given, recordings=paths)
    marks = [mark for mark in given if mark.status != Status.REJECTED]
    if tier is not None:
        tiers = sorted({mark.tier for mark in marks})
        chosen = [tier] if tier in tiers else [name for name in tiers if name.casefold() == tier.casefold()]
        if not chosen:
            there = ", ".join(f"“{name}”" for name in tiers if name) or "none"
            raise UsageError(f"No mark is on a tier “{tier}”. The tiers are: {there}.")
        marks = [mark for mark in marks if mark.tier in chosen]
    names = {mark.recording for mark in marks}
    # A path that leads to a file means that file, and no other of the same name.
    matches = match_names({name for name in names if not os.path.isfile(name)}, paths)
    matches |= {name: path for name in names if (path := str(absolute(name))) in paths}
    if len(paths) == 1:
        matches[""] = next(iter(paths))
    found = [replace(mark, recording=matches[mark.recording]) for mark in marks if mark.recording in matches]
    if not found:
        meant = (
            f" They name {', '.join(sorted(name or 'no recording' for name in names)[:3])}." if names else ""
        )
        raise EarmarkError(f"None of the marks is on these recordings.{meant}")
    if len(found) < len(marks):
        job.on_notice(f"{len(marks) - len(found):,} of the marks are on other recordings, and were left out.")
    return found
