"""Joins, splits and drops speakers, so that their number comes out right."""

import numpy as np

from earmark.analysis.speakers.paths import NOBODY, runs
from earmark.analysis.speakers.pieces import Evidence
from earmark.analysis.vectors import unit

# In steps: enough to tell a voice by.
STRETCH = 50
# A speaker keeps this share of their steps through decoding, or at least so many.
_KEPT_SHARE, _STRAY = 0.7, 375


def split_in_two(vectors: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """Which of these summed voice vectors form the lesser of two groups, and how much tighter the two are."""
    points = unit(vectors) * weights[:, None]
    centred = (unit(vectors) - points.sum(axis=0) / weights.sum()) * np.sqrt(weights)[:, None]
    side = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1] > 0
    for _ in range(10):
        side = points @ (unit(points[side].sum(axis=0)) - unit(points[~side].sum(axis=0))) > 0
    lesser = side if weights[side].sum() <= weights[~side].sum() else ~side
    return lesser, float(_loss(points[side].sum(axis=0), points[~side].sum(axis=0)))


def _loss(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    length = np.linalg.norm
    return length(one, axis=-1) + length(other, axis=-1) - length(one + other, axis=-1)


def with_count(evidence: Evidence, labels: np.ndarray, *, wanted: int, examples: int) -> np.ndarray:
    """With `wanted` speakers, if there is speech enough. Those numbered below `examples` stay apart."""
    firsts, stops = runs(labels.astype(np.int64) * len(labels) + np.arange(len(labels)) // STRETCH)
    owners = labels[firsts]
    spoken = np.flatnonzero(owners != NOBODY)
    if not len(spoken):
        return labels
    vectors = np.stack([evidence.vectors(slice(firsts[i], stops[i])).sum(axis=0) for i in spoken])
    weights, homes = (stops - firsts)[spoken].astype(np.float32), owners[spoken]
    cast = np.unique(homes)
    sums = np.stack([weights[homes == one] @ unit(vectors[homes == one]) for one in cast])
    while len(cast) > wanted and cast[-1] >= examples:
        lengths = np.linalg.norm(sums, axis=1)
        losses = np.add.outer(lengths, lengths) - np.sqrt(
            np.add.outer(lengths**2, lengths**2) + 2 * sums @ sums.T
        )
        losses[np.tri(len(cast), dtype=bool) | (cast < examples)] = np.inf
        one, other = np.unravel_index(np.nanargmin(losses), losses.shape)
        homes[homes == cast[other]] = cast[one]
        sums[one] += sums[other]
        cast, sums = np.delete(cast, other), np.delete(sums, other, axis=0)
    for number in range(max(cast[-1] + 1, examples), max(cast[-1] + 1, examples) + wanted - len(cast)):
        members = [np.flatnonzero(homes == one) for one in np.unique(homes)]
        splits = [split_in_two(vectors[rows], weights[rows]) for rows in members]
        best = max(range(len(splits)), key=lambda i: splits[i][1])
        homes[members[best][splits[best][0]]] = number
    owners[spoken] = homes
    return np.repeat(owners, stops - firsts)


def anchored(known: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """With the middle of each label's longest run known too, so that decoding loses no speaker."""
    known, (firsts, stops) = known.copy(), runs(labels)
    for label in set(labels[firsts].tolist()) - {NOBODY}:
        run = np.where(labels[firsts] == label, stops - firsts, 0).argmax()
        quarter = (stops[run] - firsts[run]) // 4
        middle = known[firsts[run] + quarter : stops[run] - quarter]
        middle[middle == NOBODY] = label
    return known


def without_strays(before: np.ndarray, after: np.ndarray, known: np.ndarray, named: int) -> np.ndarray:
    """`after`, less the strangers of a few seconds whom decoding has mostly given to others."""
    had = np.bincount(before[before != NOBODY])
    kept = np.bincount(after[after != NOBODY], minlength=len(had))
    strays = np.flatnonzero(kept < np.minimum(_KEPT_SHARE * had, _STRAY))
    return np.where(np.isin(after, np.setdiff1d(strays[strays >= named], np.unique(known))), NOBODY, after)
