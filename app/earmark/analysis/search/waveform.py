"""Compares a piece of the query with the recording's own sound, by the phases of their short-time spectra.

Phase agrees only between copies of one sound, never between two takes, and it does so in whichever cells of
the spectrum noise and speech leave free. The channel may turn it by any amount that is smooth in frequency.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import scipy.fft
import soxr

from earmark.analysis.features import indexed
from earmark.analysis.features.spectra import cosine_window
from earmark.analysis.memory import kept_until_lull
from earmark.analysis.search.values import Placement, ReadSound

RATE = 8000
_OVERSAMPLING = 4
_SIZE, _HOP = 512, 256
_BINS = slice(6, 240)
_HERTZ = np.arange(_SIZE)[_BINS] * RATE / _SIZE
_WINDOW = cosine_window(_SIZE, offset=0.5)
# Lifts the treble, which is weak in most sound but tells the most about timing.
_TILT = np.sqrt(np.minimum(_HERTZ, 1500) / 1500).astype(np.float32)
_CHANNEL_SMOOTHING = np.hanning(11).astype(np.float32)
# The spectral match has the speed to within this much.
_SPEED_DOUBT = 0.012
_SPEEDS_TRIED = 24
_HELD = 0.2
_KEPT_SPECTRA = 8


@dataclass(frozen=True)
class Agreement:
    """How a piece's phases agree, from 0 (chance) to 1.

    `frames` is (moments, 3): over all audible cells, over the loudest, and with each frame free to slip.
    `overall` allows the channel no turning, and chance would give it about 1 / √`cells`. `placement` is the
    one that was given, made exact if the phases lock.
    """

    moments: np.ndarray
    frames: np.ndarray
    overall: float
    cells: float
    placement: Placement


class Waveform:
    def __init__(self, samples: np.ndarray) -> None:
        self._samples = samples
        self._first_looks: dict[tuple[float, int, float], np.ndarray] = {}

    def __reduce__(self) -> tuple[type, tuple[np.ndarray]]:
        """Without what it has worked out, which another thread may be adding to."""
        return Waveform, (self._samples,)

    @cached_property
    def _fine(self) -> np.ndarray:
        """So finely sampled that straight lines can join the samples. Silent at both ends."""
        narrow = soxr.resample(self._samples, indexed.RATE, RATE)
        narrow /= abs(narrow).max() + np.float32(1e-30)
        return np.pad(soxr.resample(narrow, RATE, RATE * _OVERSAMPLING), (1, 2))

    def compare(self, first: float, last: float, placement: Placement, read: ReadSound) -> Agreement:
        """For the query's seconds from `first` to `last`."""
        centre, half = (first + last) / 2, round((last - first) * RATE / _HOP / 2)
        steps = np.arange(-half, half + 1) * _HOP
        middle = round((placement.start + centre / placement.tempo) * RATE)
        sound = read(middle + steps[0] - _SIZE // 2, 2 * half * _HOP + _SIZE)
        heard = _phasors(_spectra(sound / (abs(sound).max() + np.float32(1e-30)), steps - steps[0]))[0]
        faster, delay = _align(heard * self._first_look(centre, steps, placement.pitch))
        speed = placement.pitch * (1 + faster)
        phasors, magnitudes = _phasors(self._spectra(centre - delay * speed, steps, speed))
        weights = np.sqrt(magnitudes * _TILT)
        cross = heard * phasors.conj()
        total = weights.sum() + 1e-9
        overall = float(abs((cross * weights).sum()) / total)
        cells = float(total**2 / (np.square(weights).sum() + 1e-9))
        frames = _agreement(cross, weights)
        # Every part must agree: a stretched airing is in step with the query for a moment, too.
        _, middling, best = sorted(_thirds(frames[:, 0].tolist()))
        locked = overall > 0.08 and overall * cells**0.5 > 7 and middling > 0.35 * best
        moments = centre + steps / RATE * speed
        if abs(placement.tempo - speed) > _SPEED_DOUBT:
            stretched = np.rint(steps * placement.tempo / placement.pitch).astype(int)
            phasors, magnitudes = _phasors(self._spectra(centre, stretched, placement.pitch))
            slipping = _agreement(heard * phasors.conj(), np.sqrt(magnitudes * _TILT))
            if not locked or slipping[:, 2].mean() > 1.1 * frames[:, 2].mean():
                locked, frames, moments = False, slipping, centre + steps / RATE * placement.tempo
        if locked:
            placement = Placement(middle / RATE + delay - centre / speed, speed, placement.pitch)
        return Agreement(moments, frames, overall, cells, placement)

    def _first_look(self, centre: float, steps: np.ndarray, speed: float) -> np.ndarray:
        key = (centre, len(steps), speed)
        if (look := self._first_looks.get(key)) is None:
            phasors, magnitudes = _phasors(self._spectra(centre, steps, speed))
            # A held tone agrees at any delay, so let what is new in each frame set the timing.
            rise = np.diff(magnitudes, axis=0, prepend=np.float32(0)) / (magnitudes + np.float32(1e-12))
            look = phasors.conj() * (np.sqrt(magnitudes * _TILT) * (_HELD + np.maximum(rise, 0)))
            if len(self._first_looks) < _KEPT_SPECTRA:
                self._first_looks[key] = look
        return look

    def _spectra(self, centre: float, steps: np.ndarray, speed: float) -> np.ndarray:
        """Of the query played at `speed`, in frames centred `steps` samples from its moment `centre`."""
        places = np.arange(steps[0] - _SIZE // 2, steps[-1] + _SIZE // 2, dtype=float)
        places *= speed * _OVERSAMPLING
        places += centre * RATE * _OVERSAMPLING + 1
        whole = places.astype(np.intp)
        before, after = self._fine.take(whole, mode="clip"), self._fine.take(whole + 1, mode="clip")
        return _spectra(before + (after - before) * (places - whole).astype(np.float32), steps - steps[0])


def _spectra(samples: np.ndarray, starts: np.ndarray) -> np.ndarray:
    windows = np.ndarray(
        (len(samples) - _SIZE + 1, _SIZE), samples.dtype, samples, strides=samples.strides * 2
    )
    return scipy.fft.rfft(windows[starts] * _WINDOW)[:, _BINS]


def _thirds(values: list[float]) -> list[float]:
    cuts = [round(third * len(values) / 3) for third in range(4)]
    return [sum(values[first:stop]) / (stop - first) for first, stop in pairwise(cuts)]


def _phasors(spectra: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    magnitudes = abs(spectra)
    return spectra * (1 / (magnitudes + np.float32(1e-12))), magnitudes


def _align(cross: np.ndarray) -> tuple[float, float]:
    """How much faster and how many seconds later the airing is, from their (frames, bins) cross-spectra.

    A difference in speed turns each bin's phase at a rate in step with its frequency. A transform along time
    finds the rates, and one along frequency then finds the delay.
    """
    half = len(cross) // 2
    speeds, size, cells = _turning_rates(len(cross))
    padded = np.zeros((size, cross.shape[1]), np.complex64)
    padded[: half + 1], padded[size - half :] = cross[half:], cross[:half]
    turning = scipy.fft.fft(padded, axis=0, overwrite_x=True).take(cells)
    parts = turning.view(np.float32)
    likely = np.argsort(np.einsum("sb,sb->s", parts, parts))[-_SPEEDS_TRIED:]
    responses = abs(scipy.fft.ifft(turning[likely], _SIZE))
    speed, lag = divmod(int(responses.argmax()), _SIZE)
    before, peak, after = responses[speed].take([lag - 1, lag, lag + 1], mode="wrap")
    between = (after - before) / max(2 * (2 * peak - before - after), 1e-12)
    return float(speeds[likely[speed]]), float((lag + _SIZE // 2) % _SIZE - _SIZE // 2 + between) / RATE


@kept_until_lull(16)
def _turning_rates(frames: int) -> tuple[np.ndarray, int, np.ndarray]:
    """The speeds to try, the size of the transform, and the cells of it that each speed fills."""
    step = 2.5e-4 / (frames * _HOP / RATE)
    speeds = np.arange(-round(_SPEED_DOUBT / step), round(_SPEED_DOUBT / step) + 1) * step
    size = scipy.fft.next_fast_len(4 * frames)
    rates = np.rint(speeds[:, None] * _HERTZ * _HOP / RATE * size).astype(int) % size
    return speeds, size, rates * len(_HERTZ) + np.arange(len(_HERTZ))


def _agreement(cross: np.ndarray, weights: np.ndarray) -> np.ndarray:
    weighted = cross * weights
    channel = _phasors(np.convolve(weighted.sum(axis=0), _CHANNEL_SMOOTHING, "same"))[0]
    agreeing = (weighted * channel.conj()).real
    loud = weights * weights
    total = weights.sum(axis=1) + 1e-6
    return np.column_stack(
        [
            agreeing.sum(axis=1) / total,
            np.einsum("tb,tb->t", agreeing, loud) / (np.einsum("tb,tb->t", weights, loud) + 1e-12),
            abs(scipy.fft.ifft(weighted, _SIZE // 2, norm="forward")).max(axis=1) / total,
        ]
    )
