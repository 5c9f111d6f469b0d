"""From the index's features back to decibels and power."""

import numpy as np
import scipy.fft

from earmark.analysis.features import indexed

# (coefficients, bands): takes MFCC back to a smooth spectrum in dB, and transposed, forward again.
INVERSE_DCT = scipy.fft.dct(np.eye(indexed.MFCC_BANDS, dtype=np.float32), norm="ortho")[
    :, : indexed.MFCC_COUNT
].T
_NEPERS = np.float32(np.log(10) / 10)


def to_power(decibels: np.ndarray) -> np.ndarray:
    return np.exp(decibels * _NEPERS)


def to_decibels(power: np.ndarray) -> np.ndarray:
    return np.log(power) / _NEPERS


def mel_decibels(mel: np.ndarray) -> np.ndarray:
    return mel * np.float32(indexed.MEL_STEP_DB) + np.float32(indexed.MEL_FLOOR_DB)


def frame_levels(mel: np.ndarray) -> np.ndarray:
    """The level in dB of each frame of (..., frames, bands) index bytes."""
    return to_decibels(mel_power(mel) @ np.ones(mel.shape[-1], np.float32))


def mel_power(mel: np.ndarray) -> np.ndarray:
    return to_power(mel_decibels(mel))


def mel_bytes(decibels: np.ndarray) -> np.ndarray:
    """The inverse of `mel_decibels`."""
    return np.clip(np.rint((decibels - indexed.MEL_FLOOR_DB) / indexed.MEL_STEP_DB), 0, 255).astype(np.uint8)
