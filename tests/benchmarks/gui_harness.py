"""What the benchmarks that drive the window share. It is apart from `harness` because it loads Qt."""

import time
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from earmark.gui.launch import warm_up
from earmark.gui.playback import devices
from earmark.gui.window import MainWindow
from tests.benchmarks.harness import report, use_private_home
from tests.gui.device import FakeSounddevice
from tests.gui.gestures import pause, settle


@contextmanager
def new_window():
    """As a launch leaves it, with the real sound device."""
    window = MainWindow()
    window.show()
    window.activateWindow()
    window.jobs.start("warm up", "", warm_up, quiet=True)
    settle(window)
    yield window
    window.close()
    window.deleteLater()
    pause(0.05)


@contextmanager
def private_window(folder):
    """With its home in `folder`, and a stand-in for the sound device."""
    use_private_home(folder)
    sound = FakeSounddevice()
    devices._load = lambda: sound
    window = MainWindow()
    window.show()
    window.activateWindow()
    settle(window)
    yield window
    window.close()


def milliseconds(work):
    """Until the window has drawn the outcome."""
    start = time.perf_counter()
    work()
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - start)


@contextmanager
def longest_freeze(found, interval=5):
    """Appends the longest time, in milliseconds, for which the window answered nothing during the block."""
    beats = [time.perf_counter()]
    timer = QTimer(interval=interval, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    yield
    timer.stop()
    found.append(1000 * np.diff([*beats, time.perf_counter()]).max())


@contextmanager
def freezes(what):
    """Reports the block's longest freeze."""
    with longest_freeze(found := [], interval=2):
        yield
    report(f"Longest freeze while {what}", found[0], "ms", at_most=100)
