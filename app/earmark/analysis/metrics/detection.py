"""Precision, recall and F of things that happen at an instant: the starts of hits, and changes of speaker."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from earmark.model import Annotation, seconds


@dataclass(frozen=True)
class Detection:
    """With nothing to find and nothing found, all three figures are 1."""

    correct: int = 0
    found: int = 0
    wanted: int = 0

    @property
    def precision(self) -> float:
        return self.correct / self.found if self.found else float(not self.wanted)

    @property
    def recall(self) -> float:
        return self.correct / self.wanted if self.wanted else float(not self.found)

    @property
    def f(self) -> float:
        return 2 * self.correct / (self.found + self.wanted) if self.found + self.wanted else 1.0

    def __str__(self) -> str:
        return f"precision {self.precision:.3f}, recall {self.recall:.3f}, F {self.f:.3f}"

    def __add__(self, other: "Detection") -> "Detection":
        return Detection(self.correct + other.correct, self.found + other.found, self.wanted + other.wanted)


@dataclass(frozen=True)
class HitScores:
    """The errors are 95th percentiles over the correct hits, in seconds, or None if there is none."""

    total: Detection
    by_label: dict[str, Detection]
    start_error: float | None
    end_error: float | None

    def __str__(self) -> str:
        return "\n".join(
            f"{label}: {each}" for label, each in [*self.by_label.items(), ("(all)", self.total)]
        )

    def figures(self) -> dict[str, float | None]:
        total = self.total
        return {
            "precision": total.precision,
            "recall": total.recall,
            "f": total.f,
            "correct": total.correct,
            "found": total.found,
            "wanted": total.wanted,
            "start_error_p95": self.start_error,
            "end_error_p95": self.end_error,
        }


def pair_up(wanted: Sequence[int], found: Sequence[int], tolerance: int) -> list[tuple[int, int]]:
    """Positions in two sorted lists of times: each wanted time with the nearest free one found."""
    pairs, taken = [], set()
    for number, time in enumerate(wanted):
        near = range(bisect_left(found, time - tolerance), bisect_right(found, time + tolerance))
        if free := [(abs(found[other] - time), other) for other in near if other not in taken]:
            pairs.append((number, min(free)[1]))
            taken.add(pairs[-1][1])
    return pairs


def score_hits(reference: Iterable[Annotation], result: Iterable[Annotation], *, tolerance: int) -> HitScores:
    """A hit is correct if it starts within `tolerance` ticks of an airing with its recording and label."""
    groups: dict[tuple[str, str], tuple[list, list]] = defaultdict(lambda: ([], []))
    for side, marks in enumerate((reference, result)):
        for mark in sorted(marks, key=lambda mark: mark.span):
            groups[mark.label, mark.recording][side].append(mark.span)
    by_label: dict[str, Detection] = defaultdict(Detection)
    errors = []
    for (label, _), (wanted, found) in sorted(groups.items()):
        pairs = pair_up([span.start for span in wanted], [span.start for span in found], tolerance)
        by_label[label] += Detection(len(pairs), len(found), len(wanted))
        errors += [(wanted[i].start - found[j].start, wanted[i].end - found[j].end) for i, j in pairs]
    start, end = map(seconds, np.percentile(np.abs(errors), 95, axis=0).tolist()) if errors else (None, None)
    return HitScores(sum(by_label.values(), Detection()), dict(by_label), start, end)
