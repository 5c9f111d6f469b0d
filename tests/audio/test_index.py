import os
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark import AudioError, Cancelled, EarmarkError, Job, Span, open_recording
from earmark.analysis.features import indexed
from earmark.audio import cache, identity
from earmark.audio.files import find_sources
from tests.support import RATE, let_files_age, voice, write


def is_indexed(path):
    pictures = []
    open_recording(path, Job(on_partial=pictures.append))
    return not pictures


@given(st.sampled_from([1, 159, 20_480, 327_679, 327_680, 327_681, 328_320, 328_321, 700_001, 1_400_000]))
def test_streamed_features_equal_those_of_the_whole(tmp_path, length):
    sound = np.random.default_rng(length).normal(0, 0.1, length).astype(np.float32)
    recording = open_recording(write(tmp_path / f"{length}.wav", sound, subtype="FLOAT"))
    np.testing.assert_allclose(recording.mfcc, indexed.mfcc(sound), rtol=2e-3, atol=1e-3)
    np.testing.assert_allclose(recording.mel.astype(int), indexed.log_mel(sound), atol=1)
    assert recording.waveform(recording.span, 1)[0] == pytest.approx([sound.min(), sound.max()], rel=1e-3)


def test_the_last_mark_of_half_an_hour_at_22050_hz_is_as_exact_as_the_first(tmp_path):
    sound = np.zeros(1800 * 22_050, np.int16)
    sound[[22_050, 1799 * 22_050]] = 30_000
    recording = open_recording(write(tmp_path / "a.wav", sound, 22_050))
    assert sorted(np.argsort(recording.mfcc[:, 0])[-2:]) == [100, 179_900]
    assert sum(array.nbytes for array in recording.arrays.values()) < 25e6
    for columns in 7, 1000, 50_000:
        loud = np.flatnonzero(recording.waveform(recording.span, columns)[:, 1] > 0.1)
        assert loud[[0, -1]] == pytest.approx([columns / 1800, columns * 1799 / 1800], abs=1.5)


def test_the_picture_grows_while_indexing_and_can_be_played(tmp_path):
    sound, pictures = voice(1, 70), []
    whole = open_recording(write(tmp_path / "a.wav", sound, subtype="FLOAT"), Job(on_partial=pictures.append))
    first = pictures[0]
    assert not first.complete
    assert 0 < first.span.end < first.expected_span.end == whole.span.end
    np.testing.assert_array_equal(first.read_mono(Span.from_seconds(3, 4)), sound[3 * RATE : 4 * RATE])
    drawn = first.spectrogram(whole.span, 70).any(axis=1)
    assert drawn[:20].all()
    assert not drawn[22:].any()


def test_a_moved_file_keeps_its_index_and_a_changed_one_loses_it(tmp_path):
    path = write(tmp_path / "a.wav", voice(1, 30))
    key = open_recording(path).key
    (tmp_path / "Émission 查找").mkdir()
    path = path.rename(tmp_path / "Émission 查找" / "été.wav")
    let_files_age()
    assert is_indexed(path)
    assert identity.known_key(path) == key
    before = path.stat()
    with path.open("r+b") as file:
        file.seek(50_000)
        file.write(b"\x7f\x7f")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not is_indexed(path)


@pytest.mark.parametrize(
    "damage", [lambda d: b"", lambda d: d[:-99], lambda d: d[:9999] + bytes(50) + d[10_049:]]
)
def test_a_damaged_index_is_rebuilt(tmp_path, damage):
    path = write(tmp_path / "a.wav", np.tile(voice(1, 10), 12))
    mfcc = open_recording(path).mfcc.copy()
    (index,) = cache.root().rglob("*.index")
    index.write_bytes(damage(index.read_bytes()))
    assert not is_indexed(path)
    np.testing.assert_array_equal(open_recording(path).mfcc, mfcc)


def test_an_untouched_index_is_checked_again_after_a_week(tmp_path, monkeypatch):
    path = write(tmp_path / "a.wav", np.tile(voice(1, 10), 12))
    open_recording(path)
    monkeypatch.setattr("earmark.audio.index_file._is_whole", lambda _: False)  # As on a failing disk.
    assert is_indexed(path)
    (stamp,) = cache.root().rglob("*.checked")
    os.utime(stamp, (0, stamp.stat().st_mtime - 8 * 86_400))
    assert not is_indexed(path)


def test_an_interrupted_index_leaves_nothing_behind(tmp_path):
    path = write(tmp_path / "a.wav", np.tile(voice(1, 10), 30))
    job = Job(on_partial=lambda _: job.cancel())
    with pytest.raises(Cancelled):
        open_recording(path, job)
    assert not list(cache.folder("indexes").iterdir())
    assert open_recording(path).span.length_seconds == 300


def test_the_index_serves_while_the_original_is_offline(tmp_path):
    path = write(tmp_path / "a.wav", voice(1, 3))
    open_recording(path)
    path.unlink()
    recording = open_recording(path)
    assert not recording.online
    assert recording.spectrogram(recording.span, 10).all()
    with pytest.raises(AudioError, match=r"a\.wav"):
        recording.read(recording.span)


def test_an_original_that_is_replaced_while_open_is_not_played_as_the_old_one(tmp_path):
    recording = open_recording(write(tmp_path / "a.wav", voice(1, 9)))
    write(tmp_path / "a.wav", voice(2, 9))
    with pytest.raises(AudioError, match="has changed"):
        recording.read(Span.from_seconds(4, 5))


def test_a_growing_file_opens_as_far_as_it_has_come(tmp_path):
    path = write(tmp_path / "a.wav", voice(1, 45))
    more = path.read_bytes()[-2 * RATE :]

    def grow(_):
        with path.open("ab") as file:
            file.write(more)

    early = open_recording(path, Job(on_partial=grow))
    assert early.span.length_seconds == 45
    assert early.read_mono(Span.from_seconds(44, 45)).any()
    assert open_recording(path).span.length_seconds >= 46


def test_a_cache_that_cannot_be_written_gets_a_message(tmp_path, monkeypatch):
    path = write(tmp_path / "a.wav", voice(1, 1))
    monkeypatch.setenv("EARMARK_CACHE", str(path / "cache"))
    with pytest.raises(EarmarkError, match="EARMARK_CACHE"):
        open_recording(path)


def test_bwf_gives_the_time_of_day(tmp_path):
    path = write(tmp_path / "a.wav", voice(1, 1))
    bext = b"bext" + struct.pack("<I338xQ256x", 602, 13 * 3600 * RATE)
    data = path.read_bytes()
    path.write_bytes(b"RIFF" + struct.pack("<I", len(data) + len(bext) - 8) + b"WAVE" + bext + data[12:])
    assert open_recording(path).clock_start == Span.from_seconds(0, 13 * 3600).end


def test_folders_give_their_recordings_by_extension_or_content(tmp_path):
    wanted = [
        write(tmp_path / name, voice(1, 1), format="WAV") for name in ("A.WAV", "tape 7", "in/deep/b.wav")
    ]
    for name in "notes.txt", "._A.WAV", "sheet.xlsx":
        (tmp_path / name).write_text("no sound")
    (tmp_path / "in" / "loop").symlink_to(tmp_path)
    assert [source.path for source in find_sources([tmp_path, wanted[0]])] == wanted
    (tmp_path / "empty").mkdir()
    with pytest.raises(AudioError, match="no recordings"):
        find_sources(tmp_path / "empty")
