"""An indexed recording: what views and searches need at once, and the original's sound on demand."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from earmark.audio import summary, timeline
from earmark.audio.reader import Reader
from earmark.model import FrameGrid, Source, Span


@dataclass(frozen=True)
class Facts:
    """What the pass learnt about a track. `length` is in samples, hops in ticks, `file_size` in bytes."""

    rate: int
    track_channels: int
    streams: tuple[int, ...]
    length: int
    clock_start: int | None
    peak_hop: int
    mel_hop: int
    file_size: int


@dataclass(frozen=True, eq=False)
class Recording:
    """Safe to share between threads. While its index is still being built, `key` is empty.

    `key` stands for the file's content, and is the same for all of its tracks and channels.
    """

    source: Source
    key: str
    facts: Facts
    arrays: Mapping[str, np.ndarray]
    expected_length: int = 0

    @property
    def path(self) -> Path:
        return self.source.path

    @property
    def rate(self) -> int:
        return self.facts.rate

    @property
    def channels(self) -> int:
        return 1 if self.source.channel else self.facts.track_channels

    @property
    def span(self) -> Span:
        return Span.from_samples(0, self.facts.length, self.rate)

    @property
    def expected_span(self) -> Span:
        """How far the recording will probably reach once it is complete."""
        return Span.from_samples(0, max(self.facts.length, self.expected_length), self.rate)

    @property
    def complete(self) -> bool:
        return bool(self.key)

    @property
    def online(self) -> bool:
        """Whether the original is there to be read. The index serves without it."""
        return os.path.isfile(self.path)

    @property
    def clock_start(self) -> int | None:
        """Ticks since midnight at the first sample, where the file says."""
        return self.facts.clock_start

    @property
    def index_bytes(self) -> int:
        return sum(array.nbytes for array in self.arrays.values())

    @property
    def mfcc(self) -> np.ndarray:
        """(frames, coefficients) float16; see `analysis.features.indexed`."""
        return self.arrays["mfcc"]

    @property
    def mel(self) -> np.ndarray:
        """(frames, bands) uint8; see `analysis.features.indexed`."""
        return self.arrays["mel"]

    @property
    def landmarks(self) -> list[np.ndarray]:
        """The seek table of each of the track's streams."""
        return [self.arrays[f"landmarks/{index}"] for index in self.facts.streams]

    @cached_property
    def gaps(self) -> list[Span]:
        """Where the file has no sound, and the timeline has silence in its place."""
        return timeline.gaps(self.landmarks[0], self.rate)

    def reader(self) -> Reader:
        return Reader(self)

    def read(self, span: Span) -> np.ndarray:
        """(samples, channels) float32, at the original rate."""
        with self.reader() as reader:
            return reader.read(span)

    def read_mono(self, span: Span, rate: int = 16_000) -> np.ndarray:
        with self.reader() as reader:
            return reader.read_mono(span, rate)

    def waveform(self, span: Span, columns: int) -> np.ndarray:
        """(columns, 2): each one's lowest and highest sample. Sharp while a column spans `facts.peak_hop`."""
        grid = FrameGrid(self.facts.peak_hop)
        return summary.columns(self.arrays, "peaks", grid, span, columns, centred=False)

    def spectrogram(self, span: Span, columns: int) -> np.ndarray:
        """(columns, bands) of `mel`. Sharp while a column spans `facts.mel_hop`."""
        return summary.columns(self.arrays, "mel", FrameGrid(self.facts.mel_hop), span, columns, centred=True)
