"""Which of a table's columns are shown, and how wide."""

import re

import numpy as np
from PySide6.QtWidgets import QTableView

from earmark.gui.table.model import MarksModel
from earmark.model.timecode import format_time

_WIDTHS = {"status": 24, "label": 88, "recording": 84, "tier": 80, "comment": 160}
_TIMES = ("start", "end", "length")


class Widths:
    """A width changes only when its cause does, so one that the user has set stays."""

    def __init__(self, view: QTableView, model: MarksModel) -> None:
        self._view, self._model = view, model
        self._time_width = self._score_width = 0
        for place, each in enumerate(model.columns):
            heading = view.fontMetrics().horizontalAdvance(each.heading) + 18
            view.setColumnWidth(place, _WIDTHS.get(each.key, max(44, heading)))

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

    def _fit_times(self) -> None:
        store = self._model.store
        latest = format_time(store.contents.columns.end.max(initial=0), store.time_format, 0)
        width = self._view.fontMetrics().horizontalAdvance(re.sub("[0-9]", "0", latest.zfill(7))) + 14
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
