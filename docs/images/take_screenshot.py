"""Takes window.png. From the top of the checkout:

QT_SCALE_FACTOR=1.5 xvfb-run -a -s "-screen 0 2200x1300x24" python -m docs.images.take_screenshot
"""

import os
import tempfile
from pathlib import Path

from PySide6.QtWidgets import QApplication

from earmark.gui.launch import prepare_interpreter
from earmark.gui.search.panel import HitsPanel
from earmark.gui.speakers.consent import WITHOUT
from earmark.gui.speakers.feature import Speakers
from earmark.gui.window import MainWindow
from earmark.model import Span, Status
from earmark.model.paths import resource
from tests.gui.gestures import open_file, pause, press, settle
from tests.support import csv_rows


def stage(window):
    """The demo, with both of its jingles found, its speakers marked, and a review under way."""
    open_file(window, resource("demo.ogg"))
    # The question about downloading the detector would take the keys.
    window.findChild(Speakers).runs.consent.set_choice(WITHOUT)
    press(window, "Ctrl+K")
    settle(window)
    window.commands["speakers.likelihoods"].trigger()
    first_airings = {row["label"]: row for row in reversed(csv_rows(resource("demo.csv")))}
    for name, row in sorted(first_airings.items(), reverse=True):
        window.view.select(Span.from_seconds(float(row["start"]), float(row["end"])))
        window.findChild(HitsPanel).name.setText(name)
        press(window, "Ctrl+F")
        settle(window)
    hits = window.marks.marks(tier="Jingles")
    window.marks.set_status([hit.id for hit in hits[:2]], Status.ACCEPTED)
    window.marks.reveal(hits[2])
    window.view.select(hits[2].span)
    window.view.show(Span.from_seconds(38, 62))


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ.update({f"XDG_{name}_HOME": home for name in ("CONFIG", "DATA", "STATE")})
        _application, _collector = QApplication([]), prepare_interpreter()
        window = MainWindow()
        window.theme.set_mode("dark")
        window.show()
        window.activateWindow()
        stage(window)
        pause(0.2)
        settle(window)
        window.grab().save(str(Path(__file__).with_name("window.png")), quality=0)
        window.close()


if __name__ == "__main__":
    main()
