"""Adds to families the airings that a search finds and fingerprints miss: those sped up, cut or drowned."""

from collections import Counter
from collections.abc import Mapping
from operator import itemgetter

import numpy as np

from earmark.analysis.discovery.families import Family, Make, best_first, placed, uncovered
from earmark.analysis.discovery.matches import SURE, Hits, shared
from earmark.analysis.discovery.places import Item, Places


def lookalikes(hits: Mapping[Family, Hits]) -> list[np.ndarray]:
    """Of each family, the airings that its search passed over, if they are enough to be another sound."""
    missed = (
        (family.spans[~shared(family, spans).any(axis=1)], spans) for family, (spans, _) in hits.items()
    )
    return [own for own, spans in missed if len(own) >= max(2, len(spans) / 8)]


def completed(families: list[Family], hits: Mapping[Family, Hits], make: Make) -> list[Family]:
    """Best first. Where two families turn out to be one sound, the one with more occasions stays."""
    places = placed(families, least_score=SURE)
    fuller = [
        make(*_merged(family, *hits[family], places)) if family in hits else family for family in families
    ]
    searched = dict(zip(fuller, (family in hits for family in families), strict=True))
    # Between near equals the earlier ranking decides, as it favours whole airings at true speed.
    order = sorted(range(len(fuller)), key=lambda rank: -fuller[rank].occasions * 0.99**rank)
    joined = _doubles_joined([fuller[rank] for rank in order if len(fuller[rank].spans) > 1], make)
    merged = list(joined.values())
    # A search can take one tune for another, but is surer of the right one.
    rivals = [joined[family] for family in joined if searched[family]]
    unrivalled = dict(zip(_unrivalled(merged, rivals, make, margin=0.15), merged, strict=True))
    kept = [unrivalled[family] for family in uncovered(list(unrivalled))]
    return best_first([family for family in _unrivalled(kept, kept, make, margin=0) if len(family.spans) > 1])


def _doubles_joined(families: list[Family], make: Make) -> dict[Family, Family]:
    """Each family that is no double of an earlier one, and what it becomes with its doubles' sure airings."""
    places: Places[tuple[Family, float]] = Places()
    joined: dict[Family, Family] = {}
    for family in families:
        held = [_same(places, first, stop) for first, stop in family.spans.tolist()]
        votes = Counter(
            host
            for own, holders in zip(family.scores, held, strict=True)
            for host, score in holders
            if score > own - 0.3
        )
        host, count = max(votes.items(), key=itemgetter(1), default=(family, 0))
        spans, scores = family.spans, family.scores
        if count >= 0.8 * len(held):
            new = np.array([not holders for holders in held]) & (scores >= SURE)
            spans, scores = spans[new], np.minimum(scores[new], 0.999)
            joined[host] = make(np.r_[joined[host].spans, spans], np.r_[joined[host].scores, scores])
        else:
            host = joined[family] = family
        for (first, stop), score in zip(spans.tolist(), scores.tolist(), strict=True):
            places.add(first, stop, (host, score))
    return joined


def _same(places: Places[Item], first: int, stop: int) -> list[Item]:
    """Whatever lies at much the same place."""
    return [
        item
        for start, end, item in places.at((first + stop) // 2)
        if min(end, stop) - max(start, first) > 0.6 * max(end - start, stop - first)
    ]


def _unrivalled(families: list[Family], rivals: list[Family], make: Make, *, margin: float) -> list[Family]:
    """Each family without the airings that a rival holds with a score higher by more than `margin`."""
    scores: Places[float] = Places()
    for family in rivals:
        # The clearest airing's score is only its likeness to itself.
        own = np.r_[family.scores[1:].max(), family.scores[1:]]
        for (first, stop), score in zip(family.spans.tolist(), own.tolist(), strict=True):
            scores.add(first, stop, score)

    def is_beaten(first: int, stop: int, score: float) -> bool:
        return max(_same(scores, first, stop), default=0) > score + margin

    beaten = [np.array(list(map(is_beaten, *family.spans.T.tolist(), family.scores))) for family in families]
    return [
        make(family.spans[~lost], family.scores[~lost]) for family, lost in zip(families, beaten, strict=True)
    ]


def _merged(family: Family, spans: np.ndarray, scores: np.ndarray, places: Places[Family]) -> Hits:
    """The clearest airing, those that need no confirming, and the other hits."""
    own, same = family.spans, shared(family, spans)
    kept = ~same.any(axis=1) & (family.scores >= SURE)
    kept[0] = True
    new = ~same[0] & [not _opens_another(family, first, stop, places) for first, stop in spans.tolist()]
    return Hits(np.r_[own[kept], spans[new]], np.r_[family.scores[kept], np.minimum(scores[new], 0.999)])


def _opens_another(family: Family, first: int, stop: int, places: Places[Family]) -> bool:
    """To a search, a jingle that shares only its opening with the query is an airing that was cut short."""
    return stop - first < 0.9 * family.length and any(
        other is not family and 1.25 * (stop - first) < end - start < 3 * family.length
        for start, end, other in places.at((first + stop) // 2)
    )
