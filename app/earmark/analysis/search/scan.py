"""The first pass: correlates every anchor with all of a recording's coarse contrast."""

from collections.abc import Callable, Sequence

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from earmark.analysis.features.contrast import COARSE_SCALE, POOL, SIZE
from earmark.analysis.search.query import COARSE_SPEEDS, FRAME, PIECE_SECONDS, Anchor
from earmark.analysis.threads import spread

# Overlap-save: a block's transform serves all anchors, and gives `_STRIDE` scores for each.
_BLOCK = 256
_LONGEST = round(PIECE_SECONDS / FRAME / POOL) + 2
_STRIDE = _BLOCK - _LONGEST
_CHUNK = 96 * _STRIDE
_ANCHORS_AT_ONCE = 4
_MIRRORED = -np.arange(_BLOCK // 2 + 1)

# Every peak above `_SURE` goes on, and so do a chunk's best few above `_FLOOR`.
_SURE = 0.25
_FLOOR = 0.07
_FEWEST = 6
_FRAMES_FOR_ONE = 1200
_LEAST_INSIDE = 0.3


class Scanner:
    def __init__(self, anchors: Sequence[Anchor]) -> None:
        self._anchors = anchors
        groups = [
            anchors[first : first + _ANCHORS_AT_ONCE] for first in range(0, len(anchors), _ANCHORS_AT_ONCE)
        ]
        self._spectra = [np.concatenate([_spectrum(anchor) for anchor in group], axis=2) for group in groups]

    def scan(self, coarse: np.ndarray, check: Callable[[], None]) -> list[np.ndarray]:
        """For each anchor, the coarse frames at which it may begin. They are negative before the start."""
        chunks = spread(
            lambda first: self._chunk(coarse, first, check), range(-_LONGEST, len(coarse), _CHUNK)
        )
        return [np.concatenate(found) for found in zip(*chunks, strict=True)]

    def _chunk(self, coarse: np.ndarray, first: int, check: Callable[[], None]) -> list[np.ndarray]:
        count = min(_CHUNK, len(coarse) - first)
        rows = np.zeros((-(-count // _STRIDE) * _STRIDE + _LONGEST, SIZE), np.int8)
        inside = coarse[max(first, 0) : first + len(rows)]
        rows[max(-first, 0) :][: len(inside)] = inside
        blocks = sliding_window_view(rows, _BLOCK, axis=0)[::_STRIDE].transpose(0, 2, 1)
        # Two bands travel as one complex signal, so that the transform needs no second array.
        pairs = blocks.astype(np.float32, order="C").view(np.complex64)
        spectra = scipy.fft.fft(pairs, axis=1, overwrite_x=True).transpose(1, 0, 2)
        curves: list[np.ndarray] = []
        for templates in self._spectra:
            check()
            products = spectra @ templates
            # The scores are the real part, whose spectrum is each frequency plus its mirror image.
            halves = products[_MIRRORED]
            np.conjugate(halves, out=halves)
            halves += products[: len(halves)]
            scores = scipy.fft.irfft(halves.transpose(2, 1, 0))
            best = scores.reshape(-1, len(COARSE_SPEEDS), len(blocks), _BLOCK).max(axis=1)
            curves.extend(best[:, :, :_STRIDE].reshape(len(best), -1)[:, :count])
        return [
            first + _peaks(_allowing_for_ends(curve, first, anchor.coarse.shape[1], len(coarse)))
            for curve, anchor in zip(curves, self._anchors, strict=True)
        ]


def _spectrum(anchor: Anchor) -> np.ndarray:
    """(frequencies, pairs of bands, speeds)"""
    pairs = (anchor.coarse / (2 * COARSE_SCALE)).astype(np.float32).view(np.complex64)
    return np.conj(scipy.fft.fft(pairs, _BLOCK, axis=1)).transpose(1, 2, 0).copy()


def _allowing_for_ends(curve: np.ndarray, first: int, width: int, total: int) -> np.ndarray:
    """An anchor that hangs over an end of the recording is judged by the part inside."""
    if first >= 0 and first + len(curve) + width <= total:
        return curve
    places = np.r_[first:0, max(first, 0, total - width + 1) : first + len(curve)].astype(int)
    places = places[places < first + len(curve)]
    inside = (np.minimum(places + width, total) - np.maximum(places, 0)) / width
    curve[places - first] /= np.maximum(inside, _LEAST_INSIDE)
    return curve


def _peaks(curve: np.ndarray) -> np.ndarray:
    padded = np.concatenate([[0], curve, [0]], dtype=np.float32)
    places = np.flatnonzero((curve > _FLOOR) & (curve > padded[:-2]) & (curve >= padded[2:]))
    heights = curve[places]
    lesser, few = np.sort(heights[heights < _SURE]), max(_FEWEST, len(curve) // _FRAMES_FOR_ONE)
    return places[heights >= (lesser[-few] if len(lesser) > few else 0)]
