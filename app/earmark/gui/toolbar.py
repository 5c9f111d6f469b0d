"""The toolbar: transport, the selection's times, and the main analyses."""

from itertools import chain
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QSlider, QToolBar, QWidget

from earmark.gui.actions import Action
from earmark.gui.playback.player import SPEEDS
from earmark.gui.theme import icon
from earmark.gui.widgets import choice, described, label
from earmark.model import EarmarkError, Span, UsageError
from earmark.model.timecode import format_time, parse_time

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_TRANSPORT = ("marks.previous", "play.toggle", "marks.next", "play.loop")


class TimeField(QLineEdit):
    """One of the selection's start, end and length, to read and to type."""

    def __init__(self, window: "MainWindow", part: str) -> None:
        super().__init__()
        self._window, self._view, self._part = window, window.view, part
        described(
            self, f"Selection {part}", f"The selection's {part}. Type a time such as 1:23.5, then Enter."
        )
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setPlaceholderText("–")
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("00:00:00.000") + 22)
        self.editingFinished.connect(self._apply)
        self.returnPressed.connect(window.focus_timeline)
        self._view.selection_changed.connect(self._show)
        self._view.time_format_changed.connect(self._show)
        self._show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._show()
            self._window.focus_timeline()
        else:
            super().keyPressEvent(event)

    def _show(self) -> None:
        view = self._view
        self.setEnabled(view.recording is not None)
        if not view.selection:
            self.setText("")
        elif self._part == "length":
            self.setText(format_time(view.selection.length, view.time_format))
        else:
            self.setText(view.format_time(getattr(view.selection, self._part)))

    def _apply(self) -> None:
        # What is shown is rounded, so merely passing through must not move the selection.
        if self.isModified() and self.text().strip():
            try:
                self._select(self._typed_span())
            except EarmarkError as error:
                self._window.messages.report(error)
        self._show()

    def _typed_span(self) -> Span:
        view = self._view
        held = view.selection or Span(view.playhead, view.playhead)
        if self._part == "length":
            return Span(held.start, held.start + parse_time(self.text(), view.time_format))
        tick = view.parse_time(self.text())
        if self._part == "end":
            if tick <= held.start:
                raise UsageError(f"The end must come after the start, {view.format_time(held.start)}.")
            return Span(held.start, tick)
        if tick >= view.extent.end:
            raise UsageError(f"The recording ends at {view.format_time(view.extent.end)}.")
        return Span(tick, held.end if tick < held.end else tick + (held.length or view.extent.length))

    def _select(self, span: Span) -> None:
        view = self._view
        view.select(span)
        if view.selection:
            view.seek(view.selection.start)
            to_the_end = view.selection.end == view.extent.end
            view.reveal(Span(span.start, span.start) if to_the_end else view.selection)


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
