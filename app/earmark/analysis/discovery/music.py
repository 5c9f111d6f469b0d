"""Finds the pieces of music within which bars repeat, so that all those bars count as one occasion."""

from collections import defaultdict

import numpy as np
from scipy.ndimage import uniform_filter1d

from earmark.analysis.discovery.collection import PER_SECOND, Collection
from earmark.analysis.discovery.pairs import NEAR, SHORTEST, Pairs, best_in_step
from earmark.analysis.discovery.prints import levels, peaks
from earmark.analysis.features.indexed import MEL_STEP_DB
from earmark.analysis.vectors import unit

# The sound's texture is judged from every fifth frame, over two or three seconds at a time.
_STEP = 5
_ROWS_A_SECOND = PER_SECOND // _STEP
_LEAST_TALK = 3.5
_LEAST_KINSHIP = 0.55
_FURTHEST_TIMBRE_DB = 5.0
_LONGEST_BAR = 8 * PER_SECOND
_LONGEST_BRIDGE = 30 * PER_SECOND


class Pieces:
    """Sorted, separate (first, stop) frames of music that repeats itself."""

    def __init__(self, collection: Collection, pairs: Pairs) -> None:
        numbers = collection.recordings(pairs.spans)
        near = (numbers[:, 0] == numbers[:, 1]) & (pairs.lags < NEAR)
        found = [np.zeros((1, 2), np.int64)]
        for number in np.unique(numbers[near, 0]).tolist():
            first = collection.firsts[number]
            own = pairs.spans[near & (numbers[:, 0] == number)]
            found.append(_pieces(collection.mel_of(number), own - first) + first)
        self.spans = np.concatenate(found)

    def occasions(self, spans: np.ndarray) -> np.ndarray:
        """A number for each span: positive, and shared within a piece, or else negative and its own."""
        middles = spans.sum(axis=-1) // 2
        pieces = np.searchsorted(self.spans[:, 0], middles, "right") - 1
        return np.where(middles < self.spans[pieces, 1], pieces, -middles)


def whole_plays(prints: np.ndarray, pairs: Pairs, pieces: Pieces) -> Pairs:
    """The pairs, and one more for any two pieces that they link, which has the two in step from start to end.

    Where music loops, a bar pairs with so many others that the whole may miss its pair with the whole.
    """
    occasions = pieces.occasions(pairs.spans)
    bars: defaultdict[int, set[int]] = defaultdict(set)
    longest: dict[tuple[int, int], int] = {}
    for row in np.argsort(pairs.lengths, kind="stable").tolist():
        one, other = occasions[row].tolist()
        if one == other:
            bars[one].add(int(pairs.spans[row, 1, 0] - pairs.spans[row, 0, 0]))
        elif min(one, other) > 0:
            longest[one, other] = row
    found = [pairs]
    for (one, other), row in longest.items():
        found.append(
            best_in_step(prints, pairs.spans[row], np.array(sorted(bars[one] | bars[other])[:8], int))
        )
    joined = Pairs(*map(np.concatenate, zip(*found, strict=True)))
    return joined.take(joined.lengths >= SHORTEST // 2)


def _pieces(mel: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    texture = _Texture(mel)
    pieces: list[list[int]] = []
    for (first, stop), (again, last) in sorted(pairs.tolist()):
        if (pieces and last <= pieces[-1][1]) or not texture.is_one_piece(first, stop, again):
            continue
        if pieces and first - pieces[-1][1] < _LONGEST_BRIDGE and texture.is_unbroken(pieces[-1][1], first):
            pieces[-1][1] = last
        else:
            pieces.append([first, last])
    return np.array(pieces, np.int64).reshape(-1, 2)


class _Texture:
    """What each second of a recording is like."""

    def __init__(self, mel: np.ndarray) -> None:
        seconds = len(mel) // PER_SECOND + 1
        rows = mel.take(np.arange(seconds * _ROWS_A_SECOND + 2) * _STEP, axis=0, mode="clip")
        level = levels(rows)
        frames = peaks(rows, level)
        frames = unit(frames - frames.mean(axis=1, keepdims=True))

        def by_second(values: np.ndarray) -> np.ndarray:
            return values[: seconds * _ROWS_A_SECOND].reshape(seconds, _ROWS_A_SECOND, -1)

        # Talk rises and falls with its syllables, and holds no pitch for a fifth of a second.
        unrest = by_second(np.abs(np.diff(level)) * MEL_STEP_DB).mean(axis=(1, 2))
        held = by_second(np.einsum("ij,ij->i", frames[2:], frames[:-2])).mean(axis=(1, 2))
        self._talk = uniform_filter1d(unrest - 12 * held, 3) > _LEAST_TALK
        self._silence = by_second(level).max(axis=(1, 2)) < np.percentile(level, 90) - 40 / MEL_STEP_DB
        self._notes = unit(by_second(frames).mean(axis=1))
        self._timbre = (
            by_second(rows[:, :84]).reshape(seconds, _ROWS_A_SECOND, 12, 7).mean(axis=(1, 3)) * MEL_STEP_DB
        )

    def is_unbroken(self, first: int, stop: int) -> bool:
        """Whether there is no talk or silence to speak of between two frames."""
        between = slice(-(-first // PER_SECOND), stop // PER_SECOND)
        breaks = self._talk[between] | self._silence[between]
        return len(breaks) == 0 or breaks.sum() < min(4, len(breaks) / 2)

    def is_one_piece(self, first: int, stop: int, again: int) -> bool:
        """Whether a stretch, and what follows until it comes `again`, is all the same music."""
        own = slice(round(first / PER_SECOND), max(round(first / PER_SECOND) + 1, round(stop / PER_SECOND)))
        if stop - first > _LONGEST_BAR and self._talk[own].mean() > 0.5:
            return False
        if again - stop < 1.5 * PER_SECOND:
            return True
        if not self.is_unbroken(stop, again):
            return False
        # A bar has the notes or the timbre of the music around it. A jingle between songs has neither.
        between = slice(min(own.stop, again // PER_SECOND - 1), again // PER_SECOND)
        kinship = self._notes[between] @ unit(self._notes[own].sum(axis=0))
        distance = np.abs(self._timbre[between] - self._timbre[own].mean(axis=0)).mean(axis=1)
        return np.median(kinship) > _LEAST_KINSHIP or np.percentile(distance, 35) < _FURTHEST_TIMBRE_DB
