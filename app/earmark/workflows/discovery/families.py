"""Families as marks: the airings of one recurring sound share a label."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from operator import attrgetter

from earmark.model import Annotation
from earmark.model.annotation import by_recording, unrejected

# The comment on the airings of a family that may be no more than a bar.
IN_MUSIC = "Repeats within one piece of music"

_start = attrgetter("span.start")


@dataclass(frozen=True)
class Family:
    name: str
    airings: list[Annotation]

    @property
    def clearest(self) -> Annotation:
        """The airing that stands for them all."""
        return max(self.airings, key=lambda mark: mark.score or 0)

    @property
    def recordings(self) -> list[str]:
        return list(dict.fromkeys(mark.recording for mark in self.airings))


def families(marks: Iterable[Annotation]) -> list[Family]:
    """The marks that are not rejected, by label, in the order in which the labels first come."""
    by_label = defaultdict(list)
    for mark in unrejected(marks):
        by_label[mark.label].append(mark)
    return [Family(label, airings) for label, airings in by_label.items()]


class Airings:
    """Marks, to be looked up by where they lie."""

    def __init__(self, marks: Iterable[Annotation]) -> None:
        self.by_recording = by_recording(unrejected(marks))

    def like(self, mark: Annotation) -> list[Annotation]:
        """Those that are the same airing as this mark: neither is much longer than what they share."""
        own, span = self.by_recording.get(mark.recording, []), mark.span
        near = slice(*(bisect(own, tick, key=_start) for tick in (span.start - span.length, span.end)))
        return [other for other in own[near] if span.coincides(other.span)]


def named_families(found: Sequence[list[Annotation]], known: Iterable[Annotation]) -> list[Annotation]:
    """The families' marks with ranks and labels. No name that is `known` goes to a different sound."""
    known = list(known)
    places, taken = Airings(known), {mark.label for mark in known}
    totals = Counter(mark.label for marks in places.by_recording.values() for mark in marks)
    given: set[str] = set()
    named = []
    for rank, marks in enumerate(found, 1):
        votes = Counter(other.label for mark in marks for other in places.like(mark) if other.label)
        names = (
            label
            for label, number in votes.most_common()
            if 2 * number >= min(len(marks), totals[label]) and label not in given
        )
        fresh = (f"Repeat {number}" for number in count(rank))
        name = next(names, None) or next(
            label for label in fresh if label not in taken and label not in given
        )
        given.add(name)
        named += [replace(mark, label=name, details={"rank": rank}) for mark in marks]
    return named
