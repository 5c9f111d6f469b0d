"""What the whole spectrum tells of a family, beyond the telephone band that fingerprints keep to.

A tail may ring only in the bass, a word may end in a hiss, and a last phrase may follow a pause.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from earmark.analysis.discovery.collection import PER_SECOND, Collection
from earmark.analysis.features.indexed import MEL_STEP_DB
from earmark.analysis.vectors import thinned

_CANDIDATES = 24
_WITNESSES = 9
_LEADERS = 3
_REACH = 2 * PER_SECOND
_SURROUNDINGS = 8 * PER_SECOND
# Levels are in dB. Depths lie below the sound's peak, or for `_FRAME_DEPTH` below the frame's.
_ABOVE_NOISE = 8
_ONSET_DEPTH, _TAIL_DEPTH, _FRAME_DEPTH, _DEPTH = 25, 34, 30, 50
# A transmitter's compressor changes the level by this much from frame to frame.
_MOST_GAIN = 6
# Frames are the same sound if they differ by less than `_LEEWAY` times what is usual inside the edge.
_LEEWAY, _LEAST_MISFIT, _MOST_MISFIT = 2.5, 3, 6
# Each band counts by how far it stands above the noise, up to this, and so does a frame's sum of them.
_CLEAR = 10
_PAUSE_COST = 0.03
_LEAST_EVIDENCE = 1.0


class _Edge(NamedTuple):
    """(frames, bands) dB that run outwards over an edge, the first `inside` of them within the span."""

    frames: np.ndarray
    inside: int
    noise: np.ndarray


def finished(collection: Collection, spans: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Aligned spans, best first: widened to all that most share, and led by the one that is best to hear."""
    # An airing that is cut short just beyond the span looks as usual as any, but has less of a fringe.
    trials = []
    for place in _most_usual(collection, spans, scores)[: _LEADERS if len(spans) > _WITNESSES else 1]:
        led = spans.copy()
        led[[0, place]] = spans[[place, 0]]
        trials.append(_widened(collection, led))
    return collection.cropped(max(trials, key=lambda led: led[0, 1] - led[0, 0]))


def misfit(collection: Collection, span: np.ndarray, other: np.ndarray) -> float:
    """By how many dB two spans that start in step differ, but for their level and their channels' colour."""
    length = int(min(span[1] - span[0], other[1] - other[0]))
    own, theirs = (_edge(collection, each[0] + np.array([0, length]), 1, length) for each in (span, other))
    return _compare(own, theirs, own.frames[:length].max() - _TAIL_DEPTH)[0]


def _most_usual(collection: Collection, spans: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The places of the surest airings, first those whose spectra are neither filtered nor noisy."""
    places = np.flatnonzero(scores >= 0.8 * scores[1:].max())
    places = thinned(places, _CANDIDATES)
    if len(places) < 3:
        return places[:1]
    length = min(int(spans[0, 1] - spans[0, 0]), _REACH)
    heard = np.stack([_decibels(collection, span, span[1] - length, span[1]) for span in spans[places]])
    heard = np.maximum(heard - np.percentile(heard, 99, axis=(1, 2), keepdims=True), -_DEPTH)
    return places[abs(heard - np.median(heard, axis=0)).mean(axis=(1, 2)).argsort(kind="stable")]


def _widened(collection: Collection, spans: np.ndarray) -> np.ndarray:
    """By the first one's fringes, which stop short of any airing next to it."""
    gaps = np.array([spans[0, 0] - spans[:, 1], spans[:, 0] - spans[0, 1]])
    room = gaps.min(axis=1, where=gaps >= 0, initial=_REACH)
    before, after = np.minimum([_fringe(collection, spans, side) for side in (0, 1)], room)
    return spans + np.array([-before, after])


def _fringe(collection: Collection, spans: np.ndarray, side: int) -> int:
    """How many frames the sound goes on for beyond its start (side 0) or its stop (side 1)."""
    inside = min(_REACH, int(spans[0, 1] - spans[0, 0]))
    own, *others = (_edge(collection, span, side, inside) for span in spans[: 1 + _WITNESSES])
    quietest = own.frames[:inside].max() - (_ONSET_DEPTH, _TAIL_DEPTH)[side]
    misfits, evidence = map(np.array, zip(*(_compare(own, each, quietest) for each in others), strict=True))
    # A witness that is drowned inside the edge cannot tell what lies outside it.
    evidence = np.sort(evidence[misfits <= 1.5 * misfits.min() + 1], axis=0)
    total = np.cumsum(np.r_[0, evidence[(len(evidence) - 1) // 2]])
    return int(total.argmax()) if total.max() > _LEAST_EVIDENCE else 0


def _edge(collection: Collection, span: np.ndarray, side: int, inside: int) -> _Edge:
    reach = max(inside, _SURROUNDINGS)
    around = _decibels(collection, span, span[side] - reach, span[side] + reach)
    around = around if side else around[::-1]
    recorded = uniform_filter1d(around, 5, axis=0)[around.any(axis=1)]
    noise = np.sort(recorded[::5], axis=0)[len(recorded) // 100] + _ABOVE_NOISE
    return _Edge(around[reach - inside : reach + _REACH], inside, noise)


def _in_step(own: _Edge, other: _Edge) -> np.ndarray:
    """The other's frames as they are, or half a frame either way: no two airings fall alike on the frames."""
    trials = [(other.frames + np.roll(other.frames, way, axis=0)) / 2 for way in (0, -1, 1)]
    rises = np.diff(np.maximum(own.frames, own.noise)[: own.inside], axis=0)
    return max(
        trials,
        key=lambda frames: _cosine(rises, np.diff(np.maximum(frames, other.noise)[: own.inside], axis=0)),
    )


def _cosine(one: np.ndarray, other: np.ndarray) -> float:
    return float(np.vdot(one, other) / np.sqrt(np.vdot(one, one) * np.vdot(other, other) + 1e-6))


def _compare(own: _Edge, other: _Edge, quietest: float) -> tuple[float, np.ndarray]:
    """The usual misfit inside the edge, and each outer frame's evidence, up to 1, that it is shared."""
    one, two, inner = own.frames, _in_step(own, other), slice(own.inside)
    both = np.minimum(one - own.noise, two - other.noise)[inner].clip(0, 20) + 1e-3
    colour = np.average((one - two)[inner], axis=0, weights=both)
    two += colour
    louder = np.maximum(one, two)
    peaks = louder.max(axis=1)
    floor = np.maximum(np.maximum(own.noise, other.noise + colour), quietest - 15)
    floor = np.maximum(floor, peaks[:, None] - _FRAME_DEPTH)
    weights = (louder - floor).clip(0, _CLEAR) + 1e-6
    two += np.average(one - two, axis=1, weights=weights, keepdims=True).clip(-_MOST_GAIN, _MOST_GAIN)
    misfits = np.average(abs(one - two).clip(max=15), axis=1, weights=weights)
    in_either, in_both = (
        np.minimum(heard.sum(axis=1) / _CLEAR, 1) * (peaks > quietest)
        for heard in (weights, (np.minimum(one, two) - floor).clip(min=0))
    )
    usual = float(np.average(misfits[inner], weights=in_either[inner] + 1e-6))
    fit = (2 - 2 * misfits / np.clip(_LEEWAY * usual, _LEAST_MISFIT, _MOST_MISFIT)).clip(-2, 1)
    return usual, (fit * np.where(fit > 0, in_both, in_either) - _PAUSE_COST)[own.inside :]


def _decibels(collection: Collection, span: np.ndarray, first: int, stop: int) -> np.ndarray:
    return collection.mel(span, first, stop) * np.float32(MEL_STEP_DB)
