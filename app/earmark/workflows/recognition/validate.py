"""Compares methods and features on a user's own examples."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from earmark.analysis.recognition.recogniser import FEWEST_PIECES, check_classes
from earmark.analysis.recognition.validation import held_out_verdicts
from earmark.model import Annotation, Job, UsageError
from earmark.model.paths import Paths
from earmark.model.recognition import FOLDS, MOST_FOLDS, Method
from earmark.model.tiers import SOUNDS_TIER
from earmark.workflows.exchange.choosing import Marks
from earmark.workflows.recognition.examples import Example, Examples

_READING_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class Validation:
    """One method's results. `marks` are the examples, labelled as it heard them, with `details["truth"]`."""

    method: Method
    marks: list[Annotation]

    def __repr__(self) -> str:
        return f"<Validation: {self.method}, {self.accuracy:.1%} of {len(self.marks):,}>"

    @cached_property
    def classes(self) -> list[str]:
        return sorted({str(mark.details["truth"]) for mark in self.marks})

    @cached_property
    def confusion(self) -> np.ndarray:
        """(true class, class heard) counts, in the order of `classes`."""
        counts = Counter((mark.details["truth"], mark.label) for mark in self.marks)
        return np.array([[counts[truth, heard] for heard in self.classes] for truth in self.classes])

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace() / len(self.marks))

    @property
    def class_accuracy(self) -> dict[str, float]:
        shares = self.confusion.diagonal() / self.confusion.sum(axis=1)
        return dict(zip(self.classes, shares.tolist(), strict=True))

    def cell(self, truth: str, heard: str) -> list[Annotation]:
        """The examples of one class that were taken for another, or for itself."""
        return [mark for mark in self.marks if (mark.details["truth"], mark.label) == (truth, heard)]


def validate(
    paths: Paths = (),
    methods: Iterable[Method | str] = ("texture",),
    *,
    marks: Marks | None = None,
    tier: str | None = None,
    folds: int = FOLDS,
    hints: bool = False,
    track: int = 1,
    channel: int | None = None,
    job: Job | None = None,
) -> list[Validation]:
    """Cross-validate: for each method, classify every example by a model trained on the other folds.

    Examples are given as to `train`. Each class is cut into folds in the order of its files' names. No
    example is called unknown. With `hints`, each is told the group that its class is in.
    """
    job = job or Job()
    chosen = [
        Method.chosen(m) if isinstance(m, str) else m
        for m in ([methods] if isinstance(methods, str) else methods)
    ]
    examples = Examples.find(paths, marks, tier=tier, track=track, channel=channel, job=job)
    return compare_methods(examples, chosen, job, folds=folds, hints=hints)


def compare_methods(
    examples: Examples, methods: Sequence[Method], job: Job, *, folds: int = FOLDS, hints: bool = False
) -> list[Validation]:
    """Each method's result also goes to `job.on_partial`."""
    if not 2 <= folds <= MOST_FOLDS:
        raise UsageError(f"Cross-validation takes 2 to {MOST_FOLDS} folds, not {folds}.")
    results: list[Validation] = []
    studied: list[Example] = []
    for number, method in enumerate(methods):
        part = job.part(number / len(methods), (number + 1) / len(methods)).without_partials()
        if number:
            # The first method has reported the examples that are unusable.
            part = replace(part, on_skip=lambda _: None, on_notice=lambda _: None)
        if not number or _front_end(method) != _front_end(methods[number - 1]):
            studied = examples.study(method, part.part(0, _READING_SHARE), fewest=1)
            # With half of a class held out, enough must be left to train on.
            fewest = FEWEST_PIECES + (2 if folds == 2 else 1)
            check_classes(Counter(example.mark.label for example in studied), fewest=fewest)
        pieces = [example.pieces for example in studied]
        verdicts = held_out_verdicts(
            method, pieces, folds=folds, hints=hints, job=part.part(_READING_SHARE, 1)
        )
        marks = [
            Annotation(
                mark.recording,
                mark.span,
                verdict.label,
                SOUNDS_TIER,
                verdict.score,
                details={"truth": mark.label, "method": str(method)},
            )
            for (mark, _), verdict in zip(studied, verdicts, strict=True)
        ]
        results.append(Validation(method, marks))
        job.on_partial(results[-1])
    return results


def _front_end(method: Method) -> tuple[str, bool]:
    """Methods that have the same one study an example alike."""
    return method.name.removesuffix("-taxonomy"), method.features == "mfcc"
