"""Voiceprints of pieces, from a pretrained model that has heard many thousands of voices."""

from collections.abc import Sequence
from typing import ClassVar, Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.analysis.features.spectra import band_power, mel_bank, mel_edges
from earmark.analysis.speakers.groups import Groups, cosines
from earmark.analysis.speakers.network import GRID
from earmark.analysis.speakers.pieces import unit
from earmark.analysis.speakers.windows import at_one_level
from earmark.analysis.threads import spread
from earmark.model import Job, Span

# The model pools over so many frames, and ONNX exports of it differ in what they make of a last part.
FRAMES = 200
BANDS = 80

_LENGTH, _HOP = 400, 160
_WINDOW = (np.hanning(_LENGTH) ** 0.85).astype(np.float32)
_BANK = mel_bank(mel_edges(BANDS, low=20, high=8000), rate=16_000, size=512)
_EMPHASIS = 0.97
# Seconds in which a voiceprint is half noise.
_NOISE = 1.0


class Printer(Protocol):
    """The model, and the sound of one recording. Safe to share between threads."""

    def read(self, spans: Sequence[Span]) -> list[np.ndarray]:
        """Mono samples at 16 kHz."""

    def voiceprint(self, frames: np.ndarray) -> np.ndarray:
        """From (`FRAMES`, `BANDS`) of the `filter_bank`, less their mean."""


class Prints:
    """Compares groups whose vectors are sums of voiceprints."""

    WEIGHTS: ClassVar = {
        "print likeness": 20.34,
        "longer": 0.32,
        "flow": 2.99,
        "heard apart": -2.52,
        "constant": -17.17,
    }

    def clues(self, groups: Groups, rows: np.ndarray) -> dict[str, np.ndarray | float]:
        """The cosine that two groups would have, were each heard for long."""
        blur = np.sqrt(1 + _NOISE / groups.seconds)
        return {"print likeness": cosines(groups.vectors, rows) * np.outer(blur[rows], blur)}


def filter_bank(samples: np.ndarray) -> np.ndarray:
    """(frames, `BANDS`) log power of samples at 16 kHz, as Kaldi defines it and the model was trained on."""
    frames = sliding_window_view(samples, _LENGTH)[::_HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames[:, 1:] -= _EMPHASIS * frames[:, :-1]
    return np.log(band_power(frames, window=_WINDOW, bank=_BANK).clip(min=np.finfo(np.float32).eps))


def print_pieces(printer: Printer, pieces: np.ndarray, job: Job) -> np.ndarray:
    """For each of the (pieces, 2) first and stop steps, a voiceprint that weighs as much as its seconds."""

    def take(number: int) -> np.ndarray:
        job.progress(number / len(pieces), "Comparing the voices")
        frames = filter_bank(at_one_level(printer.read([GRID.span(*pieces[number].tolist())])[0]))
        # The middle of a long piece, or a short one over again.
        frames = np.resize(frames[max(0, len(frames) - FRAMES) // 2 :], (FRAMES, BANDS))
        return printer.voiceprint(frames - frames.mean(axis=0))

    seconds = (np.diff(pieces) / GRID.per_second).astype(np.float32)
    return unit(np.array(spread(take, range(len(pieces))))) * np.sqrt(seconds * (seconds + _NOISE))
