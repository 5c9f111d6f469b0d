"""The streaming pass that turns a track into its index."""

import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from earmark.analysis.features import indexed
from earmark.analysis.threads import overlap
from earmark.audio import plain, summary
from earmark.audio.index_file import IndexWriter
from earmark.audio.recording import Facts, Recording
from earmark.audio.resampling import Stretch
from earmark.audio.timeline import Timeline
from earmark.model import Job

_BLOCK = summary.SCALES[-1] * indexed.MEL_HOP
# Larger blocks interrupt the decoder less often. The first stays small, for an early picture.
_LATER_BLOCK = 3 * _BLOCK
_SECONDS_BETWEEN_PICTURES = 0.4


def _stretch(start: int, length: int, rate: int) -> Stretch:
    return Stretch(start - indexed.CONTEXT, start + length + indexed.CONTEXT, rate, indexed.RATE)


def _stretches(timeline: Timeline, writer: IndexWriter) -> Iterator[tuple[Stretch, list[np.ndarray]]]:
    """Each block of features, with its context, and the pieces of the mix that it is made from.

    This thread only decodes, as that cannot be shared out: even joining the pieces is left to others.
    """
    rate, start = timeline.rate, 0
    held_from = _stretch(0, _BLOCK, rate).needs[0]
    held = [np.zeros(-held_from, np.float32)]

    def take(length: int) -> tuple[Stretch, list[np.ndarray]]:
        nonlocal start, held_from
        stretch, pieces = _stretch(start, length, rate), held.copy()
        start += length
        spent = _stretch(start, _BLOCK, rate).needs[0] - held_from
        held_from += spent
        while held and len(held[0]) <= spent:
            spent -= len(held.pop(0))
        held[:1] = [piece[spent:] for piece in held[:1]]
        return stretch, pieces

    for block in timeline.blocks:
        writer.append("weights", block.weights)
        for stream, landmarks in zip(timeline.track.streams, block.landmarks, strict=True):
            writer.append(f"landmarks/{stream}", landmarks)
        held.append(block.mono)
        while timeline.length >= _stretch(start, length := _LATER_BLOCK if start else _BLOCK, rate).needs[1]:
            yield take(length)
    total = max(1, round(timeline.length * indexed.RATE / rate))
    while start < total:
        yield take(min(_BLOCK, total - start))


def _rows(work: tuple[Stretch, list[np.ndarray]]) -> dict[str, np.ndarray]:
    stretch, pieces = work
    first, stop = stretch.needs
    silence = np.zeros(max(0, stop - first - sum(map(len, pieces))), np.float32)
    block = stretch.made_from(np.concatenate([*pieces, silence])[: stop - first])
    length = len(block) - 2 * indexed.CONTEXT
    padded = length + -length % indexed.BLOCK_UNIT
    if padded > length:
        block = np.pad(block, (0, padded - length))
    rows = {
        name: array[: -(-len(array) * length // padded)] for name, array in indexed.index_rows(block).items()
    }
    rows["peaks"] = summary.peaks(block[indexed.CONTEXT :][:length], indexed.MFCC_HOP)
    return rows | summary.coarser("peaks", rows["peaks"]) | summary.coarser("mel", rows["mel"])


def _facts(timeline: Timeline, length: int) -> Facts:
    track = timeline.track
    hops = indexed.MFCC_GRID.hop, indexed.MEL_GRID.hop
    return Facts(
        track.rate, track.channels, track.streams, length, timeline.clock_start, *hops, timeline.file_size
    )


def build_index(timeline: Timeline, writer: IndexWriter, job: Job) -> Facts:
    """Fill `writer`, passing the recording so far to `job.on_partial` a few times a second."""
    due, frames = 0.0, 0
    if plain.can_read(timeline.container_name, timeline.track.codec):
        writer.append(plain.CODEC, np.frombuffer(timeline.track.codec.encode(), np.uint8))
    with closing(overlap(_rows, _stretches(timeline, writer))) as blocks:
        for rows in blocks:
            frames += len(rows["mel"])
            for name, array in rows.items():
                writer.append(name, array)
            if time.monotonic() >= due:
                length = min(timeline.length, frames * indexed.MEL_HOP * timeline.rate // indexed.RATE)
                expected = timeline.expected_length
                job.progress(length / expected, f"Indexing {timeline.source.path.name}")
                if job.wants_partials:
                    facts = _facts(timeline, length)
                    job.on_partial(Recording(timeline.source, "", facts, writer.arrays(), expected))
                due = time.monotonic() + _SECONDS_BETWEEN_PICTURES
    return _facts(timeline, timeline.length)
