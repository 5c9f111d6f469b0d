"""What every method of segmentation gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from earmark.model import SECOND, FrameGrid, Span


@dataclass(frozen=True, order=True)
class Turn:
    """`confidence` runs from 0 to 1. At one half, another speaker would fit as well."""

    span: Span
    name: str
    confidence: float = 1.0


@dataclass(frozen=True)
class Segmentation:
    """The `turns` in order, and why they came out so.

    `likelihoods` has a curve on `grid` for each name: a log ratio, higher where that speaker fits better, and
    NaN where it was not scored. `unsmoothed` has the published method's labels before its filter.
    `detected` is the share of the recording that the speech and overlap detector heard, and `printed` is
    whether voiceprints told the voices apart.
    """

    turns: Sequence[Turn] = ()
    likelihoods: Mapping[str, np.ndarray] = field(default_factory=dict)
    grid: FrameGrid = field(default_factory=lambda: FrameGrid(SECOND))
    unsmoothed: Sequence[Turn] = ()
    detected: float = 0.0
    printed: bool = False

    @cached_property
    def signatures(self) -> np.ndarray:
        starts = np.array([turn.span.start for turn in self.turns], np.int64)
        return sign_turns(starts, np.array([turn.confidence for turn in self.turns]))

    def share_of(self, signatures: np.ndarray) -> float:
        """How many of these turns are its own, from 0 to 1."""
        return float(np.isin(signatures, self.signatures).sum() / max(1, len(signatures)))


def sign_turns(starts: np.ndarray, confidences: np.ndarray) -> np.ndarray:
    """A number for each turn that outlives a new name, and that another run's turn hardly ever has."""
    return starts * 1001 + np.rint(1000 * confidences).astype(np.int64)


def confidence(margins: np.ndarray, seconds: float) -> float:
    """From a turn's log ratios to its nearest rival. A few seconds are as telling as many."""
    return round(float(0.5 + 0.5 * np.tanh(margins.mean() * np.sqrt(min(seconds, 4.0)) / 2)), 3)
