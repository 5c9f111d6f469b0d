"""Fits a stream of samples to the device and the speed. At their own format and speed they pass unchanged."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain

import numpy as np

Blocks = Iterable[np.ndarray]


def with_channels(blocks: Blocks, channels: int) -> Iterator[np.ndarray]:
    """Mono goes to every channel. Channels that the device lacks are folded in, so that none is lost."""
    for block in blocks:
        if block.shape[1] == channels:
            yield block
        elif block.shape[1] == 1:
            yield np.repeat(block, channels, axis=1)
        else:
            padded = np.pad(block, ((0, 0), (0, -block.shape[1] % channels)))
            folds = padded.reshape(len(block), -1, channels)
            yield folds.sum(axis=1) / np.float32(np.sqrt(folds.shape[1]))


def at_rate(blocks: Blocks, rate: int, wanted: int, channels: int) -> Iterator[np.ndarray]:
    if rate == wanted:
        yield from blocks
        return
    import soxr

    resampler = soxr.ResampleStream(rate, wanted, channels)
    yield from map(resampler.resample_chunk, blocks)
    yield resampler.resample_chunk(np.zeros((0, channels), np.float32), last=True)


def at_speed(blocks: Blocks, speed: float, rate: int, channels: int) -> Iterator[np.ndarray]:
    """Faster or slower at the same pitch, through FFmpeg's `atempo`. The length is exact."""
    if speed == 1:
        yield from blocks
        return
    import av.filter

    layout = f"{channels} channels"
    graph = av.filter.Graph()
    # Its threads would outlive playback, until the garbage collector reaches it.
    graph.threads = 1
    source = graph.add_abuffer(sample_rate=rate, format="flt", layout=layout, time_base=Fraction(1, rate))
    graph.link_nodes(source, graph.add("atempo", str(speed)), graph.add("abuffersink")).configure()
    taken = given = 0
    # The filter holds sound back, which silence at the end pushes out.
    tail = np.zeros((rate // 2, channels), np.float32)
    for block in chain(filter(len, blocks), [tail]):
        taken += 0 if block is tail else len(block)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block).reshape(1, -1), "flt", layout)
        frame.sample_rate = rate
        graph.push(frame)
        while True:
            try:
                stretched = graph.pull().to_ndarray().reshape(-1, channels)
            except av.BlockingIOError:
                break
            if block is tail:
                stretched = stretched[: max(0, round(taken / speed) - given)]
            given += len(stretched)
            yield stretched
