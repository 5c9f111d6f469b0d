"""The chunks of a WAV file, with the true size of its sound. A crashed recorder leaves a wrong one."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

_WRAP = 2**32
_UNKNOWN_SIZE = b"\xff" * 4
_CHUNK_NAME = re.compile(rb"[\w ]{4}|ID3.|TAG.|APET", re.DOTALL)
# Tags state no size, and a copy that was cut short may end within its markers.
_NEED_NOT_FIT = (b"ID3", b"TAG", b"APE", b"LIS", b"cue ")
_MOST_CHUNKS = 10_000


@dataclass(frozen=True)
class Chunk:
    """`start`, `size` and the `stated` size are of the body. A list's `kind` is its type, such as `adtl`."""

    name: bytes
    kind: bytes
    start: int
    size: int
    stated: int

    @property
    def end(self) -> int:
        return self.start + self.size


@dataclass(frozen=True)
class Repair:
    """Read the file as if it held `patch` at `offset`, and stopped at `end`."""

    offset: int
    patch: bytes
    end: int


def is_wav(first: bytes) -> bool:
    return first[:4] in (b"RIFF", b"RF64", b"BW64") and first[8:12] == b"WAVE"


def chunks(file: BinaryIO, length: int) -> Iterator[Chunk]:
    """Within the file's first `length` bytes. The last may end beyond them, unless it is the sound."""
    position, long_size = 12, None
    for _ in range(_MOST_CHUNKS):
        if position + 8 > length or len(header := _read(file, position, 24)) < 8:
            return
        name, stated = struct.unpack_from("<4sI", header)
        start, size = position + 8, stated
        if name == b"ds64":
            long_size = int.from_bytes(header[16:24], "little")
        elif name == b"data":
            stated = stated if long_size is None else long_size
            ends = range(start + stated, length + 1, _WRAP)
            size = next((end for end in ends if _sound_can_end(file, end, length)), length) - start
        yield Chunk(name, header[8:12] if name.upper() == b"LIST" else name, start, size, stated)
        position = start + size
        # Some writers leave out the byte that pads a chunk to an even length.
        if size % 2 and not _begins_chunk(file, position, length):
            position += 1


def size_repair(file: BinaryIO, length: int) -> Repair | None:
    """For FFmpeg, which believes a header. None unless this is a WAV whose sound runs past its stated end."""
    long_size_at = None
    for chunk in chunks(file, length) if is_wav(_read(file, 0, 12)) else ():
        if chunk.name == b"ds64":
            long_size_at = chunk.start + 8
        elif chunk.name == b"data":
            if chunk.size <= chunk.stated:
                return None
            if long_size_at:
                return Repair(long_size_at, struct.pack("<Q", chunk.size), chunk.end)
            patch = struct.pack("<I", chunk.size) if chunk.size < _WRAP else _UNKNOWN_SIZE
            return Repair(chunk.start - 4, patch, chunk.end)
    return None


def _read(file: BinaryIO, offset: int, count: int) -> bytes:
    file.seek(offset)
    return file.read(count)


def _begins_chunk(file: BinaryIO, offset: int, length: int) -> bool:
    header = _read(file, offset, 8)
    fits = offset + 8 + int.from_bytes(header[4:], "little") <= length
    named = _CHUNK_NAME.fullmatch(header[:4]) is not None
    return named and (fits or header.startswith((b"data", *_NEED_NOT_FIT)))


def _sound_can_end(file: BinaryIO, offset: int, length: int) -> bool:
    """Whether what lies at `offset` is the file's end, or another chunk or a tag."""
    starts = range(offset, offset + 1 + offset % 2)
    return length - offset < 8 or any(_begins_chunk(file, start, length) for start in starts)
