"""Discovery: the Repeats panel, the collection map, and cutting recordings at a jingle."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from earmark.gui.actions import Action
from earmark.gui.repeats.catalogue import Catalogue
from earmark.gui.repeats.discovery import Discovery

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


def install(window: "MainWindow") -> None:
    catalogue = Catalogue(window.marks, window)
    discovery = Discovery(window, catalogue)
    catalogue.chosen_changed.connect(window.commands.refresh)
    window.commands.add(*_actions(window, catalogue, discovery))
    part = window.add_panel("Repeats", partial(_panel, window, catalogue, discovery), order=40)
    window.add_dock("Collection Map", partial(_map, window, catalogue), keys=("Ctrl+M",))
    discovery.panel_wanted.connect(part.show)


def _panel(window: "MainWindow", catalogue: Catalogue, discovery: Discovery) -> QWidget:
    from earmark.gui.repeats.panel import RepeatsPanel

    return RepeatsPanel(window, catalogue, discovery)


def _map(window: "MainWindow", catalogue: Catalogue) -> QWidget:
    from earmark.gui.repeats.map import CollectionMap

    return CollectionMap(window, catalogue)


def _actions(window: "MainWindow", catalogue: Catalogue, discovery: Discovery) -> list[Action]:
    of_family = partial(Action, menu="Analyse/Repeats", group="repeats", enabled=lambda: catalogue.chosen)
    return [
        Action(
            id="repeats.discover",
            text="&Discover Repeats",
            menu="Analyse",
            group="repeats",
            keys=("Ctrl+D",),
            icon="mdi6.radar",
            toolbar="Discover",
            tip="Find whatever recurs in the collection: jingles, idents, adverts and repeated reports.",
            run=discovery.discover_all,
            enabled=lambda: window.marks.contents.recordings,
        ),
        Action(
            id="repeats.discover_here",
            text="Discover in This &Recording",
            menu="Analyse/Repeats",
            group="repeats",
            keys=("Ctrl+Shift+D",),
            tip="Find whatever recurs within the open recording alone.",
            run=discovery.discover_here,
            enabled=lambda: window.view.source,
        ),
        of_family(
            id="repeats.cut",
            text="C&ut at This Jingle",
            menu="Analyse",
            icon="mdi6.content-cut",
            tip="Mark the stretches between the chosen jingle's airings, to export as chapters or clips.",
            run=discovery.cut,
        ),
        of_family(
            id="repeats.play",
            text="&Play Family",
            icon="mdi6.play",
            tip="Play the clearest airing of the chosen family.",
            run=discovery.play,
        ),
        of_family(
            id="repeats.name",
            text="&Name Family",
            icon="mdi6.tag-outline",
            tip="Name the chosen family, put it in the jingle library and mark all its airings for review.",
            run=discovery.ask_name,
        ),
        of_family(
            id="repeats.dismiss",
            text="&Dismiss Family",
            icon="mdi6.delete-outline",
            tip="Reject all the airings of an unnamed family, which takes it off the list for good.",
            run=discovery.dismiss,
            enabled=lambda: catalogue.chosen and not catalogue.chosen.named,
        ),
    ]
