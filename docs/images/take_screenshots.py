"""Takes the pictures of the window. From the top of the checkout:

QT_SCALE_FACTOR=1.25 xvfb-run -a -s "-screen 0 2200x1300x24" python -m docs.images.take_screenshots
"""

import calendar
import tempfile
from pathlib import Path

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from earmark.audio.clips import load_clip
from earmark.gui.launch import prepare_interpreter
from earmark.gui.search.panel import HitsPanel
from earmark.gui.similarity.feature import Similarity
from earmark.gui.sounds.feature import Sounds
from earmark.gui.speakers.consent import WITHOUT
from earmark.gui.speakers.feature import Speakers
from earmark.model import Span, Status
from earmark.model.paths import resource
from tests.benchmarks.gui_harness import private_window
from tests.gui.gestures import LEFT, open_file, pause, press, run_command, settle
from tests.recognition.sounds import CLASSES, sound, write_classes, write_sequence
from tests.support import RATE, csv_rows, programme, tune, write


def first_airings():
    rows = {row["label"]: row for row in reversed(csv_rows(resource("demo.csv")))}
    return {
        name: Span.from_seconds(float(row["start"]), float(row["end"])) for name, row in sorted(rows.items())
    }


def find_speakers(window):
    open_file(window, resource("demo.ogg"))
    # The question about downloading the detector would take the keys.
    window.findChild(Speakers).runs.consent.set_choice(WITHOUT)
    press(window, "Ctrl+K")
    settle(window)


def hits(window, _):
    """The demo, with both of its jingles found, its speakers marked, and a review under way."""
    find_speakers(window)
    window.commands["speakers.likelihoods"].trigger()
    for name, span in reversed(first_airings().items()):
        window.view.select(span)
        window.findChild(HitsPanel).name.setText(name)
        press(window, "Ctrl+F")
        settle(window)
    found = window.marks.marks(tier="Jingles")
    window.marks.set_status([hit.id for hit in found[:2]], Status.ACCEPTED)
    window.marks.reveal(found[2])
    window.view.select(found[2].span)
    window.view.show(Span.from_seconds(38, 62))


def speakers(window, _):
    find_speakers(window)
    window.chooser.choose_files = lambda *_: [resource("demo.rttm")]
    run_command(window, "speakers.reference")
    run_command(window, "speakers.compare")


def similarity(window, _):
    find_speakers(window)
    for name in ("speakers.likelihoods", "similarity.lane", "similarity.matrix"):
        run_command(window, name)
    controls = window.findChild(Similarity).panel.controls
    for box, text in ((controls.subject, "A tier, in this recording"), (controls.order, "By cluster")):
        box.setCurrentIndex(box.findText(text))
        settle(window)


def repeats(window, folder):
    """A week of programmes, each with the demo's jingles and some adverts between stretches of talk."""
    demo, chance = load_clip(resource("demo.ogg")), np.random.default_rng(0)
    ident, sting = (demo[slice(*span.samples(RATE))] for span in first_airings().values())
    adverts = [tune(seed, 6 + seed) for seed in range(3)]
    for number, day in enumerate(calendar.day_name):
        starts = chance.uniform(0, 12, 5) + np.array([0, 25, 50, 85, 110])
        sounds = ident, adverts[number % 3], sting, ident, adverts[number % 2]
        write(
            folder / f"{number + 1} {day}.wav", programme(140, zip(starts, sounds, strict=True), seed=number)
        )
    open_file(window, folder)
    for key in ("Ctrl+D", "Ctrl+M"):
        press(window, key)
        settle(window)


def sounds(window, folder):
    write_sequence(folder / "monday.wav", [*CLASSES, *CLASSES[::-1], *CLASSES[1:3]])
    open_file(window, folder / "monday.wav")
    window.chooser.choose_folder = lambda *_: write_classes(folder / "examples", range(8))
    for name in ("sounds.train_folder", "sounds.detect"):
        run_command(window, name)
    window.view.select(window.marks.marks(tier="Sounds")[2].span)
    run_command(window, "sounds.selection")


def sounds_validation(window, folder):
    write(folder / "examples" / CLASSES[0] / "misfiled.wav", sound(CLASSES[3], 9))
    sounds(window, folder)
    run_command(window, "sounds.validate")
    dialog = window.findChild(Sounds).validation
    QTest.mouseClick(
        dialog.matrix.viewport(), LEFT, pos=dialog.matrix.visualRect(dialog.confusion.index(0, 4)).center()
    )
    return dialog


def main():
    _application, _collector = QApplication([]), prepare_interpreter()
    others = speakers, similarity, repeats, sounds, sounds_validation
    for name, stage in (
        {"window": hits} | {each.__name__.replace("_", "-"): each for each in others}
    ).items():
        with tempfile.TemporaryDirectory() as home, private_window(Path(home)) as shown:
            shown.theme.set_mode("dark")
            (folder := Path(home, "recordings")).mkdir()
            subject = stage(shown, folder) or shown
            pause(0.3)
            settle(shown)
            subject.grab().save(str(Path(__file__).with_name(f"{name}.png")), quality=0)


if __name__ == "__main__":
    main()
