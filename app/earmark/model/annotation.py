"""The one kind of mark: hits, speaker turns, sound events and notes are all annotations on tiers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from operator import attrgetter

from earmark.model.time import Span


class Status(StrEnum):
    PROPOSED = "proposed"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


@dataclass(frozen=True, slots=True)
class Annotation:
    """A labelled span of a recording.

    `recording` is its path, or whatever name a label file gave it. `origin` names the method and settings
    that proposed the mark, and is empty for a user's own. `details` holds a method's further figures,
    such as `delta_bic`; each becomes a column in CSV. `id` is given by the project that stores the mark.
    """

    recording: str
    span: Span
    label: str = ""
    tier: str = ""
    score: float | None = None
    status: Status = Status.PROPOSED
    origin: str = ""
    comment: str = ""
    details: Mapping[str, float | str] = field(default_factory=dict, hash=False)
    id: int = field(default=0, compare=False)

    @property
    def start(self) -> float:
        """In seconds."""
        return self.span.start_seconds

    @property
    def end(self) -> float:
        """In seconds."""
        return self.span.end_seconds


@dataclass(frozen=True, slots=True)
class Tier:
    """A named lane of marks, shared by all of a project's recordings. `colour` is `#rrggbb`, or empty."""

    name: str
    colour: str = ""
    hidden: bool = False
    locked: bool = False


def unrejected(marks: Iterable[Annotation]) -> list[Annotation]:
    return [mark for mark in marks if mark.status != Status.REJECTED]


def by_recording(marks: Iterable[Annotation]) -> dict[str, list[Annotation]]:
    """Each recording's marks, by time."""
    groups = defaultdict(list)
    for mark in marks:
        groups[mark.recording].append(mark)
    return {name: sorted(own, key=attrgetter("span.start", "span.end")) for name, own in groups.items()}
