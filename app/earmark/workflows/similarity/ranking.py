"""Ranks marks by how much they sound like one of them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from earmark.analysis.features.indexed import MFCC_GRID
from earmark.analysis.similarity.pieces import likeness, timbre
from earmark.model import Annotation, EarmarkError, Job, Source
from earmark.model.annotation import by_recording, unrejected
from earmark.model.paths import absolute
from earmark.workflows.batch.each import each_source
from earmark.workflows.recordings import open_recording
from earmark.workflows.similarity.members import on_sound

_BATCH = 256


def more_like(
    example: Annotation,
    marks: Iterable[Annotation],
    *,
    sources: Sequence[Source] = (),
    job: Job | None = None,
) -> list[Annotation]:
    """The other marks that are not rejected, most alike first, each with its likeness from 0 to 1 as `score`.

    A mark's `recording` is a path. `sources` gives the track and channel of those that need one.
    """
    job = job or Job()
    known = {source.path: source for source in sources}

    def source_of(name: str) -> Source:
        return known.get(absolute(name)) or Source(absolute(name))

    home = open_recording(source_of(example.recording), job.without_partials().part(0, 0.1))
    if example.span.start > home.span.end:
        raise EarmarkError(f"The example lies after the end of {home.path.name}.")
    wanted = timbre(home.mfcc, MFCC_GRID.frames(example.span))
    on: dict[Source, list[Annotation]] = {}
    for name, own in by_recording(mark for mark in unrejected(marks) if mark != example).items():
        on.setdefault(source_of(name), []).extend(own)

    def score(source: Source, job: Job) -> list[Annotation]:
        recording = open_recording(source, job)
        left, scored = iter(on_sound(on[source], recording, job)), []
        while batch := list(islice(left, _BATCH)):
            timbres = np.stack([timbre(recording.mfcc, MFCC_GRID.frames(mark.span)) for mark in batch])
            scores = likeness(wanted, timbres).tolist()
            scored += [replace(mark, score=score) for mark, score in zip(batch, scores, strict=True)]
        return scored

    results = each_source(list(on), score, job=job.without_partials().part(0.1, 1))
    return sorted((mark for result in results for mark in result), key=lambda mark: -(mark.score or 0))
