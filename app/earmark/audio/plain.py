"""Reads uncompressed sound straight from its bytes, which is ten times as quick as opening it for FFmpeg."""

import os
from typing import TYPE_CHECKING, BinaryIO, cast

import av
import numpy as np

from earmark.audio import identity
from earmark.audio.samples import as_floats

if TYPE_CHECKING:
    from earmark.audio.recording import Recording

# The array in which the index of such a file names its codec.
CODEC = "plain codec"
# They hold one stream, as a run of whole frames.
_CONTAINERS = {"wav", "w64", "aiff"}
_SAMPLE_BYTES = {
    f"pcm_{kind}{order}": size
    for kind, size in (("s16", 2), ("s24", 3), ("s32", 4), ("f32", 4))
    for order in ("le", "be")
}


def can_read(container: str, codec: str) -> bool:
    return container in _CONTAINERS and codec in _SAMPLE_BYTES


class PlainReader:
    """Serves only while the file is untouched, since it has no packets whose checksums could vouch for it."""

    def __init__(self, recording: "Recording") -> None:
        facts, landmarks = recording.facts, recording.landmarks[0]
        codec = recording.arrays[CODEC].tobytes().decode()
        self._recording = recording
        self._frame_bytes = _SAMPLE_BYTES[codec] * facts.track_channels
        self._first_byte = int(landmarks["byte"][0])
        last = landmarks[-1]
        self._unbroken = 0 < last["sample"] * self._frame_bytes == last["byte"] - self._first_byte
        self._decoder = cast(av.AudioCodecContext, av.CodecContext.create(codec, "r"))
        self._decoder.layout, self._decoder.sample_rate = f"{facts.track_channels}C", facts.rate
        self._file: BinaryIO | None = None
        self._signature: list[int] | None = None

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def read(self, first: int, stop: int) -> np.ndarray | None:
        """(samples, channels) from within the recording, or None if FFmpeg has to read them."""
        if not self._unbroken:
            return None
        path = self._recording.path
        try:
            if not self._file:
                self._file = path.open("rb")
                self._signature = identity.signature_with(path, self._recording.key)
            self._file.seek(self._first_byte + first * self._frame_bytes)
            data = self._file.read((stop - first) * self._frame_bytes)
            untouched = identity.signature(os.fstat(self._file.fileno())) == self._signature
        except OSError:
            return None
        return as_floats(self._decoder.decode(av.Packet(data))[0]) if untouched else None
