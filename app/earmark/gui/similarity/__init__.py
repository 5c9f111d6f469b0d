"""Similarity in the window: the docked matrix, the lane under the spectrogram, and “More like this”."""

from typing import TYPE_CHECKING

from earmark.gui.actions import Action
from earmark.gui.similarity.feature import Similarity

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


def install(window: "MainWindow") -> None:
    feature = Similarity(window)
    window.commands.add(
        Action(
            id="similarity.matrix",
            text="&Similarity Matrix",
            run=feature.show_matrix,
            menu="Analyse",
            group="similarity",
            tip="Show how alike all pairs of steps, marks or clips are.",
            keys=("Ctrl+Shift+M",),
            icon="mdi6.grid",
        ),
        Action(
            id="similarity.play",
            text="&Play the Pair",
            run=lambda: feature.panel.play_pair(),
            menu="Analyse/Matrix",
            group="similarity",
            tip="Mark the chosen cell's two sounds, and play one after the other.",
            icon="mdi6.play",
            enabled=lambda: feature.has_block,
        ),
        Action(
            id="similarity.label",
            text="&Label the Block…",
            run=lambda: feature.panel.label_block(),
            menu="Analyse/Matrix",
            group="similarity",
            tip="Give one label to the rows and columns of the chosen block.",
            icon="mdi6.tag-outline",
            enabled=lambda: feature.has_block,
        ),
        Action(
            id="similarity.alike",
            text="More &Like This",
            run=feature.more_like_this,
            menu="Analyse",
            group="similarity",
            tip="Rank all marks by how much they sound like the selected one.",
            keys=("Ctrl+Shift+L",),
            icon="mdi6.approximately-equal",
            enabled=lambda: window.marks.selected or window.view.selection,
        ),
        Action(
            id="similarity.lane",
            text="Similarity Lane",
            run=feature.lane_wanted.flip,
            menu="View",
            group="lanes",
            tip="Show the matrix of what is in view under the spectrogram.",
            checked=lambda: feature.lane,
        ),
        Action(
            id="similarity.export",
            text="&Similarity Matrix…",
            run=feature.export,
            menu="File/Export",
            group="exchange",
            tip="Save the matrix as a picture, a NumPy array or a CSV table.",
            icon="mdi6.export",
            enabled=lambda: feature.state.active and feature.state.ready,
        ),
    )
    window.timeline.context_actions.append("similarity.alike")
