"""What the pretrained detector hears in windows of 10 s: speech, overlap, and up to three voices in each.

Its voices are numbered afresh in every window, so they tell only which moments go together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from earmark.analysis.speakers.network import GRID
from earmark.analysis.threads import spread
from earmark.model import Job, Span

WINDOW = round(10 * GRID.per_second)
# Its seven outputs are nobody, A, B, C, AB, AC and BC.
_MEMBERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32)
# Its frames are so many samples apart.
HOP = 270
_FIRST_SECONDS, _HOP_SECONDS = 495.5 / 16_000, HOP / 16_000
_CLOSEST = 50
_SHORTEST = 50
_BATCH = 4
_CHANGE_REACH = 6


class Listener(Protocol):
    """The detector, and the sound of one recording. Safe to share between threads."""

    def read(self, spans: Sequence[Span]) -> list[np.ndarray]:
        """Mono samples at 16 kHz."""

    def logits(self, samples: np.ndarray) -> np.ndarray:
        """(excerpts, frames, 7) from (excerpts, samples)."""


@dataclass(frozen=True)
class Window:
    """The (steps, 7) probabilities of the detector's outputs, from step `first` on."""

    first: int
    outputs: np.ndarray

    @classmethod
    def from_logits(cls, first: int, logits: np.ndarray, steps: int) -> "Window":
        """From the detector's own frames, in a recording of so many steps."""
        seconds = (np.arange(min(WINDOW, steps - first)) + 0.5) / GRID.per_second
        frames = np.rint((seconds - _FIRST_SECONDS) / _HOP_SECONDS).astype(int).clip(0, len(logits) - 1)
        return cls(first, np.exp(logits[frames]))

    @property
    def steps(self) -> slice:
        return slice(self.first, self.first + len(self.outputs))

    @property
    def alone(self) -> np.ndarray:
        """(steps, 3): the chance that only this voice is heard."""
        return self.outputs[:, 1:4]

    @property
    def active(self) -> np.ndarray:
        return self.outputs @ _MEMBERS


@dataclass(frozen=True)
class Votes:
    """The windows, and their means by step. `shares` has the weight of each window's steps in those means."""

    windows: Sequence[Window]
    shares: Sequence[np.ndarray]
    covered: np.ndarray
    speech: np.ndarray
    overlap: np.ndarray
    change: np.ndarray

    def within(self, steps: slice) -> Iterator[tuple[Window, np.ndarray]]:
        """The windows that touch these steps, with their shares."""
        for window, share in zip(self.windows, self.shares, strict=True):
            if steps.start - WINDOW < window.first < steps.stop:
                yield window, share


def at_one_level(samples: np.ndarray) -> np.ndarray:
    return samples * np.float32(0.05 / (samples.std() + 1e-5))


def listen(listener: Listener, firsts: Sequence[int], steps: int, job: Job) -> list[Window]:
    """The windows that start at these steps, which are in order, in a recording of so many."""
    length = min(WINDOW, max(steps, _SHORTEST))

    def batch(number: int) -> list[Window]:
        job.progress(number / len(firsts), "Detecting speech and overlap")
        own = firsts[number : number + _BATCH]
        sound = listener.read([GRID.span(first, first + length) for first in own])
        logits = listener.logits(np.stack([at_one_level(samples) for samples in sound]))
        return [Window.from_logits(first, rows, steps) for first, rows in zip(own, logits, strict=True)]

    return [window for windows in spread(batch, range(0, len(firsts), _BATCH)) for window in windows]


def count_votes(windows: Sequence[Window], steps: int) -> Votes:
    # A window knows least at its edges.
    taper = np.hamming(WINDOW).astype(np.float32)
    total, speech, overlap, change = np.zeros((4, steps), np.float32)
    for window in windows:
        total[window.steps] += taper[: len(window.outputs)]
    shares = [taper[: len(window.outputs)] / total[window.steps] for window in windows]
    for window, share in zip(windows, shares, strict=True):
        speech[window.steps] += share * (1 - window.outputs[:, 0])
        overlap[window.steps] += share * window.outputs[:, 4:].sum(axis=1)
        change[window.steps] += share * _changes(window.alone)
    return Votes(windows, shares, total > 0, speech, overlap, change)


def _changes(alone: np.ndarray) -> np.ndarray:
    """By step, the chance that the voices heard just before and just after it differ."""
    sums = np.cumsum(np.pad(alone, ((_CHANGE_REACH + 1, _CHANGE_REACH), (0, 0))), axis=0)
    means = (sums[_CHANGE_REACH:] - sums[:-_CHANGE_REACH]) / _CHANGE_REACH
    before, after = means[: len(alone)], means[_CHANGE_REACH : _CHANGE_REACH + len(alone)]
    return (before.sum(axis=1) * after.sum(axis=1) - (before * after).sum(axis=1)) / (
        np.maximum(before.sum(axis=1), 0.5) * np.maximum(after.sum(axis=1), 0.5)
    )


def place_windows(doubt: np.ndarray, budget: int) -> list[int]:
    """The first steps of at most `budget` windows: all over if they suffice, else where `doubt` is most."""
    last = max(0, len(doubt) - WINDOW)
    if last <= (budget - 1) * WINDOW:
        count = min(budget, -(-last // _CLOSEST) + 1)
        return np.linspace(0, last, count).round().astype(int).tolist()
    hop = WINDOW // 10
    cells = np.add.reduceat(doubt, np.arange(0, len(doubt), hop))
    worth = np.correlate(cells, np.hanning(12)[1:-1])[: last // hop + 1]
    firsts: list[int] = []
    taken = np.zeros(len(worth), bool)
    for cell in np.argsort(-worth).tolist():
        if not taken[cell] and len(firsts) < budget:
            firsts.append(cell * hop)
            taken[max(0, cell - 8) : cell + 9] = True
    return sorted(firsts)
