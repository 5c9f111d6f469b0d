"""Settles overlapping verdicts: between placements of one query, and between queries that sound alike."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from earmark.analysis.search.query import FRAME, Query
from earmark.analysis.search.values import Hit

# Airings may overlap by this share, as in a cross-fade.
_OVERLAP = 0.2
# Rivals cover this much of each other, and their queries are this much alike there.
_SAME_STRETCH = 0.6
_ALIKE = 0.4
_CLEARLY_CLOSER = 0.12
_CLEARLY_FULLER = 0.1
_OUTDONE = 0.3


@dataclass(frozen=True, slots=True, eq=False)
class Verdict:
    """A hit with its summed likeness, how exact a copy it is, and how much of the query it has."""

    hit: Hit
    amount: float = 1.0
    closeness: float = 0.0
    share: float = 1.0


def one_per_airing(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """The best set that does not overlap, in order of time.

    A tune that repeats a bar also matches a bar early or late, and between back-to-back airings it does so in
    full. Worth grows with the square of what a hit accounts for, so whole airings beat any patchwork.
    """
    verdicts = sorted(verdicts, key=lambda verdict: verdict.hit.end)
    ends = [verdict.hit.end for verdict in verdicts]
    totals, follows = [0.0], []
    for number, verdict in enumerate(verdicts):
        hit = verdict.hit
        follows.append(bisect.bisect(ends, hit.start + _OVERLAP * (hit.end - hit.start), hi=number))
        totals.append(max(totals[-1], totals[follows[-1]] + (hit.confidence * verdict.amount) ** 2))
    chosen, count = [], len(verdicts)
    while count:
        if totals[count] > totals[count - 1]:
            chosen.append(verdicts[count - 1])
            count = follows[count - 1]
        else:
            count -= 1
    return chosen[::-1]


def settle_rivals(queries: Sequence[Query], verdicts: Sequence[Sequence[Verdict]]) -> list[list[Hit]]:
    """Each query's hits. Where two versions of a tune claim one airing, the lesser copy becomes a near miss.

    A jingle inside an advert, or an ident spoken over a tune, is no rival, and both are marked.
    """
    hits = [[verdict.hit for verdict in own] for own in verdicts]
    claims = sorted(
        (verdict.hit.start, query, number)
        for query, own in enumerate(verdicts)
        for number, verdict in enumerate(own)
        if verdict.hit.confidence > _OUTDONE
    )
    for place, (_, query, number) in enumerate(claims):
        one = verdicts[query][number]
        for _, rival, other_number in claims[place + 1 : bisect.bisect(claims, (one.hit.end,))]:
            other = verdicts[rival][other_number]
            lead = int(_outdoes(one, other)) - int(_outdoes(other, one))
            if lead and _same_sound(queries[query], one.hit, queries[rival], other.hit):
                loser, lost = (rival, other_number) if lead > 0 else (query, number)
                hits[loser][lost] = replace(hits[loser][lost], confidence=_OUTDONE)
    return hits


def _outdoes(one: Verdict, other: Verdict) -> bool:
    """By being a closer copy of the same stretch, or a fuller airing of which `other` has only a part."""
    common = min(one.hit.end, other.hit.end) - max(one.hit.start, other.hit.start)
    own, others = one.hit.end - one.hit.start, other.hit.end - other.hit.start
    lead = one.closeness - other.closeness
    if lead > _CLEARLY_CLOSER and common > _SAME_STRETCH * max(own, others):
        return True
    fuller = one.share > other.share + _CLEARLY_FULLER and own > others
    return fuller and lead > -2 * _CLEARLY_CLOSER and common > _SAME_STRETCH * others


def _same_sound(query: Query, hit: Hit, other_query: Query, other: Hit) -> bool:
    times = np.arange(max(hit.start, other.start), min(hit.end, other.end), FRAME)
    a, b = _pattern_at(query, hit, times), _pattern_at(other_query, other, times)
    return bool(np.vdot(a, b) > _ALIKE * np.sqrt(np.vdot(a, a) * np.vdot(b, b)))


def _pattern_at(query: Query, hit: Hit, times: np.ndarray) -> np.ndarray:
    moments = hit.query_start - query.clip.offset + (times - hit.start) * hit.speed
    return query.view(1.0, 1.0).pattern.take(np.rint(moments / FRAME).astype(int), axis=0, mode="clip")
