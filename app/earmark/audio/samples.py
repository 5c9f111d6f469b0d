"""Gathers decoded frames, whatever their format, into float32 arrays of one rate and channel count."""

import av
import numpy as np

_LOUDEST = 32_768.0


def as_floats(frame: av.AudioFrame) -> np.ndarray:
    if frame.format.name == "s16":
        # The commonest case, without the copy that `to_ndarray` makes.
        count = frame.samples * frame.layout.nb_channels
        raw = np.frombuffer(frame.planes[0], np.int16, count)  # type: ignore[call-overload]
    else:
        raw = frame.to_ndarray()
    raw = raw.T if frame.format.is_planar else raw.reshape(frame.samples, -1)
    if raw.dtype == np.uint8:
        return raw.astype(np.float32) / 128 - 1
    if raw.dtype.kind == "i":
        return np.multiply(raw, np.float32(2.0 ** (1 - 8 * raw.itemsize)), dtype=np.float32)
    if not np.vdot(flat := raw.ravel("K"), flat) <= _LOUDEST**2:
        raw = np.where(np.abs(raw) <= _LOUDEST, raw, 0)
    return raw.astype(np.float32, copy=False)


class SampleQueue:
    """Frames go in one at a time, and come out in bulk, which is several times quicker."""

    def __init__(self, rate: int, channels: int) -> None:
        self.rate = rate
        self.channels = channels
        self.length = 0
        self._ready: list[np.ndarray] = []
        self._fifo = av.AudioFifo()
        self._format: tuple[str, str, int] | None = None
        self._resampler: av.AudioResampler | None = None

    def add(self, frame: av.AudioFrame) -> None:
        frame.pts = None
        if self._format and not self._resampler:
            try:
                self._fifo.write(frame)
                self.length += frame.samples
                return
            except ValueError:
                pass
        frame_format = (frame.format.name, frame.layout.name, frame.sample_rate)
        if frame_format != self._format:
            self._change_format(frame)
            self._format = frame_format
        self._write(self._resampler.resample(frame) if self._resampler else [frame])

    def add_silence(self, count: int) -> None:
        self._empty_fifo()
        self._ready.append(np.broadcast_to(np.float32(0), (count, self.channels)))
        self.length += count

    def take(self, count: int) -> np.ndarray:
        """The next `count` samples, or all that there are, as (samples, channels)."""
        count = min(count, self.length)
        self.length -= count
        parts = []
        while count and self._ready:
            parts.append(self._ready[0][:count])
            self._ready[0] = self._ready[0][count:]
            count -= len(parts[-1])
            if not len(self._ready[0]):
                del self._ready[0]
        if count and (frame := self._fifo.read(count)):
            if not parts:
                return as_floats(frame)
            parts.append(as_floats(frame))
        return np.concatenate([np.zeros((0, self.channels), np.float32), *parts])

    def _write(self, frames: list[av.AudioFrame]) -> None:
        for frame in frames:
            frame.pts = None
            self._fifo.write(frame)
            self.length += frame.samples

    def _empty_fifo(self) -> None:
        if frame := self._fifo.read():
            self._ready.append(as_floats(frame))

    def _change_format(self, frame: av.AudioFrame) -> None:
        if self._resampler:
            self._write(self._resampler.resample(None))
        self._empty_fifo()
        self._fifo = av.AudioFifo()
        self._resampler = None
        if (frame.sample_rate, frame.layout.nb_channels) != (self.rate, self.channels):
            self._resampler = av.AudioResampler("fltp", f"{self.channels}c", self.rate)
