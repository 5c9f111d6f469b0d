"""The choice of time format, and a recording's start on the clock."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint

from earmark.gui.actions import Action
from earmark.gui.entry import FloatingEntry
from earmark.model import UsageError
from earmark.model.timecode import TimeFormat, format_time, parse_time

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_MENU = "View/Time Format"


def install(window: "MainWindow") -> None:
    store, view = window.marks, window.view

    def follow() -> None:
        view.set_time_format(store.time_format, store.clock_start(view.name))

    def choose(style: TimeFormat) -> None:
        store.set_time_format(style)
        if style is TimeFormat.CLOCK and view.name and store.clock_start(view.name) is None:
            _ask_start(window)

    for signal in (store.display_changed, store.recordings_changed, view.recording_changed):
        signal.connect(follow)
    for style in TimeFormat:
        window.commands.add(
            Action(
                id=f"time.{style.value}",
                text=style.caption,
                run=partial(choose, style),
                menu=_MENU,
                tip="Show and type times in this way.",
                checked=partial(lambda style: store.time_format is style, style),
            )
        )
    window.commands.add(
        Action(
            id="time.start",
            text="Set &Start Time…",
            run=partial(_ask_start, window),
            menu=_MENU,
            group="start",
            tip="Give the time of day at which this recording starts.",
            enabled=lambda: view.name,
        )
    )


def _ask_start(window: "MainWindow") -> None:
    """An empty answer goes back to the file's own clock, if it has one."""
    store, name = window.marks, window.view.name

    def keep(text: str) -> None:
        try:
            if text and ":" not in text:
                raise UsageError(f"“{text}” is not a time of day. Write it like 14:30 or 14:30:05.250.")
            start = parse_time(text, TimeFormat.CLOCK, 0) if text else None
        except UsageError as error:
            store.failed.emit(str(error))
            return
        if store.set_clock_start(name, start) and start is not None:
            store.set_time_format(TimeFormat.CLOCK)

    start = store.clock_start(name)
    text = "" if start is None else format_time(0, TimeFormat.CLOCK, start)
    at = window.timeline.ruler.mapTo(window, QPoint(0, 0))
    FloatingEntry(window, at, "Time of day at the start, as 14:30:00", text, keep)
