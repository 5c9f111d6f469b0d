"""Some builds of PySide abort Python 3.11 in a long session, by freeing None."""

import subprocess
import sys

import pytest

_COUNTING = """
import ctypes, sys
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QLabel

application, label = QApplication(["", "-platform", "offscreen"]), QLabel()
before = sys.getrefcount(None)
for _ in range(1000):
    label.setText("")
assert sys.getrefcount(None) > before - 500

# PyAV adds this much to the count, and decoding then takes its low half through zero.
for offset in range(-30, 30):
    ctypes.c_ssize_t.from_address(id(None)).value = 2**61 + offset
    for _ in range(3):
        loop = QEventLoop()
        QTimer.singleShot(0, lambda: loop.quit())
        loop.exec()
        label.grab()
"""


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="None is immortal")
def test_qt_counts_the_references_to_none_soundly():
    ended = subprocess.run([sys.executable, "-c", _COUNTING], capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr
