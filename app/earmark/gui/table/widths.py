"""Which of a table's columns are shown, and how wide."""

import re

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QTableView

from earmark.gui.table.model import WORDS, MarksModel
from earmark.model.timecode import format_time

_WIDTHS = {"status": 22, "label": 88, "recording": 84, "tier": 80, "comment": 160}
_NARROWEST_WORDS = 72
_TIMES = ("start", "end", "length")


class Widths(QObject):
    """A width changes only when its cause does, so one that the user has set stays.

    One column also gives or takes what it must for the view's edge to fall between two columns.
    """

    def __init__(self, view: QTableView, model: MarksModel) -> None:
        super().__init__(view)
        self._view, self._model = view, model
        self._time_width = self._score_width = 0
        for place, each in enumerate(model.columns):
            heading = view.fontMetrics().horizontalAdvance(each.heading) + 18
            view.setColumnWidth(place, _WIDTHS.get(each.key, max(44, heading)))
        # The column that was adjusted to the edge and by how much, and the state that this was for.
        self._adjusted = 0, 0
        self._aligned: object = None
        view.horizontalHeader().geometriesChanged.connect(self._align)

    def fit(self, tier: str | None) -> None:
        """For a table of that tier's marks, or of all."""
        view, model, contents = self._view, self._model, self._model.store.contents
        view.setColumnHidden(model.column_of("recording"), len(contents.recordings) < 2)
        view.setColumnHidden(model.column_of("tier"), tier is not None)
        self._fit_times()
        columns = contents.columns
        own = (
            (columns.id > 0)
            if tier is None
            else (columns.id > 0) & (columns.tier == contents.tier_ids.get(tier))
        )
        if own.any():
            self._show_scores(bool(np.any(own & ~np.isnan(columns.score))))
        self._align()

    def _align(self) -> None:
        view, header = self._view, self._view.horizontalHeader()
        room = view.viewport().width()
        if self._aligned == (state := (room, self._time_width, header.hiddenSectionCount())):
            return
        self._aligned = state
        self._adjust(self._adjusted[0], -self._adjusted[1])
        self._adjusted, right = (0, 0), 0
        # The last column stretches.
        for place in map(header.logicalIndex, range(header.count() - 1)):
            left, right = right, right + view.columnWidth(place)
            if 0 < left < room < right:
                fits = self._model.columns[place].key in WORDS and room - left >= _NARROWEST_WORDS
                self._adjusted = (
                    (place, room - right) if fits else (self._model.column_of("label"), room - left)
                )
        self._adjust(*self._adjusted)

    def _adjust(self, place: int, change: int) -> None:
        if change and not self._view.isColumnHidden(place):
            self._view.setColumnWidth(place, self._view.columnWidth(place) + change)

    def _fit_times(self) -> None:
        store = self._model.store
        latest = format_time(store.contents.columns.end.max(initial=0), store.time_format, 0)
        width = self._view.fontMetrics().horizontalAdvance(re.sub("[0-9]", "0", latest.zfill(7))) + 12
        if width != self._time_width:
            self._time_width = width
            for key in _TIMES:
                self._view.setColumnWidth(self._model.column_of(key), width)

    def _show_scores(self, shown: bool) -> None:
        """Where no mark has a score, the labels get its room."""
        view, (score, label) = self._view, map(self._model.column_of, ("score", "label"))
        if shown == view.isColumnHidden(score):
            self._score_width = view.columnWidth(score) or self._score_width
            view.setColumnHidden(score, not shown)
            view.setColumnWidth(label, view.columnWidth(label) + self._score_width * (-1 if shown else 1))
