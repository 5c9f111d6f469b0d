"""Similarity matrices: python -m tests.benchmarks.similarity [--no-day]"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

import earmark
from tests.benchmarks.harness import (
    EARMARK,
    REPORTING_SEEDS,
    SETS,
    evaluation_set,
    report,
    run_measured,
    seconds_for,
    use_private_home,
)
from tests.benchmarks.joining import end_to_end
from tests.support import RATE, ROOT

SEED = REPORTING_SEEDS[0]
FOLDER = SETS / "similarity"
IN_WINDOW = [sys.executable, "-m", "tests.benchmarks.similarity", "--window"]


def long_recording(hours):
    """The panel discussions, end to end and indexed."""
    path = end_to_end(FOLDER / f"{hours}h.wav", sorted(evaluation_set("panels", SEED).glob("*.wav")), hours)
    earmark.index(path)
    return path


def clip_folder():
    folder = FOLDER / "clips"
    if len(list(folder.glob("*.wav"))) != 500:
        folder.mkdir(parents=True, exist_ok=True)
        talk = soundfile.read(long_recording(1), 2500 * RATE, dtype="int16")[0]
        for number, clip in enumerate(np.split(talk, 500)):
            soundfile.write(folder / f"{number:03}.wav", clip, RATE)
    earmark.index(folder)
    return folder


def in_window(path):
    """Prints the seconds from the key to the first and the last picture, and for the lane after a zoom."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from PySide6.QtWidgets import QApplication

    from earmark.gui.similarity.feature import Similarity
    from earmark.gui.window import MainWindow
    from tests.gui.gestures import open_file, settle, wait_until

    application = QApplication([])
    window = MainWindow()
    window.show()
    open_file(window, Path(path))
    feature = window.findChild(Similarity)

    def seconds_until(condition):
        wait_until(condition)
        application.processEvents()
        return time.perf_counter() - start

    start = time.perf_counter()
    window.commands["similarity.matrix"].trigger()
    first, whole = seconds_until(lambda: feature.state.matrix), seconds_until(lambda: feature.state.ready)
    for box, option in ((feature.panel.controls.measure, 2), (feature.panel.controls.order, 2)):
        box.setCurrentIndex(option)
        settle(window)
    feature.panel.controls.measure.setCurrentIndex(0)
    window.commands["similarity.lane"].trigger()
    wait_until(lambda: feature.lane.whole)
    settle(window)
    start = time.perf_counter()
    window.view.zoom(window.view.extent.length_seconds / 120)
    print(
        first,
        whole,
        seconds_until(lambda: feature.lane.close_up is not feature.lane.whole and window.jobs.idle),
    )
    window.close()


def window_times(path):
    return map(
        float, subprocess.run([*IN_WINDOW, path], cwd=ROOT, check=True, capture_output=True).stdout.split()
    )


def speed(out):
    clips, hour = clip_folder(), long_recording(1)
    report(
        "ΔBIC of 500 indexed clips, API", seconds_for(lambda: earmark.similarity(clips), 5), "s", at_most=0.3
    )
    report(
        "  whole command, to .npy", run_measured([*EARMARK, "similarity", clips, "-o", out / "m.npy"])[0], "s"
    )
    report(
        "ΔBIC of 3,600 steps through an hour, API",
        seconds_for(lambda: earmark.similarity(hour)),
        "s",
        at_most=5,
    )
    for suffix, target in (("npy", 5), ("png", None), ("csv", None)):
        seconds, _ = run_measured([*EARMARK, "similarity", hour, "-o", out / f"m.{suffix}"])
        report(f"  whole command, to .{suffix}", seconds, "s", at_most=target)
    first, whole, lane = window_times(hour)
    report("  in a new window, first picture", first, "s", at_most=0.3)
    report("  in a new window, whole matrix", whole, "s", at_most=5)
    report("  lane, sharp after a zoom to 2 min", lane, "s")


def memory(out):
    day = long_recording(24)
    report(
        "Matrix view of 24 h, with lane, LSI and clusters: memory",
        run_measured([*IN_WINDOW, day])[1],
        "MB",
        at_most=1000,
    )
    first, whole, _ = window_times(day)
    report("  first picture", first, "s")
    report("  whole matrix", whole, "s")
    seconds, peak = run_measured([*EARMARK, "similarity", day, "--step", 8.64, "-o", out / "m.npy"])
    report("The largest matrix, 10,000 steps through 24 h: command", seconds, "s")
    report("  memory", peak, "MB")


def accuracy():
    """The share of marks whose first match in "More like this" has their label."""
    news, panels = evaluation_set("news", SEED), evaluation_set("panels", SEED)
    sets = {
        "jingle airings": earmark.read_marks(news / "truth.csv", recordings=(news / "recordings").iterdir()),
        "speaker turns": earmark.read_marks(panels / "heated-a.rttm", recordings=[panels / "heated-a.wav"]),
    }
    for name, marks in sets.items():
        earmark.index({mark.recording for mark in marks})
        start, examples = time.perf_counter(), marks[:: len(marks) // 60]
        right = [earmark.more_like(example, marks)[0].label == example.label for example in examples]
        report(f"More like this, {len(marks)} {name}: first match has the label", 100 * np.mean(right), "%")
        report("  one ranking", (time.perf_counter() - start) / len(examples), "s")


def main():
    with tempfile.TemporaryDirectory() as folder:
        use_private_home(folder)
        if "--window" in sys.argv:
            in_window(sys.argv[-1])
            return
        speed(Path(folder))
        accuracy()
        if "--no-day" not in sys.argv:
            memory(Path(folder))


if __name__ == "__main__":
    main()
