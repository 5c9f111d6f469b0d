"""Power spectra of overlapping frames, and mel filter banks."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

# A batch of frames and its spectra fit the last-level cache, and take the GIL seldom.
_BATCH_SAMPLES = 2**19
_BANDS_AT_ONCE = 32


def cosine_window(length: int, *, offset: float) -> np.ndarray:
    """A periodic Hann (offset 0.5) or Hamming (0.54) window, under which a full-scale sine has power 1."""
    window = offset - (1 - offset) * np.cos(2 * np.pi * np.arange(length) / length)
    return (2 * window / window.sum()).astype(np.float32)


def centred_frames(samples: np.ndarray, *, length: int, hop: int) -> np.ndarray:
    """A (frames, length) view with frame `i` centred on sample `i * hop`, and silence beyond the ends."""
    padded = np.pad(np.asarray(samples, np.float32), (length // 2, length - length // 2))
    return sliding_window_view(padded, length)[: len(samples) : hop]


def power_spectra(frames: np.ndarray, *, window: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """Batches of (frames, size // 2 + 1) power, each frame padded to `size`."""
    batch = max(1, _BATCH_SAMPLES // size)
    padded = np.zeros((min(batch, len(frames)), size), np.float32)
    for first in range(0, len(frames), batch):
        part = frames[first : first + batch]
        np.multiply(part, window, out=padded[: len(part), : len(window)])
        power = np.abs(scipy.fft.rfft(padded[: len(part)]))
        yield np.square(power, out=power)


def band_power(frames: np.ndarray, *, window: np.ndarray, bank: np.ndarray) -> np.ndarray:
    """(frames, bands) power under a (bins, bands) filter bank."""
    # Neighbouring bands cover few bins, so a product for each group of them skips most of the bank's zeros.
    groups = []
    for first in range(0, bank.shape[1], _BANDS_AT_ONCE):
        bands = slice(first, first + _BANDS_AT_ONCE)
        used = np.flatnonzero(bank[:, bands].any(axis=1))
        groups.append((slice(used.min(initial=len(bank)), used.max(initial=0) + 1), bands))
    result, done = np.empty((len(frames), bank.shape[1]), np.result_type(bank, np.float32)), 0
    for power in power_spectra(frames, window=window, size=2 * (len(bank) - 1)):
        for bins, bands in groups:
            np.matmul(power[:, bins], bank[bins, bands], out=result[done : done + len(power), bands])
        done += len(power)
    return result


def mel_edges(bands: int, *, low: float, high: float) -> np.ndarray:
    """`bands + 2` frequencies in Hz, evenly spaced on HTK's mel scale. All but the ends are band centres."""
    return np.geomspace(700 + low, 700 + high, bands + 2) - 700


def mel_bank(edges: np.ndarray, *, rate: int, size: int) -> np.ndarray:
    """(bins, bands) triangles of height 1. librosa has the same, but takes seconds to import."""
    bins = np.fft.rfftfreq(size, 1 / rate)
    triangles = [np.interp(bins, edges[band : band + 3], [0, 1, 0]) for band in range(len(edges) - 2)]
    return np.stack(triangles, axis=1).astype(np.float32)


def cepstra(power: np.ndarray, count: int, *, floor: float) -> np.ndarray:
    """The first `count` coefficients of the orthonormal DCT of (frames, bands) power in dB."""
    return np.log10(np.maximum(power, floor)) @ _decibel_cosines(power.shape[1], count)


@cache
def _decibel_cosines(bands: int, count: int) -> np.ndarray:
    return 10 * scipy.fft.dct(np.eye(bands, dtype=np.float32), norm="ortho")[:, :count]
