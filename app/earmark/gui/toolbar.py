"""The toolbar: transport, the selection's times, and the main analyses."""

from itertools import chain
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QSlider, QToolBar, QWidget

from earmark.gui.actions import Action
from earmark.gui.playback.player import SPEEDS
from earmark.gui.theme import icon
from earmark.gui.time_field import TimeField
from earmark.gui.widgets import choice, described, label

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_TRANSPORT = ("marks.previous", "play.toggle", "marks.next", "play.loop")


class Toolbar(QToolBar):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("Toolbar")
        self._window, self._player = window, window.player
        self.toggleViewAction().setVisible(False)
        self.clock = described(label(wrap=False), "Playhead", "Where the playhead is.")
        self.clock.setObjectName("clock")
        self.speed = choice("Speed", "How fast to play, at the same pitch.", {f"{s:g}×": s for s in SPEEDS})
        self.speed.setFixedWidth(self.fontMetrics().horizontalAdvance("0.75×") + 38)
        self.volume = described(QSlider(Qt.Orientation.Horizontal), "Volume", "How loud to play.")
        self.volume.setRange(0, 100)
        self.volume.setSingleStep(5)
        self.volume.setFixedWidth(70)
        self.volume.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.fields = {part: TimeField(window, part) for part in ("start", "end", "length")}
        self._optional: list[list[QAction]] = []
        self.speed.activated.connect(lambda: self._player.set_speed(self.speed.currentData()))
        self.volume.valueChanged.connect(lambda value: self._player.set_volume(value / 100))
        window.view.playhead_moved.connect(self._show_time)
        window.view.time_format_changed.connect(self._show_time)

    def fill(self) -> None:
        """Call once every feature has added its actions."""
        commands = self._window.commands
        self._add_buttons("file.open")
        self.addSeparator()
        self._add_buttons(*_TRANSPORT)
        self.addWidget(self.clock)
        self.addWidget(self.speed)
        device, volume = self._add_buttons("play.device"), self.addWidget(self.volume)
        self.addSeparator()
        captions, fields = [], []
        for part, field in self.fields.items():
            captions.append(self.addWidget(label(f" {part.capitalize()}", muted=True, wrap=False)))
            fields.append(self.addWidget(field))
        self._optional = [[volume], captions, device, fields[-1:]]
        stretch = QWidget()
        stretch.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(stretch)
        for number, action in enumerate(action for action in commands if action.toolbar):
            self.addWidget(commands.button(action.id, action.toolbar, primary=number == 0))
        commands.add(
            Action(
                id="selection.type",
                text="&Type the Selection's Times",
                menu="Edit",
                group="selection",
                keys=("Ctrl+G",),
                tip="Go to the toolbar's Start field.",
                run=self._type_times,
                enabled=lambda: self._window.view.recording,
            )
        )
        self._player.changed.connect(self._show_player)
        self._show_player()
        self._show_time()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where room is short, the controls that are least needed give way to the buttons at the right."""
        for entry in chain(*self._optional):
            entry.setVisible(True)
        for entries in self._optional:
            for entry in entries if self.sizeHint().width() > self.width() else ():
                entry.setVisible(False)
        super().resizeEvent(event)

    def _add_buttons(self, *action_ids: str) -> list[QAction]:
        buttons = [self._window.commands.button(action_id, "") for action_id in action_ids]
        for button in buttons:
            button.setIconSize(QSize(22, 22))
        return list(map(self.addWidget, buttons))

    def _type_times(self) -> None:
        self.fields["start"].setFocus()
        self.fields["start"].selectAll()

    def _show_time(self) -> None:
        self.clock.setText(self._window.view.format_time(self._window.view.playhead))

    def _show_player(self) -> None:
        picture = icon("mdi6.pause" if self._player.playing else "mdi6.play")
        self._window.commands["play.toggle"].setIcon(picture)
        self.speed.setCurrentIndex(self.speed.findData(self._player.speed))
        self.volume.setValue(round(100 * self._player.volume))
