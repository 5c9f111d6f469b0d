"""A fixed-length description of a clip's timbre and movement, which does not depend on its level.

Every function takes a batch of clips of one length, (clips, frames, ...), and gives arrays of (clips, ...).
Saved models hold these descriptions, so their meaning is part of the model format.
"""

from functools import lru_cache

import numpy as np
import scipy.fft

from earmark.analysis.features import indexed
from earmark.analysis.features.indexed import MFCC_BANDS
from earmark.analysis.features.levels import INVERSE_DCT, mel_decibels, to_decibels, to_power
from earmark.analysis.memory import kept_until_lull

# The aspects in their order, and the number of values in each. Aspects count equally, whatever their size.
ASPECTS = {
    "cepstral means": 19,
    "cepstral spreads": 20,
    "cepstral change": 60,
    "cepstral correlations": 78,
    "peak spectrum": 12,
    "band dynamics": 60,
    "level": 9,
    "onsets": 72,
    "modulation": 56,
    "rhythm": 5,
    "band correlations": 56,
    "ripple": 48,
    "ripple change": 64,
    "ripple drift": 32,
}
WIDTH = sum(ASPECTS.values())
# The longest lag must fit, so a shorter clip is padded with silence.
_FEWEST_FRAMES = 20
# Sound this far below a clip's peak is taken as silence.
_RANGE_DB = 60
# Loudness grows as about this power of intensity.
_COMPRESSION = np.float32(0.3)


def _pooling(bands: int, count: int) -> np.ndarray:
    """(bands, count) overlapping triangles, each summing to one."""
    width = bands / count
    centres = (np.arange(count) + 0.5) * width - 0.5
    triangles = np.maximum(0, 1 - abs(np.arange(bands)[:, None] - centres) / width)
    return (triangles / triangles.sum(axis=0)).astype(np.float32)


def _blurring(width: float) -> np.ndarray:
    bands = np.arange(indexed.MEL_BANDS)
    bells = np.exp(-0.5 * ((bands[:, None] - bands) / width) ** 2)
    return np.where(bells > 1e-6, bells / bells.sum(axis=0), 0).astype(np.float32)


_QUARTERS = _pooling(indexed.MEL_BANDS, 4)
_TWELFTHS = _pooling(indexed.MEL_BANDS, 12)
_ENVELOPES = INVERSE_DCT @ _pooling(MFCC_BANDS, 8)
# From single harmonics up to formants.
_RIPPLES = np.stack([_blurring(a) - _blurring(b) for a, b in [(0.1, 0.8), (0.8, 1.6), (1.6, 3.5), (3.5, 8)]])
_RIPPLE_LAGS = (1, 2, 4, 12)
# The ripples of this many frames stay in the processor's cache.
_CACHED_FRAMES = 600


def textures(mfcc: np.ndarray, mel: np.ndarray) -> np.ndarray:
    """(clips, WIDTH) from the index's rows for each clip."""
    cepstra, spectra = _same_length(mfcc, mel)
    power = to_power(spectra)
    levels = to_decibels(power @ np.ones(indexed.MEL_BANDS, np.float32))
    peak = levels.max(axis=1, keepdims=True)
    levels -= peak
    floor = np.float32(-_RANGE_DB - 15)
    spectra = np.maximum(spectra - peak[..., None], floor)
    bands = np.maximum(to_decibels(power @ _TWELFTHS) - peak[..., None], floor)
    loudness = to_power(_COMPRESSION * levels) * (levels > -_RANGE_DB)
    fine_loudness = np.repeat(loudness, 2, axis=1)
    envelopes = cepstra @ _ENVELOPES
    envelopes = np.maximum(envelopes - envelopes.max(axis=(1, 2), keepdims=True), -_RANGE_DB - 10)
    parts = [
        *_cepstral(cepstra, fine_loudness),
        *_dynamics(bands, levels),
        *_onsets(envelopes, fine_loudness),
        *_modulation(envelopes),
        *_ripples(spectra, loudness),
    ]
    return np.hstack([part.reshape(len(part), -1) for part in parts], dtype=np.float32)


def _same_length(mfcc: np.ndarray, mel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Float cepstra and spectra in dB, with two frames of the first for each of the second."""
    frames = min(mel.shape[1], mfcc.shape[1] // 2)
    length = max(frames, _FEWEST_FRAMES)
    cepstra = np.zeros((len(mfcc), 2 * length, mfcc.shape[2]), np.float32)
    cepstra[:, : 2 * frames] = mfcc[:, : 2 * frames]
    cepstra[:, 2 * frames :, 0] = indexed.MEL_FLOOR_DB * np.sqrt(MFCC_BANDS)
    return cepstra, mel_decibels(np.pad(mel[:, :frames], ((0, 0), (0, length - frames), (0, 0))))


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(..., 1, n): the mean of (..., frames, n) over frames, with (..., frames) weights."""
    return weights[..., None, :] @ values / (weights.sum(axis=-1)[..., None, None] + 1e-9)


def _correlations(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    centred = (values - _mean(values, weights)) * np.sqrt(weights)[..., None]
    products = centred.swapaxes(1, 2) @ centred
    spreads = np.sqrt(np.diagonal(products, axis1=1, axis2=2) + 1e-6)
    rows, columns = _pairs(values.shape[2])
    return products[:, rows, columns] / (spreads[:, rows] * spreads[:, columns])


@lru_cache
def _pairs(count: int) -> tuple[np.ndarray, ...]:
    return np.triu_indices(count, 1)


def _cepstral(cepstra: np.ndarray, loudness: np.ndarray) -> list[np.ndarray]:
    mean = _mean(cepstra, loudness)
    spread = np.sqrt(_mean((cepstra - mean) ** 2, loudness))
    changes = [
        _mean(abs(cepstra[:, 2 * reach :] - cepstra[:, : -2 * reach]), loudness[:, reach:-reach])
        for reach in (1, 4, 16)
    ]
    spreads = [np.log(values + 0.1) for values in (spread, *changes)]
    return [mean[..., 1:], *spreads, _correlations(cepstra[..., :13], loudness)]


def _dynamics(bands: np.ndarray, levels: np.ndarray) -> list[np.ndarray]:
    """How far each band, and the whole, usually lies below its peak."""
    heard = levels > -_RANGE_DB
    ordered = np.sort(np.where(heard[..., None], bands, np.inf), axis=1)
    ranks = np.rint(np.outer(heard.sum(axis=1) - 1, [0.1, 0.3, 0.5, 0.7, 0.9, 0.99])).astype(np.intp)
    quantiles = np.take_along_axis(ordered, ranks[..., None], axis=1)
    peaks = quantiles[:, -1:]
    level_ranks = np.rint((levels.shape[1] - 1) * np.array([0.1, 0.25, 0.5, 0.75, 0.9])).astype(np.intp)
    return [
        peaks - peaks.mean(axis=2, keepdims=True),
        np.log1p(peaks - quantiles[:, :-1]),
        np.log1p(np.minimum(-np.sort(levels, axis=1)[:, level_ranks], _RANGE_DB)),
        np.log((levels[:, None] > np.array([[-3], [-10], [-20], [-40]])).mean(axis=2)),
    ]


def _onsets(envelopes: np.ndarray, loudness: np.ndarray) -> list[np.ndarray]:
    """The size, skew and kurtosis of each band's rises and falls: clicks and attacks against swells."""
    parts = []
    for lag in (1, 3, 9):
        rise = envelopes[:, lag:] - envelopes[:, :-lag]
        weights, square = np.maximum(loudness[:, lag:], loudness[:, :-lag]), rise * rise
        variance = _mean(square, weights) + 1e-3
        parts += [
            np.log(variance) / 2,
            np.arcsinh(_mean(square * rise, weights) / variance**1.5),
            np.log(_mean(square * square, weights) / variance**2 + 1e-3),
        ]
    return parts


def _modulation(envelopes: np.ndarray) -> list[np.ndarray]:
    """How fast each band's loudness moves, how regularly, and which bands move together."""
    loudness = to_power(_COMPRESSION * envelopes)
    loudness = loudness / loudness.mean(axis=1, keepdims=True) - 1
    size = scipy.fft.next_fast_len(max(loudness.shape[1], 256), real=True)
    spectra = abs(scipy.fft.rfft(loudness, size, axis=1)) ** 2 / (size * loudness.shape[1])
    octaves, emphasis = _modulation_filters(size)
    shapes = (spectra / (spectra.sum(axis=1, keepdims=True) + 1e-9)).sum(axis=2)
    echoes = scipy.fft.irfft(shapes * emphasis, size)
    beats = np.maximum.reduceat(echoes[:, :128], [4, 8, 16, 32, 64], axis=1) / (echoes[:, :1] + 1e-12)
    even = np.ones(loudness.shape[:2], np.float32)
    return [
        np.log(octaves @ spectra + 1e-6),
        beats,
        _correlations(loudness, even),
        _correlations(np.diff(envelopes, axis=1), even[:, 1:]),
    ]


@kept_until_lull(32)
def _modulation_filters(size: int) -> tuple[np.ndarray, np.ndarray]:
    """Octaves from 0.5 to 32 Hz, and a weighting that keeps slow swells from hiding a beat."""
    rates = np.maximum(scipy.fft.rfftfreq(size, 1 / indexed.MFCC_GRID.per_second), 1e-3)
    distances = np.log2(rates) - np.arange(-1, 6)[:, None]
    octaves = np.exp(-2 * np.minimum(distances**2, 16))
    return octaves.astype(np.float32), (np.minimum(rates, 8) ** 2).astype(np.float32)


def _ripples(spectra: np.ndarray, loudness: np.ndarray) -> list[np.ndarray]:
    """At each scale of spectral detail: how strong it is, how quickly it changes, and which way it glides."""
    step = max(1, _CACHED_FRAMES // spectra.shape[1])
    batches = (
        _batch_ripples(spectra[first : first + step, None], loudness[first : first + step, None])
        for first in range(0, len(spectra), step)
    )
    return [np.concatenate(part) for part in zip(*batches, strict=True)]


def _batch_ripples(spectra: np.ndarray, loudness: np.ndarray) -> list[np.ndarray]:
    """Three arrays of (clips, scales, measures, quarters), from inputs with an axis for the scales."""
    ripple = spectra @ _RIPPLES
    scratch = ripple * ripple
    energy = _mean(scratch, loudness) @ _QUARTERS + 0.01
    scratch *= ripple
    strengths = [
        np.log(energy),
        np.log(_mean(ripple, loudness) ** 2 @ _QUARTERS + 0.01),
        np.arcsinh(_mean(scratch, loudness) @ _QUARTERS / energy**1.5),
    ]
    changes = []
    for lag in _RIPPLE_LAGS:
        step = np.subtract(ripple[:, :, lag:], ripple[:, :, :-lag], out=scratch[:, :, lag:])
        changes.append(
            _mean(np.square(step, out=step), np.minimum(loudness[..., lag:], loudness[..., :-lag]))
        )
    glide = _glides(ripple) / energy
    inner = loudness[..., 1:-1]
    return [
        np.dstack(strengths),
        np.log((np.dstack(changes) @ _QUARTERS + 0.01) / energy),
        np.dstack([_mean(glide, inner), np.log(_mean(abs(glide), inner) + 1e-3)]),
    ]


def _glides(ripple: np.ndarray) -> np.ndarray:
    """(clips, scales, frames - 2, quarters): how much more it moves a band up than down, in two frames."""
    # Frames laid end to end make long, quick loops. The products that straddle two frames are left out.
    *outer, _, bands = ripple.shape
    flat = ripple.reshape(*outer, -1)
    early, late = flat[..., : -2 * bands], flat[..., 2 * bands :]
    products = np.empty_like(early)
    np.multiply(late[..., 1:], early[..., :-1], out=products[..., 1:])
    products[..., 1:] -= late[..., :-1] * early[..., 1:]
    return products.reshape(*outer, -1, bands)[..., 1:] @ _QUARTERS[1:]
