"""Voiceprints of pieces, from a pretrained model that has heard many thousands of voices."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from earmark.analysis.features.spectra import band_power, mel_bank, mel_edges
from earmark.analysis.speakers.background import FRAMES_IN_STEP
from earmark.analysis.speakers.groups import Groups, cosines
from earmark.analysis.speakers.network import GRID
from earmark.analysis.speakers.paths import NOBODY, runs, steps_by_label
from earmark.analysis.speakers.windows import at_one_level
from earmark.analysis.threads import spread
from earmark.analysis.vectors import unit
from earmark.model import Job, Span

# The model pools over so many frames, and ONNX exports of it differ in what they make of a last part.
FRAMES = 200
BANDS = 80

_STEPS = FRAMES // FRAMES_IN_STEP
_RATE, _LENGTH, _HOP = 16_000, 400, 160
_WINDOW = (np.hanning(_LENGTH) ** 0.85).astype(np.float32)
_BANK = mel_bank(mel_edges(BANDS, low=20, high=8000), rate=_RATE, size=512)
_EMPHASIS = 0.97
# Seconds in which a voiceprint is half noise.
_NOISE = 1.0
_FOR_A_VOICE = 8


@dataclass(frozen=True)
class Printer:
    """Safe to share between threads.

    `read` gives a span's mono samples at 16 kHz. `model` makes a voiceprint of (`FRAMES`, `BANDS`) of the
    `filter_bank`, less their mean.
    """

    read: Callable[[Span], np.ndarray]
    model: Callable[[np.ndarray], np.ndarray]

    def of_clip(self, samples: np.ndarray) -> Self:
        return replace(self, read=lambda span: samples[slice(*span.samples(_RATE))])


class Prints:
    """Compares groups whose vectors are sums of voiceprints."""

    WEIGHTS: ClassVar = {
        "print likeness": 11.82,
        "print likeness, by shorter": 8.88,
        "shorter": -7.22,
        "longer": 0.16,
        "flow": 2.07,
        "heard apart": -1.24,
        "neighbours": 1.75,
        "neighbours, beside their own": 0.1,
        "constant": -9.91,
    }

    def clues(self, groups: Groups, rows: np.ndarray) -> dict[str, np.ndarray | float]:
        likeness = print_likeness(groups, rows)
        return {"print likeness": likeness, "print likeness, by shorter": likeness * groups.log_shorter(rows)}


def print_likeness(groups: Groups, rows: np.ndarray) -> np.ndarray:
    """The cosine that two groups would have, were each heard for long."""
    blur = _blur(groups.seconds)
    return cosines(groups.vectors, rows) * np.outer(blur[rows], blur)


def _blur(seconds: np.ndarray) -> np.ndarray:
    return np.sqrt(1 + _NOISE / seconds)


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
        samples = printer.read(GRID.span(*pieces[number].tolist()))
        frames = filter_bank(at_one_level(np.pad(samples, (0, max(0, _LENGTH - len(samples))))))
        # The middle of a long piece, or a short one over again.
        frames = np.resize(frames[max(0, len(frames) - FRAMES) // 2 :], (FRAMES, BANDS))
        return printer.model(frames - frames.mean(axis=0))

    seconds = (np.diff(pieces) / GRID.per_second).astype(np.float32)
    return unit(np.array(spread(take, range(len(pieces))))) * seconds * _blur(seconds)


def print_labels(
    printer: Printer, labels: np.ndarray, budget: int, job: Job
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From at most `budget` excerpts: the labels heard, their summed voiceprints, and the seconds heard."""
    excerpts = _excerpts(labels, budget)
    heard, owners = np.unique(labels[excerpts[:, 0]], return_inverse=True)
    prints = print_pieces(printer, excerpts, job)
    sums = np.stack([prints[owners == number].sum(axis=0) for number in range(len(heard))])
    return heard, sums, np.bincount(owners, np.diff(excerpts)[:, 0]) / GRID.per_second


def print_voice(printer: Printer, spoken: np.ndarray, job: Job) -> np.ndarray:
    """Of the steps in this mask. The product of two such prints is their `print_likeness`."""
    _, sums, seconds = print_labels(printer, np.where(spoken, 0, NOBODY), _FOR_A_VOICE, job)
    return unit(sums[0]) * _blur(seconds[0])


def _excerpts(labels: np.ndarray, budget: int) -> np.ndarray:
    """(excerpts, 2) first and stop steps. A label that talks four times as long gets twice as many."""
    excerpts, worths = [], []
    for steps in steps_by_label(labels).values():
        firsts, stops = runs(steps - np.arange(len(steps)))
        own = np.array(
            [
                (start, min(start + _STEPS, steps[stop - 1] + 1))
                for first, stop in zip(firsts, stops, strict=True)
                for start in steps[first:stop:_STEPS]
            ]
        )
        # The longest first, and those of one length from all over the recording.
        own = own[np.lexsort((np.random.default_rng(0).random(len(own)), -np.diff(own)[:, 0]))]
        own = own[: max(1, np.count_nonzero(np.diff(own) >= _STEPS // 2))]
        excerpts.append(own)
        worths.append(len(steps) / (1 + np.arange(len(own))) ** 2)
    return np.concatenate(excerpts)[np.sort(np.argsort(-np.concatenate(worths), kind="stable")[:budget])]
