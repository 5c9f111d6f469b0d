"""The sound that a user asks for, checked and cut down to where it can be heard."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.analysis.features import indexed
from earmark.analysis.features.levels import mel_power
from earmark.analysis.threads import serial_blas
from earmark.model import EarmarkError, LimitError

SHORTEST_SECONDS = 0.3
LONGEST_SECONDS = 300
# A selection of nominal length may be off by a frame.
_SLACK_SECONDS = 0.02
_SILENT_BELOW_DB = 45
_STEP = indexed.MFCC_HOP


class UnusableQuery(EarmarkError):
    """A query holds nothing to search for."""


@dataclass(frozen=True, eq=False)
class Clip:
    """A query's features, and its `samples` at the index's rate unless it was taken from an index.

    It begins `offset` seconds into what the user gave. `heard` leaves out the silence that a very short
    sound keeps around it.
    """

    mfcc: np.ndarray
    mel: np.ndarray
    samples: np.ndarray | None
    length: float
    offset: float
    heard: tuple[float, float]


def check_length(name: str, seconds: float) -> None:
    if seconds > LONGEST_SECONDS + _SLACK_SECONDS:
        raise LimitError(f"The query “{name}” lasts {seconds:.1f} s, and the limit is {LONGEST_SECONDS} s.")
    if seconds < SHORTEST_SECONDS - _SLACK_SECONDS:
        raise UnusableQuery(
            f"The query “{name}” lasts {seconds:.2f} s. Select {SHORTEST_SECONDS} s of sound or more."
        )


@serial_blas()  # BLAS's own threads would go on spinning, on the cores that the search needs next.
def clip_from_samples(name: str, samples: np.ndarray) -> Clip:
    check_length(name, len(samples) / indexed.RATE)
    samples = (samples - samples.mean(dtype=float)).astype(np.float32)
    check_character(name, indexed.log_mel(samples))
    power = samples[: len(samples) // _STEP * _STEP].reshape(-1, _STEP).var(axis=1)
    first, stop, heard = _audible(power, _STEP / indexed.RATE)
    kept = samples[first * _STEP : stop * _STEP if stop < len(power) else None]
    length = len(kept) / indexed.RATE
    offset = first * _STEP / indexed.RATE
    return Clip(indexed.mfcc(kept), indexed.log_mel(kept), kept, length, offset, heard or (0, length))


def clip_from_index(name: str, mfcc: np.ndarray, mel: np.ndarray) -> Clip:
    hop = 1 / indexed.MEL_GRID.per_second
    check_length(name, len(mel) * hop)
    check_character(name, mel)
    first, stop, heard = _audible(mel_power(mel).sum(axis=1), hop)
    length, ratio = (stop - first) * hop, indexed.MEL_HOP // indexed.MFCC_HOP
    rows = np.array(mfcc[first * ratio : stop * ratio])
    return Clip(rows, np.array(mel[first:stop]), None, length, first * hop, heard or (0, length))


def _audible(power: np.ndarray, hop: float) -> tuple[int, int, tuple[float, float] | None]:
    """The frames to keep and, if they include silence at their edges, the seconds of them that do not."""
    floor = power.max() * 10 ** (-_SILENT_BELOW_DB / 10)
    loud = np.flatnonzero(power >= floor)
    first, stop = int(loud[0]), int(loud[-1]) + 1
    lacking = round(SHORTEST_SECONDS / hop) - (stop - first)
    if lacking <= 0:
        return first, stop, None
    before = min(first, max(lacking // 2, lacking - (len(power) - stop)))
    return (
        first - before,
        min(len(power), stop + lacking - before),
        (before * hop, (before + stop - first) * hop),
    )


def check_character(name: str, mel: np.ndarray) -> None:
    """Level alone cannot tell silence from a faint transfer, but a sound to search for changes."""
    inner = mel_power(mel[2:-2])  # The outermost frames hear the cut itself.
    if inner.max() < 1e-13:
        raise UnusableQuery(f"The query “{name}” is silent, so there is nothing to search for.")
    levels = inner.mean(axis=0)
    tones = _wobble(inner[:, levels > levels.max() / 100], frames=3)
    wide = inner[:, 14:].reshape(len(inner), 6, -1).sum(axis=2)
    # A short excerpt of a tune may well hold one note, though not one as low and even as mains hum.
    brief = len(inner) < 36
    if np.median(tones) < 1 and not (
        brief and (indexed.MEL_EDGES[1 + levels.argmax()] > 200 or tones.max() > 1)
    ):
        raise UnusableQuery(
            f"The query “{name}” is a steady hum or tone, which would match any other. "
            "Select a sound that changes, or include its start and end."
        )
    if _wobble(wide, frames=5).max() < 1 and np.median(tones) < 3.5 and (not brief or levels.sum() < 1e-6):
        raise UnusableQuery(
            f"The query “{name}” is only silence or steady noise. Select a sound that changes."
        )


def _wobble(power: np.ndarray, *, frames: int) -> np.ndarray:
    """Each band's standard deviation in dB, after averaging over so many frames."""
    smooth = sliding_window_view(power, frames, axis=0).mean(axis=2)
    return np.std(10 * np.log10(smooth), axis=0)
