"""Cue markers in WAV files. They are only ever written into a copy."""

import os
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from earmark.audio import riff
from earmark.model import SECOND, Annotation, Job, LimitError
from earmark.model.time import LATEST_SECONDS, nearest
from earmark.storage.labels.encoding import decode, encoding_of
from earmark.storage.labels.text import MOST_MARKS, TOO_MANY, Malformed
from earmark.storage.sheet import Sheet

_LARGEST = 0xFFFFFFFF
_LARGEST_MARKER_CHUNK = 128 << 20
_CUE = struct.Struct("<II4sIII")
_LOOP = struct.Struct("<6I")


def _chunks(file: BinaryIO) -> Iterator[riff.Chunk]:
    """Those that are whole."""
    length = file.seek(0, os.SEEK_END)
    for chunk in riff.chunks(file, length):
        if chunk.end <= length:
            yield chunk
        elif chunk.kind in (b"cue ", b"adtl"):
            raise Malformed(f"the file ends within its markers, which begin at byte {chunk.start - 8:,}")


def _body(file: BinaryIO, chunk: riff.Chunk) -> bytes:
    if chunk.size > _LARGEST_MARKER_CHUNK:
        raise Malformed(TOO_MANY)
    file.seek(chunk.start)
    return file.read(chunk.size)


def _rate(file: BinaryIO, chunks: list[riff.Chunk]) -> int:
    stated = (int.from_bytes(_body(file, chunk)[4:8], "little") for chunk in chunks if chunk.kind == b"fmt ")
    if not (rate := next(stated, 0)):
        raise Malformed("this WAV file states no sample rate")
    return rate


def read(path: Path) -> tuple[Sheet, str]:
    """The markers, and the encoding of their text."""
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    notes: dict[tuple[bytes, int], bytes] = {}
    with path.open("rb") as file:
        chunks = list(_chunks(file))
        rate = _rate(file, chunks)
        for chunk in chunks:
            if chunk.kind == b"cue ":
                starts |= {cue[0]: cue[5] for cue in _cues(_body(file, chunk))}
            elif chunk.kind == b"smpl":
                loops = _body(file, chunk)[36:]
                ends |= {loop[0]: loop[3] for loop in _LOOP.iter_unpack(loops[: len(loops) // 24 * 24])}
            elif chunk.kind == b"adtl":
                notes |= _notes(_body(file, chunk))

    for cue, start in starts.items():
        length = int.from_bytes(notes.get((b"ltxt", cue), b"")[:4], "little")
        ends[cue] = start + length if length else max(start, ends.get(cue, 0))
        if ends[cue] > LATEST_SECONDS * rate:
            raise Malformed(f"marker {cue} lies outside any recording")
    raw = [notes.get((kind, cue), b"").partition(b"\0")[0] for kind in (b"labl", b"note") for cue in starts]
    encoding = encoding_of(b"\n".join(raw))
    texts = [decode(each, encoding).strip() if each else "" for each in raw]
    marks = Sheet.filled(
        _rescaled(list(starts.values()), rate, SECOND),
        _rescaled(list(map(ends.__getitem__, starts)), rate, SECOND),
        recording=[str(path)] * len(starts),
        label=texts[: len(starts)],
        comment=texts[len(starts) :],
    )
    return marks, encoding


def _rescaled(times: Iterable[int], old: int, new: int) -> list[int]:
    """From `old` to `new` units a second, to the nearest."""
    return [nearest(time * new, old) for time in times]


def _cues(body: bytes) -> Iterator[tuple]:
    count = int.from_bytes(body[:4], "little")
    if count * _CUE.size > len(body[4:]):
        raise Malformed(f"its cue chunk is too short for the {count:,} markers that it announces")
    if count > MOST_MARKS:
        raise Malformed(TOO_MANY)
    return _CUE.iter_unpack(body[4 : 4 + count * _CUE.size])


def _notes(body: bytes) -> dict[tuple[bytes, int], bytes]:
    """Names, comments and lengths, by their kind and their cue."""
    notes, position = {}, 4
    while position + 12 <= len(body):
        kind, size, cue = struct.unpack_from("<4sII", body, position)
        notes[kind, cue] = body[position + 12 : position + 8 + size]
        position += 8 + size
        if size % 2 and body[position : position + 1] == b"\0":
            position += 1
    return notes


def copy_with_markers(original: Path, copy: Path, marks: Iterable[Annotation], job: Job) -> None:
    """Copies audio and metadata byte for byte, with `marks` in place of the markers that were there."""
    with original.open("rb") as source, copy.open("wb") as out:
        chunks = list(_chunks(source))
        markers = _marker_chunks(marks, _rate(source, chunks))
        kept = [chunk for chunk in chunks if chunk.kind not in (b"cue ", b"adtl", b"smpl", b"plst", b"ds64")]
        total = 4 + sum(8 + chunk.size + chunk.size % 2 for chunk in kept) + len(markers)
        if total < _LARGEST:
            out.write(struct.pack("<4sI4s", b"RIFF", total, b"WAVE"))
        else:
            audio = max(chunk.size for chunk in kept)
            out.write(
                struct.pack("<4sI4s4sIQQQI", b"RF64", _LARGEST, b"WAVE", b"ds64", 28, total + 36, audio, 0, 0)
            )
        for chunk in kept:
            long = total >= _LARGEST and chunk.name == b"data"
            out.write(struct.pack("<4sI", chunk.name, _LARGEST if long else chunk.size))
            source.seek(chunk.start)
            for done in range(0, chunk.size, 1 << 22):
                job.progress(out.tell() / total, f"Copying {original.name}")
                out.write(source.read(min(1 << 22, chunk.size - done)))
            out.write(b"\0" * (chunk.size % 2))
        out.write(markers)


def append_markers(path: Path, marks: Iterable[Annotation]) -> None:
    """For a file that Earmark has just made, which has none."""
    with path.open("rb+") as file:
        markers = _marker_chunks(marks, _rate(file, list(_chunks(file))))
        file.write(b"\0" * (file.seek(0, 2) % 2) + markers)
        size = file.tell() - 8
        file.seek(0)
        is_long = file.read(4) != b"RIFF"
        file.seek(20 if is_long else 4)
        file.write(size.to_bytes(8 if is_long else 4, "little"))


def _marker_chunks(marks: Iterable[Annotation], rate: int) -> bytes:
    sheet = Sheet.of(marks).in_time_order()
    starts, ends = (
        _rescaled(np.maximum(ticks, 0).tolist(), SECOND, rate) for ticks in (sheet.start, sheet.end)
    )
    if max(ends, default=0) > _LARGEST:
        raise LimitError(
            f"WAV markers at {rate:,} Hz reach no further than {_LARGEST / rate / 3600:.1f} hours"
        )
    cues, notes = [struct.pack("<I", len(sheet))], [b"adtl"]
    for cue, (start, end, label, comment) in enumerate(
        zip(starts, ends, sheet.label, sheet.comment, strict=True), 1
    ):
        cues.append(_CUE.pack(cue, start, b"data", 0, 0, start))
        notes.append(_text_chunk(b"labl", cue, label))
        if end > start:
            notes.append(_chunk(b"ltxt", struct.pack("<II4s8x", cue, end - start, b"rgn ")))
        if comment:
            notes.append(_text_chunk(b"note", cue, comment))
    return _chunk(b"cue ", b"".join(cues)) + _chunk(b"LIST", b"".join(notes)) if sheet else b""


def _text_chunk(name: bytes, cue: int, text: str) -> bytes:
    return _chunk(name, struct.pack("<I", cue) + text.replace("\0", " ").encode(errors="replace") + b"\0")


def _chunk(name: bytes, body: bytes) -> bytes:
    return struct.pack("<4sI", name, len(body)) + body + b"\0" * (len(body) % 2)
