"""From a collection to its families: groups of airings that are checked, distinct and ranked."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from earmark.analysis.discovery.collection import PER_SECOND, Collection
from earmark.analysis.discovery.edges import aligned, clearest_first, fine_likeness, is_steady, tightened
from earmark.analysis.discovery.families import Family, distinct, without_fragments
from earmark.analysis.discovery.fringes import finished
from earmark.analysis.discovery.groups import LEAST_LIKENESS, Groups, Trail, is_variant, plain_pairs
from earmark.analysis.discovery.music import Pieces, whole_plays
from earmark.analysis.discovery.pairs import Pairs, find_pairs
from earmark.analysis.discovery.places import Places

# One second is promised, but noise may hide the tail of a jingle that long.
_SHORTEST = round(0.8 * PER_SECOND)
_SHORTEST_IF_OFTEN = round(0.6 * PER_SECOND)
_LEAST_IN_EACH_PART = 0.2
_SURE = 0.5
_MOST_PASSES = 3
_MOST_IN_MUSIC = 3


class _Found(NamedTuple):
    """`whole` tells the airings that are alike throughout from those that may be another sound's."""

    family: Family
    whole: np.ndarray


class Finder:
    """Finds a collection's pairs when it is made, and then its families."""

    def __init__(self, collection: Collection, *, progress: Callable[[float], None]) -> None:
        self._collection = collection
        self._progress = progress
        pairs = plain_pairs(find_pairs(collection.prints, progress=lambda done: progress(0.8 * done)))
        progress(0.85)
        self._pieces = Pieces(collection, pairs)
        self._pairs = plain_pairs(whole_plays(collection.prints, pairs, self._pieces))

    def family(self, spans: np.ndarray, scores: np.ndarray) -> Family:
        occasions = len(np.unique(self._pieces.occasions(spans)))
        return Family(spans, scores, occasions, len(np.unique(self._collection.recordings(spans))))

    def families(self) -> list[Family]:
        """Best first."""
        occasions = self._pieces.occasions(self._pairs.spans)
        apart = occasions[:, 0] != occasions[:, 1]
        found = [
            *self._checked(self._pairs.take(apart)),
            *self._bars(self._pairs.take(~apart), occasions[~apart, 0]),
        ]
        whole = without_fragments(list(self._undisputed(found)))
        ranked = distinct([self._finished(family) for family in whole], self.family)
        in_music = [family for family in ranked if family.occasions == 1]
        return [family for family in ranked if family.occasions > 1] + in_music[:_MOST_IN_MUSIC]

    def regrouped(self, spans: np.ndarray) -> Family | None:
        """Some airings of a family as a family of their own, if they are alike."""
        spans, parts = self._alike(clearest_first(self._collection, spans))
        if len(spans) < 2:
            return None
        return self._finished(self.family(self._collection.cropped(spans), np.sqrt(parts.mean(axis=1))))

    def _finished(self, family: Family) -> Family:
        if family.occasions == 1:
            return family
        self._progress(0.95)
        # A new leader is as like the old one as the old is like it, so the scores stay where they are.
        return replace(family, spans=_apart(finished(self._collection, family.spans, family.scores)))

    def _bars(self, pairs: Pairs, pieces: np.ndarray) -> Iterator[_Found]:
        """One family from each of the pieces with the most exact repeats, in case it is no bar after all."""
        order = np.argsort(-pairs.lengths * pairs.likeness**3)
        for piece in islice(dict.fromkeys(pieces[order].tolist()), 4 * _MOST_IN_MUSIC):
            yield from islice(self._checked(pairs.take(pieces == piece)), 1)

    def _checked(self, pairs: Pairs) -> Iterator[_Found]:
        groups = Groups(pairs, self._likeness)
        for group in groups:
            self._progress(0.9)
            trail = self._tight_trail(group, groups)
            spans, parts = self._alike(trail.spans)
            # Two jingles that happened to run in turn a few times have no hold on the airings of either.
            if (trail.claimed[:, 2] < len(spans)).any():
                trail = groups.follow(*spans[0].tolist(), size=len(spans))
                spans, parts = self._alike(trail.spans)
            own = self._is_own_sound(spans, parts, trail.claimed[:, :2])
            if own and (found := self._found(spans, parts)):
                groups.settle(found.family.spans[found.whole], claim=len(found.family.spans))
                yield found
            else:
                groups.settle(spans[parts.mean(axis=1) >= _SURE])

    def _tight_trail(self, group: np.ndarray, groups: Groups) -> Trail:
        """The trail from the group's clearest airing. It may lead to others, which move the edges again."""
        collection = self._collection
        for _ in range(_MOST_PASSES):
            if len(group) > 2:
                group = clearest_first(collection, aligned(collection, group)[0])
            alike, _ = self._alike(group)
            first, stop = (tightened(collection, alike) if len(alike) > 1 else alike)[0].tolist()
            if stop - first < _SHORTEST_IF_OFTEN:
                return Trail(alike[:1], np.zeros((1, 2)), np.zeros((0, 3), np.int64))
            trail = groups.follow(first, stop)
            sure = self._likeness(trail.spans) >= _SURE
            if sure.sum() in (0, 1, len(group)):
                break
            group = trail.group(sure)
        return trail

    def _is_own_sound(self, spans: np.ndarray, parts: np.ndarray, claimed: np.ndarray) -> bool:
        if len(spans) < 2 or not len(claimed):
            return len(spans) > 1
        foreign = self._likeness(np.r_[spans[:1], claimed])[1:]
        return not is_variant(parts[1].mean(), foreign.max())

    def _likeness(self, spans: np.ndarray) -> np.ndarray:
        return aligned(self._collection, spans)[1].mean(axis=1)

    def _alike(self, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The spans that are like the first, the most alike first, and the likeness of their parts."""
        spans, parts = aligned(self._collection, spans)
        parts[0] = 1
        likeness = parts.mean(axis=1)
        order = np.argsort(-likeness, kind="stable")[: np.count_nonzero(likeness >= LEAST_LIKENESS)]
        return spans[order], parts[order]

    def _found(self, spans: np.ndarray, parts: np.ndarray) -> _Found | None:
        throughout = parts.min(axis=1) >= _LEAST_IN_EACH_PART
        # If most lack a part, then the few that have it are two sounds that happened to run in turn.
        if throughout.sum() < 0.3 * len(spans):
            spans, parts, throughout = spans[throughout], parts[throughout], throughout[throughout]
        if len(spans) < 2:
            return None
        likeness = parts.mean(axis=1)
        family = self.family(self._collection.cropped(_apart(spans)), np.sqrt(likeness))
        often = family.occasions > 3
        if family.length < (_SHORTEST_IF_OFTEN if often else _SHORTEST):
            return None
        # A voice may say a word twice, and an instrument play a few notes twice, much alike.
        least = np.interp(family.length / PER_SECOND, [0.8, 1.5, 4, 10], [0.75, 0.62, 0.45, 0.2])
        least *= 0.8 if often or likeness[1] > 0.65 else 1
        if not any(fine_likeness(self._collection, spans[0], other) >= least for other in spans[1:6]):
            return None
        if is_steady(self._collection, spans[0]):
            return None
        # One short tune on two instruments can be as alike as a long sound through two transmitters.
        sure = min(0.72 * likeness[1], 1 if family.length < 5 * PER_SECOND else _SURE)
        return _Found(family, throughout & (likeness >= sure))

    def _undisputed(self, found: list[_Found]) -> Iterator[Family]:
        """Each family without the airings that it shares only in part, and that another has whole."""
        wholes: Places[Family] = Places()
        for family, whole in found:
            for first, stop in family.spans[whole].tolist():
                wholes.add(first, stop, family)
        for family, whole in found:
            kept = whole | [
                not any(
                    0.45 < other.length / family.length < 1.5
                    for _, _, other in wholes.at((first + stop) // 2)
                )
                for first, stop in family.spans.tolist()
            ]
            if kept.sum() > 1:
                yield self.family(family.spans[kept], family.scores[kept])


def _apart(spans: np.ndarray) -> np.ndarray:
    """The spans, each ending no later than the next one starts."""
    order = np.argsort(spans[:, 0])
    apart = spans.copy()
    apart[order[:-1], 1] = np.minimum(spans[order[:-1], 1], spans[order[1:], 0])
    return apart
