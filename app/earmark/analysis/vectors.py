"""Small operations on rows of features that several analyses share."""

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """Of length one along the last axis. Zero stays zero."""
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """An evenly spread sample of at most so many."""
    return rows[:: max(1, -(-len(rows) // most))]
