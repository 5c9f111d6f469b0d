"""Similarity in the window: the docked matrix, the lane under the spectrogram, and “More like this”."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from earmark.gui.actions import Action
from earmark.gui.similarity.pairs import PairLink
from earmark.gui.similarity.state import MatrixState, time_writer
from earmark.model import Annotation

if TYPE_CHECKING:
    from earmark.gui.similarity.alike import AlikePanel
    from earmark.gui.similarity.lane import SimilarityLane
    from earmark.gui.similarity.panel import MatrixPanel
    from earmark.gui.window import MainWindow

_LANE_SETTING = "similarity/lane"
_FORMATS = "Picture (*.png);;NumPy array (*.npy);;CSV table (*.csv)"


class Similarity(QObject):
    """Builds each of its parts when it is first wanted."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.lane: SimilarityLane | None = None
        self.link = PairLink(window)
        self.state = MatrixState(window)
        self._window = window
        self.matrix_dock = window.add_dock("Similarity", self._build_matrix)
        self.alike_dock = window.add_dock("More Like This", self._build_alike)
        self.matrix_dock.visibility_changed.connect(self._matrix_shown)
        if window.settings.value(_LANE_SETTING, False, bool):
            self.toggle_lane()

    @property
    def panel(self) -> "MatrixPanel":
        return cast("MatrixPanel", self.matrix_dock.widget())

    @property
    def alike(self) -> "AlikePanel":
        return cast("AlikePanel", self.alike_dock.widget())

    @property
    def has_block(self) -> bool:
        return self.state.active and self.state.ready and self.panel.canvas.block is not None

    @property
    def example(self) -> Annotation | None:
        """The selected mark, or else the selected sound."""
        view = self._window.view
        return self._window.marks.current or (
            Annotation(view.name, view.selection) if view.selection else None
        )

    def show_matrix(self) -> None:
        if self.state.matrix is None:
            self.state.restart()
        self.matrix_dock.show()
        self.panel.canvas.setFocus()

    def toggle_lane(self) -> None:
        if self.lane:
            self._window.timeline.remove_lane(self.lane)
            self.lane = None
            self.link.clear()
        else:
            from earmark.gui.similarity.lane import SimilarityLane

            self.lane = SimilarityLane(self._window, self.state, self.link)
            self._window.timeline.add_lane(self.lane, order=25, stretch=4)
        self._window.settings.setValue(_LANE_SETTING, self.lane is not None)

    def more_like_this(self) -> None:
        if example := self.example:
            self.alike_dock.show()
            self.alike.rank(example)
            self.alike.table.setFocus()

    def export(self) -> None:
        window, matrix = self._window, self.state.matrix
        if matrix is None:
            return
        name = (
            f"{Path(matrix.rows[0].recording).stem if len(matrix.row_axis.bands) == 1 else 'similarity'}.png"
        )
        if path := window.opener.choose_target("Export Similarity Matrix", name, _FORMATS):
            write_time = time_writer(window.marks, matrix)
            window.jobs.start(
                f"similarity.export:{path}",
                f"Writing {path.name}",
                lambda job: matrix.save(path, write_time=write_time, job=job),
                on_done=lambda _: window.messages.info(f"Wrote the matrix to {path}."),
            )

    def _matrix_shown(self, shown: bool) -> None:
        self.state.set_active(shown)
        if not shown:
            self.link.clear()

    def _build_matrix(self) -> QWidget:
        from earmark.gui.similarity.panel import MatrixPanel

        return MatrixPanel(self._window, self.state, self.link)

    def _build_alike(self) -> QWidget:
        from earmark.gui.similarity.alike import AlikePanel

        return AlikePanel(self._window)


def install(window: "MainWindow") -> None:
    feature = Similarity(window)
    window.commands.add(
        Action(
            id="similarity.matrix",
            text="Similarity &Matrix",
            run=feature.show_matrix,
            menu="Analyse",
            group="similarity",
            tip="Show how alike all pairs of steps, marks or clips are.",
            keys=("Ctrl+Shift+M",),
            icon="mdi6.grid",
        ),
        Action(
            id="similarity.play",
            text="Play the Matrix's Pair",
            run=lambda: feature.panel.play_pair(),
            menu="Analyse",
            group="similarity",
            tip="Mark the chosen cell's two sounds, and play one after the other.",
            icon="mdi6.play",
            enabled=lambda: feature.has_block,
        ),
        Action(
            id="similarity.label",
            text="Label the Matrix's Block…",
            run=lambda: feature.panel.label_block(),
            menu="Analyse",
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
            run=feature.toggle_lane,
            menu="View",
            group="lanes",
            tip="Show the matrix of what is in view under the spectrogram.",
            checked=lambda: feature.lane,
        ),
        Action(
            id="similarity.export",
            text="Similarity &Matrix…",
            run=feature.export,
            menu="File/Export",
            group="exchange",
            tip="Save the matrix as a picture, a NumPy array or a CSV table.",
            icon="mdi6.export",
            enabled=lambda: feature.state.active and feature.state.ready,
        ),
    )
    window.timeline.context_actions.append("similarity.alike")
