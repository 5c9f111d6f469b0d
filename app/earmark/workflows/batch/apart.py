"""Decides which of a batch's work goes to helper processes."""

import time
from collections.abc import Callable
from functools import partial

from earmark.analysis.threads import CORES
from earmark.audio.container import open_media
from earmark.audio.recording import Recording
from earmark.model import Annotation, Job, Source
from earmark.workflows.batch import helpers
from earmark.workflows.recordings import cached_recording, indexed_as, open_recording

Analysis = Callable[[Recording, Job], list[Annotation]]

# A helper has one thread, so fewer recordings than this do better with all threads on each.
MANY = 4
# Starting helpers pays for a compressed file of this size, for a batch that promises this much sound, or
# once this much work has been done without.
_WORTHWHILE_BYTES = 32_000_000 // CORES
_WORTHWHILE_HOURS = 50
_WORTHWHILE_SECONDS = 1.0
_seconds_unhelped = 0.0


def open_in_batch(source: Source, job: Job, *, among: int) -> Recording:
    """`open_recording`, for one of `among` recordings. Within one process, decoding uses only one core."""
    if recording := cached_recording(source):
        return recording
    if among >= MANY and _is_large_and_compressed(source, job):
        helpers.hire(wait=True)
        helpers.Task(_index).run(source, job=job)
    return open_recording(source, job)


def with_helpers(analyse: Analysis, *, among: int) -> Analysis:
    """For a picklable analysis that holds the GIL, and that tells its job of nothing but progress."""
    task = helpers.Task(partial(_analyse, analyse))

    def run(recording: Recording, job: Job) -> list[Annotation]:
        global _seconds_unhelped
        if (marks := task.run(recording.source, recording.key, job=job)) is None:
            hours = among * recording.span.length_seconds / 3600
            if hours > _WORTHWHILE_HOURS or _seconds_unhelped > _WORTHWHILE_SECONDS:
                helpers.hire(CORES - 1)  # This process has started already, and works on the last one.
            start = time.monotonic()
            marks = analyse(recording, job)
            _seconds_unhelped += time.monotonic() - start
        return marks

    return run if among >= MANY else analyse


def _is_large_and_compressed(source: Source, job: Job) -> bool:
    with open_media(source.path, job) as media:
        return media.size >= _WORTHWHILE_BYTES and not media.track(source).is_pcm


def _index(source: Source, job: Job) -> None:
    open_recording(source, job)


def _analyse(analyse: Analysis, source: Source, key: str, job: Job) -> list[Annotation] | None:
    recording = indexed_as(source, key)
    return analyse(recording, job) if recording else None
