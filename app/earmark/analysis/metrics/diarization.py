"""Errors in who speaks when. Overlapped speech counts once for each speaker, as in pyannote.metrics."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from earmark.analysis.metrics.detection import Detection, pair_up
from earmark.analysis.speakers.paths import runs
from earmark.model import SECOND, Annotation, LimitError, Span
from earmark.model.ordering import naturally_sorted

MOST_LABELS = 2000
MISSED, FALSE_ALARM, CONFUSED = "missed", "false alarm", "confused"
_AUTOMATIC = re.compile(r"(speaker|spk|s)?[ _-]?\d+", re.IGNORECASE)


@dataclass(frozen=True)
class TurnScores:
    """Times are in seconds, and scores of several recordings add up.

    `confused` is under the pairing of labels that suits the result best, and `misnamed` takes the labels at
    their word. `confusion` holds the time that each (reference, result) pair of labels shares, with None for
    nobody. `recognised` of the `spoken` time has one of its true speakers: by name if the result uses
    the reference's names, and otherwise by that pairing.
    """

    speech: float = 0.0
    missed: float = 0.0
    false_alarm: float = 0.0
    confused: float = 0.0
    misnamed: float = 0.0
    spoken: float = 0.0
    recognised: float = 0.0
    boundaries: Detection = field(default_factory=Detection)
    confusion: Counter = field(default_factory=Counter)

    def share(self, seconds: float) -> float:
        """Of the reference's speech. Where it has none, any error is total."""
        return seconds / self.speech if self.speech else float(seconds > 0)

    @property
    def der(self) -> float:
        return self.share(self.missed + self.false_alarm + self.confused)

    @property
    def named_error(self) -> float:
        return self.share(self.missed + self.false_alarm + self.misnamed)

    @property
    def recognition_rate(self) -> float:
        return self.recognised / self.spoken if self.spoken else 1.0

    def __add__(self, other: "TurnScores") -> "TurnScores":
        return TurnScores(**{name: value + getattr(other, name) for name, value in vars(self).items()})

    def figures(self) -> dict[str, float | None]:
        return {
            "der": self.der,
            "missed": self.share(self.missed),
            "false_alarm": self.share(self.false_alarm),
            "confused": self.share(self.confused),
            "named_error": self.named_error,
            "recognition_rate": self.recognition_rate,
            "boundary_precision": self.boundaries.precision,
            "boundary_recall": self.boundaries.recall,
            "boundary_f": self.boundaries.f,
            "speech_seconds": self.speech,
        }

    def summary(self) -> list[tuple[str, str]]:
        """The figures in words, as the command and the window show them."""
        named = [("Error, taking names as given", f"{self.named_error:.1%}")] * (
            self.misnamed < self.speech - self.missed - 1e-6
        )
        return [
            ("Diarization error", f"{self.der:.1%}"),
            ("  missed speech", f"{self.share(self.missed):.1%}"),
            ("  false alarm", f"{self.share(self.false_alarm):.1%}"),
            ("  confused speakers", f"{self.share(self.confused):.1%}"),
            *named,
            ("Recognition rate", f"{self.recognition_rate:.1%}"),
            ("Boundary precision", f"{self.boundaries.precision:.3f}"),
            ("Boundary recall", f"{self.boundaries.recall:.3f}"),
            ("Boundary F", f"{self.boundaries.f:.3f}"),
            ("Speech scored", f"{self.speech:,.1f} s"),
        ]

    def __str__(self) -> str:
        return "\n".join(f"{name:<30}{value:>10}" for name, value in self.summary())

    def table(self) -> tuple[list[str | None], list[str | None], list[list[float]]]:
        """The confusion matrix: reference labels, result labels and seconds, with pairs in line."""
        rows = naturally_sorted(sorted({row for row, _ in self.confusion if row is not None}))
        homes: dict[str, int] = {}
        for (row, column), _ in self.confusion.most_common():
            if column is not None:
                homes.setdefault(column, len(rows) if row is None else rows.index(row))
        down, across = [*rows, None], [*sorted(homes, key=homes.__getitem__), None]
        return down, across, [[self.confusion[row, column] for column in across] for row in down]


@dataclass(frozen=True)
class Comparison:
    """`pairing` gives the reference's label for each of the result's that has one. `errors` are in order."""

    scores: TurnScores
    pairing: dict[str, str]
    errors: list[tuple[Span, str]]


def compare_turns(
    reference: Sequence[Annotation],
    result: Sequence[Annotation],
    *,
    collar: int,
    tolerance: int,
    within: Span | None = None,
) -> Comparison:
    """Of one recording, leaving out `collar` ticks on each side of each edge in the reference."""
    reference, result = ([mark for mark in marks if mark.span.length] for marks in (reference, result))
    true_edges, found_edges = _edges(reference), _edges(result)
    limits = np.array([within.start, within.end] if within else [], np.int64)
    cuts = np.unique(
        np.concatenate([true_edges - collar, true_edges + collar, true_edges, found_edges, limits])
    )
    starts = cuts[:-1]
    collars = np.searchsorted(np.sort(true_edges) - collar, starts, "right")
    scored = collars == np.searchsorted(np.sort(true_edges) + collar, starts, "right")
    if within:
        scored &= (starts >= within.start) & (starts < within.end)
    lengths = np.diff(cuts) * scored / SECOND

    names = sorted({mark.label for mark in (*reference, *result)})
    if len(names) > MOST_LABELS:
        raise LimitError(f"These marks have {len(names):,} labels. Turns are compared up to {MOST_LABELS:,}.")
    truth, said = _activity(reference, names, cuts), _activity(result, names, cuts)
    shared = (truth.T @ sparse.diags_array(lengths) @ said).toarray() if len(starts) else np.zeros((0, 0))
    rows, columns = linear_sum_assignment(shared, maximize=True)
    rows, columns = (side[shared[rows, columns] > 0] for side in (rows, columns))
    wanted, given = truth.sum(axis=1), said.sum(axis=1)
    right, named = truth[:, rows].minimum(said[:, columns]).sum(axis=1), truth.minimum(said).sum(axis=1)
    both = np.minimum(wanted, given)
    by_name = any(
        not _AUTOMATIC.fullmatch(name) for name in {m.label for m in reference} & {m.label for m in result}
    )

    confusion = Counter({(names[i], names[j]): shared[i, j].item() for i, j in np.argwhere(shared)})
    for name, unheard, invented in zip(
        names, truth.T @ (lengths * (given == 0)), said.T @ (lengths * (wanted == 0)), strict=True
    ):
        confusion.update({(name, None): float(unheard), (None, name): float(invented)})
    true_changes, found_changes = _changes(reference, within), _changes(result, within)
    correct = len(pair_up(true_changes, found_changes, tolerance))
    scores = TurnScores(
        speech=float(lengths @ wanted),
        missed=float(lengths @ (wanted - both)),
        false_alarm=float(lengths @ (given - both)),
        confused=float(lengths @ (both - right)),
        misnamed=float(lengths @ (both - named)),
        spoken=float(lengths @ (wanted > 0)),
        recognised=float(lengths @ ((named if by_name else right) > 0)),
        boundaries=Detection(correct, len(found_changes), len(true_changes)),
        confusion=+confusion,
    )
    kinds = np.select(
        [~scored, both > right, wanted > given, given > wanted], ["", CONFUSED, MISSED, FALSE_ALARM], ""
    )
    errors = [
        (Span(int(cuts[first]), int(cuts[stop])), str(kinds[first]))
        for first, stop in zip(*runs(kinds), strict=True)
        if kinds[first]
    ]
    return Comparison(scores, {names[j]: names[i] for i, j in zip(rows, columns, strict=True)}, errors)


def _edges(marks: Sequence[Annotation]) -> np.ndarray:
    return np.array([edge for mark in marks for edge in (mark.span.start, mark.span.end)], np.int64)


def _activity(marks: Sequence[Annotation], names: Sequence[str], cuts: np.ndarray) -> sparse.csr_array:
    """(intervals between cuts, names): how many marks of that name cover each."""
    numbers = {name: number for number, name in enumerate(names)}
    firsts, stops = np.searchsorted(cuts, _edges(marks)).reshape(-1, 2).T
    counts = stops - firsts
    rows = np.arange(counts.sum()) + np.repeat(stops - np.cumsum(counts), counts)
    columns = np.repeat(np.array([numbers[mark.label] for mark in marks], np.intp), counts)
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(max(0, len(cuts) - 1), len(names)))


def _changes(marks: Sequence[Annotation], within: Span | None) -> list[int]:
    """The starts of turns whose speaker is not that of the turn before."""
    ordered = sorted(marks, key=lambda mark: (mark.span, mark.label))
    times = [later.span.start for earlier, later in pairwise(ordered) if earlier.label != later.label]
    return [time for time in times if not within or within.start < time < within.end]
