"""Runs one analysis over many recordings: on all cores or on a cluster, past bad files, and resumably."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from earmark.analysis.threads import spread
from earmark.model import Annotation, EarmarkError, Job, Source, UsageError
from earmark.workflows.batch import remembered
from earmark.workflows.batch.apart import Analysis, open_in_batch
from earmark.workflows.recordings import cached_recording, current_key

Item = TypeVar("Item")
Result = TypeVar("Result")

_INDEXING_SHARE = 0.8


def _size(source: Source) -> int:
    try:
        return source.path.stat().st_size
    except OSError:
        return 0


class _Progress:
    """Adds up the progress of recordings that run side by side, each weighted by its size."""

    def __init__(self, sources: Sequence[Source], job: Job) -> None:
        self._job = job
        self._sizes = [_size(source) + 1 for source in sources]
        self._total = sum(self._sizes)
        self._fractions = [0.0] * len(sources)
        self._done = 0.0
        self._lock = threading.Lock()

    def report(self, number: int, fraction: float, doing: str) -> None:
        with self._lock:
            self._done += max(0.0, fraction - self._fractions[number]) * self._sizes[number]
            self._fractions[number] = max(fraction, self._fractions[number])
            self._job.on_progress(min(1.0, self._done / self._total), doing)


def each_source(
    sources: Sequence[Source],
    work: Callable[[Source, Job], Result],
    *,
    job: Job | None = None,
    scheduler: str | None = None,
) -> list[Result]:
    """The results of `work`, in order, each also passed to `job.on_partial` as it comes.

    A file that fails goes to `job.on_skip`, and the rest go on. If all fail, the first error is raised.
    """
    job = job or Job()
    progress = _Progress(sources, job)
    outcomes: dict[int, Result | EarmarkError] = {}

    def finish(number: int, outcome: Result | EarmarkError) -> None:
        if isinstance(outcome, UsageError):
            raise outcome
        outcomes[number] = outcome
        progress.report(number, 1.0, sources[number].path.name)
        if not isinstance(outcome, EarmarkError):
            job.on_partial(outcome)

    def run(number: int) -> None:
        own = replace(job.without_partials(), on_progress=partial(progress.report, number))
        finish(number, attempt(work, sources[number], own))

    if scheduler:
        from earmark.workflows.batch.cluster import run_on_cluster

        run_on_cluster(scheduler, partial(attempt, work), sources, finish, job)
    else:
        spread(run, range(len(sources)))
    return successes([outcomes[number] for number in range(len(sources))], job)


def successes(outcomes: Sequence[Result | EarmarkError], job: Job) -> list[Result]:
    """The errors go to `job.on_skip`. If there is nothing else, the first is raised."""
    errors = [outcome for outcome in outcomes if isinstance(outcome, EarmarkError)]
    fatal = errors.pop(0) if errors and len(errors) == len(outcomes) else None
    for error in errors:
        job.on_skip(error)
    if fatal:
        raise fatal
    return [outcome for outcome in outcomes if not isinstance(outcome, EarmarkError)]


def attempt(work: Callable[[Item, Job], Result], item: Item, job: Job) -> Result | EarmarkError:
    job.check()
    try:
        return work(item, job)
    except EarmarkError as error:
        # Its traceback would keep the failed recording's arrays alive until the batch ends.
        return type(error)(*error.args)


def _mark(analyse: Analysis, remember: str | None, among: int, source: Source, job: Job) -> list[Annotation]:
    if remember and (marks := remembered.recall(source, current_key(source), remember)) is not None:
        return marks
    recording = cached_recording(source)
    if not recording:
        recording = open_in_batch(source, job.part(0, _INDEXING_SHARE), among=among)
        job = job.part(_INDEXING_SHARE, 1)
        # It may only have been moved.
        if remember and (marks := remembered.recall(source, recording.key, remember)) is not None:
            return marks
    marks = analyse(recording, job)
    # Without its original, a recording gives a lesser result, which must not stand in for the full one.
    if remember and recording.online:
        remembered.keep(source, recording.key, remember, marks)
    return marks


def mark_each(
    sources: Sequence[Source],
    analyse: Analysis,
    *,
    job: Job | None = None,
    remember: str | None = None,
    scheduler: str | None = None,
) -> list[Annotation]:
    """The marks that `analyse` makes on each recording; see `each_source`.

    `remember` is text that covers everything but the recording on which the marks depend. With it, a run that
    is interrupted or repeated does only the recordings that are new or changed.
    """
    among = 1 if scheduler else len(sources)
    results = each_source(sources, partial(_mark, analyse, remember, among), job=job, scheduler=scheduler)
    return [mark for marks in results for mark in marks]
