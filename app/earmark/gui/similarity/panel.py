"""The docked matrix, and what clicking and dragging on it do to the timeline and the marks."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCursor, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from earmark.gui.entry import FloatingEntry, complete_labels
from earmark.gui.similarity.canvas import Canvas
from earmark.gui.similarity.controls import Controls
from earmark.gui.similarity.pairs import PairLink
from earmark.gui.similarity.state import MatrixState, time_writer
from earmark.gui.widgets import column, described, icon_button, label, row, tooltip
from earmark.model import Annotation, Status
from earmark.model.annotation import by_recording
from earmark.model.axis import Kind
from earmark.model.time import joined
from earmark.model.wording import counted
from earmark.storage.project.edits.overwrite import overwrite

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_HOW = "Click or Enter plays a pair. A drag, or Shift and the arrows, labels a block. The wheel zooms."
_ROOM_FOR_BOTH = 580
# It tells a block's marks, which the next label replaces, from the notes that the user typed.
_ORIGIN = "matrix"


class MatrixPanel(QWidget):
    def __init__(self, window: "MainWindow", state: MatrixState, link: PairLink) -> None:
        super().__init__()
        self._window, self._state, self._link = window, state, link
        self._settings_wanted: bool | None = None
        self.controls = Controls(window, state)
        self.canvas = Canvas(window.theme, self._label_colour)
        self.canvas.setAccessibleName("Similarity matrix")
        self.canvas.setAccessibleDescription(_HOW)
        self.readout = described(label(muted=True, wrap=False), "Matrix readout", _HOW)
        self.readout.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        buttons = [window.commands.button(f"similarity.{name}", "") for name in ("play", "label", "export")]
        fold = icon_button("mdi6.dock-left", "Matrix settings", "Hide or show the settings, to make room.")
        fold.setText("Settings")
        fold.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        fold.clicked.connect(self._toggle_settings)
        settings_and_matrix = row(column(self.controls, None), self.canvas)
        footer = row(fold, self.readout, *buttons)
        self.setLayout(layout := column(settings_and_matrix, footer))
        layout.setSpacing(0)
        settings_and_matrix.setSpacing(8)
        footer.setStretch(1, 1)
        layout.setContentsMargins(8, 6, 8, 4)

        state.changed.connect(self._show_matrix)
        window.view.time_format_changed.connect(self._show_matrix)
        window.marks.tiers_changed.connect(self.canvas.redraw)
        self.canvas.pointed.connect(self._point)
        self.canvas.block_changed.connect(self._read_out)
        self.canvas.play_asked.connect(self.play_pair)
        self.canvas.label_asked.connect(self.label_block)
        self._show_matrix()

    def play_pair(self) -> None:
        if (matrix := self.canvas.matrix) and (block := self.canvas.block):
            self._link.choose(matrix.rows[block.top()], matrix.columns[block.left()])

    def label_block(self) -> None:
        """Ask for a label for the block's rows and columns."""
        if not (self._state.ready and self.canvas.matrix and self.canvas.block):
            return
        kind, tier, members = self.canvas.matrix.row_axis.kind, self._state.choice.tier, self._members()
        corner = self.canvas.place_of(self.canvas.block).intersected(self.canvas.area).bottomLeft().toPoint()
        prompt = f"Label for {counted(len(members), kind[:-1])}"
        keep = partial(self._apply_label, members, kind, tier)
        entry = FloatingEntry(self, self.canvas.mapTo(self, corner), prompt, "", keep)
        complete_labels(entry, self._window.marks.labels(None, tier))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _toggle_settings(self) -> None:
        self._settings_wanted = self.controls.isHidden()
        self._make_room()

    def _make_room(self) -> None:
        """A narrow panel shows the matrix or its settings, and not a sliver of one beside the other."""
        roomy = self.width() >= _ROOM_FOR_BOTH
        settings = roomy if self._settings_wanted is None else self._settings_wanted
        self.controls.setVisible(settings)
        self.canvas.setVisible(roomy or not settings)

    def _members(self) -> list[Annotation]:
        matrix, block = self.canvas.matrix, self.canvas.block
        if not matrix or not block:
            return []
        members = (
            matrix.rows[block.top() : block.bottom() + 1] + matrix.columns[block.left() : block.right() + 1]
        )
        return list({(mark.recording, mark.span, mark.id): mark for mark in members}.values())

    def _apply_label(self, members: list[Annotation], kind: Kind, tier: str, text: str) -> None:
        store = self._window.marks
        if not text:
            return
        if kind == "marks":
            done = store.relabel([mark.id for mark in members if store.mark(mark.id)], text)
        else:
            marks = [
                Annotation(name, span, text, tier, status=Status.ACCEPTED, origin=_ORIGIN)
                for name, own in by_recording(members).items()
                for span in joined(mark.span for mark in own)
            ]
            done = bool(store.edit("Label Block", lambda draft: overwrite(draft, marks)))
        if done:
            self._window.messages.info(f"Labelled {counted(len(members), kind[:-1])} “{text}” on {tier}.")
            self._state.refresh()

    def _label_colour(self, text: str) -> str:
        return self._window.marks.colour(self._state.choice.tier, text)

    def _show_matrix(self) -> None:
        if self._state.matrix is None and self.canvas.block:
            self._link.clear()
        if self._state.matrix:
            self.canvas.write_time = time_writer(self._window.marks, self._state.matrix)
        self.canvas.show_matrix(self._state.matrix, self._state.message)

    def _point(self, cell: QPoint | None) -> None:
        if cell is None or not self.canvas.matrix:
            QToolTip.hideText()
        else:
            text = self._link.describe(self.canvas.matrix, cell.y(), cell.x())
            QToolTip.showText(QCursor.pos(), tooltip(text), self.canvas)

    def _read_out(self) -> None:
        matrix, block = self.canvas.matrix, self.canvas.block
        if not matrix:
            text = ""
        elif not block:
            text = matrix.description if self._state.ready else "Sharpening…"
        elif block.width() == block.height() == 1:
            text = "   ·   ".join(self._link.describe(matrix, block.top(), block.left()).splitlines())
        else:
            text = f"{counted(len(self._members()), matrix.row_axis.kind[:-1])} in the block"
        self.readout.setText(text)
        self.readout.setToolTip(tooltip(f"{text}\n{_HOW}".strip()))
        self._window.commands.refresh()
