"""Opens a media file for FFmpeg, safely, and says which sound tracks it holds."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import av
from av.container import Flags, InputContainer

from earmark.audio.riff import Repair, size_repair
from earmark.model import SECOND, AudioError, Job, LimitError, Source
from earmark.model.sound import RATES

MOST_CHANNELS = 64
# With no protocol allowed, a playlist can reach neither the network nor another file.
_OPTIONS = {"protocol_whitelist": "none"}
# Unless told otherwise, FFmpeg searches 16-bit WAV at length for a hidden bitstream, at every opening.
_WAV_OPTIONS = _OPTIONS | {"max_probe_packets": "1", "max_size": "32768"}
# Old recorders write Latin-1 tags, which PyAV 18 refuses by default. PyAV 19 has no such option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


@dataclass(frozen=True)
class Track:
    """Sound that plays as one. `streams` are FFmpeg's: MXF keeps a stream for each channel."""

    number: int
    streams: tuple[int, ...]
    codec: str
    rate: int
    channels: int
    title: str

    @property
    def is_pcm(self) -> bool:
        return self.codec.startswith("pcm")

    @property
    def description(self) -> str:
        channels = {1: "mono", 2: "stereo"}.get(self.channels, f"{self.channels} channels")
        return ", ".join(filter(None, [self.title, self.codec, f"{self.rate / 1000:g} kHz", channels]))


class _FileView:
    """The file as FFmpeg sees it: header repaired, size fixed though it may grow, and over once cancelled.

    It never raises, because PyAV prints exceptions that cross FFmpeg. `failure` keeps a read error instead.
    """

    def __init__(self, file: BinaryIO, size: int, job: Job) -> None:
        self.name = file.name
        self.failure: OSError | None = None
        self._file = file
        self._job = job
        self._repair = size_repair(file, size) or Repair(0, b"", size)
        self._position = 0

    def read(self, count: int) -> bytes:
        start, repair = self._position, self._repair
        if self._job.cancelled.is_set() or start >= repair.end:
            return b""
        try:
            self._file.seek(start)
            data = self._file.read(min(count, repair.end - start))
        except OSError as error:
            self.failure = error
            return b""
        self._position += len(data)
        at = repair.offset - start
        if repair.patch and -len(repair.patch) < at < len(data):
            patched = data[: max(at, 0)] + repair.patch[max(-at, 0) :] + data[at + len(repair.patch) :]
            return patched[: len(data)]
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._repair.end)[whence]
        if position < 0:
            return -1
        self._position = position
        return position

    def tell(self) -> int:
        return self._position


@dataclass(frozen=True)
class Media:
    """An open file."""

    path: Path
    size: int
    container: InputContainer
    _view: _FileView
    _job: Job

    def codec(self, stream: int) -> str:
        """The name of its decoder."""
        context = self.container.streams[stream].codec_context
        return context.name if context else ""

    def check(self) -> None:
        """Raise if FFmpeg's end of file was really a cancellation or a read error."""
        self._job.check()
        if self._view.failure:
            raise unreadable(self.path, self._view.failure)

    def peek(self, offset: int, count: int) -> bytes:
        position = self._view.tell()
        self._view.seek(offset)
        data = self._view.read(count)
        self._view.seek(position)
        return data

    @property
    def fraction_read(self) -> float:
        return min(1.0, self._view.tell() / self.size)

    @property
    def tracks(self) -> list[Track]:
        tracks: list[Track] = []
        for stream in self.container.streams.audio:
            codec = stream.codec_context
            if codec and codec.sample_rate and codec.channels:
                title = stream.metadata.get("title") or (stream.language or "").removeprefix("und")
                name = codec.codec.canonical_name
                tracks.append(
                    Track(len(tracks) + 1, (stream.index,), name, codec.sample_rate, codec.channels, title)
                )
        alike = tracks and all((track.channels, track.rate) == (1, tracks[0].rate) for track in tracks)
        if alike and self.container.format.name == "mxf":
            return [
                replace(tracks[0], streams=tuple(track.streams[0] for track in tracks), channels=len(tracks))
            ]
        return tracks

    def track(self, source: Source) -> Track:
        """The track that `source` asks for, if it is there, with the channel asked for, and within limits."""
        tracks = self.tracks
        if not tracks:
            raise AudioError(f"{self.path} has no sound that can be decoded.")
        if not 1 <= source.track <= len(tracks):
            raise AudioError(f"{self.path} has no track {source.track}: its tracks are 1 to {len(tracks)}.")
        track = tracks[source.track - 1]
        if source.channel is not None and not 1 <= source.channel <= track.channels:
            raise AudioError(
                f"{self.path} has no channel {source.channel}: its channels are 1 to {track.channels}."
            )
        if track.channels > MOST_CHANNELS or track.rate not in RATES:
            raise LimitError(
                f"{self.path} has {track.channels} channels at {track.rate} Hz. Earmark reads up to "
                f"{MOST_CHANNELS} channels, at {RATES[0]} to {RATES[-1]} Hz."
            )
        return track

    def clock_start(self, rate: int) -> int | None:
        """Ticks since midnight at the first sample, from BWF. Recorders without a clock write zero."""
        samples = self.container.metadata.get("time_reference", "")
        return (int(samples) * SECOND // rate or None) if samples.isdecimal() else None


def unreadable(path: Path, error: OSError) -> AudioError:
    return AudioError(f"Cannot read {path}: {error.strerror or error}.")


def file_status(path: Path) -> os.stat_result:
    """The status of a file that is worth opening. Opening a pipe or a device could block for ever."""
    try:
        status = path.stat()
    except OSError as error:
        raise unreadable(path, error) from error
    if stat.S_ISDIR(status.st_mode):
        raise AudioError(f"{path} is a folder, or one that cannot be read.")
    if not stat.S_ISREG(status.st_mode):
        raise AudioError(f"{path} is not an ordinary file.")
    if not status.st_size:
        raise AudioError(f"{path} is empty.")
    return status


@contextmanager
def open_media(path: Path, job: Job | None = None, *, size: int | None = None) -> Iterator[Media]:
    """Open a file, or the first `size` bytes of one that is still growing."""
    job = job or Job()
    whole = file_status(path).st_size
    size = min(size or whole, whole)
    with ExitStack() as stack:
        try:
            view = _FileView(stack.enter_context(path.open("rb", buffering=0)), size, job)
        except OSError as error:
            raise unreadable(path, error) from error
        try:
            options = _WAV_OPTIONS if view.read(12)[8:] == b"WAVE" else _OPTIONS
            view.seek(0)
            container = av.open(view, "r", container_options=options, **_ANY_TAGS)
            stack.enter_context(container)
            if container.format.name == "aac":
                # Its demuxer finds the frames itself and passes over damage, which the parser would hide by
                # numbering the bytes anew. The seek drops what was parsed while opening.
                container.flags |= Flags.no_parse.value
                container.seek(0, unsupported_byte_offset=True)
        except av.FFmpegError as error:
            job.check()
            if view.failure:
                raise unreadable(path, view.failure) from error
            raise AudioError(f"{path} is not audio or video, or its header is damaged.") from error
        media = Media(path, size, container, view, job)
        media.check()
        yield media


def list_tracks(path: Path) -> list[Track]:
    with open_media(path) as media:
        media.track(Source(path))
        return media.tracks
