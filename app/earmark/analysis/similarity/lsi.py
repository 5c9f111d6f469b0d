"""Latent semantic indexing of N-best vectors: references are the terms, and clips the documents."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, diags_array

from earmark.model import Job

# Finding every factor is the quicker way for few references, or for a large share of the factors. It cannot
# be cancelled, so it is kept to sizes that take a second or two.
_ALL_UP_TO, _ALL_ABOVE_SHARE, _ALL_AT_MOST = 500, 0.15, 2000
_NEGLIGIBLE = 1e-6


@dataclass(frozen=True, eq=False)
class LsiSpace:
    """`basis` is U S⁻¹ and `references` is V. Both are (references, factors), strongest factor first."""

    basis: np.ndarray
    references: np.ndarray

    @classmethod
    def fit(cls, vectors: csr_array, *, factors: int, job: Job | None = None) -> Self:
        """Factorise the references' own N-best vectors (equation 6), keeping at most `factors` factors."""
        clips_by_term = _summing_to_one(vectors)
        # With X = U S Vᵀ, XᵀX has the eigenvalues S² and the eigenvectors V, and U S⁻¹ is X V S⁻².
        squares, references = _eigenvectors(clips_by_term @ clips_by_term.T, factors, job or Job())
        kept = np.argsort(-squares, kind="stable")[:factors]
        kept = kept[squares[kept] > _NEGLIGIBLE**2 * squares.max()]
        return cls(clips_by_term.T @ references[:, kept] / squares[kept], references[:, kept])

    def fold_in(self, vectors: csr_array) -> np.ndarray:
        """(queries, factors) positions of N-best vectors over the references (equation 7)."""
        return _summing_to_one(vectors) @ self.basis


def cosines(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """(rows, columns) cosines between positions. A clip that no factor reaches is like nothing: 0."""
    values = _unit_length(rows) @ _unit_length(columns).T
    return np.clip(values, -1, 1, out=values)


def _eigenvectors(products: csr_array, count: int, job: Job) -> tuple[np.ndarray, np.ndarray]:
    """The `count` largest eigenvalues and their vectors, or all of them, in no set order."""
    size = products.shape[0]
    if size <= _ALL_UP_TO or (size <= _ALL_AT_MOST and count > _ALL_ABOVE_SHARE * size):
        return np.linalg.eigh(products.toarray())
    from scipy.sparse.linalg import LinearOperator, eigsh

    def multiply(vector: np.ndarray) -> np.ndarray:
        job.check()
        return products @ vector

    start = np.random.default_rng(0).standard_normal(size)
    return eigsh(LinearOperator(products.shape, multiply, dtype=float), count, v0=start)


def _summing_to_one(vectors: csr_array) -> csr_array:
    sums = vectors.sum(axis=1)
    return diags_array(1 / np.where(sums > 0, sums, 1)) @ vectors


def _unit_length(positions: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(positions, axis=1, keepdims=True)
    return (positions / np.where(lengths > _NEGLIGIBLE, lengths, np.inf)).astype(np.float32)
