"""Biatov's recogniser: N-best ΔBIC values to the reference clips, compared in the space of their LSI."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from earmark.analysis.features.slopes import DIMENSIONS
from earmark.analysis.recognition.classifier import Classifier, Study
from earmark.analysis.recognition.clip import Clip
from earmark.analysis.similarity.lsi import LsiSpace, cosines
from earmark.analysis.similarity.neighbours import n_best_vectors
from earmark.analysis.similarity.pairs import Pairs
from earmark.analysis.similarity.pieces import piece_moments
from earmark.model import Job
from earmark.model.recognition import Method

# The paper's best: 350 factors for about 500 references.
_FACTOR_SHARE = 0.7
_SHARPNESS = 10
_LEAST_COSINE = 1e-3


class SemanticClassifier(Classifier):
    POSITIVE = ("weight",)

    def shapes(self) -> dict[str, tuple[int | str, ...]]:
        return {
            "moments": ("references", DIMENSIONS + 1, DIMENSIONS + 1),
            "members": ("references", len(self.classes)),
            "basis": ("references", "factors"),
            "positions": ("references", "factors"),
            "weight": (1,),
        }

    @staticmethod
    def describe(clips: Sequence[Clip]) -> list[np.ndarray]:
        return [piece_moments(clip.mfcc, slice(0, len(clip.mfcc))) for clip in clips]

    @classmethod
    def fit(
        cls, method: Method, classes: tuple[str, ...], studies: Sequence[Study], labels: np.ndarray, job: Job
    ) -> Self:
        moments = np.stack([study[0] for study in studies])
        values, weight = Pairs.of(moments, None, job).delta_bic(None, method.n_best)
        factors = method.factors or round(_FACTOR_SHARE * len(moments))
        space = LsiSpace.fit(n_best_vectors(values, n_best=method.n_best), factors=factors, job=job)
        arrays = {
            "moments": moments,
            "members": np.eye(len(classes), dtype=np.float32)[labels],
            "basis": space.basis.astype(np.float32),
            "positions": space.references.astype(np.float32),
            "weight": np.array([weight]),
        }
        return cls(method, classes, arrays)

    def judge(self, descriptions: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        """By each class's nearest reference. A clip with no positive ΔBIC is near none, and so unknown."""
        arrays, n_best = self.arrays, self.method.n_best
        pairs = Pairs.of(np.stack(descriptions), arrays["moments"], Job())
        values, _ = pairs.delta_bic(arrays["weight"][0], n_best)
        space = LsiSpace(arrays["basis"], arrays["positions"])
        nearness = cosines(space.fold_in(n_best_vectors(values, n_best=n_best, own=False)), space.references)
        best = np.stack([nearness.max(axis=1, where=own > 0, initial=-1) for own in arrays["members"].T], 1)
        # Where a class must be named all the same, the least negative ΔBIC breaks the tie.
        logits = _SHARPNESS * best + _LEAST_COSINE * arrays["members"][values.argmax(axis=1)]
        return logits, np.log(np.maximum(best, _LEAST_COSINE / 100) / _LEAST_COSINE)
