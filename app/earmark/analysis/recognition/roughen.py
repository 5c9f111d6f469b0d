"""Makes a clip sound as if recorded elsewhere, so that training learns the sound and not the microphone."""

import zlib

import numpy as np

from earmark.analysis.features import indexed
from earmark.analysis.features.levels import (
    INVERSE_DCT,
    frame_levels,
    mel_bytes,
    mel_decibels,
    to_decibels,
    to_power,
)
from earmark.analysis.recognition.clip import Clip

_SHORTEST_FRAMES = 50
_CURVE_POINTS = 6
_LONGEST_PAUSE_FRAMES = 30


def roughened(clip: Clip) -> Clip:
    """A loud part of the clip, through a random equaliser and over faint noise. The same each time."""
    rng = np.random.default_rng(zlib.crc32(np.ascontiguousarray(clip.mel).data))
    part = _loud_part(clip, rng)
    gains = rng.normal(0, 4, _CURVE_POINTS)
    noise_colour = np.linspace(0, -rng.uniform(0, 25), _CURVE_POINTS)
    noise_share = 10 ** -rng.uniform(2.3, 5)
    # Half of the copies have a pause at each end, as a loose selection has.
    pauses = rng.integers(_LONGEST_PAUSE_FRAMES, size=2) * rng.integers(2)

    def through_channel(decibels: np.ndarray, pause_frames: np.ndarray) -> np.ndarray:
        points = np.linspace(0, _CURVE_POINTS - 1, decibels.shape[1])
        gain, colour = (np.interp(points, range(_CURVE_POINTS), curve) for curve in (gains, noise_colour))
        power = to_power(decibels + gain.astype(np.float32))
        padded = np.pad(power, np.array([pause_frames, [0, 0]]))
        noise = to_power(colour.astype(np.float32) + 9 * rng.random(padded.shape, np.float32))
        return to_decibels(padded + noise * (noise_share * power.mean() / noise.mean()))

    mfcc = through_channel(part.mfcc.astype(np.float32) @ INVERSE_DCT, 2 * pauses) @ INVERSE_DCT.T
    return Clip(mfcc, mel_bytes(through_channel(mel_decibels(part.mel), pauses)))


def _loud_part(clip: Clip, rng: np.random.Generator) -> Clip:
    total = len(clip.mel)
    length = min(total, max(_SHORTEST_FRAMES, round(total * rng.uniform(0.4, 1))))
    running = np.cumsum(np.pad(to_power(frame_levels(clip.mel)), (1, 0)), dtype=np.float64)
    energies = running[length:] - running[:-length]
    first = rng.choice(np.flatnonzero(energies >= energies.max() / 2))
    return clip.cut(indexed.MEL_GRID.span(first, first + length))
