"""The second pass: matches anchors at the full frame rate, and lines their matches up into placements."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.analysis.features.contrast import POOL, SIZE, contrast
from earmark.analysis.search.learned import log_odds
from earmark.analysis.search.query import FRAME, VARIANTS, Anchor, Query
from earmark.analysis.search.values import Placement, Searched

_REACH = 3
_BATCH = 64
_PARTS = 5
_LEAST_INSIDE = 0.25
_WHOLE = 0.9
_LEAST_SCORE = 0.1
# A much weaker match this near to another, as a share of the query, is the same airing a beat early or late.
_ECHO_SCORE, _ECHO_SHIFT = 0.7, 0.35
# A match that the network gives lower odds than this starts no placement.
LEAST_ODDS = math.log(0.008)
# A change of speed has to match better than none.
_HANDICAP = np.where((VARIANTS == 1).all(axis=1), 1, 0.99).astype(np.float32)
_MOST_STRETCH = 0.06
_JITTER_SECONDS = 0.05
_LEAST_ANCHORS = 0.24

# The columns of a table of matches: the anchor's centre in the query and in the recording, its variant,
# how much of it lies inside the recording, and from `SCORE` on, the network's inputs.
_MOMENT, _TIME, _PITCH, _TEMPO, _INSIDE, SCORE = range(6)


def place(query: Query, starts: list[np.ndarray], searched: Searched) -> list[Placement]:
    """`starts` has the scan's coarse frames for each of the query's anchors."""
    matches = match_table(query, starts, searched.mel)
    if not len(matches):
        return []
    promising = (log_odds("match", matches[:, SCORE:]) > LEAST_ODDS) | (matches[:, _INSIDE] < _WHOLE)
    return list(line_up(query, matches, np.flatnonzero(promising), searched.length).values())


def match_table(query: Query, starts: list[np.ndarray], mel: np.ndarray) -> np.ndarray:
    """In order of time."""
    tables = [
        _matches(anchor, len(query.anchors), POOL * frames[first : first + _BATCH], mel)
        for anchor, frames in zip(query.anchors, starts, strict=True)
        for first in range(0, len(frames), _BATCH)
    ]
    matches = np.concatenate(tables) if tables else np.zeros((0, SCORE + 1))
    return matches[np.argsort(matches[:, _TIME], kind="stable")]


def line_up(query: Query, matches: np.ndarray, seeds: np.ndarray, length: float) -> dict[int, Placement]:
    """The placement that each of the rows `seeds` leads to, best first. No match serves two placements."""
    times, scores = matches[:, [_TIME, SCORE]].T.copy()
    centres = np.array([anchor.centre for anchor in query.anchors])
    free = np.ones(len(matches), bool)
    placements = {}
    for seed in seeds[np.argsort(-scores[seeds], kind="stable")].tolist():
        if not free[seed]:
            continue
        moment, time, pitch, tempo = matches[seed, :_INSIDE].tolist()
        if len(centres) == 1:
            apart = abs(times - time)
            free[apart <= _JITTER_SECONDS] = False
            if matches[seed, _INSIDE] >= _WHOLE:
                free[(apart <= _ECHO_SHIFT * query.length) & (scores < _ECHO_SCORE * scores[seed])] = False
            placements[seed] = Placement(time - moment / tempo, tempo, pitch)
            continue
        near = np.arange(*np.searchsorted(times, [time - 1.1 * query.length, time + 1.1 * query.length]))
        near = near[free[near]]
        members = near[_in_line(matches[near], matches[seed])]
        free[members] = False
        placement = _fit(matches[members], matches[seed])
        expected = placement.start + centres / placement.tempo
        inside = np.count_nonzero((expected > 0) & (expected < length))
        if len(set(matches[members, _MOMENT])) >= _LEAST_ANCHORS * inside:
            placements[seed] = placement
    return placements


def _matches(anchor: Anchor, anchors: int, starts: np.ndarray, mel: np.ndarray) -> np.ndarray:
    count, lags, each = anchor.fine.shape[1], 2 * _REACH + 1, np.arange(len(starts))
    rows = starts[:, None] + np.arange(-_REACH, count + _REACH)
    inside = (rows >= 0) & (rows < len(mel))
    frames = contrast(mel.take(rows.ravel(), axis=0, mode="clip")).reshape(*rows.shape, SIZE)
    frames[~inside] = 0
    flat, templates = frames.reshape(len(starts), -1), anchor.fine.reshape(len(VARIANTS), -1).T
    lagged = sliding_window_view(flat, count * SIZE, axis=1)[:, ::SIZE]
    scores = (np.ascontiguousarray(lagged).reshape(-1, count * SIZE) @ templates).reshape(
        len(starts), lags, -1
    )
    lag, variant = np.divmod((scores * _HANDICAP).reshape(len(starts), -1).argmax(axis=1), len(VARIANTS))
    before, best, after = scores[each, np.clip(lag + np.array([[-1], [0], [1]]), 0, lags - 1), variant]
    between = np.clip((after - before) / np.maximum(2 * (2 * best - before - after), 1e-6), -0.5, 0.5)
    share = np.maximum(inside[:, _REACH:-_REACH] @ anchor.shares, _LEAST_INSIDE)
    # An airing matches all along, or at least for long. A look-alike has a lucky note.
    along = np.einsum(
        "ntb,ntb->nt", frames[each[:, None], lag[:, None] + np.arange(count)], anchor.fine[variant]
    )
    cuts = np.arange(_PARTS) * count // _PARTS
    parts = np.add.reduceat(along, cuts, axis=1) / (abs(np.add.reduceat(anchor.shares, cuts)) + 0.03)
    table = np.empty((len(starts), SCORE + 7 + 2 * _PARTS))
    table[:, _MOMENT] = anchor.centre
    table[:, _TIME] = (starts + lag - _REACH + between + count / 2) * FRAME
    table[:, _PITCH:_INSIDE] = VARIANTS[variant]
    table[:, _INSIDE] = share
    table[:, SCORE] = best / share
    table[:, SCORE + 1] = np.arcsinh(best * anchor.distinctness)
    table[:, SCORE + 2] = variant == 0
    table[:, SCORE + 3] = table[:, _PITCH] != table[:, _TEMPO]
    table[:, SCORE + 4 : SCORE + 7] = np.log([anchor.distinctness, count, anchors])
    table[:, SCORE + 7 :] = np.hstack([parts, np.sort(parts, axis=1)])
    return table[table[:, SCORE] >= _LEAST_SCORE]


def _in_line(matches: np.ndarray, seed: np.ndarray) -> np.ndarray:
    """Which matches lie on the line through `seed` that has the most score on it."""
    apart, later = matches[:, _MOMENT] - seed[_MOMENT], matches[:, _TIME] - seed[_TIME]
    possible = abs(later - apart) <= _MOST_STRETCH * abs(apart) + _JITTER_SECONDS
    others = possible & (apart != 0)
    if not others.any():
        return possible
    slopes = np.append(1 / seed[_TEMPO], later[others] / apart[others])
    on_line = possible & (abs(later - slopes[:, None] * apart) <= _JITTER_SECONDS)
    return on_line[(on_line @ matches[:, SCORE] ** 2).argmax()]


def _fit(members: np.ndarray, seed: np.ndarray) -> Placement:
    """A weighted least-squares line, in which the seed's own tempo counts like a short stretch."""
    weights = members[:, SCORE] ** 4
    moment, time = weights @ members[:, [_MOMENT, _TIME]] / weights.sum()
    apart, later = members[:, _MOMENT] - moment, members[:, _TIME] - time
    prior = 0.1 * seed[SCORE] ** 4
    slope = (weights @ (apart * later) + prior / seed[_TEMPO]) / (weights @ apart**2 + prior)
    return Placement(float(time - moment * slope), float(1 / slope), float(seed[_PITCH]))
