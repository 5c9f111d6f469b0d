"""Describes each clip by the few others that it is most like.

ΔBIC is `fit + λ * penalty`: `fit` is its three log-determinant terms, and `penalty` is P.
"""

import numpy as np
from scipy.sparse import csr_array

# "Most clips": the rest are outliers, and a λ that reached them would call everything alike.
_SHARE_WITH_NEIGHBOURS = 0.9
# Rows worked on at once, so that no temporary is as large as the matrix.
_BLOCK = 256


def choose_weight(fit: np.ndarray, penalty: np.ndarray | float, *, n_best: int, own: bool = True) -> float:
    """The smallest λ at which nine in ten rows have `n_best` positive ΔBIC values.

    With `own`, the columns are the rows' clips in the same order, and the diagonal does not count.
    """
    rank = min(n_best, fit.shape[1] - own) - 1
    if rank < 0:
        return 1.0
    penalty = np.broadcast_to(penalty, fit.shape)
    needed = np.empty(len(fit))
    for first in range(0, len(fit), _BLOCK):
        rows = slice(first, first + _BLOCK)
        break_even = -fit[rows] / penalty[rows]
        if own:
            np.fill_diagonal(break_even[:, first:], np.inf)
        needed[rows] = np.partition(break_even, rank, axis=1)[:, rank]
    # The margins outlast float32 rounding, and keep λ positive in a set of exact copies.
    return max(1.001 * float(np.quantile(needed, _SHARE_WITH_NEIGHBOURS, method="higher")), 0.01)


def n_best_vectors(delta_bic: np.ndarray, *, n_best: int, own: bool = True) -> csr_array:
    """(clips, references): each row's `n_best` largest positive values, and zero for the rest (equation 4).

    With `own`, the references are the clips themselves, and each keeps its match with itself as well.
    """
    clips, references = delta_bic.shape
    kept = min(n_best + own, references)
    columns = np.empty((clips, kept), np.intp)
    for first in range(0, clips, _BLOCK):
        order = -delta_bic[first : first + _BLOCK]
        if own:
            np.fill_diagonal(order[:, first:], -np.inf)
        columns[first : first + _BLOCK] = np.argpartition(order, kept - 1, axis=1)[:, :kept]
    columns.sort(axis=1)
    values = np.take_along_axis(delta_bic, columns, axis=1).clip(min=0).astype(np.float64)
    vectors = csr_array((values.ravel(), columns.ravel(), np.arange(clips + 1) * kept), shape=delta_bic.shape)
    vectors.eliminate_zeros()
    return vectors


def mutual_similarity(rows: csr_array, columns: csr_array) -> np.ndarray:
    """(rows, columns) dot products of N-best vectors (equation 5)."""
    return (rows @ columns.T).astype(np.float32).toarray()
