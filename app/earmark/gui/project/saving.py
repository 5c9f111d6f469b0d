"""Says so while edits are being saved in the background, and has the store settle when they are."""

from concurrent.futures import wait
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from earmark.gui.widgets import label

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_KEY = "project.save"
_SHOWN_AFTER_MS = 100


class SaveWatcher(QObject):
    """Its job is a quiet one, because saving cannot be cancelled."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._jobs, self._store = window.jobs, window.marks
        self.sign = label("Saving…", wrap=False)
        window.status.insertPermanentWidget(1, self.sign)
        self.sign.hide()
        self._delay = QTimer(self, singleShot=True, interval=_SHOWN_AFTER_MS)
        self._delay.timeout.connect(self.sign.show)
        self._store.saving_began.connect(self._watch)

    def _watch(self) -> None:
        if (saving := self._store.project.saving) and not self._jobs.running(_KEY):
            self._jobs.start(_KEY, "Saving", lambda _: wait([saving]), on_ended=self._settle, quiet=True)
            self._delay.start()

    def _settle(self) -> None:
        self._store.settle(wait=False)
        if not self._store.project.saving:
            self._delay.stop()
            self.sign.hide()
        self._watch()
