"""Families in a project: what a discovery must know of them, and how its results join them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from earmark.model import Annotation, Status
from earmark.model.tiers import JINGLES_TIER, REPEATS_TIER
from earmark.storage.project import Filter
from earmark.storage.project.contents import Contents
from earmark.storage.project.draft import Draft
from earmark.storage.project.edits.rerun import Outcome, propose
from earmark.workflows.discovery.families import Airings

Floors = Mapping[str, float]


def known_marks(contents: Contents, floors: Floors, scanned: Collection[str]) -> list[Annotation]:
    """The marks whose names must hold in a discovery over the `scanned` recordings."""
    # A dismissed family is known by its marks too, so that it does not come back under another name.
    dismissed = _dismissed(contents, floors)
    decided = [
        replace(mark, status=Status.PROPOSED) if mark.label in dismissed else mark
        for mark in contents.find(Filter(tier=REPEATS_TIER, decided=True))
    ]
    untouched = contents.find(Filter(tier=REPEATS_TIER, decided=False, floors=floors))
    elsewhere = [mark for mark in untouched if mark.recording not in scanned]
    return [*contents.find(Filter(tier=JINGLES_TIER, floors=floors)), *decided, *elsewhere]


def undismissed(contents: Contents, floors: Floors, marks: Iterable[Annotation]) -> list[Annotation]:
    dismissed = _dismissed(contents, floors)
    return [mark for mark in marks if mark.label not in dismissed]


def take_families(
    draft: Draft, floors: Floors, marks: Iterable[Annotation], scanned: Iterable[str]
) -> Outcome:
    """A named family's airings go to its jingle, if that tier is unlocked, and a dismissed one's nowhere."""
    contents = draft.contents
    marks, names = undismissed(contents, floors, marks), _labels(contents, floors, JINGLES_TIER)
    unnamed = [mark for mark in marks if mark.label not in names]
    outcomes = [propose(draft, unnamed, tier=REPEATS_TIER, recordings=scanned)]
    if (tier := contents.tier(JINGLES_TIER)) and not tier.locked:
        for name in sorted(names & {mark.label for mark in marks}):
            outcomes.append(add_airings(draft, floors, name, [mark for mark in marks if mark.label == name]))
    return Outcome(*map(sum, zip(*outcomes, strict=True)))


def add_airings(draft: Draft, floors: Floors, name: str, airings: Iterable[Annotation]) -> Outcome:
    """Propose those that the jingle lacks, and leave the hits that it has, which a search would replace."""
    contents = draft.contents
    held = Airings(contents.find(Filter(tier=JINGLES_TIER, label=name, floors=floors)))
    if not (new := [replace(mark, id=0) for mark in airings if not held.like(mark)]):
        return Outcome(0, 0)
    added, earlier = Airings(new), contents.find(Filter(tier=JINGLES_TIER, label=name, decided=False))
    kept = [mark for mark in earlier if not added.like(mark)]
    proposed, deleted = propose(draft, [*kept, *new], tier=JINGLES_TIER, recordings=[], labels=[name])
    return Outcome(max(0, proposed - len(kept)), deleted)


def _labels(contents: Contents, floors: Floors, tier: str, rejected: bool | None = None) -> set[str]:
    return set(contents.labels(contents.select(Filter(tier=tier, rejected=rejected, floors=floors))))


def _dismissed(contents: Contents, floors: Floors) -> set[str]:
    """The families that have only rejected airings."""
    standing = (_labels(contents, floors, tier, rejected=False) for tier in (REPEATS_TIER, JINGLES_TIER))
    return _labels(contents, floors, REPEATS_TIER).difference(*standing)
