"""The window's speed and memory, and playback through a paced sound server.

It draws with whichever Qt platform is set, and offscreen if there is no screen. The long recordings repeat
the `news` set. Building them takes 4 GB of disk and, the first time, a few minutes.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtWidgets import QApplication

from earmark.audio.clips import load_clip
from earmark.gui.launch import prepare_interpreter
from earmark.gui.recordings.panel import RecordingsPanel
from earmark.gui.search.panel import HitsPanel
from earmark.model import Annotation, Jingle, Source, Span, seconds, ticks
from tests.benchmarks import score, search_sets
from tests.benchmarks.gui_harness import freezes, milliseconds, new_window
from tests.benchmarks.harness import (
    REPORTING_SEEDS,
    SETS,
    empty_cache,
    evaluation_set,
    own_memory,
    report,
    use_private_home,
)
from tests.benchmarks.joining import end_to_end
from tests.gui.gestures import open_file, pause, press, settle, wait_until, wheel
from tests.support import ROOT, encode

_UNTIL_SHOWN = """
import os, sys
from PySide6.QtCore import QTimer
from earmark.cli import main
from earmark.gui.window import MainWindow

def paintEvent(window, event):
    QTimer.singleShot(0, lambda: os._exit(0))

MainWindow.paintEvent = paintEvent
sys.argv = ["earmark"]
main()
"""


def news():
    return evaluation_set("news", 0)


def reported_news():
    return evaluation_set("news", REPORTING_SEEDS[0])


def long_recording(name, hours, rate, channels):
    parts = sorted((news() / "recordings").iterdir())
    return end_to_end(SETS / "window" / name, parts, hours, rate, channels)


def hour(suffix):
    wav = long_recording("hour.wav", 1, 48_000, 2)
    if not (path := wav.with_suffix(suffix)).exists():
        encode(wav.with_name("draft.mp3"), *soundfile.read(wav, dtype="float32"), "libmp3lame").rename(path)
    return path


def milliseconds_for(step, count):
    return [milliseconds(partial(step, number)) for number in range(count)]


def launching():
    def launch():
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", _UNTIL_SHOWN], check=True, cwd=ROOT, capture_output=True)
        return time.perf_counter() - start

    report("Launch to a usable window", statistics.median(launch() for _ in range(5)), "s", at_most=1.5)


def seconds_to_open(window, path):
    """Until the first picture, and until all of it is drawn and searchable."""
    window.opener.close_recording()
    # Polling would take the interpreter from the decoder.
    view, loop = window.view, QEventLoop()
    for signal in (view.recording_changed, view.recording_grew, window.jobs.changed):
        signal.connect(loop.quit)
    start, times = time.perf_counter(), []
    window.opener.open_paths([path])
    for reached in (lambda: view.recording, lambda: view.recording.complete):
        while not reached():
            assert not window.jobs.idle, window.messages.history
            loop.exec()
        window.repaint()
        times.append(time.perf_counter() - start)
    return times


def opening():
    for suffix, target in ((".wav", 3), (".mp3", 5)):
        path, kind = hour(suffix), suffix[1:].upper()
        with empty_cache(), new_window() as window:
            first, whole = seconds_to_open(window, path)
            report(f"First picture of an hour of 48 kHz stereo {kind}", first, "s", at_most=0.3)
            report(f"An hour of 48 kHz stereo {kind}, drawn and searchable", whole, "s", at_most=target)
            report("Reopening it", seconds_to_open(window, path)[1], "s", at_most=0.3)
        # In a pass of its own, as watching for freezes slows the decoder.
        with empty_cache(), new_window() as window, freezes(f"opening an hour of {kind}"):
            seconds_to_open(window, path)


def zooming():
    rng = np.random.default_rng(0)
    with new_window() as window:
        path, view, lane = long_recording("day.wav", 24, 16_000, 1), window.view, window.timeline.waveform
        open_file(window, path)
        report("Reopening 24 h", seconds_to_open(window, path)[1], "s", at_most=0.3)
        window.marks.add(
            Annotation(
                view.name, Span.from_seconds(start, start + 2), f"Jingle {number % 12}", "Jingles", 0.9
            )
            for number, start in enumerate(rng.uniform(0, 86_390, 10_000))
        )
        view.select(first_airing())
        press(window, "Ctrl+F")
        settle(window)
        peak = own_memory()

        def step(number):
            middle = seconds(view.viewport.start + view.viewport.length // 2)
            if number % 2:
                wheel(lane, middle, -1, modifiers=Qt.KeyboardModifier.ShiftModifier)
            else:
                wheel(lane, middle, 1 if number < 120 else -1)

        times = milliseconds_for(step, 240)
        what = f"Pan or zoom step, 24 h to single samples, {window.marks.count():,} marks"
        report(f"{what}: median", statistics.median(times), "ms", at_most=16)
        report(f"{what}: 95%", np.percentile(times, 95), "ms", at_most=16)
        report("Memory with 24 h open and searched", max(peak, own_memory()), "MB", at_most=500)


def first_airing():
    """In the first recording of `news`, with which the long recordings begin."""
    rows = np.genfromtxt(news() / "truth.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
    return Span.from_seconds(rows["start"][0], rows["end"][0])


def jingles():
    return [Jingle(path.stem, load_clip(path), 16_000) for path in sorted((news() / "queries").iterdir())]


def one_query(kind, recordings, target):
    """Each jingle of `news` in turn, selected where it first airs undamaged."""
    truth = score.read_csv(reported_news() / "truth.csv")
    airings = {row["label"]: row for row in truth[::-1] if row["condition"] == "level"}
    paths, times = {path.stem: str(path) for path in recordings.iterdir()}, []
    with new_window() as window:

        def search(_):
            press(window, "Ctrl+Shift+F")
            wait_until(lambda: not window.jobs.shown)

        open_file(window, recordings)
        for row in airings.values():
            span = Span.from_seconds(float(row["start"]), float(row["end"]))
            window.go_to(paths[Path(row["recording"]).stem], span, select=True)
            settle(window)
            times += milliseconds_for(search, 1)
            settle(window)
        assert window.marks.count() >= 0.95 * len(truth)
    what = f"Ctrl+Shift+F in 9.9 indexed hours of {kind}, until all hits are shown"
    report(f"{what}: median of {len(times)}", statistics.median(times) / 1000, "s", at_most=target)
    report(f"{what}: slowest", max(times) / 1000, "s", at_most=target)


def searching():
    with new_window() as window:
        open_file(window, hour(".wav"))

        def preview(number):
            window.view.select(first_airing().shift(ticks(0.01 * number)))
            wait_until(lambda: not window.jobs.running("preview"))

        report("Live preview in an hour", statistics.median(milliseconds_for(preview, 15)), "ms", at_most=100)
    one_query("MP3", search_sets.as_mp3(reported_news()), target=0.6)
    one_query("WAV", reported_news() / "recordings", target=0.3)
    with new_window() as window:
        with freezes("adding 22 recordings"):
            open_file(window, news() / "recordings")
        window.view.select(first_airing())
        settle(window)
        with freezes("searching 9.9 h for a selection"):
            press(window, "Ctrl+Shift+F")
            settle(window)
        library = jingles()
        with freezes("searching 9.9 h for 12 jingles"):
            window.search.find_jingles(library)
            settle(window)
        slider = window.findChild(HitsPanel).sensitivity.slider
        report(
            "A step of the sensitivity slider", statistics.median(milliseconds_for(slider.setValue, 60)), "ms"
        )


def listing():
    with tempfile.TemporaryDirectory() as folder, new_window() as window:
        soundfile.write(first := Path(folder, "0.wav"), np.zeros(1600), 16_000)
        paths = [first, *(shutil.copy(first, Path(folder, f"{number}.wav")) for number in range(1, 10_000))]
        window.marks.add_recordings(Source(Path(path)) for path in paths)
        window.marks.add(Annotation(str(path), Span(0, 9), "a", "Jingles", 0.9) for path in paths)
        wait_until(lambda: window.jobs.running("index"))
        bar = window.findChild(RecordingsPanel).table.verticalScrollBar()
        with freezes("indexing 10,000 recordings"):
            pause(3)
        times = milliseconds_for(lambda number: bar.setValue(97 * number), 100)
        report("Scroll step in 10,000 recordings, meanwhile: 95%", np.percentile(times, 95), "ms", at_most=16)


@contextmanager
def private_sound_server(folder):
    """A PulseAudio of our own, whose only sink goes nowhere. Yields the command that records from it."""
    socket = folder / "socket"
    (folder / "alsa.conf").write_text(f'pcm.!default {{ type pulse; server "unix:{socket}" }}')
    os.environ.update(ALSA_CONFIG_PATH=str(folder / "alsa.conf"), PULSE_SERVER=f"unix:{socket}")
    modules = (
        "module-null-sink format=float32le rate=48000 channels=2 norewinds=1",
        f"module-native-protocol-unix socket={socket} auth-anonymous=1",
    )
    command = [
        "pulseaudio",
        "-n",
        "--exit-idle-time=-1",
        "--use-pid-file=no",
        *(f"--load={m}" for m in modules),
    ]
    private = os.environ | {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
    with subprocess.Popen(command, env=private, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(socket.exists)
            yield ["parec", "-d", "null.monitor", "--format=float32le", "--rate=48000", "--latency-msec=10"]
        finally:
            server.terminate()


def playing():
    if not (shutil.which("pulseaudio") and shutil.which("parec")):
        print("Playback is not measured: it needs pulseaudio, parec and ALSA's pulse plug-in.")
        return
    with (
        tempfile.TemporaryDirectory() as name,
        private_sound_server(Path(name)) as record,
        new_window() as window,
    ):
        # Each sample of the ramp names its own position.
        ramp = np.arange(1, 12 * 48_000, dtype=np.float32) / 2**20
        soundfile.write(path := Path(name, "ramp.wav"), np.stack([ramp, ramp], 1), 48_000, "FLOAT")
        open_file(window, path, news() / "recordings")
        library, heard, errors = jingles(), Path(name, "heard.raw"), []
        with heard.open("wb") as file, subprocess.Popen(record, stdout=file) as recorder:
            pause(0.5)
            start = time.perf_counter()
            press(window, "Space")
            wait_until(lambda: window.view.playhead or not window.player.playing)
            report("From Space to sound", time.perf_counter() - start - seconds(window.view.playhead), "s")
            while window.player.playing:
                if not window.jobs.shown:
                    window.search.find_jingles(library)
                pause(0.2)
                latest = np.fromfile(heard, np.float32, offset=heard.stat().st_size // 8 * 8 - 8)[-1]
                if latest and window.player.playing:
                    errors.append(seconds(window.view.playhead) - latest * 2**20 / 48_000)
            pause(0.3)
            recorder.terminate()
        played = np.trim_zeros(np.fromfile(heard, np.float32)[::2])
        breaks = np.count_nonzero(np.diff(np.rint(played * 2**20)) != 1)
        report("Drop-outs in 12 s of playback during searches", breaks, at_most=0)
        report("Samples that did not arrive", len(np.setdiff1d(ramp, played)), at_most=0)
        report("Playhead ahead of the sound: median", 1000 * statistics.median(errors), "ms")


def main():
    parts = (launching, opening, zooming, searching, listing, playing)
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        use_private_home(home)
        _application, _collector = QApplication([]), prepare_interpreter()
        for part in parts:
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()


if __name__ == "__main__":
    main()
