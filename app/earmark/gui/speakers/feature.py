"""The parts of the Speakers feature, and the commands that need several of them."""

from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from earmark.gui.speakers.cast import Cast
from earmark.gui.speakers.comparison import Comparer
from earmark.gui.speakers.edits import Edits
from earmark.gui.speakers.likelihoods import Likelihoods
from earmark.gui.speakers.runs import Runs
from earmark.model.speakers import KEPT, is_named

if TYPE_CHECKING:
    from earmark.gui.speakers.panel import SpeakersPanel
    from earmark.gui.window import MainWindow


class Speakers(QObject):
    """Holds the feature's parts, and leads each command's result to its page of the panel."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self.cast = Cast(window.marks)
        self.edits, self.runs = Edits(window, self.cast), Runs(window, self.cast)
        self.likelihoods, self.comparer = Likelihoods(window), Comparer(window)
        self.part = window.add_panel("Speakers", self._build, order=30)
        self.voices: list[str] = []
        # Queued, since saving a long recording's turns has just held the window up.
        self.runs.finished.connect(self.likelihoods.take, Qt.ConnectionType.QueuedConnection)
        self.runs.searched.connect(self._list_turns)
        for signal in (self.cast.chosen_changed, self.comparer.changed):
            signal.connect(window.commands.refresh)

    @property
    def panel(self) -> "SpeakersPanel":
        return cast("SpeakersPanel", self.part.widget())

    def find(self) -> None:
        self.part.show()
        self.runs.find()

    def compare(self) -> None:
        self._show(self.panel.compare)

    def import_reference(self) -> None:
        self.compare()
        self.comparer.import_reference()

    def keep_voice(self) -> None:
        """A voice needs a real name, since "Speaker 1" is someone else in the next recording."""
        old, recording = self.cast.one or "", self._window.marks.viewed

        def keep(name: str) -> None:
            if is_named(name) and self._window.marks.viewed == recording:
                self.edits.rename(old, name)
                self.runs.keep_voice(name)

        if is_named(old):
            keep(old)
        else:
            self.edits.ask_name("Whose voice is this?", "", keep)

    def choose_voices(self, names: list[str]) -> None:
        self.voices = names
        self._window.commands.refresh()

    def find_voices(self) -> None:
        kept = self._window.marks.kept(KEPT)
        self.runs.find_everywhere([name for name in self.voices if name in kept] or list(kept))

    def forget_voices(self) -> None:
        with self._window.marks.step("Forget Voice"):
            for name in list(self.voices):
                self._window.marks.forget(KEPT, name)

    def _build(self) -> QWidget:
        from earmark.gui.speakers.panel import SpeakersPanel

        return SpeakersPanel(self._window, self)

    def _show(self, page: QWidget) -> None:
        self.part.show()
        self.panel.pages.setCurrentWidget(page)

    def _list_turns(self, name: str | None) -> None:
        self._show(self.panel.turns)
        self.panel.turns.set_label(name)
