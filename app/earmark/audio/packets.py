"""Decodes one stream packet by packet, and works out where time is missing between them."""

from collections import deque
from collections.abc import Iterator
from itertools import chain

import av
from av.stream import Discard

from earmark.audio.container import Media

# Streams of bare frames: FFmpeg makes up their timestamps, so only bytes can tell how much was lost.
BARE_FORMATS = {"mp3", "aac", "ac3", "eac3", "loas", "dts"}
_TAGS = (b"ID3", b"TAG", b"APETAGEX")
_MOST_FAILURES_IN_A_ROW = 1000
_STRAY_FRAMES = 3

# In seconds. A lost MP2 frame lasts 24 ms, and clean Vorbis jitters by a part of its longest block.
_SHORTEST_GAP = 0.02
_SHORTEST_VORBIS_GAP = 0.07
_LONGEST_GAP = 3600.0
_LONGEST_OVERLAP = 0.5
_LOOK_AHEAD = 1.0

# A packet's number in its stream, the packet, and its frames: none if it is damaged.
Decoded = tuple[int, av.Packet, list[av.AudioFrame]]
# Seconds missing before a packet, and that packet.
Placed = tuple[float, Decoded]


def demux(media: Media, stream_index: int) -> Iterator[av.Packet]:
    """The stream's packets from where the file stands, through damage. An empty one ends them."""
    for other in media.container.streams:
        other.discard = Discard.default if other.index == stream_index else Discard.all
    stream = media.container.streams[stream_index]
    failures = 0
    while failures < _MOST_FAILURES_IN_A_ROW:
        try:
            for packet in media.container.demux(stream):
                if packet.size:
                    failures = 0
                    yield packet
            break
        except av.FFmpegError:
            failures += 1
        except IndexError:
            # PyAV, at the end of a file in which further streams appeared on the way.
            break
    media.check()
    flush = av.Packet()
    flush.stream = stream
    yield flush


def decode(packets: Iterator[av.Packet], first_number: int = 0, *, skip: int = 0) -> Iterator[Decoded]:
    """The packets with their frames, but for the first `skip`."""
    codec, vorbis, page = None, False, None
    for number, packet in enumerate(packets, first_number):
        if not codec:
            assert packet.stream
            codec = packet.stream.codec_context
            vorbis = codec.name == "vorbis"
        if vorbis and page != (page := packet.pos) and packet.has_sidedata("new_extradata"):
            # The next file of an Ogg chain. FFmpeg's decoder would keep the last one's codebooks.
            codec = av.CodecContext.create("vorbis", "r")
            codec.extradata = bytes(packet.get_sidedata("new_extradata"))
        if number < first_number + skip:
            continue
        try:
            frames = codec.decode(packet)  # type: ignore[attr-defined]
        except av.FFmpegError:
            frames = []
        yield number, packet, frames  # type: ignore[misc]


def place(media: Media, stream_index: int) -> Iterator[Placed]:
    """Every packet that holds sound, from the file's start, with the time that is missing before it."""
    decoded = decode(demux(media, stream_index))
    if media.container.format.name in BARE_FORMATS:
        return _place_by_bytes(decoded, media)
    origin = None
    if len(media.container.streams) > 1 and media.container.start_time is not None:
        origin = media.container.start_time / av.time_base
    tolerance = _SHORTEST_VORBIS_GAP if media.codec(stream_index) == "vorbis" else _SHORTEST_GAP
    return _place_by_clock((item for item in decoded if item[2]), origin, tolerance)


def _duration(frames: list[av.AudioFrame]) -> float:
    if len(frames) == 1:
        return frames[0].samples / frames[0].sample_rate
    return sum(frame.samples / frame.sample_rate for frame in frames)


def _place_by_clock(decoded: Iterator[Decoded], origin: float | None, tolerance: float) -> Iterator[Placed]:
    """Believe a jump only if the packets after it agree: a single damaged timestamp moves nothing."""
    ahead: deque[Decoded] = deque()
    expected, first = origin, True
    while item := (ahead.popleft() if ahead else next(decoded, None)):
        frames, gap = item[2], 0.0
        time = frames[0].time
        if expected is None:
            expected = time
        elif time is not None and not -_LONGEST_OVERLAP <= time - expected <= tolerance:
            while sum(_duration(later[2]) for later in ahead) < _LOOK_AHEAD and (more := next(decoded, None)):
                ahead.append(more)
            drifts, clock = [], expected
            for _, _, later in chain([item], ahead):
                if later[0].time is not None:
                    drifts.append(later[0].time - clock)
                clock += _duration(later)
            if min(drifts) > tolerance:
                expected += min(drifts)
                gap = min(drifts) if min(drifts) < _LONGEST_GAP else 0.0
            elif max(drifts) < -_LONGEST_OVERLAP:
                expected += drifts[0]
        elif first and time is not None:
            gap, expected = max(0.0, time - expected), time
        first = False
        if expected is not None:
            expected += _duration(frames)
        yield gap, item


def _place_by_bytes(decoded: Iterator[Decoded], media: Media) -> Iterator[Placed]:
    """Bytes that do not decode, or are passed over, stand for as much time as good bytes have so far."""
    good_bytes = lost_bytes = strays = rate = last_size = 0
    good_seconds, end, passes_over = 0.0, 0, media.container.format.name == "aac"
    for item in decoded:
        _, packet, frames = item
        size = packet.size
        if passes_over and (start := packet.pos) is not None:
            if start > end and not media.peek(end, 8).startswith(_TAGS):
                lost_bytes += start - end
            end = start + size
        if not frames:
            # The parser joins a tag to the frame after it, so that one frame is all that is lost.
            lost_bytes += last_size if bytes(packet).startswith(_TAGS) else size
            continue
        if lost_bytes and frames[0].sample_rate != rate and rate and strays < _STRAY_FRAMES:
            # Noise that happens to look like a frame.
            lost_bytes, strays = lost_bytes + size, strays + 1
            continue
        if size > 1.5 * last_size:
            # The decoder passes over leading zeros without a word.
            size = len(bytes(packet).lstrip(b"\0"))
            lost_bytes += packet.size - size
        rate, gap = frames[0].sample_rate, 0.0
        duration = frames[0].samples * len(frames) / rate
        if lost_bytes and good_bytes:
            gap = min(round(lost_bytes * good_seconds / good_bytes / duration) * duration, _LONGEST_GAP)
        lost_bytes, strays, last_size = 0, 0, size
        good_bytes += size
        good_seconds += duration
        yield gap, item
