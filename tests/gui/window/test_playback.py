import os
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from PySide6.QtWidgets import QInputDialog

from earmark.gui.playback import convert, devices
from earmark.gui.playback.pieces import Excerpt
from earmark.model import EarmarkError, Jingle, Span, seconds, ticks
from tests.gui.device import Stream
from tests.gui.gestures import (
    click,
    hear_out,
    open_file,
    pause,
    press,
    run_command,
    wait_until,
)
from tests.gui.window.material import AIRINGS, LENGTH, RATE
from tests.support import ROOT


def sounding(samples):
    """Without the silence that fills a device's buffers when there is nothing to play."""
    return samples[samples.any(axis=1)]


def original(path, span):
    first, stop = span.samples(RATE)
    return soundfile.read(path, start=first, stop=stop, dtype="float32", always_2d=True)[0]


def select(window, start, end):
    window.view.select(span := Span.from_seconds(start, end))
    window.view.seek(span.start)
    return span


def test_space_plays_the_selection_sample_for_sample(opened, show, sound):
    span = select(opened, 3, 3.3)
    press(opened, "Space")
    hear_out(opened)
    (stream,) = sound.streams
    assert (stream.samplerate, stream.channels) == (RATE, 2)
    np.testing.assert_array_equal(sounding(stream.samples), sounding(original(show, span)))
    assert opened.view.playhead == span.start


def test_pausing_and_seeking_go_on_from_the_playhead(opened, show, sound):
    click(opened.timeline.waveform, 12)
    press(opened, "Space")
    wait_until(lambda: opened.view.playhead > ticks(12.1))
    press(opened, "Space")
    paused_at = opened.view.playhead
    pause(0.1)
    assert opened.view.playhead == paused_at
    for start in (lambda: press(opened, "Space"), lambda: click(opened.timeline.waveform, 24)):
        start()
        at = opened.view.playhead
        wait_until(lambda at=at: opened.view.playhead > at + ticks(0.1))
        np.testing.assert_array_equal(
            sound.streams[-1].samples[:500], original(show, Span(at, at + ticks(1)))[:500]
        )


def test_the_playhead_waits_for_the_devices_buffer(opened, sound, monkeypatch):
    monkeypatch.setattr(Stream, "DELAY", 0.5)
    press(opened, "Space")
    wait_until(lambda: opened.view.playhead > ticks(0.1))
    assert seconds(opened.view.playhead) < len(sound.streams[0].samples) / RATE - 0.25


def test_the_view_follows_the_playhead_unless_scrolled_away(opened):
    view = opened.view
    view.show(Span.from_seconds(0, 0.2))
    press(opened, "Space")
    wait_until(lambda: view.playhead > ticks(0.3))
    assert view.viewport.start <= view.playhead <= view.viewport.end
    view.show(away := Span.from_seconds(20, 20.2))
    pause(0.1)
    assert view.viewport == away


def test_a_loop_is_seamless_and_volume_scales_it(opened, show, sound):
    once = original(show, select(opened, 3.1, 3.2))
    opened.toolbar.volume.setValue(50)
    press(opened, "L", "Space")
    wait_until(lambda: sound.streams and len(sound.streams[0].samples) > 3 * len(once))
    np.testing.assert_array_equal(sound.streams[0].samples[: 3 * len(once)], np.tile(once, (3, 1)) / 4)
    press(opened, "L")
    hear_out(opened)


def test_pieces_of_any_recording_play_in_turn(opened, show, other_show, sound):
    here, there = Span.from_seconds(3, 3.1), Span.from_seconds(7, 7.1)
    beep = np.full(500, 0.25, np.float32)
    opened.player.play(Excerpt(str(other_show), there), 0.05, Jingle("beep", beep, RATE), here)
    hear_out(opened)
    parts = [original(other_show, there).repeat(2, 1), beep[:, None].repeat(2, 1), original(show, here)]
    np.testing.assert_array_equal(sounding(sound.streams[0].samples), sounding(np.concatenate(parts)))


@pytest.mark.parametrize("speed", [0.5, 0.75, 1.25, 2])
@pytest.mark.parametrize("channels", [1, 2])
def test_another_speed_keeps_the_pitch(speed, channels):
    tone = (
        np.sin(2 * np.pi * 440 * np.arange(2 * RATE) / RATE).astype(np.float32)[:, None].repeat(channels, 1)
    )
    out = np.concatenate(list(convert.at_speed(np.array_split(tone, 7), speed, RATE, channels)))
    assert len(out) == round(len(tone) / speed)
    assert np.argmax(np.abs(np.fft.rfft(out[:, -1]))) * RATE / len(out) == pytest.approx(440, abs=2)
    assert out[-RATE // 5 : -RATE // 10].std() > 0.65


def test_the_speed_keys_reach_the_device(opened, sound):
    select(opened, 3, 3.8)
    press(opened, "]", "]", "]", "]", "Space")
    assert opened.toolbar.speed.currentText() == "2×"
    hear_out(opened)
    assert len(sounding(sound.streams[0].samples)) / RATE == pytest.approx(0.4, abs=0.03)


def test_no_channel_is_lost_on_a_stereo_device():
    block = np.zeros((4, 5), np.float32)
    block[:, 2] = 1
    (folded,) = convert.with_channels([block], 2)
    assert folded.shape == (4, 2)
    assert folded.max() > 0.5


def test_a_device_that_refuses_the_rate_gets_its_own(opened, sound):
    sound.rates = [48_000]
    select(opened, 3, 3.2)
    press(opened, "Space")
    hear_out(opened)
    assert len(sounding(sound.streams[0].samples)) == pytest.approx(0.2 * 48_000, abs=2)


def test_the_chosen_device_is_used_and_never_replaced_by_another(opened, sound):
    run_command(opened, "play.device")
    dialog = opened.findChild(QInputDialog)
    dialog.setTextValue("Headphones (Test)")
    dialog.accept()
    opened.activateWindow()
    opened.player.toggle()
    wait_until(lambda: opened.view.playhead > ticks(0.1))
    assert sound.streams[0].device == 1

    sound.devices.pop()
    sound.streams[0].abort()
    hear_out(opened)
    assert "device is gone" in opened.messages.history[-1]
    kept = opened.view.playhead
    opened.player.toggle()
    hear_out(opened)
    assert "Headphones (Test) is not connected" in opened.messages.history[-1]
    assert (len(sound.streams), opened.view.playhead) == (1, kept)


def test_with_no_device_there_is_a_message_and_the_position_is_kept(opened, sound):
    sound.devices.clear()
    opened.view.seek(ticks(5))
    press(opened, "Space")
    hear_out(opened)
    assert opened.messages.history[-1] == "Cannot play: there is no sound device."
    assert opened.view.playhead == ticks(5)


def test_opening_another_recording_stops_the_sound(opened, other_show):
    press(opened, "Space")
    open_file(opened, other_show)
    assert (opened.player.playing, opened.view.playhead) == (False, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="needs ALSA's file device")
def test_from_opening_a_file_to_a_hit_on_a_real_portaudio_device(show, tmp_path):
    heard, configuration = tmp_path / "heard.raw", tmp_path / "alsa.conf"
    configuration.write_text(
        f'pcm.!default {{ type file; slave.pcm {{ type null }}; file "{heard}"; format "raw" }}'
    )
    session = subprocess.run(
        [sys.executable, "-m", "tests.gui.window.main_job", show],
        env=os.environ | {"ALSA_CONFIG_PATH": str(configuration), "PULSE_SERVER": f"unix:{tmp_path}/none"},
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    if "PortAudio is missing" in session.stdout:
        pytest.skip("needs the PortAudio library")
    assert session.returncode == 0, session.stdout + session.stderr
    hit = Span(*map(int, session.stdout.split()))
    assert (hit.start_seconds, hit.length_seconds) == pytest.approx((AIRINGS[1], LENGTH), abs=0.05)
    played = np.fromfile(heard, np.float32).reshape(-1, 2)
    np.testing.assert_array_equal(sounding(played), sounding(original(show, hit.widen(ticks(1)))))


def test_without_portaudio_the_message_says_what_to_install(monkeypatch):
    class Missing:
        def find_spec(self, name, *_):
            if name == "sounddevice":
                raise OSError("PortAudio library not found")

    monkeypatch.delitem(sys.modules, "sounddevice", raising=False)
    monkeypatch.setattr(sys, "meta_path", [Missing(), *sys.meta_path])
    with pytest.raises(EarmarkError, match="libportaudio2"):
        devices.output_names()
