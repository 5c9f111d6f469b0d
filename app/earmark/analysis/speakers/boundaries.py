"""From each step's speaker to turns, with their edges placed on the index's frames of 10 ms."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from earmark.analysis.features.indexed import MFCC_GRID
from earmark.analysis.features.levels import INVERSE_DCT, to_decibels, to_power
from earmark.analysis.mixture import Mixture
from earmark.analysis.speakers.background import FRAMES_IN_STEP, Background
from earmark.analysis.speakers.network import GRID
from earmark.analysis.speakers.paths import NOBODY, runs, true_runs
from earmark.analysis.speakers.turns import Turn, confidence
from earmark.model import Span

# In steps.
SHORTEST_TURN = 3
# In frames: how far an edge may move, and how long a voice is too faint to measure as it starts and ends.
_REACH, _FAINT = 24, 3
# Each frame's evidence runs from -1 to 1. In those units: the cost of moving a frame, and the HMM's say.
_INERTIA, _INERTIA_IN_OVERLAP, _TRUST = 0.05, 0.5, 0.5
# A voice starts this share of the way up from the pause's level to its own, and at least so many decibels.
_RISE, _LEAST_RISE = 0.25, 3.0
_SURE_RATIO = 2.0
# From MFCC back to the bands' decibels, but for the lowest band, which holds rumble.
_TO_BANDS = INVERSE_DCT[:, 1:]


@dataclass(frozen=True)
class Labelling:
    """By step: the `first` speaker or sound, the `second` in an overlap, and the first's `margins` or NaN."""

    first: np.ndarray
    second: np.ndarray
    margins: np.ndarray


@dataclass(frozen=True)
class Frames:
    """A recording's MFCC, and a model of each label's."""

    mfcc: np.ndarray
    background: Background
    models: Mapping[int, Mixture]

    def levels(self, frames: np.ndarray) -> np.ndarray:
        """The decibels of (edges, frames)."""
        bands = (self.mfcc[column].astype(np.float32) @ _TO_BANDS for column in frames.T)
        return np.stack([to_decibels(to_power(own).sum(axis=1)) for own in bands], axis=1)

    def scores(self, labels: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """The log likelihoods of (edges, frames), each row under its own label's model."""
        scores = np.empty(frames.shape, np.float32)
        for label in np.unique(labels).tolist():
            rows = self.background.standardised(self.mfcc[frames[labels == label].ravel()])
            scores[labels == label] = self.models[label].log_likelihoods(rows).reshape(-1, frames.shape[1])
        return scores


def make_turns(labelling: Labelling, names: Mapping[int, str], sound: Frames) -> list[Turn]:
    """In order. A turn that never leads, being all under another's, is as doubtful as can be."""
    first, found = labelling.first, []
    for label in names:
        active = (first == label) | (labelling.second == label)
        found += [(label, start, stop) for start, stop in true_runs(active) if stop - start >= SHORTEST_TURN]
    if not found:
        return []
    labels, starts, stops = np.array(found).T
    edges = [
        _placed(first, sound, labels, steps, stops - starts, way) for steps, way in ((starts, 1), (stops, -1))
    ]
    placed = []
    for (label, start, stop), *frames in zip(found, *edges, strict=True):
        own = labelling.margins[start:stop][first[start:stop] == label]
        own = own[~np.isnan(own)]
        certainty = confidence(own, len(own) / GRID.per_second) if len(own) else 0.5
        placed.append(Turn(MFCC_GRID.span(*frames), names[label], certainty))
    turns: list[Turn] = []
    # Several labels may share a name.
    for turn in sorted(placed, key=lambda turn: (turn.name, turn.span)):
        if turns and turns[-1].name == turn.name and turns[-1].span.end >= turn.span.start:
            turn = _joined(turns.pop(), turn)
        turns.append(turn)
    return sorted(turns)


def _joined(earlier: Turn, later: Turn) -> Turn:
    """Of one speaker's two, whose edges have met."""
    longer = max(earlier, later, key=lambda turn: turn.span.length)
    return replace(longer, span=Span(earlier.span.start, max(earlier.span.end, later.span.end)))


def _placed(
    first: np.ndarray, sound: Frames, labels: np.ndarray, steps: np.ndarray, lengths: np.ndarray, way: int
) -> np.ndarray:
    """The frames of the edges at these steps, whose turns lie after them if `way` is 1, and before if -1.

    An edge goes where the level rises out of a pause, and where the turn's model gains on its neighbour's.
    """
    outside = steps - (way > 0)
    at_an_end, outside = (outside < 0) | (outside >= len(first)), outside.clip(0, len(first) - 1)
    others = np.where(at_an_end, NOBODY, first[outside])
    firsts, stops = runs(first)
    run = np.searchsorted(stops, outside, "right")
    room = np.where(at_an_end, 0, steps - firsts[run] if way > 0 else stops[run] - steps)

    moves = np.arange(-_REACH, _REACH + 1)
    frames = (FRAMES_IN_STEP * steps[:, None] + way * moves).clip(0, len(sound.mfcc) - 1)
    loud, beside = _above_pause(sound.levels(frames)), others != NOBODY
    ratios = sound.scores(labels[beside], frames[beside]) - sound.scores(others[beside], frames[beside])
    ratios = ratios.clip(-6, 6) / _SURE_RATIO
    ratios += _TRUST * np.sign(moves) - ratios.mean(axis=1, keepdims=True)
    heard = loud.clip(-1, 1)
    heard[beside] = np.minimum(heard[beside], ratios.clip(min=-1))
    # While another goes on talking, the level says nothing, and the models little.
    under = first[outside + way] == others
    costs = np.cumsum(heard, axis=1) - heard / 2
    costs += np.where(under & beside, _INERTIA_IN_OVERLAP, _INERTIA)[:, None] * np.abs(moves)

    # It may take up to half of the stretch on either side.
    halves = FRAMES_IN_STEP // 2 * np.c_[-room, lengths - 2]
    costs[(moves < halves[:, :1]) | (moves >= halves[:, 1:])] = np.inf
    best = costs.argmin(axis=1)
    # Only out of a pause does a voice start too faint to measure. Two that abut must not come to overlap.
    paused = ~beside | (loud[np.arange(len(best)), (best - 2 * _FAINT).clip(min=0)] < 0)
    return FRAMES_IN_STEP * steps + way * np.maximum(moves[best] - _FAINT * paused, halves[:, 0])


def _above_pause(levels: np.ndarray) -> np.ndarray:
    """Of (edges, frames) decibels that run from a pause into a voice: positive where the voice is heard."""
    quiet, loud = np.percentile(levels, [10, 90], axis=1, keepdims=True)
    rise = np.maximum(_RISE * (loud - quiet), _LEAST_RISE)
    return (levels - quiet - rise) / rise
