"""Finds the speech, and cuts it into pieces that each hold one voice."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from earmark.analysis.speakers.network import Hearing
from earmark.analysis.speakers.paths import best_path, bridged, runs
from earmark.analysis.speakers.windows import Votes
from earmark.analysis.vectors import unit

# Steps that are worked on together: ten minutes.
BLOCK = 15_000

_SPEECH_PENALTY = 8.0
_DETECTOR_SHARE = 0.8
_DETECTOR_BIAS = 0.8
# In steps.
_BREATH = 4
_SCRAP, _SHORTEST, _LONGEST = 8, 14, 60
_CHANGE_REACH = 25


@dataclass(frozen=True)
class Evidence:
    """All that is known of each step before anyone is named.

    `alone` is speech by one voice, and `change` is how unlike the voices before and after the step are.
    """

    hearing: Hearing
    votes: Votes
    speech: np.ndarray
    alone: np.ndarray
    change: np.ndarray

    def vectors(self, steps: slice) -> np.ndarray:
        return self.hearing.voice[steps].astype(np.float32) * self.alone[steps, None]

    def without(self, steps: np.ndarray) -> Self:
        """With no speech where this mask is set."""
        return replace(self, speech=self.speech & ~steps, alone=self.alone & ~steps)


def blocks(steps: int) -> list[slice]:
    edges = np.linspace(0, steps, -(-steps // BLOCK) + 1).astype(int).tolist()
    return [slice(first, stop) for first, stop in pairwise(edges)]


def voice_changes(hearing: Hearing) -> np.ndarray:
    """One minus the cosine between the second before each step and the second after it."""
    change, reach = np.zeros(len(hearing.speech), np.float32), _CHANGE_REACH
    for block in blocks(len(change)):
        spoken = block.start + np.flatnonzero(hearing.speech[block] > -1)
        sums = np.cumsum(
            np.pad(hearing.voice[spoken].astype(np.float32), ((reach + 1, reach), (0, 0))), axis=0
        )
        seconds = unit(sums[reach:] - sums[:-reach])
        change[spoken[1:]] = 1 - np.einsum("ij,ij->i", seconds[1 : len(spoken)], seconds[reach + 1 : -1])
    return change


def doubt(hearing: Hearing, change: np.ndarray) -> np.ndarray:
    """By step, how much the detector could add: at changes of voice in mid flow, and in doubtful speech."""
    flow = uniform_filter1d((hearing.speech > 0).astype(np.float32), 25)
    unsure = uniform_filter1d(np.exp(-np.abs(hearing.speech)), 50)
    return (change * flow) ** 3 + unsure**2


def gather(hearing: Hearing, votes: Votes, change: np.ndarray) -> Evidence:
    heard = np.clip(votes.speech, 0.003, 0.997)
    odds = np.clip(hearing.speech, -5, 5)
    odds += votes.covered * _DETECTOR_SHARE * (np.log(heard / (1 - heard)) + _DETECTOR_BIAS - odds)
    speech = best_path(np.c_[np.zeros_like(odds), odds], _SPEECH_PENALTY) == 1
    return Evidence(hearing, votes, speech, speech & (votes.overlap < 0.5), change)


def cut(evidence: Evidence, block: slice, known: np.ndarray) -> np.ndarray:
    """(pieces, 2) first and stop steps within the block. No piece crosses a change in `known`."""
    votes = evidence.votes.change[block]
    talk = bridged(evidence.alone[block].astype(np.int8), gap=_BREATH, nobody=0)
    turn = np.cumsum((votes > 0.3) & (votes == maximum_filter1d(votes, 15)))
    merit = evidence.change[block] + votes - 0.02 * np.clip(evidence.hearing.speech[block], -5, 5)
    firsts, stops = runs(talk * (1 + turn + np.cumsum(np.diff(known[block], prepend=0) != 0)))
    waiting = [(first, stop) for first, stop in zip(firsts, stops, strict=True) if talk[first]]
    pieces = []
    while waiting:
        first, stop = waiting.pop()
        if stop - first > _LONGEST:
            middle = first + _SHORTEST + int(merit[first + _SHORTEST : stop - _SHORTEST].argmax())
            waiting += [(first, middle), (middle, stop)]
        elif stop - first >= _SCRAP:
            pieces.append((first, stop))
    return np.array(sorted(pieces), np.intp).reshape(-1, 2)
