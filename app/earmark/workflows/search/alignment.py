"""A hit and its query on one time axis, for looking at and listening to."""

import math
from dataclasses import dataclass

import numpy as np

from earmark.analysis.features import indexed
from earmark.audio.resampling import resample
from earmark.model import Annotation, Jingle, Job, Source, Span, ticks
from earmark.workflows.recordings import open_recording

_MARGIN = 0.12


@dataclass(frozen=True)
class Side:
    """`mel` is (frames, bands) as in the index. It and `samples` both cover `span` of the recording's time.

    There are no samples while the original is offline.
    """

    span: Span
    mel: np.ndarray
    samples: np.ndarray | None


@dataclass(frozen=True)
class Alignment:
    """`window` is the stretch to show."""

    window: Span
    query: Side
    hit: Side


def query_span(hit: Annotation, jingle: Jingle) -> Span:
    """Where the whole jingle would lie in the recording, at the speed at which the hit airs."""
    speed = _detail(hit, "speed", 1.0, 0.5, 2.0)
    start = hit.span.start - ticks(_detail(hit, "query_start", 0.0, 0.0, jingle.length_seconds) / speed)
    return Span(start, start + ticks(jingle.length_seconds / speed))


def _detail(hit: Annotation, name: str, default: float, least: float, most: float) -> float:
    """An imported mark may hold anything."""
    value = hit.details.get(name)
    return (
        value
        if isinstance(value, float | int) and math.isfinite(value) and least <= value <= most
        else default
    )


def align(hit: Annotation, jingle: Jingle, source: Source, job: Job) -> Alignment:
    placed = query_span(hit, jingle)
    window = placed.widen(round(_MARGIN * placed.length))
    samples = resample(jingle.samples, jingle.rate, indexed.RATE)
    recording = open_recording(source, job.without_partials())
    frames = indexed.MEL_GRID.frames(window.crop(recording.span))
    mel = np.array(recording.mel[frames])
    heard = indexed.MEL_GRID.span(frames.start, frames.start + len(mel))
    sound = recording.read_mono(heard, indexed.RATE) if recording.online and len(mel) else None
    query_mel = indexed.log_mel(samples)
    return Alignment(window, Side(placed, query_mel, samples), Side(heard, mel, sound))
