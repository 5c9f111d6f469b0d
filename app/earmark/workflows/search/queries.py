"""From the files, libraries and selections that a user searches for, to clips."""

import os
from collections.abc import Iterable, Sequence
from functools import partial

from earmark.analysis.features import indexed
from earmark.analysis.search.clip import (
    LONGEST_SECONDS,
    Clip,
    check_length,
    clip_from_index,
    clip_from_samples,
)
from earmark.audio.clips import load_clip
from earmark.audio.files import find_sources
from earmark.audio.recording import Recording
from earmark.audio.resampling import resample
from earmark.model import Jingle, Job, Source, Span, UsageError
from earmark.model.paths import PathLike
from earmark.workflows.batch.each import attempt, successes
from earmark.workflows.recordings import cached_recording
from earmark.workflows.search.library import as_mono, is_library, read_library

Queries = PathLike | Jingle | Iterable[PathLike | Jingle]
NamedClips = list[tuple[str, Clip]]


def cut_jingle(recording: Recording, span: Span, name: str) -> Jingle:
    """A selection as a query. It needs the original."""
    span = span.crop(recording.span)
    check_length(name, span.length_seconds)
    return Jingle(name, recording.read_mono(span, indexed.RATE), indexed.RATE)


def jingle_clip(jingle: Jingle) -> Clip:
    check_length(jingle.name, jingle.length_seconds)
    return clip_from_samples(jingle.name, resample(jingle.samples, jingle.rate, indexed.RATE))


def selection_clip(recording: Recording, span: Span, name: str) -> Clip:
    """From the original if it is there, and otherwise from the index."""
    if recording.online:
        return jingle_clip(cut_jingle(recording, span, name))
    rows = indexed.MEL_GRID.frames(span.crop(recording.span))
    mfcc = recording.mfcc[indexed.MFCC_GRID.frames(indexed.MEL_GRID.span(rows.start, rows.stop))]
    return clip_from_index(name, mfcc, recording.mel[rows])


def gather(queries: Queries, sources: Sequence[Source]) -> list[Jingle | Source]:
    """Folders and libraries opened out. A query that is among `sources` keeps their track and channel."""
    searched = {source.path: source for source in sources}
    gathered: list[Jingle | Source] = []
    for query in [queries] if isinstance(queries, str | os.PathLike | Jingle) else queries:
        if isinstance(query, Jingle):
            gathered.append(query)
        elif is_library(query):
            gathered += read_library(query)
        else:
            gathered += [searched.get(source.path, source) for source in find_sources(query)]
    return list(dict.fromkeys(gathered))


def usable_clips(queries: Sequence[Jingle | Source], span: Span | None, job: Job) -> NamedClips:
    """A query that cannot be used goes to `job.on_skip`. If none can, the first one's error is raised."""
    if not queries:
        raise UsageError("There is no query to search for.")
    return successes([attempt(partial(_named_clip, span), query, job) for query in queries], job)


def _named_clip(span: Span | None, query: Jingle | Source, job: Job) -> tuple[str, Clip]:
    if isinstance(query, Jingle):
        query = as_mono(query)
        first, stop = span.samples(query.rate) if span else (0, None)
        return query.name, jingle_clip(Jingle(query.name, query.samples[first:stop], query.rate))
    name = query.path.stem
    if span and (recording := cached_recording(query)) and span.overlap(recording.span):
        return name, selection_clip(recording, span, name)
    samples = load_clip(query, indexed.RATE, span, longest=LONGEST_SECONDS, job=job.without_partials())
    return name, clip_from_samples(name, samples)
