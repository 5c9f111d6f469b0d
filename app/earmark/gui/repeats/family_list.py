"""The families, each with a play button, a thumbnail, its length and its number of airings."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from earmark.gui.entry import FloatingEntry
from earmark.gui.focus import OwnKeys
from earmark.gui.lists import Index
from earmark.gui.repeats.catalogue import Catalogue, Entry
from earmark.gui.repeats.discovery import Discovery
from earmark.gui.repeats.fetcher import Fetcher
from earmark.gui.repeats.rows import Rows
from earmark.gui.theme import icon
from earmark.gui.timeline.drawing import indexed_image
from earmark.gui.timeline.spectrogram import colour_table, loud_level
from earmark.gui.widgets import described, tooltip
from earmark.model import SECOND, Span
from earmark.model.wording import counted
from earmark.workflows.discovery.families import IN_MUSIC

if TYPE_CHECKING:
    from earmark.audio.recording import Recording
    from earmark.gui.window import MainWindow

_PLAY_WIDTH = 32
_THUMBNAIL_WIDTH = 76
_TEXT_LEFT = _PLAY_WIDTH + _THUMBNAIL_WIDTH + 8
_HELP = "Space plays, Enter or F2 names, Delete dismisses."
_KEYS = {
    Qt.Key.Key_Space: "play",
    Qt.Key.Key_Return: "name",
    Qt.Key.Key_F2: "name",
    Qt.Key.Key_Delete: "dismiss",
}


def _thumbnail(recording: "Recording", span: Span) -> tuple[np.ndarray, float]:
    levels = recording.spectrogram(span, 2 * _THUMBNAIL_WIDTH)
    return np.ascontiguousarray(levels.T[::-1]), loud_level(levels)


def _length(entry: Entry) -> str:
    span = entry.clearest.span
    return (
        f"{span.length_seconds:.1f} s"
        if span.length < 100 * SECOND
        else f"{span.length_seconds / 60:.1f} min"
    )


def _amount(entry: Entry) -> str:
    airings = counted(entry.airings, "airing")
    if entry.recordings > 1:
        return f"{airings} in {entry.recordings:,} recordings"
    return f"{airings} within music" if entry.clearest.comment == IN_MUSIC else airings


def _describe(entry: Entry) -> str:
    return f"{entry.key.label}, {_length(entry)}, {_amount(entry)}"


class FamilyList(Rows):
    def __init__(self, window: "MainWindow", catalogue: Catalogue, discovery: Discovery) -> None:
        super().__init__(window.theme, 2 * window.fontMetrics().height() + 14, _describe)
        described(self, "Families", _HELP)
        self._window, self._catalogue, self._discovery = window, catalogue, discovery
        self._filling = False
        self._icons = {
            name: icon(f"mdi6.{name}", "accent") for name in ("play-circle-outline", "stop-circle")
        }
        self._thumbnails = Fetcher(window, "repeats.thumbnails", _thumbnail, self)
        OwnKeys(self, {key: window.commands[f"repeats.{name}"].trigger for key, name in _KEYS.items()})
        window.commands.offer_menu(self, [f"repeats.{name}" for name in ("play", "name", "cut", "dismiss")])
        for signal in (self._thumbnails.arrived, window.player.changed, window.marks.tiers_changed):
            signal.connect(self.redraw)
        catalogue.chosen_changed.connect(self._follow_choice)
        discovery.name_wanted.connect(self._edit_name)

    def fill(self) -> None:
        self._filling = True
        self.set_items(self._catalogue.entries)
        chosen = self._catalogue.chosen
        self.set_current_row(next((row for row, entry in enumerate(self.items) if entry.key == chosen), None))
        self._filling = False

    def paint_row(self, painter: QPainter, area: QRect, entry: Entry) -> None:
        colours, store, mark = self.theme.colours, self._window.marks, entry.clearest
        painter.fillRect(area.adjusted(0, 1, 3 - area.width(), -1), QColor(store.colour(*entry.key)))
        button = self._icons["stop-circle" if self._discovery.playing == entry.key else "play-circle-outline"]
        button.paint(painter, QRect(area.left() + 6, area.center().y() - 10, 23, 23))
        frame = QRect(area.left() + _PLAY_WIDTH, area.top() + 4, _THUMBNAIL_WIDTH, area.height() - 8)
        painter.fillRect(frame, QColor(colours.canvas))
        if thumbnail := self._thumbnails.get(self._window.opener.source_of(mark.recording), mark.span):
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(
                frame, indexed_image(thumbnail[0], colour_table(dark=self.theme.dark, top=thumbnail[1]))
            )
        line = self._name_area(area)
        self.draw_text(painter, line.translated(0, line.height() - 2), _amount(entry), colours.muted)
        self.draw_text(painter, line, _length(entry), colours.muted, right=True)
        line.setRight(line.right() - painter.fontMetrics().horizontalAdvance(_length(entry)) - 8)
        font = painter.font()
        font.setWeight(QFont.Weight.DemiBold if entry.key.named else QFont.Weight.Normal)
        painter.setFont(font)
        self.draw_text(painter, line, entry.key.label, colours.text)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and not self._filling:
            self._catalogue.choose(self.items[current.row()].key)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            entry = self.items[index.row()]
            self._catalogue.choose(entry.key)
            if event.position().x() < _PLAY_WIDTH:
                self._discovery.play()
                self.redraw()
            elif event.position().x() < _TEXT_LEFT:
                self._window.marks.reveal(entry.clearest)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.position().x() < _TEXT_LEFT:
            self.mousePressEvent(event)
        elif self.indexAt(event.position().toPoint()).isValid():
            self._edit_name()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            x, entry = event.pos().x(), self.items[index.row()]
            start = self._window.marks.format_time(entry.clearest.span.start, entry.clearest.recording)
            where = self._window.marks.caption(entry.clearest.recording)
            airing = f"Go to the clearest airing, at {start} in {where}."
            text = "Play" if x < _PLAY_WIDTH else airing if x < _TEXT_LEFT else f"{_describe(entry)}\n{_HELP}"
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().viewportEvent(event)

    def _name_area(self, area: QRect) -> QRect:
        return QRect(
            area.left() + _TEXT_LEFT, area.top() + 4, area.width() - _TEXT_LEFT - 8, area.height() // 2 - 3
        )

    def _follow_choice(self) -> None:
        if self.isVisible():
            self.fill()

    def _edit_name(self) -> None:
        self.fill()
        index: QModelIndex = self.currentIndex()
        if index.isValid():
            self.scrollTo(index)
            self.setFocus()
            key, area = self.items[index.row()].key, self._name_area(self.visualRect(index))
            corner = self.viewport().mapTo(self._window, area.topLeft() - QPoint(6, 2))
            field = FloatingEntry(self._window, corner, "Name", key.label, partial(self._discovery.name, key))
            field.setGeometry(QRect(corner, area.size() + QSize(12, area.height() - 2)))
