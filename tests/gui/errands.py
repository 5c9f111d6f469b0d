"""Runs of steps that chance alone would seldom string together, and on which further commands depend."""

import numpy as np
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtWidgets import QApplication

from earmark.gui.similarity.canvas import Canvas
from earmark.gui.speakers.voices_page import VoicesPage
from earmark.model import Annotation, Span, Status
from tests import support
from tests.gui.gestures import mouse, open_file, press, settle


class Errands:
    """Each leaves the window in a state that the walk then does as it likes with."""

    def __init__(self, walker, folder):
        self._walker, self._window, self._chance = walker, walker.window, walker.chance
        self._talk = np.concatenate([support.voice(turn % 2, 4, take=turn) for turn in range(4)])
        self._spare, self._attic = folder / "spare" / "talk.wav", folder / "output" / "talk.wav"
        self._classes = folder / "classes"
        support.write(self._spare, self._talk)
        for take in range(5):
            support.write(self._classes / "tune" / f"{take}.wav", support.tune(take, 1))
            support.write(self._classes / "voice" / f"{take}.wav", support.voice(0, 1, take=take))

    def run_one(self):
        errands = [self.choose_speakers] * 2 + [
            self.keep_jingle,
            self.keep_voice,
            self.train,
            self.look_at_matrix,
            self.meddle,
        ]
        errand = self._chance.choice(errands)
        self._walker.did("errand", errand.__name__)
        errand()
        # The next gesture may well end that state.
        if not QApplication.activeModalWidget():
            self._walker.command()

    def keep_jingle(self):
        open_file(self._window, self._walker.archive / "show 0 é.wav")
        self._window.view.select(Span.from_seconds(3, 4.5))
        self._trigger("library.add_selection")
        press(self._window, "Return")

    def choose_speakers(self):
        window, store = self._window, self._window.marks
        open_file(window, self._spare if self._spare.exists() else self._attic)
        if not (name := window.view.name):
            return
        store.add(
            Annotation(name, Span.from_seconds(start, start + length), label, tier, status=Status.ACCEPTED)
            for tier, length in (("Speakers", 4), ("Reference", 2))
            if not store.count(name, tier)
            for start, label in zip(range(0, 16, 4), ["Ann", "Bo"] * 2, strict=True)
        )
        self._trigger("speakers.compare")
        store.select(turn.id for turn in store.marks(name, "Speakers")[: self._chance.choice([1, 1, 2])])

    def keep_voice(self):
        self.choose_speakers()
        self._trigger("speakers.keep")
        if page := self._window.findChild(VoicesPage):
            page.list.selectAll()

    def train(self):
        self._walker.next_folder = self._classes
        self._trigger("sounds.train_folder")

    def look_at_matrix(self):
        self._trigger("similarity.matrix")
        if canvas := self._window.parts.docks["Similarity"].findChild(Canvas):
            middle, kinds = QPointF(canvas.rect().center()), QEvent.Type
            mouse(canvas, kinds.MouseButtonPress, middle)
            for kind in (kinds.MouseMove, kinds.MouseButtonRelease):
                mouse(canvas, kind, middle + QPointF(20, 20))

    def meddle(self):
        """Another program moves a recording away or back, or records on at its end."""
        here, there = (self._spare, self._attic) if self._spare.exists() else (self._attic, self._spare)
        open_file(self._window, here)
        if self._chance.random() < 0.5:
            here.rename(there)
        else:
            support.write(here, np.pad(self._talk, (0, self._chance.randrange(support.RATE))))
        self._trigger("project.check")

    def _trigger(self, command):
        self._window.commands.refresh()
        self._window.commands[command].trigger()
        settle(self._window)
