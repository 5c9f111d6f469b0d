"""The parts of the Similarity feature, and the commands that need several of them."""

from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from earmark.gui.similarity.pairs import PairLink
from earmark.gui.similarity.state import MatrixState, time_writer
from earmark.gui.switch import Switch
from earmark.model import Annotation

if TYPE_CHECKING:
    from earmark.gui.similarity.alike import AlikePanel
    from earmark.gui.similarity.lane import SimilarityLane
    from earmark.gui.similarity.panel import MatrixPanel
    from earmark.gui.window import MainWindow

_FORMATS = "Picture (*.png);;NumPy array (*.npy);;CSV table (*.csv)"


class Similarity(QObject):
    """Builds each of its parts when it is first wanted."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.lane: SimilarityLane | None = None
        self.link = PairLink(window)
        self.state = MatrixState(window)
        self._window = window
        self.matrix_dock = window.add_dock("Similarity", self._build_matrix, share=0.46)
        self.alike_dock = window.add_dock("More Like This", self._build_alike, fleeting=True)
        self.matrix_dock.visibility_changed.connect(self._matrix_shown)
        self.lane_wanted = Switch(window.settings, "similarity/lane", False, self._toggle_lane)
        if self.lane_wanted:
            self._toggle_lane()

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

    def _toggle_lane(self) -> None:
        if self.lane:
            self._window.timeline.remove_lane(self.lane)
            self.lane = None
            self.link.clear()
        else:
            from earmark.gui.similarity.lane import SimilarityLane

            self.lane = SimilarityLane(self._window, self.state, self.link)
            self._window.timeline.add_lane(self.lane, order=25, stretch=4)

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
        if path := window.chooser.choose_target("Export Similarity Matrix", name, _FORMATS):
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
