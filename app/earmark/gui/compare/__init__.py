"""The compare view: the selected hit under its query, aligned, to be heard one after the other."""

from functools import partial
from typing import TYPE_CHECKING

from earmark.gui.actions import Action
from earmark.gui.compare.feature import HitComparer

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


def install(window: "MainWindow") -> None:
    comparer = HitComparer(window)
    play = partial(
        Action, menu="Play", group="compare", icon="mdi6.play", enabled=lambda: window.marks.selected
    )
    window.commands.add(
        play(
            id="compare.play",
            text="Co&mpare with Query",
            keys=("C",),
            icon="mdi6.compare",
            tip="Play the query and then the selected hit, and show them aligned.",
            run=comparer.play,
        ),
        play(
            id="compare.query",
            text="Play Quer&y",
            keys=("Q",),
            tip="Play the jingle that the selected hit matches.",
            run=lambda: comparer.play(hit=False),
        ),
        play(
            id="compare.hit",
            text="Play &Hit Alone",
            keys=("H",),
            tip="Play the selected hit with nothing around it.",
            run=lambda: comparer.play(query=False),
        ),
    )
