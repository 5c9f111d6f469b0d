"""Decodes the stretch in view once the zoom is closer than the index can draw."""

from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from earmark.gui.jobs import Jobs
from earmark.gui.view import ViewState
from earmark.model import SECOND, EarmarkError, Job, Span

if TYPE_CHECKING:
    from earmark.audio.recording import Recording

_KEY = "closeup"
_SHORT_VIEW = 40 * SECOND
_BANDS = 256
_FFT_SIZE = 2048
_INDEX_WINDOW = 1024
# Columns closer than this many samples would all look alike, so the picture is stretched instead.
_CLOSEST_COLUMNS = 4


@dataclass(frozen=True)
class Tile:
    """`levels` is (columns, bands) over `span`, on the index's scale.

    `samples` start at sample `first`. There are none while the index's peaks are sharp enough.
    """

    span: Span
    ticks_per_column: float
    first: int
    samples: np.ndarray
    levels: np.ndarray

    def covers(self, span: Span) -> bool:
        return self.span.start <= span.start and span.end <= self.span.end


@cache
def _fine_bank() -> np.ndarray:
    """More bands than the index has, over the same range, and as loud as its own for noise."""
    from earmark.analysis.features import indexed, spectra

    coarse = indexed.MEL_EDGES
    low, high = (np.sqrt((700 + coarse[i]) * (700 + coarse[i + 1])) - 700 for i in (0, -2))
    edges = spectra.mel_edges(_BANDS, low=low, high=high)
    bank = spectra.mel_bank(edges, rate=indexed.RATE, size=_FFT_SIZE)
    widths = np.interp(edges[1:-1], coarse[1:-1], (coarse[2:] - coarse[:-2]) / 2)
    return (bank / bank.sum(axis=0) * widths * _INDEX_WINDOW / indexed.RATE).astype(np.float32)


def decode_tile(recording: "Recording", viewport: Span, columns: int, job: Job) -> Tile:
    from earmark.analysis.features import indexed, spectra
    from earmark.analysis.features.levels import mel_bytes, to_decibels

    ticks_per_sample = SECOND // indexed.RATE
    span = viewport.widen(viewport.length // 4 + 2 * SECOND // min(recording.rate, indexed.RATE))
    # A shorter window shows a closer view's clicks and pitch pulses.
    length = 1024 if viewport.length > 4 * SECOND else 512 if viewport.length > SECOND // 2 else 256
    context = span.widen(length * ticks_per_sample)
    with recording.reader() as reader:
        close = viewport.length < 1.25 * columns * recording.facts.peak_hop
        samples = reader.read_mono(span, recording.rate) if close else np.zeros(0, np.float32)
        job.check()
        resampled = reader.read_mono(context, indexed.RATE)
    job.check()
    count = max(
        1, min(columns * span.length // viewport.length, span.length // ticks_per_sample // _CLOSEST_COLUMNS)
    )
    centres = length + (np.arange(count) + 0.5) * span.length / count / ticks_per_sample
    frames = np.lib.stride_tricks.sliding_window_view(resampled, length)[centres.astype(int) - length // 2]
    power = spectra.band_power(frames, window=spectra.cosine_window(length, offset=0.5), bank=_fine_bank())
    levels = mel_bytes(to_decibels(np.maximum(power * length / _INDEX_WINDOW, 1e-30)))
    return Tile(span, viewport.length / columns, span.samples(recording.rate)[0], samples, levels)


class Closeup(QObject):
    """Keeps one tile for the waveform and the spectrogram. Until it is ready, they draw from the index."""

    changed = Signal()

    def __init__(self, view: ViewState, jobs: Jobs, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._view = view
        self._jobs = jobs
        self._tile: Tile | None = None
        self._failed: Span | None = None
        view.recording_changed.connect(self._forget)
        view.recording_grew.connect(self._grew)

    def tile(self, columns: int) -> Tile | None:
        """The best tile there is for the viewport, if it needs one. Orders a better one if need be."""
        recording, viewport, tile = self._view.recording, self._view.viewport, self._tile
        ticks_per_column = viewport.length / columns
        if not recording:
            return None
        # A short view is cheap to decode, and gains finer bands even where the index has columns enough.
        if ticks_per_column >= recording.facts.mel_hop * (3 if viewport.length <= _SHORT_VIEW else 1):
            return None
        good = tile and tile.covers(viewport) and 0.8 < tile.ticks_per_column / ticks_per_column < 1.1
        # One at a time: a wheel sends dozens of steps, and only the last matters.
        if not good and viewport != self._failed and not self._jobs.running(_KEY):
            self._jobs.start(
                _KEY,
                "Drawing",
                partial(decode_tile, recording, viewport, columns),
                on_done=self._keep,
                on_failed=partial(self._give_up, viewport),
                quiet=True,
                tied=True,
            )
        return tile if tile and tile.span.overlap(viewport) else None

    def _keep(self, tile: Tile) -> None:
        self._tile = tile
        self.changed.emit()

    def _give_up(self, viewport: Span, error: Exception) -> None:
        """With the original offline, the index's picture is the best there is."""
        self._failed = viewport
        self.changed.emit()
        if not isinstance(error, EarmarkError):
            raise error

    def _forget(self) -> None:
        self._tile = self._failed = None

    def _grew(self) -> None:
        """A tile that was decoded beyond the part indexed so far holds silence."""
        self._jobs.cancel(_KEY)
        self._forget()
