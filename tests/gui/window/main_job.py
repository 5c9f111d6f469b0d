"""Opens a file, finds its jingle, plays the second hit and prints that hit's ticks.

It runs as a process of its own, because PortAudio reads ALSA's configuration only once.
"""

import sys

from PySide6.QtWidgets import QApplication

from earmark.gui.launch import prepare_interpreter
from earmark.gui.window import MainWindow
from tests.gui.gestures import (
    drag,
    hear_out,
    open_file,
    press,
    settle,
)
from tests.gui.window.material import AIRINGS, LENGTH


def main(path):
    window = MainWindow()
    window.show()
    window.activateWindow()
    open_file(window, path)
    drag(window.timeline.spectrogram, AIRINGS[0], AIRINGS[0] + LENGTH)
    press(window, "Ctrl+F")
    settle(window)
    window.marks.select([window.marks.marks()[0].id])
    press(window, "Tab")
    assert window.player.playing
    hear_out(window)
    complaints, hit = [banner.text for banner in window.messages.banners], window.marks.current.span
    window.close()
    print(*complaints or (hit.start, hit.end))
    return len(complaints)


if __name__ == "__main__":
    application, collector = QApplication([]), prepare_interpreter()
    sys.exit(main(sys.argv[1]))
