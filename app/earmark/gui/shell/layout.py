"""The actions for the theme, the layout, the keyboard's focus and the running jobs."""

from functools import partial
from typing import TYPE_CHECKING

from earmark.gui.actions import Action
from earmark.gui.focus import move_focus

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_THEMES = {"system": "Like the &System", "light": "&Light", "dark": "&Dark"}


def install(window: "MainWindow") -> None:
    theme = window.theme
    themes = partial(Action, menu="View/Theme", group="theme")
    focus = partial(Action, menu="View/Focus", group="layout")
    for mode, text in _THEMES.items():
        window.commands.add(
            themes(
                id=f"theme.{mode}",
                text=text,
                tip=f"Use the {mode} colours.",
                run=partial(theme.set_mode, mode),
                checked=partial(lambda mode: theme.mode == mode, mode),
            )
        )
    window.commands.add(
        themes(
            id="theme.switch",
            text="S&witch Light and Dark",
            group="switch",
            keys=("Ctrl+T",),
            tip="Change between the light and the dark colours.",
            run=lambda: theme.set_mode("light" if theme.dark else "dark"),
        ),
        focus(
            id="focus.next",
            text="&Next Area",
            keys=("F6",),
            run=lambda: _focus_area(window, 1),
            tip="Move the keyboard to the next area of the window.",
        ),
        focus(
            id="focus.previous",
            text="&Previous Area",
            keys=("Shift+F6",),
            run=lambda: _focus_area(window, -1),
            tip="Move the keyboard to the previous area of the window.",
        ),
        Action(
            id="layout.reset",
            menu="View",
            group="layout",
            text="&Reset Layout",
            tip="Put the panels back where they began.",
            run=window.reset_layout,
        ),
        Action(
            id="escape",
            order=1,
            text="Stop or &Dismiss",
            menu="Edit",
            group="selection",
            keys=("Esc",),
            tip="Stop playing, else dismiss a message, else clear the selection.",
            run=lambda: _escape(window),
        ),
        Action(
            id="jobs.cancel",
            text="&Cancel Job",
            menu="Analyse",
            group="cancel",
            keys=("Ctrl+.",),
            icon="mdi6.close-circle-outline",
            tip="Cancel the job that the status bar shows.",
            run=window.status.cancel_newest,
            enabled=lambda: window.jobs.shown,
        ),
    )


def _escape(window: "MainWindow") -> None:
    if window.player.playing:
        window.player.stop()
    elif window.messages.banners:
        window.messages.dismiss_newest()
    else:
        window.view.select(None)
    window.focus_timeline()


def _focus_area(window: "MainWindow", step: int) -> None:
    tabs, docks = window.parts.tabs, window.parts.docks.values()
    panels = filter(None, (tabs.currentWidget(), *(dock.widget() for dock in docks)))
    move_focus([window.messages.area, window.pages, tabs.tabBar(), *panels, window.toolbar], step)
