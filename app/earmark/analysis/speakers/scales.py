"""Tells voices apart within one clip by Earmark's own networks, where there are no voiceprints."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from earmark.analysis.speakers.background import FRAMES_IN_STEP
from earmark.analysis.speakers.groups import Groups, piece_sums
from earmark.analysis.speakers.network import GRID
from earmark.analysis.speakers.pieces import Evidence
from earmark.analysis.vectors import unit

# How much a voice's vector varies within a piece in most recordings, and the pieces that this counts as.
_USUAL_SCATTER, _USUAL_PIECES = 0.09, 4
# The pieces that it takes to half trust in which directions it varies.
_SHRINKAGE = 60


@dataclass(frozen=True)
class Scales:
    """What counts as a difference in one recording. Down a telephone line, all voices lie close together.

    `voice` whitens how a vector varies within a piece, and `scatter` is how much it does. `centre` is the
    mean voice, and `colour` whitens MFCC.
    """

    WEIGHTS: ClassVar = {
        "voice distance": -2.47,
        "voice likeness": 1.78,
        "colour distance": -0.75,
        "scatter": -0.45,
        "shorter": -0.57,
        "longer": 0.01,
        "flow": 4.13,
        "heard apart": -2.04,
        "constant": 1.91,
    }

    voice: np.ndarray
    scatter: float
    centre: np.ndarray
    colour: np.ndarray

    @classmethod
    def measure(cls, pieces: np.ndarray, voice: np.ndarray, cepstra: np.ndarray) -> Self:
        """From each step's vector, and the MFCC of the steps that have one."""
        size, middles = voice.shape[1], pieces.sum(axis=1) // 2
        sums = np.cumsum(np.pad(voice, ((1, 0), (0, 0))), axis=0)
        early, late = sums[middles] - sums[pieces[:, 0]], sums[pieces[:, 1]] - sums[middles]
        seconds = (middles - pieces[:, 0]) / GRID.per_second
        strays = ((unit(early) - unit(late)) / np.sqrt(1 + 2 / seconds)[:, None])[seconds >= 0.4]
        scatter = ((strays**2).sum() + _USUAL_SCATTER * _USUAL_PIECES) / (len(strays) + _USUAL_PIECES)
        within = (size * strays.T @ strays + _SHRINKAGE * scatter * np.eye(size)) / (len(strays) + _SHRINKAGE)
        centre = seconds @ unit(early + late) / seconds.sum()
        return cls(
            _whitening(within), scatter, centre, _whitening(np.cov(cepstra.T) + 0.1 * np.eye(len(cepstra.T)))
        )

    def clues(self, groups: Groups, rows: np.ndarray) -> dict[str, np.ndarray | float]:
        voices, cepstra = np.hsplit(groups.vectors, [len(self.centre)])
        seconds = groups.seconds
        noise = 1 / seconds[rows, None] + 1 / seconds
        own = unit(unit(voices) - 0.5 * self.centre)
        colours = cepstra / (GRID.per_second * seconds[:, None]) @ self.colour
        return {
            "voice distance": np.log(_distances(unit(voices) @ self.voice, rows) / (noise + 1) + 0.05),
            "voice likeness": own[rows] @ own.T,
            "colour distance": np.log(_distances(colours, rows) / (noise + 0.5) + 0.1),
            "scatter": np.log(self.scatter),
            "shorter": np.log(groups.shorter(rows).clip(max=15)),
        }


def _whitening(covariance: np.ndarray) -> np.ndarray:
    return np.linalg.cholesky(np.linalg.inv(covariance))


def _distances(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return ((points[rows, None] - points) ** 2).sum(axis=2)


def measure_pieces(pieces: np.ndarray, evidence: Evidence, mfcc: np.ndarray) -> tuple[np.ndarray, Scales]:
    """Each piece's vector, which sums its steps' voices and then their MFCC."""
    steps = len(evidence.speech)
    frames = np.arange(FRAMES_IN_STEP * steps).clip(max=len(mfcc) - 1).reshape(steps, -1)
    cepstra, voice = mfcc[frames, 1:].mean(axis=1, dtype=np.float32), evidence.vectors(slice(None))
    scales = Scales.measure(pieces, voice, cepstra[evidence.speech])
    cepstra = (cepstra - cepstra[evidence.speech].mean(axis=0)) * evidence.alone[:, None]
    return piece_sums(pieces, np.hstack([voice, cepstra])), scales
