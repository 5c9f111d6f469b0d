import numpy as np
import pytest

from earmark import AudioError, Source, Span, open_recording
from earmark.audio.clips import load_clip
from earmark.audio.container import list_tracks
from tests.audio.media import (
    JINGLE_AT,
    assert_seeks_equal_slices,
    full_decode,
    jingle_time,
    mux,
    twenty_seconds,
)
from tests.support import encode, let_files_age, voice, write

SOUND = twenty_seconds()
STEREO = np.stack([SOUND, 0.5 * SOUND], axis=1)
# Name, encoder, and how far a seek may differ from the full decode: AAC and AC-3 make up noise as they go.
FORMATS = [
    ("a.wav", "pcm_s16le", 0),
    ("a24.wav", "pcm_s24le", 0),
    ("a8.wav", "pcm_u8", 0),
    ("mp2.wav", "mp2", 1e-4),
    ("a.aiff", "pcm_s16be", 0),
    ("a.flac", "flac", 0),
    ("a.mp3", "libmp3lame", 1e-6),
    ("a.mp2", "mp2", 1e-4),
    ("a.aac", "aac", 0.02),
    ("a.m4a", "aac", 0.02),
    ("a.ac3", "ac3", 0.02),
    ("a.opus", "libopus", 1e-3),
    ("a.mka", "libopus", 1e-3),
    ("flac.mka", "flac", 0),
    ("a.ts", "mp2", 1e-4),
    ("a.mpg", "mp2", 1e-4),
    ("adpcm.wav", "adpcm_ms", 0),
    ("a.ogg", None, 1e-6),
]


@pytest.mark.parametrize(("name", "codec", "tolerance"), FORMATS)
def test_it_opens_and_a_seek_equals_a_slice_of_the_full_decode(tmp_path, name, codec, tolerance):
    path = tmp_path / name
    encode(path, STEREO, 48_000, codec) if codec else write(path, STEREO, 48_000)
    recording = open_recording(path)
    assert (recording.rate, recording.channels, recording.gaps) == (48_000, 2, [])
    assert jingle_time(path) == pytest.approx(JINGLE_AT, abs=0.03)
    assert_seeks_equal_slices(path, tolerance)


@pytest.mark.parametrize(
    ("name", "subtype", "channels"),
    [("a.wav", "PCM_16", 1), ("a.wav", "PCM_24", 3), ("a.wav", "FLOAT", 2), ("a.rf64", "PCM_32", 2),
     ("a.w64", "PCM_16", 2), ("a.aiff", "PCM_24", 2)],
)  # fmt: skip
def test_uncompressed_sound_is_read_without_opening_it_for_ffmpeg(
    tmp_path, monkeypatch, name, subtype, channels
):
    path = write(tmp_path / name, SOUND[:200_001, None] * [1, 0.5, -0.3][:channels], 48_000, subtype=subtype)
    let_files_age()
    recording, full = open_recording(path), full_decode(path)
    monkeypatch.setattr("earmark.audio.seek.open_media", lambda *_, **__: pytest.fail("Opened"))
    with recording.reader() as reader:
        for first, stop in (70_001, 170_000), (0, 1), (199_000, 200_001):
            np.testing.assert_array_equal(reader.read_samples(first, stop), full[first:stop])


def test_uncompressed_sound_that_is_touched_is_still_read_and_one_that_is_replaced_is_refused(tmp_path):
    path = write(tmp_path / "a.wav", STEREO, 48_000)
    let_files_age()
    with open_recording(path).reader() as reader:
        before = reader.read_samples(50_000, 60_000)
        path.touch()
        np.testing.assert_array_equal(reader.read_samples(50_000, 60_000), before)
        write(path, STEREO[::-1], 48_000)
        with pytest.raises(AudioError, match="has changed"):
            reader.read_samples(500_000, 510_000)


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "aac"), ("a.mkv", "flac"), ("a.ts", "mp2")])
def test_sound_that_starts_late_in_a_video_stays_late(tmp_path, name, codec):
    path = mux(tmp_path / name, [SOUND], codec, video="mpeg4", delay=1.5)
    assert jingle_time(path) == pytest.approx(JINGLE_AT + 1.5, abs=0.03)
    assert_seeks_equal_slices(path, 0.02)


def test_mxf_with_a_stream_for_each_channel_is_one_track(tmp_path):
    silence = np.zeros_like(SOUND)
    path = mux(tmp_path / "a.mxf", [silence, silence, SOUND, silence], "pcm_s16le", video="mpeg2video")
    assert [track.channels for track in list_tracks(path)] == [4]
    assert jingle_time(path) == pytest.approx(JINGLE_AT, abs=0.001)
    assert jingle_time(Source(path, channel=3)) == pytest.approx(JINGLE_AT, abs=0.001)
    assert_seeks_equal_slices(path, 0)


def test_each_track_and_channel_has_its_own_index(tmp_path):
    path = mux(tmp_path / "a.mkv", [voice(5, 20, 48_000), SOUND], "flac")
    assert jingle_time(Source(path, track=2)) == pytest.approx(JINGLE_AT, abs=0.001)
    assert jingle_time(Source(path, track=1)) != pytest.approx(JINGLE_AT, abs=0.1)
    stereo = write(tmp_path / "a.wav", STEREO, 48_000, subtype="FLOAT")
    right = open_recording(Source(stereo, channel=2))
    np.testing.assert_array_equal(right.read(right.span), STEREO[:, 1:])


@pytest.mark.parametrize("gains", [(1, -1), (0, 0, 1, 0), (0, 1), (1, 1)])
def test_the_mix_keeps_inverted_and_lone_channels_at_full_level(tmp_path, gains):
    path = write(tmp_path / "a.wav", SOUND[:, None] * np.float32(gains), 48_000, subtype="FLOAT")
    recording = open_recording(path)
    np.testing.assert_allclose(recording.read_mono(recording.span, 48_000), SOUND, atol=1e-6)
    np.testing.assert_allclose(load_clip(path, 48_000), SOUND, atol=1e-6)


def test_a_channel_that_is_inverted_part_way_is_followed(tmp_path):
    right = np.where(np.arange(len(SOUND)) < 8 * 48_000, SOUND, -SOUND)
    recording = open_recording(write(tmp_path / "a.wav", np.stack([SOUND, right], axis=1), 48_000))
    for start in 2, 14:
        heard = recording.read_mono(Span.from_seconds(start, start + 3), 48_000)
        np.testing.assert_allclose(heard, SOUND[start * 48_000 : (start + 3) * 48_000], atol=1e-4)


@pytest.mark.parametrize("rate", [8_000, 11_025, 44_100, 96_000])
def test_a_resampled_read_equals_a_slice_of_the_whole(tmp_path, rate):
    path = write(tmp_path / "a.wav", voice(1, 6, rate), rate, subtype="FLOAT")
    recording, span = open_recording(path), Span.from_samples(33_333, 41_001, 16_000)
    np.testing.assert_allclose(recording.read_mono(span), load_clip(path)[33_333:41_001], atol=2e-4)


def test_beyond_the_ends_is_silence(tmp_path):
    recording = open_recording(write(tmp_path / "a.wav", np.full(16_000, 0.5)))
    heard = recording.read_mono(Span.from_seconds(-1, 2))
    np.testing.assert_array_equal(heard, np.repeat([0, 0.5, 0], 16_000))


@pytest.mark.parametrize("subtype", ["VORBIS", "OPUS"])
def test_a_chain_of_ogg_files_as_ripped_from_a_stream(tmp_path, subtype):
    parts = [
        write(tmp_path / f"{quality}.ogg", sound, 48_000, subtype=subtype, compression_level=quality)
        for quality, sound in [(0.2, SOUND[:240_000]), (0.8, SOUND)]
    ]
    path = tmp_path / "chain.ogg"
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    assert jingle_time(path) == pytest.approx(5 + JINGLE_AT, abs=0.03)
    assert_seeks_equal_slices(path, 1e-3)
