"""A lane of one tier's marks, in which they are selected, moved and resized with the mouse."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QHelpEvent, QHideEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from earmark.gui.marks import drawing
from earmark.gui.marks.drag import Drag
from earmark.gui.marks.scene import Scene, Shapes
from earmark.gui.marks.tiers import tier_menu
from earmark.gui.table.model import describe
from earmark.gui.theme import Theme
from earmark.gui.timeline.lane import GRIP, Lane, Scale
from earmark.gui.view import ViewState
from earmark.model import Span
from earmark.storage.project.mark_rows import REJECTED

HEIGHT = 26
_DRAG_STARTS_AFTER = 4
_Held = Qt.KeyboardModifier


class TierLane(Lane):
    """Shows a tier's marks: all of them, or those with one of `labels`. Beside a mark it acts as any lane."""

    relabel_requested = Signal()
    chosen = Signal(object)

    def __init__(
        self, view: ViewState, theme: Theme, scene: Scene, tier: str, labels: Sequence[str] | None = None
    ) -> None:
        self.tier, self.labels = tier, labels
        self.label = labels[0] if labels is not None and len(labels) == 1 else None
        title = tier if labels is None else "Others" if self.label is None else self.label or "No label"
        super().__init__(view, theme, title, height=HEIGHT)
        self._scene, self._store = scene, scene.store
        # The number key that gives marks to this lane.
        self.key = ""
        self._shapes: Shapes | None = None
        self._drag: Drag | None = None
        self.setAccessibleName(f"{tier}: {title}" if labels else tier)
        scene.changed.connect(self._invalidate)
        view.recording_changed.connect(self._cancel_drag)
        self._invalidate()

    @property
    def shapes(self) -> Shapes:
        if self._shapes is None:
            contents, shapes = self._store.contents, self._scene.shapes
            mine = shapes.tier == contents.tier_ids.get(self.tier, 0)
            if self.labels is not None:
                mine &= np.isin(
                    shapes.label, [contents.columns.label_codes.get(text, -1) for text in self.labels]
                )
            self._shapes = shapes.where(mine)
        return self._shapes

    def paint(self, painter: QPainter, scale: Scale) -> None:
        shapes = drawing.thinned(self.shapes, scale)
        if self._locked():
            painter.fillRect(self.rect(), QColor(self.colours.window))
        drawing.draw_boxes(painter, scale, shapes, self.height(), self.colours)
        if self.label is not None:
            return
        # A tick says nothing on a tier where all is the user's own.
        signs = bool(len(shapes.id)) and bool(self._store.contents.marks[int(shapes.id[0])].origin)
        names = self._store.contents.columns.labels
        for x, text, status in drawing.place_labels(shapes, scale, names, self.fontMetrics(), signs=signs):
            painter.setPen(QColor(self.colours.muted if status == REJECTED else self.colours.text))
            painter.drawText(QRect(x, 0, scale.width, self.height() - 1), Qt.AlignmentFlag.AlignVCenter, text)

    def axis(self) -> list[tuple[float, str]]:
        return [(self.height() / 2, self.key)] if self.key else []

    def header_menu(self) -> QMenu | None:
        return tier_menu(self._store, self.tier, self.window())

    def mark_at(self, x: float) -> tuple[int, str]:
        """The id of the mark under the pointer, or 0, and which part: "start", "end" or "" for its body."""
        scale = self.scale
        shapes = self.shapes.within(Span(scale.tick(x - GRIP), scale.tick(x + GRIP)))
        if not len(shapes.id):
            return 0, ""
        left, right = scale.x(shapes.start), scale.x(shapes.end)
        outside = np.maximum(0, np.maximum(left - x, x - right))
        # Of overlapping marks the shortest, which would otherwise be out of reach.
        best = np.lexsort((shapes.end - shapes.start, np.maximum(outside, 2)))[0]
        to_start, to_end = x - left[best], right[best] - x
        grip = min(GRIP, (right[best] - left[best]) / 4)
        if right[best] - left[best] < 2 or min(to_start, to_end) > grip:
            return int(shapes.id[best]), ""
        return int(shapes.id[best]), "start" if to_start < to_end else "end"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        store, (mark, part) = self._store, self.mark_at(event.position().x())
        self._cancel_drag()
        if not mark or event.button() == Qt.MouseButton.MiddleButton:
            if event.button() == Qt.MouseButton.LeftButton:
                store.select([])
                self.chosen.emit(self)
            super().mousePressEvent(event)
        elif event.modifiers() & _Held.ControlModifier:
            others = [other for other in store.selected if other != mark]
            store.select(others if mark in store.selected else [*others, mark])
        elif event.modifiers() & _Held.ShiftModifier:
            self._extend_selection(mark)
        else:
            store.select(
                [*(other for other in store.selected if mark in store.selected and other != mark), mark]
            )
            if event.button() == Qt.MouseButton.LeftButton:
                self._drag = self._grab(mark, part, event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        drag, x = self._drag, event.position().x()
        if drag is None:
            super().mouseMoveEvent(event)
            mark, part = (0, "") if event.buttons() else self.mark_at(x)
            if mark:
                resizes = part and not self._locked()
                self.setCursor(Qt.CursorShape.SizeHorCursor if resizes else Qt.CursorShape.PointingHandCursor)
            return
        travel = event.position().toPoint() - drag.origin
        if not self._locked() and (drag.spans or travel.manhattanLength() >= _DRAG_STARTS_AFTER):
            # A mark that is carried to another lane keeps its time.
            carried = drag.moves and self._lane_under(event) is not self
            drag.follow(0 if carried else self.scale.tick(x) - drag.tick, self.view.extent)
            self.setCursor(Qt.CursorShape.DragMoveCursor if carried else Qt.CursorShape.SizeHorCursor)
            self._scene.preview(drag.spans)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag = self._drag
        self._cancel_drag()
        if drag is None:
            super().mouseReleaseEvent(event)
        elif not drag.spans:
            self._store.select([drag.grabbed])
            self.view.seek(drag.tick)
        else:
            marks = [
                replace(mark, span=drag.spans[mark.id])
                for mark in filter(None, map(self._store.mark, drag.spans))
            ]
            target = self._lane_under(event) if drag.moves else self
            if target is not self:
                marks = [replace(mark, tier=target.tier, label=target.label or mark.label) for mark in marks]
            self._store.change(marks, "Move Marks" if drag.moves else "Resize Marks")

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (mark := self.mark_at(event.position().x())[0]):
            self._store.select([mark])
            self.relabel_requested.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.mark_at(event.pos().x())[0]:
            self._store.menu_requested.emit(event.globalPos())
        else:
            event.ignore()

    def hideEvent(self, event: QHideEvent) -> None:
        self._cancel_drag()
        super().hideEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            mark = self._store.contents.marks.get(self.mark_at(event.pos().x())[0])
            QToolTip.showText(event.globalPos(), describe(self._store, mark) if mark else "", self)
            return True
        return super().event(event)

    def _invalidate(self) -> None:
        self._shapes = None
        self.swatch = self._store.colour(self.tier, self.label) if self._store.tier(self.tier) else ""
        self.refresh()

    def _locked(self) -> bool:
        tier = self._store.tier(self.tier)
        return bool(tier and tier.locked)

    def _grab(self, grabbed: int, part: str, event: QMouseEvent) -> Drag:
        """A boundary that two marks of the tier share moves as one, unless Alt is held."""
        store, starts, ends = self._store, set(), set()
        if not part:
            starts = ends = {mark.id for mark in store.selected_marks() if mark.recording == store.viewed}
        else:
            (starts if part == "start" else ends).add(grabbed)
            if not event.modifiers() & _Held.AltModifier:
                row, shapes = store.contents.marks[grabbed], self._scene.shapes
                abuts = (shapes.end if part == "start" else shapes.start) == getattr(row, part)
                abuts &= (shapes.tier == row.tier) & (shapes.end > shapes.start)
                (ends if part == "start" else starts).update(shapes.id[abuts].tolist())
        marks = {mark.id: mark for mark in filter(None, map(store.mark, starts | ends))}
        return Drag(
            event.position().toPoint(), self.scale.tick(event.position().x()), grabbed, marks, starts, ends
        )

    def _extend_selection(self, mark: int) -> None:
        shapes = self.shapes
        ends = shapes.start[np.isin(shapes.id, [*self._store.selected[-1:], mark])]
        between = shapes.id[(shapes.start >= ends.min()) & (shapes.start <= ends.max()) & (shapes.id != mark)]
        self._store.select([*between.tolist(), mark])

    def _lane_under(self, event: QMouseEvent) -> "TierLane":
        under = QApplication.widgetAt(self.mapToGlobal(event.position().toPoint()))
        return under if isinstance(under, TierLane) else self

    def _cancel_drag(self) -> None:
        drag, self._drag = self._drag, None
        if drag and drag.spans:
            self._scene.preview({})
