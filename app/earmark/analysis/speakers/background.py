"""A mixture of all of one recording's sound, from which each speaker's own is adapted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from earmark.analysis.mixture import Mixture, fit_mixture

FRAMES_IN_STEP = 4

_COMPONENTS = 32
_RELEVANCE = 16.0


@dataclass(frozen=True)
class Background:
    """A mixture of all the recording's sound, over standardised MFCC."""

    mixture: Mixture
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, mfcc: np.ndarray) -> Self:
        sample = mfcc[:: max(1, len(mfcc) // 20_000)].astype(np.float32)
        centre, scale = sample.mean(axis=0), sample.std(axis=0) + 1e-3
        return cls(fit_mixture((sample - centre) / scale, _COMPONENTS, iterations=4), centre, scale)

    def frames(self, mfcc: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Two standardised frames for each step."""
        rows = (FRAMES_IN_STEP * steps[:, None] + (1, 3)).ravel().clip(max=len(mfcc) - 1)
        return self.standardised(mfcc[rows])

    def standardised(self, rows: np.ndarray) -> np.ndarray:
        return (rows.astype(np.float32) - self.centre) / self.scale

    def adapted(self, frames: np.ndarray) -> Mixture:
        return self.mixture.adapted(*self.mixture.statistics(frames), relevance=_RELEVANCE)


def step_means(mfcc: np.ndarray, steps: int) -> np.ndarray:
    """(steps, coefficients)"""
    frames = np.arange(FRAMES_IN_STEP * steps).clip(max=len(mfcc) - 1).reshape(steps, -1)
    return mfcc[frames].mean(axis=1, dtype=np.float32)


def step_likelihoods(mixture: Mixture, frames: np.ndarray) -> np.ndarray:
    return mixture.log_likelihoods(frames).reshape(-1, 2).mean(axis=1)
