"""The one pass that lays a track on its timeline, noting landmarks from which to read it again."""

import threading
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import zip_longest

import av
import numpy as np

from earmark.audio import mix
from earmark.audio.container import Media, open_media
from earmark.audio.packets import BARE_FORMATS, place
from earmark.audio.samples import SampleQueue
from earmark.model import SECOND, AudioError, Job, LimitError, Source, Span

LONGEST_HOURS = 168
NO_VALUE = np.iinfo(np.int64).min
# A packet, and the sample at which its sound starts. `gap` samples of silence lie just before that.
LANDMARK = np.dtype([(name, "<i8") for name in ("number", "sample", "gap", "byte", "pts", "checksum")])
_LANDMARKS_PER_SECOND = 4
# Held for work that lets go of the GIL every few microseconds, as PyAV does for each packet. Two threads that
# trade it so are slower than one.
GIL_BOUND = threading.Lock()


@dataclass
class Block:
    """The next stretch of the timeline, with what the index must keep to read it again."""

    samples: np.ndarray
    mono: np.ndarray
    weights: np.ndarray
    landmarks: list[np.ndarray]


@dataclass
class _Stream:
    media: Media
    index: int
    landmarks: list[tuple[int, ...]] = field(default_factory=list)

    def blocks(self, rate: int, channels: int) -> Iterator[np.ndarray]:
        queue = SampleQueue(rate, channels)
        taken = due = 0
        last: av.Packet | None = None
        for missing, (number, packet, frames) in place(self.media, self.index):
            if missing or taken + queue.length >= due:
                if gap := round(missing * rate):
                    queue.add_silence(gap)
                sample, byte = taken + queue.length, packet.pos
                # Of packets that share a page or a transport packet, only the first can be found again.
                findable = byte is not None and (last is None or byte != last.pos)
                if gap or (sample >= due and (findable or sample >= due + rate or not due)):
                    pts = NO_VALUE if packet.pts is None else packet.pts
                    where = (byte or 0) if findable else NO_VALUE
                    checksum = zlib.crc32(packet)  # type: ignore[arg-type]
                    self.landmarks.append((number, sample, gap, where, pts, checksum))
                    due = sample + rate // _LANDMARKS_PER_SECOND
            last = packet
            for frame in frames:
                queue.add(frame)
            while queue.length >= mix.BLOCK:
                taken += mix.BLOCK
                yield queue.take(mix.BLOCK)
        if queue.length:
            yield queue.take(queue.length)

    def take_landmarks(self) -> np.ndarray:
        landmarks, self.landmarks = self.landmarks, []
        return np.array(landmarks, LANDMARK)


def side_by_side(parts: list[np.ndarray], channel: int | None) -> np.ndarray:
    """Several streams' (samples, channels) as one track's, cut down to the chosen channel if there is one."""
    samples = parts[0]
    if len(parts) > 1:
        longest = max(map(len, parts))
        samples = np.hstack([np.pad(part, ((0, longest - len(part)), (0, 0))) for part in parts])
    return samples if channel is None else samples[:, channel - 1 : channel]


class Timeline:
    """A track, open for one pass from its start."""

    def __init__(self, source: Source, stack: ExitStack, job: Job, size: int | None) -> None:
        self.source = source
        self._job = job
        self._media = stack.enter_context(open_media(source.path, job, size=size))
        self.track = self._media.track(source)
        self.file_size = self._media.size
        self.rate = self.track.rate
        self.channels = 1 if source.channel else self.track.channels
        self.clock_start = self._media.clock_start(self.rate)
        self.container_name = self._media.container.format.name
        self.length = 0
        first, *others = self.track.streams
        self._streams = [_Stream(self._media, first)]
        self._streams += [
            _Stream(stack.enter_context(open_media(source.path, job, size=self.file_size)), index)
            for index in others
        ]
        self._stated = max(0, self._media.container.duration or 0) * self.rate // av.time_base
        if self.container_name not in BARE_FORMATS:
            self._check_length(self._stated)
        self.blocks = stack.enter_context(closing(self._blocks()))  # type: ignore[type-var]

    @property
    def expected_length(self) -> int:
        """A guess in samples, for progress only: what the file states, unless reading shows otherwise."""
        read = self._media.fraction_read
        projected = round(self.length / max(read, 1e-9))
        believable = self._stated and (read < 0.02 or 0.8 < self._stated / max(projected, 1) < 1.25)
        return max(self.length, self._stated if believable else projected)

    def _check_length(self, samples: int) -> None:
        if samples > LONGEST_HOURS * 3600 * self.rate:
            raise LimitError(f"{self.source.path} is longer than the limit of {LONGEST_HOURS} hours.")

    def _blocks(self) -> Iterator[Block]:
        mixer = mix.Mixer(self.channels)
        each = self.track.channels // len(self._streams)
        streams = [stream.blocks(self.rate, each) for stream in self._streams]
        together = zip_longest(*streams, fillvalue=np.zeros((0, each), np.float32))
        while True:
            with nullcontext() if self.track.is_pcm else GIL_BOUND:
                parts = next(together, None)
            if parts is None:
                break
            self._job.check()
            samples = side_by_side(list(parts), self.source.channel)
            self.length += len(samples)
            self._check_length(self.length)
            weights = mixer.weights(samples)[None]
            landmarks = [stream.take_landmarks() for stream in self._streams]
            yield Block(samples, mix.mix(samples, weights), weights, landmarks)
        if not self.length:
            raise AudioError(f"{self.source.path} has no sound that can be decoded.")


@contextmanager
def open_timeline(source: Source, job: Job | None = None, *, size: int | None = None) -> Iterator[Timeline]:
    with ExitStack() as stack:
        yield Timeline(source, stack, job or Job(), size)


def gaps(landmarks: np.ndarray, rate: int) -> list[Span]:
    """The stretches that were filled with silence, but for a start that is late by under a video frame."""
    after = landmarks[landmarks["gap"] > 0]
    spans = [Span.from_samples(row["sample"] - row["gap"], row["sample"], rate) for row in after]
    return [span for span in spans if span.start or span.length > SECOND // 20]
