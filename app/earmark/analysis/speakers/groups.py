"""Groups of pieces, and merging them for as long as some judge takes two for one voice."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from earmark.analysis.speakers.network import GRID
from earmark.analysis.speakers.paths import NOBODY
from earmark.analysis.vectors import thinned, unit

# The first kind of link: how often one group runs straight on into the other.
FLOW = 0

# Seconds in which a voice's vector is half noise.
_NOISE = 0.45
# The steps of a pause over which it fades, that one piece runs on into the next.
_PAUSE = 8.0
_ROWS_AT_ONCE = 128


@dataclass(frozen=True)
class Given:
    """By step, the `known` speaker or `NOBODY`; how many speakers are `named`; and the fewest `wanted`."""

    known: np.ndarray
    named: int = 0
    wanted: int = 1


@dataclass
class Groups:
    """Each group's summed `vectors`, `seconds`, and example's number or `NOBODY` (`names`).

    `links` is (kinds, groups, groups): symmetric facts about pairs, which add up when groups merge.
    """

    vectors: np.ndarray
    seconds: np.ndarray
    names: np.ndarray
    links: np.ndarray

    def __len__(self) -> int:
        return len(self.names)

    def only(self, kept: np.ndarray) -> "Groups":
        return Groups(
            self.vectors[kept], self.seconds[kept], self.names[kept], self.links[:, kept[:, None], kept]
        )

    def shorter(self, rows: np.ndarray) -> np.ndarray:
        """(rows, groups): the seconds of the lesser of each pair."""
        return np.minimum.outer(self.seconds[rows], self.seconds)

    def log_shorter(self, rows: np.ndarray) -> np.ndarray:
        """Past a quarter of a minute, more talk tells little more of a voice."""
        return np.log(self.shorter(rows).clip(max=15))

    def flow(self, rows: np.ndarray) -> np.ndarray:
        """(rows, groups): how often each pair runs on into each other, for each second of the lesser."""
        return self.links[FLOW, rows] / (self.shorter(rows) + 1)

    def absorb(self, one: int, other: int) -> None:
        self.vectors[one] += self.vectors[other]
        self.seconds[one] += self.seconds[other]
        self.names[one] = max(self.names[one], self.names[other])
        self.links[:, one] += self.links[:, other]
        self.links[:, :, one] += self.links[:, :, other]


# For some rows of the groups, (rows, groups) margins: above zero where two seem to be one voice.
Judge = Callable[[Groups, np.ndarray], np.ndarray]


def piece_sums(pieces: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """From each step's vector."""
    sums = np.cumsum(np.pad(vectors, ((1, 0), (0, 0))), axis=0)
    return sums[pieces[:, 1]] - sums[pieces[:, 0]]


def from_pieces(pieces: np.ndarray, vectors: np.ndarray, known: np.ndarray, *, kinds: int) -> Groups:
    """From each piece's vector and each step's name, with room for so many kinds of link."""
    firsts, stops = pieces.T
    links, later = np.zeros((kinds, len(pieces), len(pieces)), np.float32), np.arange(1, len(pieces))
    links[FLOW, later, later - 1] = links[FLOW, later - 1, later] = np.exp((stops[:-1] - firsts[1:]) / _PAUSE)
    seconds = ((stops - firsts) / GRID.per_second).astype(np.float32)
    return Groups(vectors, seconds, known[firsts], links)


def by_step(pieces: np.ndarray, numbers: np.ndarray, steps: int) -> np.ndarray:
    labels = np.full(steps, NOBODY, np.int32)
    for (first, stop), number in zip(pieces, numbers, strict=True):
        labels[first:stop] = number
    return labels


def renumbered(labels: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """With each label's new number. `NOBODY` stays."""
    return np.r_[numbers, NOBODY].astype(np.int32)[labels]


def speaker_numbers(groups: Groups, worth_keeping: np.ndarray, named: int) -> np.ndarray:
    """Each group's speaker or `NOBODY`, with strangers after the `named`."""
    strangers = (groups.names == NOBODY) & worth_keeping
    return np.where(strangers, named + np.cumsum(strangers) - 1, groups.names)


def clarity(seconds: np.ndarray) -> np.ndarray:
    """The cosine to be expected between so many seconds of a voice and all of it."""
    return (1 + _NOISE / np.maximum(seconds, 0.3)) ** -0.5


def direction(voice: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Of these steps' vectors, and the longer the fewer they are, so that its cosines do not fall short."""
    total = voice[thinned(steps, 5000)].sum(axis=0, dtype=np.float32)
    return unit(total) / np.float32(clarity(np.array(len(steps) / GRID.per_second)))


def cosines(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors)) + 1e-9
    return vectors[rows] @ vectors.T / np.outer(lengths[rows], lengths)


def _margins(groups: Groups, judge: Judge, rows: np.ndarray) -> np.ndarray:
    """An example's pieces merge whatever they sound like, and two examples never do."""
    margins, own = judge(groups, rows), groups.names[rows, None]
    margins = np.where((own >= 0) & (groups.names >= 0), np.where(own == groups.names, 99, -np.inf), margins)
    margins[np.arange(len(rows)), rows] = -np.inf
    return margins


def all_margins(groups: Groups, judge: Judge) -> np.ndarray:
    margins = np.empty((len(groups), len(groups)), np.float32)
    for first in range(0, len(groups), _ROWS_AT_ONCE):
        rows = np.arange(first, min(first + _ROWS_AT_ONCE, len(groups)))
        margins[rows] = _margins(groups, judge, rows)
    return margins


def agglomerate(
    groups: Groups, judge: Judge, *, above: float = 0.0, fewest: int = 1
) -> tuple[np.ndarray, Groups]:
    """Merge the most alike while their margin is `above` this. Gives each group's new number, and these.

    It works in place, as the links are large: `groups` is of no use afterwards.
    """
    homes, alive = np.arange(len(groups)), np.ones(len(groups), bool)
    margins = all_margins(groups, judge)
    best = margins.max(axis=1, initial=-np.inf)
    while alive.sum() > fewest and best[one := int(best.argmax())] > above:
        other = int(margins[one].argmax())
        if margins[one, other] < best[one]:
            # Its best match has since been merged.
            best[one] = margins[one, other]
            continue
        homes[homes == other], alive[other] = one, False
        groups.absorb(one, other)
        margins[one] = margins[:, one] = np.where(alive, _margins(groups, judge, np.array([one]))[0], -np.inf)
        best[other] = margins[:, other] = -np.inf
        np.maximum(best, margins[one], out=best)
        best[one] = margins[one].max()
    return (np.cumsum(alive) - 1)[homes], groups.only(np.flatnonzero(alive))
