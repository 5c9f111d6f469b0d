"""Sound from an indexed recording's original, on demand."""

from typing import TYPE_CHECKING, Self

import numpy as np

from earmark.audio.mix import mix
from earmark.audio.plain import CODEC, PlainReader
from earmark.audio.resampling import Stretch
from earmark.audio.samples import SampleQueue
from earmark.audio.seek import StreamReader
from earmark.audio.timeline import side_by_side
from earmark.model import Span

if TYPE_CHECKING:
    from earmark.audio.recording import Recording


class Reader:
    """For one thread. A read that follows on from the last does not seek. Beyond the ends is silence."""

    def __init__(self, recording: "Recording") -> None:
        self._recording = recording
        self._plain = PlainReader(recording) if CODEC in recording.arrays else None
        each = recording.facts.track_channels // len(recording.facts.streams)
        self._streams = [
            StreamReader(
                recording.path, recording.facts.file_size, index, landmarks, SampleQueue(recording.rate, each)
            )
            for index, landmarks in zip(recording.facts.streams, recording.landmarks, strict=True)
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._plain:
            self._plain.close()
        for stream in self._streams:
            stream.close()

    def read(self, span: Span) -> np.ndarray:
        """(samples, channels) float32, at the original rate."""
        return self.read_samples(*span.samples(self._recording.rate))

    def read_samples(self, first: int, stop: int) -> np.ndarray:
        recording = self._recording
        start, end = max(first, 0), min(stop, recording.facts.length)
        if start >= end:
            return np.zeros((stop - first, recording.channels), np.float32)
        plain = self._plain.read(start, end) if self._plain else None
        parts = [stream.read(start, end) for stream in self._streams] if plain is None else [plain]
        found = side_by_side(parts, recording.source.channel)
        if len(found) < stop - first:
            found = np.pad(found, ((start - first, stop - start - len(found)), (0, 0)))
        return np.ascontiguousarray(found)

    def read_mono(self, span: Span, rate: int = 16_000) -> np.ndarray:
        """The mix that the index was made from, at `rate`."""
        stretch = Stretch(*span.samples(rate), self._recording.rate, rate)
        first, stop = stretch.needs
        return stretch.made_from(
            mix(self.read_samples(first, stop), self._recording.arrays["weights"], first)
        )
