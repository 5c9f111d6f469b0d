"""From stretches of a recording's MFCC to the moments that ΔBIC compares."""

from collections.abc import Iterator

import numpy as np

from earmark.analysis import bic
from earmark.analysis.features.indexed import MFCC_BANDS
from earmark.analysis.features.slopes import bic_features

# Deltas reach this many frames to each side.
_REACH = 2
# Frames held at once, however long the piece.
_CHUNK = 20_000
# A point mark stands for this many frames around it.
_FEWEST_FRAMES = 10

# Frames this far below a piece's loud ones are pauses. c0 is √bands times the bands' mean level in dB.
_PAUSE_BELOW = 30 * np.sqrt(MFCC_BANDS)
# The frames at which a likeness covariance is shrunk half way.
_LIKENESS_PRIOR = 100


def piece_moments(mfcc: np.ndarray, frames: slice) -> np.ndarray:
    """Moments of the paper's 26 features over `frames`. Only a piece too short to fill them is shrunk."""
    stats = sum(map(bic.moments, _features(mfcc, _long_enough(frames, len(mfcc)))), np.zeros(()))
    return _shrunk(stats, bic.shrinkage(stats[0, 0], len(stats) - 1))


def timbre(mfcc: np.ndarray, frames: slice) -> np.ndarray:
    """Moments, scaled to one frame, that depend neither on a piece's length, its level, nor its pauses."""
    piece = mfcc[_long_enough(frames, len(mfcc))]
    piece = piece[:: 1 + len(piece) // _CHUNK].astype(np.float32)
    rank = len(piece) * 19 // 20
    piece = piece[piece[:, 0] >= np.partition(piece[:, 0], rank)[rank] - _PAUSE_BELOW]
    piece[:, 0] -= piece[:, 0].mean()
    return _shrunk(bic.moments(piece), _LIKENESS_PRIOR / (_LIKENESS_PRIOR + len(piece))) / len(piece)


def likeness(one: np.ndarray, others: np.ndarray) -> np.ndarray:
    """From 0 to 1, between timbres: the volume that each fills over the volume that both fill."""
    return np.exp(np.minimum(bic.delta_bic(one, others, weight=0), 0) / 2)


def _long_enough(frames: slice, length: int) -> slice:
    stop = min(frames.stop, length)
    if stop - frames.start >= _FEWEST_FRAMES:
        return slice(frames.start, stop)
    first = max(0, min((frames.start + stop - _FEWEST_FRAMES) // 2, length - _FEWEST_FRAMES))
    return slice(first, min(first + _FEWEST_FRAMES, length))


def _features(mfcc: np.ndarray, frames: slice) -> Iterator[np.ndarray]:
    for first in range(frames.start, frames.stop, _CHUNK):
        stop, start = min(first + _CHUNK, frames.stop), max(0, first - _REACH)
        yield bic_features(mfcc[start : stop + _REACH])[first - start : stop - start]


def _shrunk(stats: np.ndarray, shrink: float) -> np.ndarray:
    """Shrinking each piece, and not each pair, leaves the long pieces of a mixed set as published."""
    if shrink:
        scatter = stats[1:, 1:] - np.outer(stats[0, 1:], stats[0, 1:]) / stats[0, 0]
        np.fill_diagonal(scatter, 0)
        stats[1:, 1:] -= shrink * scatter
    return stats
