"""Runs of equal values, and the best path through an HMM with one state for each speaker."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

NOBODY = -1

_CHUNK = 500
_MARGIN = 125


def runs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each run of equal values starts, and where it stops."""
    edges = np.flatnonzero(np.r_[len(values) > 0, values[1:] != values[:-1], len(values) > 0])
    return edges[:-1], edges[1:]


def true_runs(mask: np.ndarray) -> list[tuple[int, int]]:
    firsts, stops = runs(mask)
    return list(zip(firsts[mask[firsts]].tolist(), stops[mask[firsts]].tolist(), strict=True))


def bridged(labels: np.ndarray, *, gap: int | np.ndarray, nobody: int = NOBODY) -> np.ndarray:
    """With each pause of up to `gap` steps between equal labels given that label."""
    firsts, stops = runs(labels)
    values = labels[firsts]
    brief = stops - firsts <= np.broadcast_to(gap, len(labels))[firsts]
    short = (values[1:-1] == nobody) & (values[:-2] == values[2:]) & brief[1:-1]
    values[1:-1][short] = values[:-2][short]
    return np.repeat(values, stops - firsts)


def best_path(scores: np.ndarray, penalties: np.ndarray | float) -> np.ndarray:
    """Viterbi over (steps, states) log scores, where a change of state on entering a step costs its penalty.

    Overlapping chunks are decoded side by side, which NumPy does as fast as a compiled loop. Paths agree
    long before a chunk's margin ends.
    """
    steps, states = scores.shape
    if not steps or states == 1:
        return np.zeros(steps, np.intp)
    chunk = max(_CHUNK, steps // 256)
    padding = (_MARGIN, _MARGIN + -steps % chunk)

    def chunks(rows: np.ndarray) -> np.ndarray:
        padded = np.pad(rows.astype(np.float32), (padding, (0, 0)))
        return sliding_window_view(padded, chunk + 2 * _MARGIN, axis=0)[::chunk].T.copy()

    best, costs = chunks(scores), chunks(np.broadcast_to(penalties, steps)[:, None])[:, 0]
    for step in range(1, len(best)):
        best[step] += np.maximum(best[step - 1] - best[step - 1].max(axis=0), -costs[step])
    leaders, behind = best.argmax(axis=1), best.max(axis=1, keepdims=True) - best
    path, every = leaders.copy(), np.arange(best.shape[2])
    for step in range(len(best) - 1, 0, -1):
        np.copyto(path[step - 1], path[step], where=behind[step - 1, path[step], every] <= costs[step])
    return path[_MARGIN:-_MARGIN].T.ravel()[:steps]


def steps_by_label(labels: np.ndarray) -> dict[int, np.ndarray]:
    """The steps of each label from 0 up that occurs."""
    steps = np.flatnonzero(labels >= 0)
    steps = steps[np.argsort(labels[steps], kind="stable")]
    return {
        int(labels[steps[first]]): steps[first:stop] for first, stop in zip(*runs(labels[steps]), strict=True)
    }
