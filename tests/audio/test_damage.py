import http.server
import os
import struct
import threading

import numpy as np
import pytest

from earmark import AudioError, Cancelled, EarmarkError, Job, LimitError, Source, Span, open_recording
from earmark.audio.container import open_media
from earmark.audio.riff import size_repair
from tests.audio.media import JINGLE_AT, assert_seeks_equal_slices, jingle_time, mux, twenty_seconds
from tests.support import encode, voice, write

SOUND = twenty_seconds()


def wav_header(data_size, rate=48_000):
    layout = struct.pack("<HHIIHH", 1, 1, rate, 2 * rate, 2, 16)
    riff = struct.pack("<4sI8sI", b"RIFF", (data_size + 36) % 2**32, b"WAVEfmt ", 16)
    return riff + layout + struct.pack("<4sI", b"data", data_size % 2**32)


def test_length_comes_from_decoding_where_an_mp3_has_no_header(tmp_path):
    quiet_start = np.concatenate([np.zeros(48_000, np.float32), SOUND[48_000:]])
    path = write(tmp_path / "a.mp3", quiet_start, 48_000, bitrate_mode="VARIABLE", compression_level=0.4)
    data = path.read_bytes()
    path.write_bytes(data[data.index(data[:2], data.index(b"Xing")) :])
    recording = open_recording(path)
    assert recording.span.length_seconds == pytest.approx(20, abs=0.1)
    assert not recording.gaps
    assert_seeks_equal_slices(path, 1e-6)


@pytest.mark.parametrize("stated", [0, 96_000, 10**8, 2**32 - 1])
def test_a_wav_gives_all_its_sound_whatever_its_header_says(tmp_path, stated):
    path = tmp_path / "a.wav"
    path.write_bytes(wav_header(stated) + (SOUND * 32_768).astype("<i2").tobytes())
    assert open_recording(path).span.length_seconds == 20
    assert_seeks_equal_slices(path, 0)


def test_chunks_after_the_sound_are_not_played(tmp_path):
    path = tmp_path / "a.wav"
    path.write_bytes(wav_header(96_000) + bytes(96_000) + b"cue " + struct.pack("<I", 4000) + b"x" * 4000)
    assert open_recording(path).span.length_seconds == 1


@pytest.mark.parametrize("crashed", [False, True])
def test_rf64(tmp_path, crashed):
    path = write(tmp_path / "a.wav", SOUND, 48_000, format="RF64")
    if crashed:
        data = path.read_bytes()
        path.write_bytes(data[:20] + bytes(24) + data[44:])
    assert open_recording(path).span.length_seconds == 20


def test_a_silent_wav_over_4_gb_with_wrapped_sizes_opens_whole_and_can_be_cancelled(tmp_path):
    path, size = tmp_path / "a.wav", 2**32 + 96_000
    path.write_bytes(wav_header(size))
    os.truncate(path, 44 + size)
    with path.open("rb") as file:
        assert size_repair(file, 44 + size).end == 44 + size
    with open_media(path) as media:
        media.container.seek(44_739 * 10**6)
        last = list(media.container.decode(audio=0))[-1]
        assert last.pts + last.samples == size // 2
    job = Job(on_progress=lambda *_: job.cancel())
    with pytest.raises(Cancelled):
        open_recording(path, job)


def test_a_gap_in_a_transport_stream_is_filled_and_shown(tmp_path):
    path = mux(tmp_path / "a.ts", [SOUND], "mp2", drop=(8, 10), retime=lambda time: time + 1.4)
    (gap,) = open_recording(path).gaps
    assert gap.start_seconds == pytest.approx(8, abs=0.2)
    assert gap.length_seconds == pytest.approx(2, abs=0.03)
    assert jingle_time(path) == pytest.approx(JINGLE_AT, abs=0.03)
    assert_seeks_equal_slices(path, 1e-4)


def test_a_clock_that_wraps_moves_nothing(tmp_path):
    path = mux(tmp_path / "a.ts", [SOUND], "mp2", retime=lambda time: time + 2**33 / 90_000 - 9)
    assert jingle_time(path) == pytest.approx(JINGLE_AT, abs=0.03)
    assert_seeks_equal_slices(path, 1e-4)


@pytest.mark.parametrize(("suffix", "codec"), [("ts", "mp2"), ("mp2", "mp2"), ("mp3", "libmp3lame")])
@pytest.mark.parametrize("change", [False, True])
def test_joined_files_play_on_though_the_clock_jumps_back_or_the_format_changes(
    tmp_path, suffix, codec, change
):
    first = encode(tmp_path / f"1.{suffix}", np.stack([voice(3, 9.6, 48_000)] * 2, axis=1), 48_000, codec)
    rate = 32_000 if change else 48_000
    second = encode(tmp_path / f"2.{suffix}", np.stack([twenty_seconds(rate)] * (2 - change), 1), rate, codec)
    path = tmp_path / f"joined.{suffix}"
    path.write_bytes(first.read_bytes() + second.read_bytes())
    assert jingle_time(path) == pytest.approx(9.6 + JINGLE_AT, abs=0.11 if suffix == "mp3" else 0.04)
    assert_seeks_equal_slices(path, 0.02 if change else 1e-4)


@pytest.mark.parametrize("filler", ["noise", "zeros"])
@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.ts", "mp2"),
        ("a.mp3", "libmp3lame"),
        ("a.flac", "flac"),
        ("a.m4a", "aac"),
        ("a.opus", "libopus"),
        ("a.mp2", "mp2"),
    ],
)
def test_times_after_damaged_packets_stay_right(tmp_path, name, codec, filler):
    path = encode(tmp_path / name, SOUND, 48_000, codec)
    data = bytearray(path.read_bytes())
    start, count = len(data) // 3, len(data) // 20
    data[start : start + count] = np.random.default_rng(0).bytes(count) if filler == "noise" else bytes(count)
    path.write_bytes(data)
    assert jingle_time(path) == pytest.approx(JINGLE_AT, abs=0.04)
    recording = open_recording(path)
    assert recording.gaps
    late = Span.from_seconds(14, 17)
    first, stop = late.samples(48_000)
    np.testing.assert_allclose(recording.read(late), recording.read(recording.span)[first:stop], atol=0.02)


@pytest.mark.parametrize("filler", [bytes, np.random.default_rng(0).bytes])
def test_bytes_lost_from_bare_aac_keep_their_time(tmp_path, filler):
    path = encode(tmp_path / "a.aac", SOUND, 48_000, "aac")
    data, expected = bytearray(path.read_bytes()), jingle_time(path)
    start, count = len(data) // 3, len(data) // 10
    data[start : start + count] = filler(count)
    path.write_bytes(data)
    assert jingle_time(path) == pytest.approx(expected, abs=0.1)
    recording = open_recording(path)
    first, stop = (late := Span.from_seconds(14, 17)).samples(48_000)
    np.testing.assert_allclose(recording.read(late), recording.read(recording.span)[first:stop], atol=0.02)


def test_a_tag_between_bare_aac_frames_takes_no_time(tmp_path):
    path = encode(tmp_path / "a.aac", SOUND, 48_000, "aac")
    path.write_bytes(2 * (b"ID3\4\0\0\0\0\x20\0" + bytes(4096) + path.read_bytes()))
    assert not open_recording(path).gaps


def test_samples_that_are_not_numbers_become_silence(tmp_path):
    sound = SOUND.copy()
    sound[[5, 5000, 50_000]] = np.nan, np.inf, 1e30
    recording = open_recording(write(tmp_path / "a.wav", sound, 48_000, subtype="FLOAT"))
    assert np.isfinite(recording.mfcc).all()
    assert np.abs(recording.read(recording.span)).max() < 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"Dear diary\n" * 99, "not audio"),
        (wav_header(0), "no sound"),
        (None, "No such file"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "été.wav"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(AudioError, match=f"été.wav.*{cause}"):
        open_recording(path)


def test_a_missing_track_or_channel_is_named(tmp_path):
    path = write(tmp_path / "a.wav", SOUND[:100])
    with pytest.raises(AudioError, match="no track 2"):
        open_recording(Source(path, track=2))
    with pytest.raises(AudioError, match="no channel 2"):
        open_recording(Source(path, channel=2))


def test_a_recording_past_the_length_limit_is_refused_before_decoding(tmp_path):
    path, size = tmp_path / "a.wav", 169 * 3600 * 2000
    path.write_bytes(wav_header(size, rate=1000))
    os.truncate(path, 44 + size)
    with pytest.raises(LimitError, match="168 hours"):
        open_recording(path, Job(on_progress=lambda *_: pytest.fail("It began to decode")))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.wav", "pcm_s16le"), ("a.mp3", "libmp3lame"), ("a.m4a", "aac"), ("a.ts", "mp2"), ("a.mka", "flac")],
)
def test_a_mangled_file_opens_or_gets_a_message(tmp_path, name, codec, seed):
    original = encode(tmp_path / name, SOUND[:96_000], 48_000, codec).read_bytes()
    rng = np.random.default_rng(seed)
    for attempt in range(4):
        data = np.frombuffer(original, np.uint8).copy()
        data[rng.integers(len(data) if attempt % 2 else 200, size=20 if attempt % 2 else 2)] = rng.integers(
            256
        )
        path = tmp_path / f"{attempt}-{name}"
        path.write_bytes(data.tobytes())
        try:
            recording = open_recording(path)
        except EarmarkError as error:
            assert path.name in str(error)
        else:
            assert np.isfinite(recording.read_mono(Span.from_seconds(1, 2))).all()


def test_playlists_reach_neither_the_network_nor_other_files(tmp_path):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    other = encode(tmp_path / "other.ts", SOUND[:48_000], 48_000, "mp2")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            for target in f"http://127.0.0.1:{server.server_port}/a.ts", other.name:
                playlists = {
                    "a.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n",
                    "a.wav": f"ffconcat version 1.0\nfile {target}\n",
                }
                for name, text in playlists.items():
                    (tmp_path / name).write_text(text)
                    with pytest.raises(AudioError):
                        open_recording(tmp_path / name)
        finally:
            server.shutdown()
    assert requests == []
