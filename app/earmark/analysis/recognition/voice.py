"""A clip as the way its loud frames pull at the means of a background mixture, which tells voices apart."""

from collections.abc import Sequence

import numpy as np

from earmark.analysis.features import indexed
from earmark.analysis.features.indexed import MFCC_BANDS
from earmark.analysis.features.slopes import slopes
from earmark.analysis.mixture import Mixture, fit_mixture

WIDTH = 2 * indexed.MFCC_COUNT
_COMPONENTS = 128
_SAMPLE_FRAMES = 20_000
_LOUD_WITHIN_DB = 28
_BATCH = 24


def loud_frames(mfcc: np.ndarray) -> np.ndarray:
    """(frames, WIDTH): the loud frames less their mean, which is the microphone's, and its slope."""
    padded = mfcc.take(np.arange(-2, len(mfcc) + 2), axis=0, mode="clip").astype(np.float32)
    levels = padded[2:-2, 0] / np.sqrt(MFCC_BANDS)
    loud = np.flatnonzero(levels >= np.sort(levels)[len(levels) * 19 // 20] - _LOUD_WITHIN_DB)
    frames = padded[2 + loud]
    # Both halves come to a spread of about one.
    return np.hstack([(frames - frames.mean(axis=0)) / 10, slopes(padded)[loud] / 3])


def fit_background(clips: Sequence[np.ndarray]) -> Mixture:
    step = 1 + sum(map(len, clips)) // _SAMPLE_FRAMES
    return fit_mixture(np.concatenate([frames[::step] for frames in clips]), _COMPONENTS, iterations=4)


def supervectors(background: Mixture, clips: Sequence[np.ndarray]) -> np.ndarray:
    """(clips, components * WIDTH): each mean's shift, in standard errors."""
    vectors = np.empty((len(clips), *background.means.shape), np.float32)
    means, precision = background.means.astype(np.float32), background.variances.astype(np.float32) ** -0.5
    for first in range(0, len(clips), _BATCH):
        batch, sums = clips[first : first + _BATCH], vectors[first : first + _BATCH]
        bounds = np.cumsum([0, *map(len, batch)])
        shares = background.posteriors(np.concatenate(batch))
        for frames, own, total in zip(batch, np.split(shares, bounds[1:-1]), sums, strict=True):
            np.matmul(own.T, frames, out=total)
        counts = np.add.reduceat(shares, bounds[:-1])[..., None]
        sums -= counts * means
        sums *= precision
        sums /= np.sqrt(counts + 4)
    return vectors.reshape(len(clips), -1)
