"""Finding a selection or the library's jingles, and showing how well each place matches."""

from functools import partial
from typing import TYPE_CHECKING

from earmark.gui.actions import Action
from earmark.gui.search.curve import BicCurve
from earmark.gui.search.finder import Finder
from earmark.gui.search.panel import HitsPanel
from earmark.gui.search.preview import Preview
from earmark.gui.search.sensitivity import shift_floor

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


def install(window: "MainWindow") -> None:
    finder = window.search = Finder(window)
    preview, curve = Preview(window, finder), BicCurve(window, finder)
    find = partial(Action, menu="Analyse", group="search", enabled=lambda: window.view.recording)
    tune = partial(Action, menu="Analyse", group="sensitivity")
    window.commands.add(
        find(
            id="search.here",
            text="&Find in This Recording",
            keys=("Ctrl+F",),
            icon="mdi6.magnify",
            toolbar="Find",
            tip="Mark every airing of the selection in this recording.",
            run=partial(finder.find_selection, everywhere=False),
        ),
        find(
            id="search.everywhere",
            text="Find in &All Recordings",
            keys=("Ctrl+Shift+F",),
            icon="mdi6.folder-search-outline",
            tip="Mark every airing of the selection in the whole collection.",
            run=partial(finder.find_selection, everywhere=True),
        ),
        tune(
            id="search.more",
            text="Show &More Near Misses",
            keys=("Ctrl+[",),
            tip="Lower the score that a hit needs to be shown.",
            run=partial(shift_floor, window.marks, -0.05),
        ),
        tune(
            id="search.fewer",
            text="Show Fe&wer Hits",
            keys=("Ctrl+]",),
            tip="Raise the score that a hit needs to be shown.",
            run=partial(shift_floor, window.marks, 0.05),
        ),
        tune(
            id="search.preview",
            text="Live Pre&view",
            tip="Outline a selection's matches in this recording while you adjust it.",
            run=preview.wanted.flip,
            checked=lambda: preview.wanted,
        ),
        Action(
            id="view.bic",
            text="ΔBIC Curve",
            menu="View",
            group="lanes",
            tip="Show or hide how alike each place is to the query.",
            run=curve.wanted.flip,
            checked=lambda: curve.wanted,
        ),
    )
    window.timeline.context_actions[:0] = ["search.here", "search.everywhere"]
    part = window.add_panel("Hits", partial(HitsPanel, window, finder, preview), order=10)
    finder.started.connect(part.show)
