"""The demo programme, and the hint that shows a newcomer what to drag."""

import csv
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from earmark.gui.actions import Action
from earmark.gui.timeline.lane import Lane, Scale
from earmark.model import Source, Span
from earmark.model.paths import absolute, resource

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

INVITATION = (
    "This demo programme airs two jingles several times. Drag across the outlined one, then press Ctrl+F."
)


def install(window: "MainWindow") -> None:
    demo = Demo(window)
    window.timeline.add_overlay(demo.paint_hint, on=("waveform",))
    window.commands.add(
        Action(
            id="help.demo",
            text="Open the &Demo",
            menu="Help",
            group="demo",
            icon="mdi6.radio",
            tip="Open a short programme to try a search on.",
            run=demo.open,
        )
    )


def first_airing() -> Span:
    with resource("demo.csv").open(encoding="utf-8", newline="") as file:
        row = next(csv.DictReader(file))
    return Span.from_seconds(float(row["start"]), float(row["end"]))


class Demo(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window = window
        self._hint: Span | None = None
        window.view.recording_changed.connect(self._end_hint)
        window.view.selection_changed.connect(self._redraw)
        window.marks.marks_changed.connect(self._end_if_found)

    def open(self) -> None:
        self._window.opener.show(
            Source(absolute(resource("demo.ogg"))), then=self._begin_hint, needs=first_airing().end
        )

    def paint_hint(self, painter: QPainter, scale: Scale, lane: Lane) -> None:
        if not self._hint or not self._hint.overlap(scale.span):
            return
        accent, selection = QColor(lane.colours.accent), lane.view.selection
        selected = selection and selection.coincides(self._hint)
        text = "Now press Ctrl+F" if selected else "Drag across this jingle"
        outline = QRectF(
            QPointF(scale.x(self._hint.start), 3), QPointF(scale.x(self._hint.end), lane.height() - 4)
        )
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(accent, 1.5, Qt.PenStyle.DashLine))
        painter.drawRoundedRect(outline, 3, 3)
        x = outline.right() + 3
        bubble = QRectF(x + 7, 8, lane.fontMetrics().horizontalAdvance(text) + 20, 26)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(accent)
        painter.drawRoundedRect(bubble, 6, 6)
        painter.drawPolygon(QPolygonF([QPointF(x, 21), QPointF(x + 8, 15), QPointF(x + 8, 27)]))
        painter.setPen(QColor(lane.colours.on_accent))
        painter.drawText(bubble, Qt.AlignmentFlag.AlignCenter, text)

    def _begin_hint(self) -> None:
        self._hint = first_airing()
        # Close enough for the jingle to be easy to drag across.
        self._window.view.show(self._hint.widen(5 * self._hint.length))
        self._window.messages.offer(INVITATION, "Show Me", self._show_me, tied=True)
        self._redraw()

    def _show_me(self) -> None:
        self._window.view.select(first_airing())
        self._window.view.seek(first_airing().start)
        self._window.commands["search.here"].trigger()

    def _redraw(self) -> None:
        if self._hint:
            self._window.timeline.waveform.refresh()

    def _end_if_found(self) -> None:
        if self._hint and self._window.marks.count(self._window.view.name):
            self._end_hint()
            self._window.view.fit()

    def _end_hint(self) -> None:
        self._redraw()
        self._hint = None
        self._window.messages.withdraw(INVITATION)
