"""Groups the pieces of a short recording, where most voices have only seconds to be known by.

The odds that two groups are one voice are a logistic regression, which `tests/training/merging.py` fits.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from earmark.analysis.speakers.background import FRAMES_IN_STEP
from earmark.analysis.speakers.groups import (
    FLOW,
    Given,
    Groups,
    agglomerate,
    by_step,
    from_pieces,
    speaker_numbers,
)
from earmark.analysis.speakers.network import GRID
from earmark.analysis.speakers.paths import NOBODY
from earmark.analysis.speakers.pieces import Evidence, cut, unit
from earmark.analysis.speakers.windows import Votes
from earmark.model import Job

# In steps: two and a half minutes. Past that, the grouping of `programmes` does better.
LONGEST_CLIP = 3750
# Of each of `Scales.clues`.
WEIGHTS = {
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

# Log odds for having an example, and so being known to be there.
_EXPECTED = 0.5
# Kinds of link, after `FLOW`.
_TOGETHER, _APART, _KINDS = range(1, 4)
# How much a voice's vector varies within a piece in most recordings, and the pieces that this counts as.
_USUAL_SCATTER, _USUAL_PIECES = 0.09, 4
# The pieces that it takes to half trust in which directions it varies.
_SHRINKAGE = 60
_LEAST_SECONDS = 1.8


@dataclass(frozen=True)
class Scales:
    """What counts as a difference in one recording. Down a telephone line, all voices lie close together.

    `voice` whitens how a vector varies within a piece, and `scatter` is how much it does. `centre` is the
    mean voice, and `colour` whitens MFCC.
    """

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
        """Each is (rows, groups), or one number for all."""
        voices, cepstra = np.hsplit(groups.vectors, [len(self.centre)])
        seconds, links = groups.seconds, groups.links[:, rows]
        shorter, longer = np.minimum.outer(seconds[rows], seconds), np.maximum.outer(seconds[rows], seconds)
        noise = 1 / shorter + 1 / longer
        own = unit(unit(voices) - 0.5 * self.centre)
        colours = cepstra / (GRID.per_second * seconds[:, None]) @ self.colour
        return {
            "voice distance": np.log(_distances(unit(voices) @ self.voice, rows) / (noise + 1) + 0.05),
            "voice likeness": own[rows] @ own.T,
            "colour distance": np.log(_distances(colours, rows) / (noise + 0.5) + 0.1),
            "scatter": np.log(self.scatter),
            "shorter": np.log(shorter.clip(max=15)),
            "longer": np.log(longer.clip(max=30)),
            "flow": links[FLOW] / (shorter + 1),
            "heard apart": links[_APART] / (links[_TOGETHER] + links[_APART] + 2),
            "constant": 1.0,
        }

    def odds(self, groups: Groups, rows: np.ndarray) -> np.ndarray:
        named = groups.names != NOBODY
        odds = sum(WEIGHTS[name] * clue for name, clue in self.clues(groups, rows).items())
        return odds + _EXPECTED * (named[rows, None] | named)


def _whitening(covariance: np.ndarray) -> np.ndarray:
    return np.linalg.cholesky(np.linalg.inv(covariance))


def _distances(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return ((points[rows, None] - points) ** 2).sum(axis=2)


def describe(
    pieces: np.ndarray, evidence: Evidence, mfcc: np.ndarray, known: np.ndarray
) -> tuple[Groups, Scales]:
    """Each piece as a group, whose vector sums its steps' voices and then their MFCC."""
    frames = np.arange(FRAMES_IN_STEP * len(known)).clip(max=len(mfcc) - 1).reshape(len(known), -1)
    cepstra, voice = mfcc[frames, 1:].mean(axis=1, dtype=np.float32), evidence.vectors(slice(None))
    scales = Scales.measure(pieces, voice, cepstra[evidence.speech])
    cepstra = (cepstra - cepstra[evidence.speech].mean(axis=0)) * evidence.alone[:, None]
    groups = from_pieces(pieces, np.hstack([voice, cepstra]), known, kinds=_KINDS)
    _link_by_windows(groups, by_step(pieces, np.arange(len(pieces)), len(known)), evidence.votes)
    return groups, scales


def _link_by_windows(groups: Groups, labels: np.ndarray, votes: Votes) -> None:
    """In seconds squared, how much the detector's windows hear two groups as one voice, and as two."""
    for window, share in zip(votes.windows, votes.shares, strict=True):
        present = np.setdiff1d(own := labels[window.steps], [NOBODY])
        voices = (present[:, None] == own) * np.sqrt(share) @ window.alone / GRID.per_second
        together, pairs = voices @ voices.T, np.ix_(present, present)
        groups.links[_TOGETHER][pairs] += together
        groups.links[_APART][pairs] += np.outer(voices.sum(axis=1), voices.sum(axis=1)) - together


def group_clip(evidence: Evidence, mfcc: np.ndarray, given: Given, job: Job) -> np.ndarray:
    """A speaker or `NOBODY` for each step."""
    job.progress(0, "Grouping the voices")
    if not len(pieces := cut(evidence, slice(0, len(given.known)), given.known)):
        return given.known.copy()
    groups, scales = describe(pieces, evidence, mfcc, given.known)
    homes, groups = agglomerate(groups, scales.odds, fewest=given.wanted)
    least = min(_LEAST_SECONDS, *np.sort(groups.seconds)[-given.wanted :])
    numbers = speaker_numbers(groups, groups.seconds >= least, given.named)
    return by_step(pieces, numbers[homes], len(given.known))
