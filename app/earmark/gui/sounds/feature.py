"""The parts of the Sounds feature, and the commands that need several of them."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog, QWidget

from earmark.gui.sounds.applying import Applying
from earmark.gui.sounds.state import SoundsState
from earmark.model import Source

if TYPE_CHECKING:
    from earmark.gui.sounds.panel import SoundsPanel
    from earmark.gui.sounds.validation import ValidationDialog
    from earmark.gui.window import MainWindow


class Sounds(QObject):
    """Each command also brings up the part that shows its result."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.state = SoundsState(window)
        self.applying = Applying(window, self.state)
        self._window = window
        self._tab = window.add_panel("Sounds", self._build_panel, order=50)

    @property
    def panel(self) -> "SoundsPanel":
        return cast("SoundsPanel", self._tab.widget())

    @cached_property
    def validation(self) -> "ValidationDialog":
        from earmark.gui.sounds.validation import ValidationDialog

        return ValidationDialog(self._window, self.state)

    def add_example(self) -> None:
        self._tab.show()
        self.panel.add_example()

    def train(self) -> None:
        self._tab.show()
        self.state.train()

    def train_from_folder(self) -> None:
        if folder := self._window.chooser.choose_folder("Choose a Folder with a Folder for Each Class"):
            self.state.set_examples(folder)
            self.train()

    def open_model(self, path: Path | None = None) -> None:
        self._tab.show()
        if path:
            self.state.open_model(path)
        else:
            self.state.choose_model()

    def validate(self) -> None:
        self.validation.show()
        self.validation.raise_()
        self.validation.run()

    def classify_selection(self) -> None:
        self._tab.show()
        self.applying.classify_selection()

    def classify_tier(self) -> None:
        store = self._window.marks
        tiers = [tier.name for tier in store.tiers() if store.count(tier=tier.name)]
        tier, chosen = (
            QInputDialog.getItem(
                self._window, "Classify a Tier", "Classify the marks on:", tiers, editable=False
            )
            if len(tiers) > 1
            else (tiers[0], True)
        )
        if chosen:
            self._tab.show()
            self.applying.classify_tier(tier)

    def classify_clips(self) -> None:
        self._tab.show()
        self.applying.classify_clips()

    def detect(self, *sources: Source | None) -> None:
        self._tab.show()
        self.applying.detect([source for source in sources if source])

    def _build_panel(self) -> QWidget:
        from earmark.gui.sounds.panel import SoundsPanel

        return SoundsPanel(self._window, self.state, self.applying)
