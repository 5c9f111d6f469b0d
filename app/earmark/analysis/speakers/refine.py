"""Decodes one HMM over all speakers, step by step, and adapts each speaker's model to the result."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.ndimage import uniform_filter1d

from earmark.analysis.mixture import Mixture
from earmark.analysis.speakers.background import Background, step_likelihoods
from earmark.analysis.speakers.groups import direction
from earmark.analysis.speakers.neighbours import Neighbours
from earmark.analysis.speakers.overlaps import second_voice
from earmark.analysis.speakers.paths import NOBODY, best_path, steps_by_label
from earmark.analysis.speakers.pieces import Evidence, blocks
from earmark.analysis.threads import spread
from earmark.analysis.vectors import thinned
from earmark.model import Job

_VOICE_WEIGHT = 2.0
_MIXTURE_WEIGHT = 0.4
_DETECTOR_WEIGHT = 1.0
_NEIGHBOUR_WEIGHT = 0.8
_PENALTY = 15.0
_PAUSE_PENALTY = 4.0
_PAUSE = 4.0
_CERTAIN = 100.0
# About what a stranger's voice scores.
_ANYONE = 0.5
_SMOOTHING = 19
# With more speakers than this, a block is scored only for those who talk in it or near it.
_ALWAYS_SCORED = 10
_NEAR = 1500


@dataclass(frozen=True)
class Speaker:
    direction: np.ndarray
    mixture: Mixture


def learn(evidence: Evidence, mfcc: np.ndarray, background: Background, steps: np.ndarray) -> Speaker:
    mixture = background.adapted(background.frames(mfcc, thinned(steps, 5000)))
    return Speaker(direction(evidence.hearing.voice, steps), mixture)


def detector_support(evidence: Evidence, block: slice, labels: np.ndarray, cast: np.ndarray) -> np.ndarray:
    """(steps, cast): the chance that each speaker talks, with each window's voices matched to `labels`."""
    support = np.zeros((block.stop - block.start, len(cast)), np.float32)
    for window, share in evidence.votes.within(block):
        shared = window.active.T @ ((labels[window.steps, None] == cast) & evidence.alone[window.steps, None])
        owners = shared / (shared.sum(axis=1, keepdims=True) + 2)
        steps = np.arange(len(share)) + window.first - block.start
        inside = (steps >= 0) & (steps < len(support))
        support[steps[inside]] += (share[:, None] * window.active @ owners)[inside]
    return support


def score(
    evidence: Evidence, mfcc: np.ndarray, background: Background, speakers: list[Speaker], steps: np.ndarray
) -> np.ndarray:
    """(steps, speakers): how much likelier each step's sound is from the speaker than from just anyone."""
    frames = background.frames(mfcc, steps)
    ratios = np.stack([step_likelihoods(speaker.mixture, frames) for speaker in speakers], axis=1)
    ratios -= step_likelihoods(background.mixture, frames)[:, None]
    vectors = evidence.hearing.voice[steps].astype(np.float32)
    cosines = vectors @ np.stack([speaker.direction for speaker in speakers]).T
    return _VOICE_WEIGHT * cosines + _MIXTURE_WEIGHT * ratios.clip(-6, 6)


def decode(evidence: Evidence, steps: np.ndarray, scores: np.ndarray, support: np.ndarray) -> np.ndarray:
    """The best column of `scores` for each of these steps of speech. Voices change most readily in pauses."""
    pause = np.diff(steps, prepend=steps[0]) - 1
    ease = np.maximum(1 - np.exp(-pause / _PAUSE), evidence.votes.change[steps])
    return best_path(scores + _DETECTOR_WEIGHT * support, _PENALTY + ease * (_PAUSE_PENALTY - _PENALTY))


@dataclass(frozen=True)
class Decoding:
    """By step: the `first` speaker, the `second` in an overlap, and the first's `margins` or NaN.

    `curves` has each speaker's mean score in every `pool` steps, and `mixtures` their models.
    """

    first: np.ndarray
    second: np.ndarray
    margins: np.ndarray
    curves: dict[int, np.ndarray]
    mixtures: dict[int, Mixture]


def refine(
    evidence: Evidence,
    mfcc: np.ndarray,
    background: Background,
    labels: np.ndarray,
    known: np.ndarray,
    *,
    neighbours: Neighbours | None,
    pool: int,
    job: Job,
) -> Decoding:
    """Learn the speakers from `labels`, and decode all speech with them. `known` steps keep their speaker."""
    count = len(labels)
    lessons = steps_by_label(np.where(evidence.alone, labels, NOBODY))
    speakers = dict(
        zip(lessons, spread(partial(learn, evidence, mfcc, background), lessons.values()), strict=True)
    )
    first, second = np.full((2, count), NOBODY, np.int32)
    curves = {number: np.full(-(-count // pool), np.nan, np.float16) for number in speakers}
    mixtures = {number: speaker.mixture for number, speaker in speakers.items()}
    decoding = Decoding(first, second, np.full(count, np.nan, np.float32), curves, mixtures)

    def within(block: slice) -> None:
        job.progress(block.start / count, "Following each voice")
        steps = block.start + np.flatnonzero(evidence.speech[block])
        near = labels[max(0, block.start - _NEAR) : block.stop + _NEAR]
        cast = np.array(list(speakers), int)
        if len(cast) > _ALWAYS_SCORED:
            cast = np.intersect1d(cast, near)
        if not len(steps) or not len(cast):
            return
        scores = score(evidence, mfcc, background, [speakers[number] for number in cast], steps)
        support = detector_support(evidence, block, labels, cast)[steps - block.start]
        leaning = _CERTAIN * (known[steps, None] == cast)
        if neighbours:
            # Models favour the steps that they were adapted to, but a step is never its own neighbour.
            leaning += _NEIGHBOUR_WEIGHT * neighbours.support(labels, cast)[steps]
        path = decode(evidence, steps, scores + leaning, support)
        chosen = path[:, None] == np.arange(len(cast))
        first[steps] = cast[path]
        other = second_voice(evidence, steps, path, scores, np.where(chosen, 0, support))
        second[steps] = np.r_[cast, NOBODY][other]
        smooth = uniform_filter1d(scores, _SMOOTHING, axis=0)
        decoding.margins[steps] = smooth[chosen] - np.where(chosen, _ANYONE, smooth).max(axis=1)
        for number, curve in zip(cast, smooth.T, strict=True):
            curves[number][steps // pool] = curve

    spread(within, blocks(count))
    return decoding
