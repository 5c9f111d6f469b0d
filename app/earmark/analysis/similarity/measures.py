"""The three ways to turn ΔBIC into similarity."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from earmark.analysis.similarity.lsi import LsiSpace, cosines
from earmark.analysis.similarity.neighbours import mutual_similarity, n_best_vectors
from earmark.analysis.similarity.pairs import Pairs
from earmark.model import Job
from earmark.model.similarity import MatrixSettings


def default_factors(references: int) -> int:
    """Far fewer than the paper's 70%, which suit recognition but leave little except the diagonal to see."""
    return int(np.clip(references // 10, min(4, references), 20))


def measure(
    pairs: Pairs, settings: MatrixSettings, references: Callable[[], Pairs], job: Job
) -> tuple[np.ndarray, MatrixSettings]:
    """(rows, columns) similarity, and the settings used. `references` pairs the columns with each other."""
    values, weight = pairs.delta_bic(settings.weight, settings.n_best)
    settings = replace(settings, weight=weight)
    if settings.measure == "bic":
        return values, settings
    job.check()
    rows = columns = n_best_vectors(values, n_best=settings.n_best, own=pairs.own)
    del values  # It is as large as the result.
    if not pairs.own:
        columns = n_best_vectors(references().delta_bic(weight, settings.n_best)[0], n_best=settings.n_best)
    if settings.measure == "mutual":
        return mutual_similarity(rows, columns), settings
    space = LsiSpace.fit(columns, factors=settings.factors or default_factors(len(pairs.columns)), job=job)
    return cosines(space.fold_in(rows), space.references), replace(settings, factors=space.basis.shape[1])
