"""Gaussian mixtures with diagonal covariances, and the adaptation of their means to one voice or sound.

scikit-learn's mixtures cannot be adapted, and take a second to import. Here every step is one matrix product.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from earmark.analysis.vectors import thinned

# Frames in a batch, whose densities stay in the processor's cache.
_BATCH = 2048
_VARIANCE_FLOOR = 0.01
# Smaller exponents give subnormal numbers, which are very slow to multiply.
_LEAST_EXPONENT = -30.0


def log_densities(frames: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """(frames, Gaussians) log densities, in the type of `frames`. Centre float32 frames first."""
    precisions = 1 / variances
    slopes = np.hstack([means * precisions, -0.5 * precisions]).astype(frames.dtype)
    offsets = -0.5 * (np.log(2 * np.pi * variances) + means**2 * precisions).sum(axis=1)
    densities = slopes @ np.hstack([frames, frames * frames]).T
    densities += offsets.astype(frames.dtype)[:, None]
    # Frames lie along memory, which makes sums over the few Gaussians quick.
    return densities.T


@dataclass(frozen=True, eq=False)
class Mixture:
    """(components,) `weights`, and (components, dimensions) `means` and `variances`.

    Every method takes (frames, dimensions), best standardised, and works in float32.
    """

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def log_likelihoods(self, frames: np.ndarray) -> np.ndarray:
        """(frames,)"""
        return np.concatenate([np.zeros(0, np.float32), *(total for _, _, total in self._batches(frames))])

    def posteriors(self, frames: np.ndarray) -> np.ndarray:
        """(frames, components), each row summing to one."""
        none = np.zeros((0, len(self.weights)), np.float32)
        return np.concatenate([none, *(shares for _, shares, _ in self._batches(frames))])

    def statistics(self, frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each component's share of the frames: (components,) counts and (components, dimensions) sums.

        Those of several stretches add up.
        """
        counts, sums = np.zeros(len(self.weights)), np.zeros(self.means.shape)
        for batch, shares, _ in self._batches(frames):
            counts += shares.sum(axis=0)
            sums += shares.T @ batch
        return counts, sums

    def adapted(self, counts: np.ndarray, sums: np.ndarray, *, relevance: float = 16.0) -> Self:
        """With each mean moved towards its `statistics`: half way once it has `relevance` frames."""
        return replace(self, means=(sums + relevance * self.means) / (counts + relevance)[:, None])

    def _batches(self, frames: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Frames, their posteriors and their log-likelihoods."""
        log_weights = np.log(self.weights).astype(np.float32)
        for first in range(0, len(frames), _BATCH):
            batch = np.asarray(frames[first : first + _BATCH], np.float32)
            shares = log_densities(batch, self.means, self.variances)
            shares += log_weights
            best = shares.max(axis=1, keepdims=True)
            shares -= best
            np.exp(np.maximum(shares, _LEAST_EXPONENT, out=shares), out=shares)
            total = shares.sum(axis=1, keepdims=True)
            shares /= total
            yield batch, shares, (best + np.log(total))[:, 0]


def fit_mixture(
    frames: np.ndarray, components: int, *, iterations: int = 8, most_frames: int = 40_000
) -> Mixture:
    """Fit to an even sample of at least one frame, by splitting and EM, with the same result each time.

    With under 20 frames for each component, it has fewer components.
    """
    sample = np.asarray(thinned(frames, most_frames), np.float32)
    components = max(1, min(components, len(sample) // 20))
    spread = sample.var(axis=0, dtype=np.float64) + 1e-6
    floor = _VARIANCE_FLOOR * spread
    mixture = Mixture(np.ones(1), sample.mean(axis=0, dtype=np.float64)[None], spread[None])
    rng = np.random.default_rng(0)
    while len(mixture.weights) < components:
        mixture = _split(mixture, components, rng)
        few = sample[:: max(1, len(sample) // (150 * len(mixture.weights)))]
        for _ in range(4):
            mixture = _refit(mixture, few, floor)
    for _ in range(iterations):
        mixture = _refit(mixture, sample, floor)
    return mixture


def _split(mixture: Mixture, most: int, rng: np.random.Generator) -> Mixture:
    """The heaviest components, each made into two."""
    chosen = np.argsort(-mixture.weights)[: most - len(mixture.weights)]
    weights, means, variances = mixture.weights.copy(), mixture.means.copy(), mixture.variances
    step = 0.25 * np.sqrt(variances[chosen]) * rng.choice([-1, 1], variances[chosen].shape)
    weights[chosen] /= 2
    means[chosen] -= step
    return Mixture(
        np.concatenate([weights, weights[chosen]]),
        np.concatenate([means, means[chosen] + 2 * step]),
        np.concatenate([variances, variances[chosen]]),
    )


def _refit(mixture: Mixture, frames: np.ndarray, floor: np.ndarray) -> Mixture:
    """One step of EM. A trace of the old mixture stays, so that no component is ever empty."""
    counts = np.full((len(mixture.weights), 1), 1e-3)
    moments = counts * np.hstack([mixture.means, mixture.variances + mixture.means**2])
    for batch, shares, _ in mixture._batches(frames):
        counts += shares.sum(axis=0)[:, None]
        moments += shares.T @ np.hstack([batch, batch * batch])
    means, squares = np.hsplit(moments / counts, 2)
    return Mixture(counts[:, 0] / counts.sum(), means, np.maximum(squares - means**2, floor))
