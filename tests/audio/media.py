"""Awkward media files, as recorders and broadcast chains make them, and checks of what is read from them."""

import av
import numpy as np
from scipy import signal

from earmark import Source, open_recording
from earmark.audio.timeline import open_timeline
from tests.support import programme, tune

JINGLE_AT = 15.0


def twenty_seconds(rate=48_000):
    return programme(20, [(JINGLE_AT, tune(1, rate=rate))], rate)


def jingle_time(source):
    """Where the jingle lies on the timeline, by plain correlation."""
    recording = open_recording(source)
    sound = recording.read_mono(recording.span)
    return np.argmax(np.abs(signal.correlate(sound, tune(1), "valid"))) / 16_000


def full_decode(path):
    with open_timeline(Source(path)) as timeline:
        return np.concatenate([block.samples for block in timeline.blocks])


def assert_seeks_equal_slices(path, tolerance):
    recording, full = open_recording(path), full_decode(path)
    assert recording.facts.length == len(full)
    starts = [*np.random.default_rng(0).integers(len(full) - 9000, size=12), 0, 100, 20_000, len(full) - 9000]
    with recording.reader() as reader:
        for start in map(int, starts):
            for first, stop in (start, start + 4000), (start + 4000, start + 9000):
                np.testing.assert_allclose(reader.read_samples(first, stop), full[first:stop], atol=tolerance)
    np.testing.assert_allclose(recording.read(recording.span), full, atol=tolerance)


def mux(path, tracks, codec, *, rate=48_000, video=None, delay=0.0, drop=None, retime=None):
    """Mono `tracks`, perhaps beside a black picture.

    `drop` is a range of seconds to leave out, and `retime` maps each packet's time to another.
    """
    with av.open(str(path), "w") as container:
        picture = container.add_stream(video, rate=25, width=64, height=48) if video else None
        streams = [container.add_stream(codec, rate=rate, layout="mono") for _ in tracks]
        step = rate // 25
        for number in range(round((len(tracks[0]) / rate + delay) * 25)):
            if picture:
                frame = av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8))
                frame.pts = number
                container.mux(picture.encode(frame))
            start = number * step - round(delay * rate)
            for stream, samples in zip(streams, tracks, strict=True):
                if start + step <= 0:
                    continue
                frame = av.AudioFrame.from_ndarray(samples[None, max(start, 0) : start + step], "flt", "mono")
                frame.sample_rate, frame.pts = rate, max(start, 0) + round(delay * rate)
                for packet in stream.encode(frame):
                    time = float(packet.pts * packet.time_base)
                    if retime:
                        packet.pts = packet.dts = round(retime(time) / packet.time_base)
                    if not (drop and drop[0] <= time < drop[1]):
                        container.mux(packet)
        for stream in [*streams, *filter(None, [picture])] if not retime else []:
            container.mux(stream.encode(None))
    return path
