"""What the window shows while no recording is open."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QFrame, QPushButton

from earmark.gui.theme import icon
from earmark.gui.widgets import Picture, column, label, named, row, tooltip
from earmark.model.paths import resource
from earmark.storage.project import SUFFIX

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


class Welcome(QFrame):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__()
        self._window, commands = window, window.commands
        self._last: list[Path] = []
        headline = named(label("Open a recording to begin"), "headline")
        words = [
            headline,
            label("Drag over a jingle, press Ctrl+F, and every airing of it is marked.", muted=True),
            label(
                "Or drop audio, video or whole folders here. Your originals are never changed.", muted=True
            ),
        ]
        for each in words:
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(
            None,
            commands.button("file.open", "Open Recordings…", primary=True),
            commands.button("file.folder", "Add a Folder…"),
            commands.button("help.demo", "Try the Demo"),
            None,
        )
        buttons.setContentsMargins(0, 14, 0, 4)
        logo = row(None, Picture(QIcon(str(resource("icon.svg"))), 84), None)
        self.reopen = QPushButton(icon("mdi6.history"), "")
        self.reopen.setAccessibleName("Reopen the Last Project")
        self.reopen.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.reopen.clicked.connect(lambda: window.opener.open_paths(self._last))
        named(self, "welcome").setLayout(
            column(None, logo, *words[:2], buttons, row(None, self.reopen, None), words[2], None)
        )
        # Even while hidden, this page would otherwise keep the panels below the timeline from growing.
        self.setMinimumHeight(120)
        window.marks.opened.connect(self._offer_last_project)

    def showEvent(self, event: QShowEvent) -> None:
        self._offer_last_project()

    def _offer_last_project(self) -> None:
        others = (path for path in self._window.recent.paths if path != self._window.marks.path)
        self._last = [path for path in others if path.suffix.lower() == SUFFIX][:1]
        self.reopen.setVisible(bool(self._last))
        for path in self._last:
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 240)
            self.reopen.setText(f"Reopen {name}".replace("&", "&&"))
            self.reopen.setToolTip(tooltip(str(path)))
