"""The collection map: a row for each recording, on one time scale, with the airings as coloured ticks."""

from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QToolTip, QWidget

from earmark.gui.focus import OwnKeys
from earmark.gui.repeats.catalogue import TIERS, Catalogue
from earmark.gui.repeats.fetcher import Fetcher
from earmark.gui.repeats.rows import Rows
from earmark.gui.table.review import step
from earmark.gui.theme import translucent
from earmark.gui.widgets import described, tooltip
from earmark.model import SECOND, Annotation, Span
from earmark.model.timecode import format_time
from earmark.storage.project import Entry

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_HELP = "Click an airing to go there. Left and Right step through a recording's airings, and Enter opens it."
_NAME_WIDTH = 170
_MARGIN = 10
_TICK_WIDTH = 3
_REACH = 5
_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, 86_400)


class CollectionMap(Rows):
    """The chosen family's ticks are taller than the others, so that it stands out without its colour."""

    def __init__(self, window: "MainWindow", catalogue: Catalogue) -> None:
        height = window.fontMetrics().height() + 8
        super().__init__(window.theme, height, lambda entry: window.marks.caption(entry.name))
        described(self, "Collection map", _HELP)
        self._window, self._store, self._catalogue = window, window.marks, catalogue
        self._longest = SECOND
        self._lengths = Fetcher(window, "repeats.lengths", lambda recording, _: recording.span.end, self)
        self._ruler = _Ruler(self)
        self.setViewportMargins(0, self.row_height, 0, 0)
        keys = {Qt.Key.Key_Left: lambda: self._step(-1), Qt.Key.Key_Right: lambda: self._step(1)}
        OwnKeys(self, keys | {Qt.Key.Key_Return: self._open})
        self._store.recordings_changed.connect(self._fill)
        window.view.recording_changed.connect(self._follow_view)
        for signal in (
            *(catalogue.changed, catalogue.chosen_changed, self._lengths.arrived),
            *(self._store.tiers_changed, self._store.selection_changed, window.view.sought),
            self._store.display_changed,
        ):
            signal.connect(self.redraw)

    def x_of(self, tick: Any) -> Any:
        return _NAME_WIDTH + tick * (max(1, self.viewport().width() - _NAME_WIDTH - _MARGIN) / self._longest)

    def ruler_marks(self) -> list[tuple[float, str]]:
        """In elapsed time, since each recording has a clock of its own."""
        gap = next((gap for gap in _STEPS if self.x_of(gap * SECOND) - _NAME_WIDTH > 90), 10 * _STEPS[-1])
        return [
            (float(self.x_of(tick)), format_time(tick, self._store.time_format, decimals=0))
            for tick in range(0, self._longest, gap * SECOND)
        ]

    def paint_row(self, painter: QPainter, area: QRect, entry: Entry) -> None:
        colours, view = self.theme.colours, self._window.view
        length = self._lengths.get(entry.source)
        if length:
            bar = QRectF(_NAME_WIDTH, area.top() + 5, self.x_of(length) - _NAME_WIDTH, area.height() - 10)
            painter.fillRect(bar, QColor(colours.hover))
        self._paint_airings(painter, area, entry.name)
        if entry.name == view.name:
            painter.fillRect(
                round(self.x_of(view.playhead)), area.top(), 1, area.height(), QColor(colours.playhead)
            )
            font = painter.font()
            font.setWeight(QFont.Weight.DemiBold)
            painter.setFont(font)
        words = QRect(8, area.top(), _NAME_WIDTH - 16, area.height())
        self.draw_text(
            painter, words, self._store.caption(entry.name), colours.text if length else colours.muted
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        first = max(0, self.indexAt(QPoint(1, 1)).row())
        visible = self.items[first : first + self.viewport().height() // self.row_height + 2]
        # It only grows, so that scrolling does not keep changing the scale.
        longest = max([self._longest, *(self._lengths.get(entry.source) or 0 for entry in visible)])
        longest = self._store.contents.columns.end[self._slots(None)].max(initial=longest)
        if longest != self._longest:
            self._longest = int(longest)
            self.redraw()
        self._ruler.setGeometry(self.viewport().x(), 1, self.viewport().width(), self.row_height)
        self._ruler.update()
        super().paintEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fill()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        at = event.position().toPoint()
        if not (index := self.indexAt(at)).isValid() or event.button() != Qt.MouseButton.LeftButton:
            return
        if mark := self._airing_at(at):
            self._store.reveal(mark)
        else:
            tick = round((at.x() - _NAME_WIDTH) / (self.x_of(self._longest) - _NAME_WIDTH) * self._longest)
            self._window.go_to(self.items[index.row()].name, Span(tick, tick) if tick >= 0 else None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if mark := self._airing_at(event.position().toPoint()):
            self._store.reveal(mark, play=True)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            mark, name = self._airing_at(event.pos()), self.items[index.row()].name
            text = (
                f"{mark.label}\n{self._store.format_time(mark.span.start, name)}"
                if mark
                else f"{name}\n{_HELP}"
            )
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().viewportEvent(event)

    def _fill(self) -> None:
        if self.isVisible():
            if len(recordings := self._store.recordings()) != len(self.items):
                self._longest = SECOND
            self.set_items(recordings)
            self._follow_view()

    def _follow_view(self) -> None:
        name = self._window.view.name
        self.set_current_row(next((row for row, entry in enumerate(self.items) if entry.name == name), None))
        self.redraw()

    def _slots(self, recording: str | None) -> np.ndarray:
        return np.concatenate([self._store.slots(recording, tier, rejected=False) for tier in TIERS])

    def _paint_airings(self, painter: QPainter, area: QRect, recording: str) -> None:
        contents, slots = self._store.contents, self._slots(recording)
        columns = contents.columns
        lefts = np.rint(self.x_of(columns.start[slots]))
        widths = np.maximum(_TICK_WIDTH, np.rint(self.x_of(columns.end[slots])) - lefts)
        # Of the airings that one family has within a pixel, one is drawn; and the longest lie underneath.
        ticks = np.unique(
            np.stack([-widths, lefts, columns.tier[slots], columns.label[slots]], axis=1), axis=0
        )
        chosen = []
        for width, left, tier, label in ticks.astype(np.int64).tolist():
            key = (contents.tiers[tier].name, columns.labels[label])
            if key == self._catalogue.chosen:
                chosen.append(
                    (QRect(left, area.top() + 1, -width, area.height() - 2), self._store.colour(*key))
                )
            else:
                colour = translucent(self._store.colour(*key), 0.75 if self._catalogue.chosen else 1)
                painter.fillRect(left, area.top() + 5, -width, area.height() - 10, colour)
        for tick, ink in chosen:
            painter.fillRect(tick.adjusted(-1, 0, 1, 0), QColor(self.theme.colours.canvas))
            painter.fillRect(tick, QColor(ink))

    def _airing_at(self, at: QPoint) -> Annotation | None:
        index = self.indexAt(at)
        if not index.isValid() or not len(slots := self._slots(self.items[index.row()].name)):
            return None
        columns = self._store.contents.columns
        lefts = self.x_of(columns.start[slots])
        rights = np.maximum(self.x_of(columns.end[slots]), lefts + _TICK_WIDTH)
        near = np.maximum(lefts - at.x(), at.x() - rights) <= _REACH
        # By its farther edge, so that a jingle within a long repeat can be hit.
        distances = np.where(near, np.maximum(at.x() - lefts, rights - at.x()), np.inf)
        return self._store.mark(int(columns.id[slots[distances.argmin()]])) if near.any() else None

    def _open(self) -> None:
        if (index := self.currentIndex()).isValid():
            self._window.go_to(self.items[index.row()].name)

    def _step(self, direction: int) -> None:
        if (index := self.currentIndex()).isValid():
            slots = self._slots(self.items[index.row()].name)
            step(
                self._store,
                slots[np.argsort(self._store.contents.columns.start[slots], kind="stable")],
                direction,
            )


class _Ruler(QWidget):
    def __init__(self, rows: CollectionMap) -> None:
        super().__init__(rows)
        self._rows = rows
        self.setAccessibleName("Elapsed time")

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = self._rows.theme.colours
        with QPainter(self) as painter:
            for x, text in self._rows.ruler_marks():
                painter.fillRect(round(x), 6, 1, self.height(), QColor(colours.disabled))
                if x + 4 + self.fontMetrics().horizontalAdvance(text) < self.width():
                    self._rows.draw_text(
                        painter, QRect(round(x) + 4, 0, 100, self.height()), text, colours.muted
                    )
