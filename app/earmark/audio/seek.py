"""Reads any stretch of one stream again, sample for sample as the full pass placed it."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np

from earmark.audio.container import Media, open_media
from earmark.audio.packets import BARE_FORMATS, Decoded, decode, demux
from earmark.audio.samples import SampleQueue
from earmark.audio.timeline import NO_VALUE
from earmark.model import AudioError

# Their timestamps are guesses or may repeat, but their demuxers can start at any byte: this many before
# the packet, where frames straddle the container's own packets.
_SEEK_BY_BYTE = dict.fromkeys(BARE_FORMATS, 0) | {"mpegts": 2**16, "mpeg": 2**16}
# In seconds: how much a decoder must hear before its output is right. MP3's bit reservoir needs the most.
_RUN_UP = 0.3
_DECODE_ON_WITHIN = 1.0
_MOST_PACKETS_SEARCHED = 5000
_LANDMARKS_TRIED = 8


class StreamReader:
    """Keeps its file open and its decoder running, so that a read which follows another does not seek."""

    def __init__(
        self, path: Path, size: int, stream_index: int, landmarks: np.ndarray, queue: SampleQueue
    ) -> None:
        self._path = path
        self._size = size
        self._stream_index = stream_index
        self._landmarks = landmarks
        self._queue = queue
        self._stack = ExitStack()
        self._media: Media | None = None
        self._decoded: Iterator[Decoded] | None = None
        self._next_landmark = 0
        self._position = 0

    def close(self) -> None:
        self._decoded = self._media = None
        self._stack.close()

    def read(self, first: int, stop: int) -> np.ndarray:
        """(samples, channels) from `first`, which is not negative, up to `stop` or the stream's end."""
        if not self._decoded or not 0 <= first - self._position <= _DECODE_ON_WITHIN * self._queue.rate:
            self._start_before(first)
        queue = self._queue
        while self._position < first:
            step = min(first - self._position, 10 * queue.rate)
            self._fill(step)
            queue.take(step)
            self._position += step
        self._fill(stop - first)
        self._position = stop
        return queue.take(stop - first)

    def _fill(self, count: int) -> None:
        """Decode until `count` samples wait, putting in each gap that the full pass found."""
        queue, landmarks = self._queue, self._landmarks
        assert self._decoded
        while queue.length < count and self._next_landmark < len(landmarks):
            number, sample, gap, _, _, checksum = landmarks[self._next_landmark].item()
            sound_ends = sample - gap - self._position
            for packet_number, packet, frames in self._decoded:
                if packet_number == number:
                    if zlib.crc32(packet) != checksum:  # type: ignore[arg-type]
                        raise self._changed()
                    if gap:
                        queue.add_silence(max(0, sample - self._position - queue.length))
                    self._next_landmark += 1
                elif gap and queue.length >= sound_ends:
                    continue
                for frame in frames:
                    queue.add(frame)
                if packet_number == number or queue.length >= count:
                    break
            else:
                raise self._changed()
        while queue.length < count and (item := next(self._decoded, None)):
            for frame in item[2]:
                queue.add(frame)

    def _changed(self) -> AudioError:
        self.close()
        return AudioError(f"{self._path} has changed since it was opened. Open it again.")

    def _open(self) -> Media:
        self._media = self._media or self._stack.enter_context(open_media(self._path, size=self._size))
        if self._stream_index >= len(self._media.container.streams):
            raise self._changed()
        return self._media

    def _start_before(self, first: int) -> None:
        """Run the decoder up to the last landmark before `first`, and stand there with an empty queue."""
        landmarks = self._landmarks
        self._queue = queue = SampleQueue(self._queue.rate, self._queue.channels)
        samples = landmarks["sample"]
        target = max(0, bisect_right(samples, first) - 1)
        number, sample, gap = landmarks[target].item()[:3]
        codec = self._open().codec(self._stream_index)
        run_up = 0 if codec.startswith(("pcm", "flac")) else _RUN_UP * queue.rate
        start = min(target, bisect_left(samples, sample - gap - run_up + 1) - 1)
        decoded = self._decode_from(start)
        last: list[av.AudioFrame] = []
        for reached in decoded:
            if reached[0] == number:
                break
            last = reached[2]
        else:
            raise self._changed()
        # If the rate has changed mid-stream, the full pass's resampler held this packet's end back too.
        for frame in last:
            queue.add(frame)
        queue.take(queue.length)
        self._decoded = chain([reached], decoded)
        self._next_landmark, self._position = target, sample - gap

    def _decode_from(self, latest: int) -> Iterator[Decoded]:
        """Packets from landmark `latest`, or from an earlier one where the file cannot seek to that."""
        for landmark in self._landmarks[1 : max(1, latest + 1)][::-1][:_LANDMARKS_TRIED]:
            if packets := self._seek(landmark):
                return decode(packets, int(landmark["number"]))
        if self._decoded or latest > 0:
            # Only a fresh start makes FFmpeg drop the encoder's delay, as it did in the full pass.
            self.close()
        skip = int(self._landmarks["number"][latest]) if latest > 0 else 0
        return decode(demux(self._open(), self._stream_index), skip=skip)

    def _seek(self, landmark: np.void) -> Iterator[av.Packet] | None:
        _, _, _, byte, pts, checksum = landmark.item()
        media = self._open()
        name, stream = media.container.format.name, media.container.streams[self._stream_index]
        if name == "ogg" and (np.diff(self._landmarks["pts"]) < 0).any():
            # A chain of files, each with its own clock and set-up. FFmpeg would land in the wrong one.
            return None
        by_byte = name in _SEEK_BY_BYTE or (name == "wav" and media.codec(stream.index).startswith("adpcm"))
        if (byte if by_byte else pts) == NO_VALUE:
            return None
        target = max(0, byte - _SEEK_BY_BYTE.get(name, 0)) if by_byte else pts
        try:
            media.container.seek(target, stream=stream, unsupported_byte_offset=by_byte)
        except av.FFmpegError:
            return None
        packets = demux(media, self._stream_index)
        for packet in islice(packets, _MOST_PACKETS_SEARCHED):
            here, wanted = (packet.pos, byte) if by_byte else (packet.pts, pts)
            if here == wanted and zlib.crc32(packet) == checksum:  # type: ignore[arg-type]
                return chain([packet], packets)
            if here is not None and here > wanted:
                break
        return None
