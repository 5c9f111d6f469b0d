"""A trained model of any method, and its verdict on a clip."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from earmark.analysis.recognition.classifier import Classifier, Study, softmax
from earmark.model import EarmarkError, Job, LimitError
from earmark.model.recognition import UNKNOWN, Method, hinted

MOST_CLASSES = 500
MOST_PIECES = 2000
FEWEST_PIECES = 2


def classifier_for(method: Method) -> type[Classifier]:
    """Imports only the method that is asked for."""
    if method.is_hmm:
        from earmark.analysis.recognition.markov import MarkovClassifier

        return MarkovClassifier
    if method.name == "lsi":
        from earmark.analysis.recognition.semantic import SemanticClassifier

        return SemanticClassifier
    from earmark.analysis.recognition.kernel import KernelClassifier

    return KernelClassifier


class Piece(NamedTuple):
    """An example, or some 5 s of a long one, as its method studied it. `peak` is in dB."""

    label: str
    study: Study
    seconds: float
    peak: float


@dataclass(frozen=True)
class Verdict:
    """`ranking` holds every class that was allowed and its share of belief, best first.

    `fit` is from 0 to 1: under a half, the clip is unlike the best class's examples, and so unknown.
    """

    ranking: tuple[tuple[str, float], ...]
    fit: float

    @property
    def label(self) -> str:
        return self.ranking[0][0] if self.fit >= 0.5 else UNKNOWN

    @property
    def score(self) -> float:
        """Confidence in `label`."""
        return self.ranking[0][1] * self.fit if self.fit >= 0.5 else 1 - self.fit

    @property
    def runners_up(self) -> tuple[tuple[str, float], ...]:
        """The other classes, on the scale of `score`."""
        return tuple((label, share * self.fit) for label, share in self.ranking[self.fit >= 0.5 :])


@dataclass(frozen=True, eq=False)
class Recogniser:
    """`examples` counts the pieces that each class was learnt from, and `seconds` is their usual length."""

    classifier: Classifier
    examples: Mapping[str, int]
    seconds: float

    @property
    def classes(self) -> tuple[str, ...]:
        return self.classifier.classes

    @property
    def method(self) -> Method:
        return self.classifier.method

    def __repr__(self) -> str:
        return f"<Recogniser: {self}>"

    def __str__(self) -> str:
        return f"{len(self.classes)} classes from {sum(self.examples.values()):,} examples, by {self.method}"

    def judge(self, descriptions: Sequence[Any], hint: str | None = None) -> tuple[np.ndarray, np.ndarray]:
        """As `Classifier.judge`, with a log score of minus infinity for the classes that `hint` rules out."""
        # A file's arrays can be well-formed and still overflow.
        with np.errstate(all="ignore"):
            logits, fits = self.classifier.judge(descriptions)
        if not (np.isfinite(logits).all() and np.isfinite(fits).all()):
            raise EarmarkError("The model holds impossible values. Train it again.")
        return np.where(hinted(self.classes, hint), logits, -np.inf), fits.clip(-30, 30)

    def verdict(
        self, descriptions: Sequence[Any], peaks: Sequence[float], *, hint: str | None, closed: bool
    ) -> Verdict:
        """On the pieces of one clip, of which the louder count more. If `closed`, some class always fits."""
        return self.verdicts([descriptions], [peaks], hint=hint, closed=closed)[0]

    def verdicts(
        self,
        descriptions: Sequence[Sequence[Any]],
        peaks: Sequence[Sequence[float]],
        *,
        hint: str | None,
        closed: bool,
    ) -> list[Verdict]:
        """The `verdict` on each of several clips, which is quicker than one by one."""
        bounds = np.cumsum([len(own) for own in peaks])[:-1]
        logits, fits = (np.split(each, bounds) for each in self.judge([*chain(*descriptions)], hint))
        return [self._pooled(*clip, closed) for clip in zip(logits, fits, peaks, strict=True)]

    def _pooled(self, logits: np.ndarray, fits: np.ndarray, peaks: Sequence[float], closed: bool) -> Verdict:
        weights = softmax(0.07 * np.array(peaks))[:, None]
        logits, fits = (weights * logits).sum(axis=0), (weights * fits).sum(axis=0)
        shares = softmax(logits)
        order = [number for number in np.argsort(-logits, kind="stable") if np.isfinite(logits[number])]
        fit = 1.0 if closed else 1 / (1 + np.exp(-fits[order[0]]))
        return Verdict(tuple((self.classes[number], float(shares[number])) for number in order), float(fit))


def check_classes(counts: Mapping[str, int], *, fewest: int = FEWEST_PIECES) -> None:
    if len(counts) > MOST_CLASSES:
        raise LimitError(f"There are {len(counts):,} classes. The limit is {MOST_CLASSES}.")
    if scarce := [f"“{label}” has {count}" for label, count in sorted(counts.items()) if count < fewest]:
        raise EarmarkError(
            f"Too few examples: {', '.join(scarce)}. A class needs at least {fewest} that can be heard, "
            "and five or more are better."
        )
    if len(counts) < 2:
        only = f"There is only “{next(iter(counts))}”" if counts else "There are no examples"
        raise EarmarkError(
            f"{only}, and training needs two classes. Other sounds can make up a class named “{UNKNOWN}”."
        )


def fit_recogniser(method: Method, pieces: Sequence[Piece], job: Job) -> Recogniser:
    check_classes(Counter(piece.label for piece in pieces))
    classes = tuple(sorted({piece.label for piece in pieces}))
    kept = _thinned([[piece for piece in pieces if piece.label == label] for label in classes], job)
    labels = np.repeat(np.arange(len(classes)), [len(own) for own in kept])
    studies = [piece.study for own in kept for piece in own]
    return Recogniser(
        classifier_for(method).fit(method, classes, studies, labels, job),
        {label: len(own) for label, own in zip(classes, kept, strict=True)},
        float(np.median([piece.seconds for own in kept for piece in own])),
    )


def _thinned(classes: list[list[Piece]], job: Job) -> list[list[Piece]]:
    """At most `MOST_PIECES` in all, with the largest classes giving way."""
    sizes = np.array([len(own) for own in classes])
    most = next(cap for cap in range(sizes.max(), 0, -1) if np.minimum(sizes, cap).sum() <= MOST_PIECES)
    if most < sizes.max():
        job.on_notice(f"A model holds {MOST_PIECES:,} examples, so each class gives {most:,} at most.")
    chosen = [np.linspace(0, size - 1, min(size, most)).round().astype(int) for size in sizes]
    return [[own[number] for number in numbers] for own, numbers in zip(classes, chosen, strict=True)]
