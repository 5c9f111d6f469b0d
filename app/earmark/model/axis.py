"""One side of a similarity matrix: its members, and the labels that fit along it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import PurePath
from typing import Literal

from earmark.model.annotation import Annotation
from earmark.model.similarity import MOST_MEMBERS
from earmark.model.time import SECOND
from earmark.model.timecode import format_time

Kind = Literal["steps", "clips", "marks"]
# Words a tick of the named recording, with so many decimals.
TimeWriter = Callable[[int, str, int], str]
# Labelling every so many steps gives round times.
_STRIDES = (1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600, MOST_MEMBERS)


def elapsed_time(tick: int, _recording: str, decimals: int) -> str:
    return format_time(tick, decimals=decimals)


@dataclass(frozen=True, eq=False)
class Axis:
    """One side's members, in order. `groups` names the label, cluster or file that each belongs to."""

    kind: Kind
    marks: list[Annotation]
    groups: list[str]

    def __len__(self) -> int:
        return len(self.marks)

    @cached_property
    def bands(self) -> list[tuple[int, int, str]]:
        """The first member, the one after the last, and the name of each group."""
        bands, first = [], 0
        for name, members in groupby(self.groups):
            stop = first + sum(1 for _ in members)
            bands.append((first, stop, name))
            first = stop
        return bands

    def labels(
        self, first: float, stop: float, most: float, write_time: TimeWriter = elapsed_time
    ) -> list[tuple[float, str]]:
        """(position, text) for the view from member `first` to `stop`, which has room for `most` of them."""
        room = (stop - first) / max(most, 1)
        bands = [(max(a, first), min(b, stop), name) for a, b, name in self.bands if a < stop and b > first]
        if len(bands) > 1 and room > 1:
            placed: list[tuple[float, str]] = []
            for a, b, name in sorted(bands, key=lambda band: band[0] - band[1])[: 4 * math.ceil(most)]:
                if all(abs((a + b) / 2 - position) >= room for position, _ in placed):
                    placed.append(((a + b) / 2, name))
            return sorted(placed)
        stride = next(stride for stride in _STRIDES if stride >= min(room, MOST_MEMBERS))
        # A step's time is that of its leading edge.
        inset = 0.0 if self.kind == "steps" else 0.5
        members = range(
            math.ceil((first - inset) / stride) * stride, min(math.ceil(stop - inset), len(self)), stride
        )
        return [(member + inset, self._caption(self.marks[member], write_time)) for member in members]

    def _caption(self, mark: Annotation, write_time: TimeWriter) -> str:
        if self.kind == "clips":
            return PurePath(mark.recording).stem
        if self.kind == "marks":
            return f"{mark.label} {write_time(mark.span.start, mark.recording, 0)}".strip()
        return write_time(mark.span.start, mark.recording, 0 if mark.span.length >= SECOND else 2)
