"""Marks while they are dragged."""

from dataclasses import dataclass, field

from PySide6.QtCore import QPoint

from earmark.model import Annotation, Span


@dataclass
class Drag:
    """`starts` and `ends` are the marks whose start or end follows the pointer; a moved mark is in both."""

    origin: QPoint
    tick: int
    grabbed: int
    marks: dict[int, Annotation]
    starts: set[int]
    ends: set[int]
    spans: dict[int, Span] = field(default_factory=dict)

    @property
    def moves(self) -> bool:
        return self.starts == self.ends

    def follow(self, by: int, extent: Span) -> None:
        """No edge passes its mark's other edge, or leaves the recording."""
        low, high = -(2**62), 2**62
        for mark in self.marks.values():
            start, end = mark.span.start, mark.span.end
            if mark.id in self.starts:
                low = max(low, min(0, -start))
                high = high if mark.id in self.ends else min(high, end - start)
            if mark.id in self.ends:
                high = min(high, max(0, extent.end - end))
                low = low if mark.id in self.starts else max(low, start - end)
        by = min(max(by, low), high)
        self.spans = {
            mark.id: Span(
                mark.span.start + by * (mark.id in self.starts), mark.span.end + by * (mark.id in self.ends)
            )
            for mark in self.marks.values()
        }
