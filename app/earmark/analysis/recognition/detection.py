"""Finds the trained classes along a recording.

Overlapping windows propose stretches. Each stretch is then judged whole, which is surer than any window.
"""

import math
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.analysis.features import indexed, published
from earmark.analysis.features.levels import mel_decibels
from earmark.analysis.recognition.classifier import softmax
from earmark.analysis.recognition.clip import SHORTEST_SECONDS, SILENCE_DB, Clip, piece_spans
from earmark.analysis.recognition.recogniser import Recogniser
from earmark.analysis.threads import spread
from earmark.model import Job, Span, ticks
from earmark.model.recognition import UNKNOWN

_STEPS_IN_WINDOW = 3
_WINDOW_SECONDS = (0.75, 1.5)
_WINDOWS_IN_BLOCK = 24
# The recognisers ignore level, so to them the hiss of a pause would be rain.
_QUIET_BELOW_DB = 35
_EDGE_BELOW_DB = 30
_LONGEST_PAUSE = ticks(1)
_LONGEST_JOIN_GAP, _LONGEST_JOINED = ticks(0.5), ticks(7)
_PROPOSING_SHARE = 0.3
_PIECES_OF_EVENT = 4
# Most of a recording is none of the classes, so a window has to fit better than a clip that a user chose.
_DOUBT = 1.5
_WIDER_VIEW = np.array([1, 2, 3, 4, 3, 2, 1], np.float32)


class Event(NamedTuple):
    span: Span
    label: str
    score: float


def detect_events(
    recogniser: Recogniser,
    mel: np.ndarray,
    read: Callable[[Span], Clip],
    *,
    within: Span,
    hint: str | None,
    threshold: float,
    job: Job,
) -> list[Event]:
    """`mel` is the whole recording's, and `read` gives any part of it, from any thread."""
    window = float(np.clip(recogniser.seconds, *_WINDOW_SECONDS))
    step = round(ticks(window) / _STEPS_IN_WINDOW / published.BLOCK_UNIT) * published.BLOCK_UNIT
    frames, step_frames = indexed.MEL_GRID.frames(within), step // indexed.MEL_GRID.hop
    levels = mel_decibels(mel[frames].max(axis=1, initial=0))
    if not len(levels):
        return []
    origin = frames.start * indexed.MEL_GRID.hop
    peaks = np.maximum.reduceat(levels, range(0, len(levels), step_frames))
    heard = peaks > max(np.quantile(peaks, 0.99, method="higher") - _QUIET_BELOW_DB, SILENCE_DB)
    scores = _step_scores(recogniser, read, Span(origin, origin + step), heard, hint, job)
    spans = []
    for steps in _runs(scores, heard, threshold * _PROPOSING_SHARE, longest_pause=_LONGEST_PAUSE // step):
        first = steps[0] * step_frames
        own = levels[first : (steps[-1] + 1) * step_frames]
        loud = first + np.flatnonzero(own > own.max() - _EDGE_BELOW_DB)
        spans.append(indexed.MEL_GRID.span(loud[0], loud[-1] + 1).shift(origin).crop(within))

    def judged(span: Span) -> Event:
        job.check()
        clips = [read(piece) for piece in piece_spans(span, most=_PIECES_OF_EVENT)]
        descriptions, peaks = recogniser.classifier.describe(clips), [clip.peak for clip in clips]
        verdict = recogniser.verdict(descriptions, peaks, hint=hint, closed=False)
        label, share = verdict.ranking[0]
        return Event(span, label, share * verdict.fit / (verdict.fit + (1 - verdict.fit) * math.exp(_DOUBT)))

    events = _joined(
        spread(judged, [span for span in spans if span.length_seconds > SHORTEST_SECONDS]), judged
    )
    return [event for event in events if event.label != UNKNOWN and event.score >= threshold]


def _joined(events: list[Event], judged: Callable[[Span], Event]) -> list[Event]:
    """Short neighbours become one where that scores better, as a wave does whose end was taken for rain."""
    joined = events[:1]
    for event in events[1:]:
        last, both = joined[-1], Span(joined[-1].span.start, event.span.end)
        near = event.span.start - last.span.end <= _LONGEST_JOIN_GAP
        apart = np.average([last.score, event.score], weights=[last.span.length, event.span.length])
        if near and both.length <= _LONGEST_JOINED and (whole := judged(both)).score > apart:
            joined[-1] = whole
        elif near and last.label == event.label:
            joined[-1] = Event(both, event.label, float(apart))
        else:
            joined.append(event)
    return joined


def _step_scores(
    recogniser: Recogniser,
    read: Callable[[Span], Clip],
    first_step: Span,
    heard: np.ndarray,
    hint: str | None,
    job: Job,
) -> np.ndarray:
    """(steps, classes): the mean confidence of the windows that cover each step that is `heard`."""
    step, width = first_step.length, min(_STEPS_IN_WINDOW, len(heard))
    windows = np.zeros((len(heard) - width + 1, len(recogniser.classes)), np.float32)
    # A window that is mostly a pause says little about the sound at its edge.
    weights = np.convolve(heard, np.ones(width, np.float32), "valid") ** 3

    def score_block(first: int) -> None:
        job.progress(first / len(windows), "Listening for the classes")
        numbers = np.flatnonzero(weights[first : first + _WINDOWS_IN_BLOCK]).tolist()
        if numbers:
            block = read(Span(0, (numbers[-1] + width) * step).shift(first_step.start + first * step))
            clips = [block.cut(Span(number * step, (number + width) * step)) for number in numbers]
            logits, fits = recogniser.judge(recogniser.classifier.describe(clips), hint)
            windows[first:][numbers] = softmax(logits) / (1 + np.exp(_DOUBT - fits))

    spread(score_block, range(0, len(windows), _WINDOWS_IN_BLOCK))
    scores = np.zeros((len(heard), windows.shape[1]), np.float32)
    for offset in range(width):
        scores[offset : offset + len(windows)] += weights[:, None] * windows
    return scores / np.maximum(np.convolve(weights, np.ones(width, np.float32)), 1)[:, None]


def _runs(scores: np.ndarray, heard: np.ndarray, least: float, *, longest_pause: int) -> Iterator[np.ndarray]:
    """Stretches of steps in which one class is the best, with a score of `least` or more."""
    # A wider view chooses the class, so that one sound is not cut up between two classes that are alike.
    best = (sliding_window_view(np.pad(scores, ((3, 3), (0, 0))), 7, axis=0) @ _WIDER_VIEW).argmax(axis=1)
    steps = np.flatnonzero(heard & (scores[np.arange(len(best)), best] >= least))
    for _, members in groupby(steps, key=best.__getitem__):
        own = np.array(list(members))
        yield from np.split(own, np.flatnonzero(np.diff(own) > longest_pause + 1) + 1)
