"""Positions on a recording's timeline, and their conversion to seconds, samples and frames."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from earmark.model.errors import UsageError

# Ticks in a second. Milliseconds, video frames and every common sample rate divide it, so a position
# is exact without knowing its recording.
SECOND = 705_600_000
MILLISECOND = SECOND // 1000
# No recording lasts so long.
LATEST_SECONDS = 10_000_000


def ticks(seconds: float) -> int:
    return round(float(seconds) * SECOND)


def seconds(ticks: float) -> float:
    return ticks / SECOND


def nearest(numerator: int, denominator: int) -> int:
    """The quotient, rounded half up without passing through a float."""
    return (2 * numerator + denominator) // (2 * denominator)


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """From `start` up to `end`, in ticks. Equal ends make a point."""

    start: int
    end: int

    def __post_init__(self) -> None:
        if self.end < self.start:
            raise ValueError(f"A span cannot end at {self.end_seconds} s, before {self.start_seconds} s")

    @classmethod
    def from_seconds(cls, start: float, end: float) -> Self:
        return cls(ticks(start), ticks(end))

    @classmethod
    def from_samples(cls, first: int, stop: int, rate: int) -> Self:
        return cls(nearest(int(first) * SECOND, rate), nearest(int(stop) * SECOND, rate))

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def start_seconds(self) -> float:
        return self.start / SECOND

    @property
    def end_seconds(self) -> float:
        return self.end / SECOND

    @property
    def length_seconds(self) -> float:
        return self.length / SECOND

    def samples(self, rate: int) -> tuple[int, int]:
        """The first sample, and the one after the last."""
        return nearest(int(self.start) * rate, SECOND), nearest(int(self.end) * rate, SECOND)

    def overlap(self, other: "Span") -> int:
        """Ticks that both spans cover."""
        return max(0, min(self.end, other.end) - max(self.start, other.start))

    def coincides(self, other: "Span") -> bool:
        """Whether the two are much the same: they share more than half of the longer."""
        return 2 * self.overlap(other) > max(self.length, other.length)

    def crop(self, bounds: "Span") -> "Span":
        """The part within `bounds`: a point on its nearer edge if there is none."""
        return Span(
            min(max(self.start, bounds.start), bounds.end), min(max(self.end, bounds.start), bounds.end)
        )

    def widen(self, margin: int) -> "Span":
        return Span(self.start - margin, self.end + margin)

    def shift(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by)


def given_span(times: tuple[float, float] | Span | None) -> Span | None:
    """From a caller's start and end, in seconds, or a mark's span."""
    if isinstance(times, Span):
        times = times.start_seconds, times.end_seconds
    if times and not 0 <= times[0] < times[1] < math.inf:
        raise UsageError(
            f"A span must end after it starts, from 0 s on, unlike {times[0]:g} to {times[1]:g}."
        )
    return Span.from_seconds(*(min(time, LATEST_SECONDS) for time in times)) if times else None


def joined(spans: Iterable[Span]) -> list[Span]:
    """In order, with those that touch or overlap made one."""
    runs: list[Span] = []
    for span in sorted(spans):
        if runs and span.start <= runs[-1].end:
            runs[-1] = Span(runs[-1].start, max(runs[-1].end, span.end))
        else:
            runs.append(span)
    return runs


@dataclass(frozen=True, slots=True)
class FrameGrid:
    """The time base of a feature array: frame `i` is centred on `i * hop` ticks."""

    hop: int

    @property
    def per_second(self) -> float:
        return SECOND / self.hop

    def frames(self, span: Span) -> slice:
        """The frames from the one nearest the span's start up to the one nearest its end."""
        return slice(max(0, nearest(span.start, self.hop)), max(0, nearest(span.end, self.hop)))

    def span(self, first: int, stop: int) -> Span:
        return Span(int(first) * self.hop, int(stop) * self.hop)
