"""Cepstra with their slopes, which are what Biatov's ΔBIC compares."""

import numpy as np

CEPSTRA = 13
DIMENSIONS = 2 * CEPSTRA


def slopes(padded: np.ndarray) -> np.ndarray:
    """Over ±2 frames, for all the frames but the two at each end."""
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10


def bic_features(mfcc: np.ndarray) -> np.ndarray:
    """(frames, 26): c0 to c12 and their slopes, with the end frames repeated."""
    padded = mfcc[:, :CEPSTRA].take(np.arange(-2, len(mfcc) + 2), axis=0, mode="clip").astype(np.float32)
    return np.concatenate([padded[2:-2], slopes(padded)], axis=1)
