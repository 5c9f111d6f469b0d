"""From what a search for several families finds, to the hits of each sound among them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from earmark.analysis.discovery.collection import Collection
from earmark.analysis.discovery.families import Family
from earmark.analysis.discovery.fringes import misfit
from earmark.model.search import THRESHOLD

# Of two queries that find one airing, the search leaves the lesser a near miss, with more than this score.
LEAST_MATCH = 0.25
# An airing with this score needs no confirming.
SURE = 0.8
_LEAST_SPEED_APART = 0.004
_SAMPLES = 5
# In dB. Two tunes that differ in a single note can come to 2.6, and one tune under other words to 5 or more.
_MOST_IN_COPY, _MOST_IN_DOUBLE = 2.4, 4


class Matches(NamedTuple):
    """A family's hits and near misses: (matches, 2) frames, their scores and their speeds."""

    spans: np.ndarray
    scores: np.ndarray
    speeds: np.ndarray


class Hits(NamedTuple):
    spans: np.ndarray
    scores: np.ndarray


def settled(collection: Collection, matches: Mapping[Family, Matches]) -> dict[Family, Hits]:
    """The families' hits, from their matches, best family first. A double gives its own to the better one."""
    kept: dict[Family, Matches] = {}
    for family, own in matches.items():
        host = next((host for host in kept if _is_double(collection, host, kept[host], family, own)), None)
        kept[host or family] = _pooled(kept[host], own, host.length) if host else own
    return {
        family: _with_copies(
            collection, family, Hits(spans[scores >= THRESHOLD], scores[scores >= THRESHOLD])
        )
        for family, (spans, scores, _) in kept.items()
        if scores.max() >= THRESHOLD
    }


def _is_double(collection: Collection, host: Family, held: Matches, family: Family, own: Matches) -> bool:
    """Two versions, such as one tune under other words, also find each other, but at one speed."""
    rows, columns = _in_common(held.spans, own.spans)
    if len(rows) < 0.6 * max(len(held.spans), len(own.spans)):
        return False
    if abs(np.median(np.log(held.speeds[rows] / own.speeds[columns]))) > _LEAST_SPEED_APART:
        return True
    samples = held.spans[_in_common(held.spans, family.spans[:_SAMPLES])[0]]
    return any(misfit(collection, host.spans[0], span) < _MOST_IN_DOUBLE for span in samples)


def _pooled(held: Matches, own: Matches, length: int) -> Matches:
    """The better score where both match, and the second's other sure hits, unless well over `length`."""
    rows, columns = _in_common(held.spans, own.spans)
    scores = held.scores.copy()
    scores[rows] = np.maximum(scores[rows], own.scores[columns])
    apart = ~(_overlaps(own.spans, held.spans) > length / 3).any(axis=1)
    new = apart & (own.scores >= SURE) & (own.spans[:, 1] - own.spans[:, 0] < 1.1 * length)
    speeds = own.speeds[new] * np.median(held.speeds[rows] / own.speeds[columns])
    return Matches(
        np.r_[held.spans, own.spans[new]], np.r_[scores, own.scores[new]], np.r_[held.speeds, speeds]
    )


def _with_copies(collection: Collection, family: Family, hits: Hits) -> Hits:
    """And those of the family's airings that the search passed over, but that are plainly its sound."""
    missed = np.flatnonzero(~shared(family, hits.spans).any(axis=1)).tolist()
    copies = [row for row in missed if misfit(collection, *family.spans[[0, row]]) < _MOST_IN_COPY]
    return Hits(np.r_[hits.spans, family.spans[copies]], np.r_[hits.scores, family.scores[copies]])


def _in_common(spans: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of two sets of spans that lie at much the same places."""
    order = np.argsort(others[:, 0])
    nearest = order[np.searchsorted(others[order, 0], spans.mean(axis=1)) - 1]
    pairs = np.stack([spans, others[nearest]])
    shared = pairs[..., 1].min(axis=0) - pairs[..., 0].max(axis=0)
    rows = np.flatnonzero(shared > 0.6 * np.diff(pairs).max(axis=(0, 2)))
    return rows, nearest[rows]


def shared(family: Family, spans: np.ndarray) -> np.ndarray:
    """(airings, hits) of whether the two are one."""
    return _overlaps(family.spans, spans) > family.length / 3


def _overlaps(spans: np.ndarray, others: np.ndarray) -> np.ndarray:
    return np.minimum(spans[:, 1:], others[:, 1]) - np.maximum(spans[:, :1], others[:, 0])
