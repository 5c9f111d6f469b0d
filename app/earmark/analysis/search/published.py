"""Biatov's search: ΔBIC between the query and a window that slides along the recording."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from earmark.analysis import bic
from earmark.analysis.features import indexed
from earmark.analysis.features.slopes import DIMENSIONS, bic_features
from earmark.analysis.search.clip import Clip
from earmark.analysis.search.values import Hit, Searched
from earmark.analysis.threads import serial_blas, spread
from earmark.model import FrameGrid, Job

STEP = 25
STEP_GRID = FrameGrid(STEP * indexed.MFCC_GRID.hop)
# The paper's windows of 1.2, 1.3 and 1.4 s, as shares of its queries' mean length of 1.45 s.
FIXED, VARIABLE = (0.9,), (0.83, 0.9, 0.97)
WINDOWS = {"bic": FIXED, "bic-variable": VARIABLE}

_PER_SECOND = indexed.MFCC_GRID.per_second
_CHUNK = 1024
# Fewer windows than this take less time in NumPy than the compiled kernels take to load.
_COMPILED_FROM = 1500


class BicQuery:
    """A clip's Gaussian, with the smallest λ at which its two halves are alike."""

    @serial_blas()
    def __init__(self, clip: Clip) -> None:
        features = bic_features(clip.mfcc)
        self.frames = len(features)
        self.shrink = bic.shrinkage(self.frames, DIMENSIONS)
        halves = bic.stack_moments(np.array_split(features, 2))
        self.moments = halves.sum(axis=0)
        self.weight = float(bic.balancing_weight(*halves, shrink=self.shrink))
        self._spread = bic.spread_of(self.moments, shrink=self.shrink)

    def compare(self, mfcc: np.ndarray, start: float, end: float) -> tuple[float, float]:
        """ΔBIC with some seconds of a recording, and their distance: its misfit for each frame, logged."""
        first = min(round(start * _PER_SECOND), len(mfcc) - 1)
        heard = bic.moments(bic_features(mfcc[first : max(round(end * _PER_SECOND), first + 1)]))
        own, pooled = bic.spread_of(np.stack([heard, heard + self.moments]), shrink=self.shrink)
        value, count = self._delta_bic(own, pooled, heard[0, 0]), heard[0, 0] + self.frames
        return float(value), math.log(0.1 + max(pooled - own - self._spread, 0) / count)

    def curve(self, mfcc: np.ndarray, stretch: float, job: Job) -> np.ndarray:
        """ΔBIC of the window that starts at each step. The last windows stop at the recording's end."""
        width = round(self.frames * stretch)
        starts = np.arange(0, len(mfcc) - width // 2, STEP)
        compute = self._compiled if len(starts) * max(1, width / 200) >= _COMPILED_FROM else self._plain

        def chunk(first: int) -> np.ndarray:
            job.check()
            own = starts[first : first + _CHUNK]
            stops = np.minimum(own + width, len(mfcc))
            alone, pooled = compute(mfcc, own, stops)
            return self._delta_bic(alone, pooled, stops - own)

        return np.concatenate([np.zeros(0), *spread(chunk, range(0, len(starts), _CHUNK))])

    def _delta_bic(self, own: np.ndarray, pooled: np.ndarray, count: np.ndarray) -> np.ndarray:
        return self._spread + own - pooled + self.weight * bic.penalty(count + self.frames, DIMENSIONS)

    def _plain(self, mfcc: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        features = bic_features(mfcc)
        windows = bic.stack_moments(features[start:stop] for start, stop in zip(starts, stops, strict=True))
        return bic.spread_of(np.stack([windows, windows + self.moments]), shrink=self.shrink)

    def _compiled(self, mfcc: np.ndarray, starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        from earmark.analysis.bic_kernels import window_spreads

        added = np.stack([np.zeros_like(self.moments), self.moments])
        codes = np.asarray(mfcc).view(np.uint16)
        codes.flags.writeable = False  # One type of array, so one compilation.
        return window_spreads(codes, _half_floats(), starts, stops, added, self.shrink, bic.FLOOR)


@cache
def _half_floats() -> np.ndarray:
    """The value of each float16, a type that numba lacks."""
    return np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)


class PublishedSearch:
    """`stretches` are the window's lengths, as multiples of the query's."""

    def __init__(self, clips: Sequence[Clip], stretches: Sequence[float]) -> None:
        self._queries = [BicQuery(clip) for clip in clips]
        self._offsets = [clip.offset for clip in clips]
        self._stretches = stretches

    def curve(self, number: int, mfcc: np.ndarray, job: Job) -> tuple[np.ndarray, np.ndarray]:
        """At each step, the best ΔBIC for one of the clips, and the stretch that gives it."""
        curves = [self._queries[number].curve(mfcc, stretch, job) for stretch in self._stretches]
        stacked = np.full((len(curves), max(map(len, curves))), -np.inf)
        for row, curve in zip(stacked, curves, strict=True):
            row[: len(curve)] = curve
        return stacked.max(axis=0), np.take(self._stretches, stacked.argmax(axis=0))

    def hits(self, searched: Searched, least: float, job: Job) -> list[list[Hit]]:
        """Of windows that overlap, the best. Confidence is 0.5 where ΔBIC is 0, and must reach `least`."""
        found = []
        for number, query in enumerate(self._queries):
            job.progress(number / len(self._queries), "Searching")
            values, stretches = self.curve(number, searched.mfcc, job)
            scale = 0.05 * max(query.weight, 0.1) * bic.penalty(2 * query.frames, DIMENSIONS)
            confidences = (1 + np.tanh(values / scale / 2)) / 2
            taken = np.zeros(len(searched.mfcc), bool)
            hits = []
            for step in sorted(np.flatnonzero(confidences >= least).tolist(), key=lambda step: -values[step]):
                first, stop = step * STEP, step * STEP + round(query.frames * stretches[step])
                if not taken[first:stop].any():
                    taken[first:stop] = True
                    span = first / _PER_SECOND, min(stop / _PER_SECOND, searched.length)
                    hits.append(
                        Hit(*span, confidences[step], values[step], query_start=self._offsets[number])
                    )
            found.append(sorted(hits, key=lambda hit: hit.start))
        return found
