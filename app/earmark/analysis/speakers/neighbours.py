"""Finds, for each step of speech in a clip, the steps elsewhere that sound most like it.

A vowel is likest the same vowel in the same voice. So the parts of one voice are each other's neighbours as
often as chance has it, and two voices seldom are.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import maximum_filter1d

from earmark.analysis.features.levels import mel_decibels
from earmark.analysis.speakers.background import step_means
from earmark.analysis.speakers.network import spectral_shapes
from earmark.analysis.vectors import thinned, unit

_NEIGHBOURS = 6
# Steps as close as this are alike because they are one sound, so they are no neighbours.
_CLOSE = 10
_LEAST_STEPS = 2 * _CLOSE + _NEIGHBOURS + 2
# The steps around one that show it to be a replay, and their cosine with those around its original.
_CONTEXT, _REPLAY = np.arange(-9, 10, 3), 0.55
# Percent of the steps: those deepest in pauses tell of the room, and not of the voice.
_FAINT = 5
_MOST_CANDIDATES, _AT_ONCE = 3000, 512
# What a speaker gets from a step none of whose neighbours are theirs, as a share of what chance would give.
_FLOOR = 0.3


@dataclass(frozen=True)
class Neighbours:
    """Each of the `steps` has a row of `nearest` among the `candidates`. All three hold step numbers."""

    steps: np.ndarray
    candidates: np.ndarray
    nearest: np.ndarray

    @classmethod
    def find(cls, mel: np.ndarray, mfcc: np.ndarray, spoken: np.ndarray) -> Self:
        """From the index's arrays, for the steps in this mask. A moment of speech has no neighbours."""
        cepstra, steps = step_means(mfcc, len(spoken)), np.flatnonzero(spoken)
        if len(steps) >= _LEAST_STEPS:
            dips = (cepstra[:, 0] - maximum_filter1d(cepstra[:, 0], 25))[steps]
            steps = steps[(dips >= np.percentile(dips, _FAINT)) & ~_replayed(cepstra[:, 1:], steps)]
        if len(steps) < _LEAST_STEPS:
            return cls(steps[:0], steps[:0], np.zeros((0, _NEIGHBOURS), int))
        # The cepstra have the vocal tract's shape, and the spectra the pitch as well.
        spectra, _ = spectral_shapes(mel_decibels(mel[2 * steps + 1]))
        sounds = np.hstack([_evened(cepstra[steps, 1:], 0.5), _evened(spectra, 0.3)])
        candidates, theirs = thinned(steps, _MOST_CANDIDATES), thinned(sounds, _MOST_CANDIDATES)
        nearest = []
        for first in range(0, len(steps), _AT_ONCE):
            rows = slice(first, first + _AT_ONCE)
            unlike = np.where(np.abs(steps[rows, None] - candidates) > _CLOSE, -sounds[rows] @ theirs.T, 9)
            nearest.append(candidates[np.argpartition(unlike, _NEIGHBOURS)[:, :_NEIGHBOURS]])
        return cls(steps, candidates, np.concatenate(nearest))

    def links(self, labels: np.ndarray, count: int) -> np.ndarray:
        """(2, labels, labels), in steps: how often two labels are neighbours, and how often by chance."""
        own = (labels[self.steps, None] == np.arange(count)).astype(np.float32)
        links = own.T @ np.stack(self._shares(labels, np.arange(count)))
        return (links + links.mT) / 2

    def support(self, labels: np.ndarray, cast: np.ndarray) -> np.ndarray:
        """(all steps, cast): the log of each speaker's share of a step's neighbours, over that by chance."""
        met, expected = self._shares(labels, cast)
        support = np.zeros((len(labels), len(cast)), np.float32)
        support[self.steps] = np.log(met / (expected + 10 / max(1, len(self.candidates))) + _FLOOR)
        return support

    def _shares(self, labels: np.ndarray, cast: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(steps, cast) twice: each label's share of a step's neighbours, and of all that could have been."""
        members = (labels[:, None] == cast).astype(np.float32)
        before = np.cumsum(np.pad(members[self.candidates], ((1, 0), (0, 0))), axis=0)
        firsts, stops = np.searchsorted(self.candidates, [self.steps - _CLOSE, self.steps + _CLOSE + 1])
        possible = before[-1] - before[stops] + before[firsts]
        others = (len(self.candidates) - (stops - firsts)).astype(np.float32)
        return members[self.nearest].mean(axis=1), possible / others[:, None]


def _replayed(cepstra: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Which of these steps air again what aired before. Their copies would be all their neighbours."""
    around = (steps[:, None] + _CONTEXT).clip(0, len(cepstra) - 1)
    phrases = unit(_evened(cepstra[around.ravel()], 0.5).reshape(len(steps), -1))
    replayed = []
    for first in range(0, len(steps), _AT_ONCE):
        rows, earlier = slice(first, first + _AT_ONCE), slice(first + _AT_ONCE)
        alike = phrases[rows] @ phrases[earlier].T > _REPLAY
        replayed.append((alike & (steps[rows, None] - steps[earlier] > _CLOSE)).any(axis=1))
    return np.concatenate(replayed)


def _evened(rows: np.ndarray, power: float) -> np.ndarray:
    """Unit vectors, with the spread along each main axis divided by this power of its variance."""
    rows = rows - rows.mean(axis=0)
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    return unit(rows @ (axes * (variances + 0.05 * variances.mean() + 1e-3) ** -power))
