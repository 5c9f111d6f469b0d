"""Groups the pieces of a short recording, where most voices have only seconds to be known by.

The odds that two groups are one voice are a logistic regression, which `tests/training/merging.py` fits.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from earmark.analysis.speakers.auditions import AUDITIONED, ODDS, link_by_auditions
from earmark.analysis.speakers.background import FRAMES_IN_STEP
from earmark.analysis.speakers.groups import (
    FLOW,
    Given,
    Groups,
    agglomerate,
    all_margins,
    by_step,
    from_pieces,
    renumbered,
    speaker_numbers,
)
from earmark.analysis.speakers.network import GRID
from earmark.analysis.speakers.paths import NOBODY
from earmark.analysis.speakers.pieces import Evidence, cut, unit
from earmark.analysis.speakers.windows import Listener
from earmark.model import Job

# In steps: four minutes.
LONGEST_CLIP = 6000
# Of each of `Scales.clues`.
WEIGHTS = {
    "voice distance": -1.8,
    "voice likeness": 3.74,
    "colour distance": -0.75,
    "scatter": 3.9,
    "shorter": -0.7,
    "longer": -0.39,
    "flow": 4.77,
    "heard apart": -2.6,
    "audition": 0.1,
    "constant": 9.59,
}

# Log odds: of merging before any audition, of the least likely pair to get one, and for having an example.
_SURE, _DOUBT, _EXPECTED = 2.5, -3.0, 1.0
_AUDITIONS = 24
# Kinds of link, after `FLOW` and before those of auditions.
_TOGETHER, _APART, _KINDS = 1, 2, 5
# How much a voice's vector varies within a piece in most recordings, and the pieces that this counts as.
_USUAL_SCATTER, _USUAL_PIECES = 0.09, 4
# The pieces that it takes to half trust in which directions it varies.
_SHRINKAGE = 60
_LEAST_SECONDS = 1.2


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
            # The detector leans towards hearing one voice.
            "audition": (links[ODDS] - 2 * links[AUDITIONED]) / (links[AUDITIONED] + 0.5),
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


def sure_groups(
    evidence: Evidence, mfcc: np.ndarray, known: np.ndarray, listener: Listener | None, job: Job
) -> tuple[np.ndarray, Groups, Scales] | None:
    """Each step's group once all that is surely one voice is merged, with the doubtful pairs auditioned."""
    count, whole = len(known), slice(0, len(known))
    if not len(pieces := cut(evidence, whole, known)):
        return None
    frames = np.arange(FRAMES_IN_STEP * count).clip(max=len(mfcc) - 1).reshape(count, -1)
    cepstra, voice = mfcc[frames, 1:].mean(axis=1, dtype=np.float32), evidence.vectors(whole)
    scales = Scales.measure(pieces, voice, cepstra[evidence.speech])
    cepstra = (cepstra - cepstra[evidence.speech].mean(axis=0)) * evidence.alone[:, None]
    groups = from_pieces(pieces, np.hstack([voice, cepstra]), known, kinds=_KINDS)
    _link_by_windows(groups, pieces, evidence)
    homes, groups = agglomerate(groups, scales.odds, above=_SURE)
    labels = by_step(pieces, homes, count)
    if listener:
        margins = all_margins(groups, scales.odds)
        merits = np.where(margins > _DOUBT, margins.clip(max=1), -np.inf)
        link_by_auditions(groups, labels, listener, merits, most=_AUDITIONS, job=job)
    return labels, groups, scales


def _link_by_windows(groups: Groups, pieces: np.ndarray, evidence: Evidence) -> None:
    """In seconds squared, how much the detector's windows hear two pieces as one voice, and as two."""
    for window, share in zip(evidence.votes.windows, evidence.votes.shares, strict=True):
        heard = np.cumsum(np.pad(window.alone * np.sqrt(share)[:, None], ((1, 0), (0, 0))), axis=0)
        inside = (pieces - window.first).clip(0, len(share))
        voices = (heard[inside[:, 1]] - heard[inside[:, 0]]) / GRID.per_second
        groups.links[_TOGETHER] += (together := voices @ voices.T)
        groups.links[_APART] += np.outer(voices.sum(axis=1), voices.sum(axis=1)) - together


def group_clip(
    evidence: Evidence, mfcc: np.ndarray, given: Given, listener: Listener | None, job: Job
) -> np.ndarray:
    """A speaker or `NOBODY` for each step."""
    job.progress(0, "Grouping the voices")
    if not (found := sure_groups(evidence, mfcc, given.known, listener, job)):
        return given.known.copy()
    labels, groups, scales = found
    homes, groups = agglomerate(groups, scales.odds, fewest=given.wanted)
    least = min(_LEAST_SECONDS, *np.sort(groups.seconds)[-given.wanted :])
    return renumbered(labels, speaker_numbers(groups, groups.seconds >= least, given.named)[homes])
