"""From a caller's paths and options to a matrix of clips, marks or steps."""

import os

from earmark.audio.files import find_sources
from earmark.model import Job, UsageError, ticks
from earmark.model.axis import Kind
from earmark.model.paths import PathLike, Paths, absolute, listed
from earmark.model.similarity import SHORTEST_STEP_SECONDS, MatrixSettings
from earmark.model.time import LATEST_SECONDS, given_span
from earmark.workflows.exchange.choosing import Marks, check_tier, on_sources
from earmark.workflows.similarity.matrix import Matrix, check_output
from earmark.workflows.similarity.request import Request


def similarity(
    paths: Paths,
    *,
    against: Paths | None = None,
    marks: Marks | None = None,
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
    _check_choices(marks, tier, clips, step)
    within = given_span(span)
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
        within,
        ticks(step) if step else None,
        [] if marks is None else on_sources(marks, tier, sources + others, job),
    )
    # A table takes about as long to write as its values to compute.
    ready = 0.5 if str(out).lower().endswith(".csv") else 0.95
    matrix = request.run(job.part(0, ready)).matrix(settings, job.part(ready, ready))
    if out is not None:
        job.progress(ready, f"Writing {absolute(out).name}")
        matrix.save(out, job=job.part(ready, 1))
    return matrix


def _check_choices(marks: Marks | None, tier: str | None, clips: bool, step: float | None) -> None:
    if clips and (marks is not None or step is not None):
        raise UsageError("Clips are compared whole, so they go with neither marks nor a step.")
    check_tier(tier, marks)
    if step is not None and not SHORTEST_STEP_SECONDS <= step <= LATEST_SECONDS:
        raise UsageError(
            f"A step lasts from {SHORTEST_STEP_SECONDS} s to {LATEST_SECONDS:,} s, not {step:g} s."
        )
