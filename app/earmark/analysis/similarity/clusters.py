"""An order in which like members stand together."""

from operator import itemgetter

import numpy as np

from earmark.analysis.similarity.pairs import Pairs
from earmark.model import Job

_MOST_CLUSTERS = 20
_CLEAR_JUMP = 1.3
# Rounding leaves copies, and silence, less than this apart.
_NO_DIFFERENCE = 0.01


def cluster_order(pairs: Pairs, job: Job) -> tuple[np.ndarray, np.ndarray]:
    """A set's members in the order of Ward's tree, and each member's cluster, counted from 0 in that order.

    The tree is cut at the finest level where the cost of a merge jumps clearly, or else where it jumps most.
    """
    from scipy.cluster import hierarchy

    count = len(pairs.fit)
    if count < 3:
        return np.arange(count), np.zeros(count, int)
    squares = np.empty((count, count), np.float32)
    for row in range(count):
        job.check()
        squares[row, row:] = squares[row:, row] = _squared_distances(pairs, row)[row:]
    tree = ward_tree(squares, job)
    heights = tree[::-1, 2][: max(2, min(_MOST_CLUSTERS, count // 2 + 1))] + _NO_DIFFERENCE
    jumps = heights[:-1] / heights[1:]
    wanted = 2 + int(np.flatnonzero(jumps >= min(jumps.max(), _CLEAR_JUMP))[-1])
    if heights[0] < 2 * _NO_DIFFERENCE:
        wanted = 1
    order = hierarchy.leaves_list(tree)
    in_order = hierarchy.fcluster(tree, wanted, "maxclust")[order]
    clusters = np.empty(count, int)
    clusters[order] = np.cumsum(np.diff(in_order, prepend=in_order[0]) != 0)
    return order, clusters


def ward_tree(squares: np.ndarray, job: Job) -> np.ndarray:
    """SciPy's linkage matrix, from symmetric squared distances, which it uses up.

    SciPy's own cannot be cancelled, and holds the GIL, and so the window, for seconds.
    """
    count = len(squares)
    np.fill_diagonal(squares, np.inf)
    sizes = np.ones(count, np.float32)
    chain: list[int] = []
    merges: list[tuple[float, int, int]] = []
    # Go from nearest to nearest until two are each other's, and merge those.
    while len(merges) < count - 1:
        job.check()
        chain = chain or [int(sizes.argmax())]
        row = squares[chain[-1]]
        if len(chain) < 2 or row.min() < row[chain[-2]]:
            chain.append(int(row.argmin()))
            continue
        gone, kept = chain.pop(), chain.pop()
        merges.append((float(np.sqrt(row[kept])), gone, kept))
        joined = (sizes + sizes[gone]) * row + (sizes + sizes[kept]) * squares[kept] - sizes * row[kept]
        sizes[kept], sizes[gone] = sizes[kept] + sizes[gone], 0
        squares[kept] = squares[:, kept] = np.maximum(joined / (sizes + sizes[kept]), 0)
        squares[:, gone] = np.inf
    return _linkage(sorted(merges, key=itemgetter(0)))


def _linkage(merges: list[tuple[float, int, int]]) -> np.ndarray:
    """From merges of members, lowest first, to merges of the clusters that hold those members by then."""
    from scipy.cluster.hierarchy import DisjointSet

    count = len(merges) + 1
    sets, numbers, rows = DisjointSet(range(count)), list(range(count)), []
    for number, (height, one, other) in enumerate(merges, count):
        pair = sorted((numbers[sets[one]], numbers[sets[other]]))
        sets.merge(one, other)
        numbers[sets[one]] = number
        rows.append((*pair, height, sets.subset_size(one)))
    return np.array(rows)


def nearest_columns(pairs: Pairs) -> np.ndarray:
    """For each row, the column whose cluster it joins."""
    return np.array([_squared_distances(pairs, row).argmin() for row in range(len(pairs.fit))])


def _squared_distances(pairs: Pairs, row: int) -> np.ndarray:
    """The fit grows with both lengths. Left in, that would put every short piece close to everything."""
    per_frame = -pairs.fit[row] * (1 / pairs.rows[row, 0, 0] + 1 / pairs.columns[:, 0, 0])
    return per_frame.clip(min=0)
