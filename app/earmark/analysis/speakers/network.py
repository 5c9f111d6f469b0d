"""Small networks over the index's spectrogram: one hears speech, and two together tell voices apart.

`tests/training` makes their weights. Each step of 40 ms gets a vector, and the direction of the sum of
these vectors over any stretch describes its voice.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.ndimage import maximum_filter1d

from earmark.analysis.features.indexed import MEL_GRID
from earmark.analysis.features.levels import mel_decibels
from earmark.analysis.threads import spread
from earmark.model import FrameGrid, Job
from earmark.model.paths import resource

# Step `i` covers `GRID.span(i, i + 1)`.
GRID = FrameGrid(2 * MEL_GRID.hop)
DILATIONS = {"voice": (1, 2, 3), "kin": (1, 2, 3), "speech": (1, 2, 4, 8)}

_BLOCK = 1500
_CONTEXT = 32
_DEPTH_DB = 65
_RUMBLE_BANDS = 4
_SILENT_DB = -125


@dataclass(frozen=True)
class Hearing:
    """By step: `voice` (steps, dimensions) float16, and the log odds of `speech`."""

    voice: np.ndarray
    speech: np.ndarray


def spectral_shapes(decibels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From (..., frames, bands): each frame's bands below its loudest; and that level, as one band."""
    level = decibels[..., _RUMBLE_BANDS:].max(axis=-1, keepdims=True)
    return np.maximum(decibels - level, -_DEPTH_DB), level


def network_input(decibels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From (..., frames, bands): each frame's shape and its dip below the loudest nearby; and its level."""
    shape, level = spectral_shapes(decibels)
    dip = np.maximum(level - maximum_filter1d(level, 51, axis=-2), -_DEPTH_DB)
    return np.concatenate([shape, dip], axis=-1), level[..., 0]


def hear(mel: np.ndarray, job: Job) -> Hearing:
    """Run the networks over the index's (frames, bands) bytes."""
    steps = len(mel) // 2
    weights = _weights()
    hearing = Hearing(
        np.empty((steps, len(weights["voice.out.bias"])), np.float16),
        np.empty(steps, np.float32),
    )

    def fill(first: int) -> None:
        job.progress(first / steps, "Listening to the voices")
        stop = min(first + _BLOCK, steps)
        frames = np.arange(2 * (first - _CONTEXT), 2 * (stop + _CONTEXT) + 1).clip(0, len(mel) - 1)
        features, level = network_input(mel_decibels(mel[frames]))
        stacked = np.hstack([features[:-1:2], features[1::2], features[2::2]])
        kept = slice(_CONTEXT, -_CONTEXT)
        voice = forward(stacked, weights, "voice") + forward(stacked, weights, "kin")
        hearing.voice[first:stop] = voice[kept]
        odds = forward(stacked, weights, "speech")[kept, 0]
        hearing.speech[first:stop] = np.where(level[1::2][kept] > _SILENT_DB, odds, np.minimum(odds, -5))

    spread(fill, range(0, steps, _BLOCK))
    return hearing


def forward(stacked: np.ndarray, weights: Mapping[str, np.ndarray], network: str) -> np.ndarray:
    def layer(name: str, rows: np.ndarray, least: float = 0) -> np.ndarray:
        out = rows @ weights[f"{network}.{name}.weight"].T
        out += weights[f"{network}.{name}.bias"]
        return np.maximum(out, least, out=out)

    hidden = layer("first", stacked)
    around = np.empty((len(hidden), 3, hidden.shape[1]), hidden.dtype)
    for number, reach in enumerate(DILATIONS[network]):
        around[:reach, 0] = around[-reach:, 2] = 0
        around[reach:, 0], around[:, 1], around[:-reach, 2] = hidden[:-reach], hidden, hidden[reach:]
        hidden += layer(f"blocks.{number}", around.reshape(len(hidden), -1))
    return layer("out", layer("wide", hidden), -np.inf)


@cache
def _weights() -> dict[str, np.ndarray]:
    with np.load(resource("voices.npz")) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
