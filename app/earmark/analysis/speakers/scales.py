"""Tells voices apart within one clip by Earmark's own networks, where there are no voiceprints."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from earmark.analysis.speakers.groups import Groups, piece_sums
from earmark.analysis.speakers.network import GRID
from earmark.analysis.vectors import unit

# How much a voice's vector varies within a piece in most recordings, and the pieces that this counts as.
_USUAL_SCATTER, _USUAL_PIECES = 0.09, 4
# The pieces that it takes to half trust in which directions it varies.
_SHRINKAGE = 60
# The least, usual and most seconds of talk that the weights were fitted on.
_LEAST_TALK, _USUAL_TALK, _MOST_TALK = 10, 36, 90


@dataclass(frozen=True)
class Scales:
    """What counts as a difference in one recording. Down a telephone line, all voices lie close together.

    `voice` whitens how a vector varies within a piece. `talk` is the log of the seconds said over the usual.
    """

    WEIGHTS: ClassVar = {
        "voice distance": -2.49,
        "talk": -1.08,
        "shorter, squared": -0.52,
        "shorter": 0.99,
        "longer": 0.23,
        "flow": 2.63,
        "heard apart": -2.48,
        "neighbours": 1.51,
        "neighbours, beside their own": 0.96,
        "constant": 3.39,
    }

    voice: np.ndarray
    talk: float

    @classmethod
    def measure(cls, pieces: np.ndarray, voice: np.ndarray) -> Self:
        """From each step's vector."""
        size, middles = voice.shape[1], pieces.sum(axis=1) // 2
        halves = np.r_[np.c_[pieces[:, 0], middles], np.c_[middles, pieces[:, 1]]]
        early, late = np.split(piece_sums(halves, voice), 2)
        seconds = (middles - pieces[:, 0]) / GRID.per_second
        strays = ((unit(early) - unit(late)) / np.sqrt(1 + 2 / seconds)[:, None])[seconds >= 0.4]
        scatter = ((strays**2).sum() + _USUAL_SCATTER * _USUAL_PIECES) / (len(strays) + _USUAL_PIECES)
        within = (size * strays.T @ strays + _SHRINKAGE * scatter * np.eye(size)) / (len(strays) + _SHRINKAGE)
        talk = np.log(np.clip(2 * seconds.sum(), _LEAST_TALK, _MOST_TALK) / _USUAL_TALK)
        return cls(np.linalg.cholesky(np.linalg.inv(within)), talk)

    def clues(self, groups: Groups, rows: np.ndarray) -> dict[str, np.ndarray | float]:
        points, seconds = unit(groups.vectors) @ self.voice, groups.seconds
        distances = ((points[rows, None] - points) ** 2).sum(axis=2)
        return {
            "voice distance": np.log(distances / (1 / seconds[rows, None] + 1 / seconds + 1) + 0.05),
            "talk": self.talk,
            "shorter, squared": groups.log_shorter(rows) ** 2,
        }
