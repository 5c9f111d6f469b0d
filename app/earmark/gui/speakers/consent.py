"""Whether the detector and the voiceprint model may be downloaded, or where else they are."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

# Anything else is a folder.
ASK, DOWNLOAD, WITHOUT = "ask", "download", "without"
_SETTING = "speakers/detector"


def as_wish(choice: str) -> bool | Path | None:
    """The choice as workflows take it, or None if the user must be asked first. Not for the GUI thread."""
    from earmark.workflows.segment.detector import detector_at_hand

    if choice == ASK:
        return detector_at_hand()
    return choice == DOWNLOAD if choice in (DOWNLOAD, WITHOUT) else Path(choice)


class Consent(QObject):
    changed = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window

    @property
    def choice(self) -> str:
        return str(self._window.settings.value(_SETTING, ASK))

    def set_choice(self, choice: str) -> None:
        self._window.settings.setValue(_SETTING, choice)
        self.changed.emit()

    def choose_folder(self) -> bool:
        folder = self._window.chooser.choose_folder("The Folder with the Detector's model.onnx")
        self.set_choice(str(folder) if folder else self.choice)
        return folder is not None

    def ask(self, then: Callable[[], object]) -> None:
        from earmark.workflows.segment.hub import DETECTOR, VOICEPRINTS

        sources = "".join(f"{model.repository}, {model.megabytes} MB\n" for model in (DETECTOR, VOICEPRINTS))
        box = QMessageBox(
            QMessageBox.Icon.Question,
            "Pretrained Models",
            "Download the speech and overlap detector, and the voiceprint model?",
            parent=self._window,
        )
        box.setInformativeText(
            "They make the turns more accurate on real talk, and come once from Hugging Face. "
            "No sound leaves this computer.\n\n"
            f"{sources}\n"
            "You can change this later, under Advanced."
        )
        download = box.addButton("&Download", QMessageBox.ButtonRole.AcceptRole)
        folder = box.addButton("Choose &Folder…", QMessageBox.ButtonRole.ActionRole)
        without = box.addButton("Work &Without", QMessageBox.ButtonRole.ActionRole)
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(download)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def answered() -> None:
            clicked = box.clickedButton()
            if clicked in (download, without):
                self.set_choice(DOWNLOAD if clicked is download else WITHOUT)
                then()
            elif clicked is folder and self.choose_folder():
                then()

        box.finished.connect(answered)
        box.open()
