"""The open recording's visible marks as arrays, shared by everything that draws them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor

from earmark.gui.store.colours import MOST_COLOURED
from earmark.gui.store.marks import MarkStore
from earmark.model import Span


class Shapes(NamedTuple):
    """Parallel arrays, one element per mark. `colour` is 0xAARRGGBB; `label` and `status` are codes."""

    id: np.ndarray
    start: np.ndarray
    end: np.ndarray
    tier: np.ndarray
    label: np.ndarray
    status: np.ndarray
    colour: np.ndarray
    selected: np.ndarray

    def where(self, chosen: np.ndarray) -> "Shapes":
        if chosen.all():
            return self
        places = np.flatnonzero(chosen)
        return Shapes(*(array[places] for array in self))

    def within(self, span: Span) -> "Shapes":
        return self.where((self.end >= span.start) & (self.start <= span.end))


class Scene(QObject):
    """`changed` asks for a redraw. The arrays are made when they are next needed."""

    changed = Signal()

    def __init__(self, store: MarkStore) -> None:
        super().__init__(store)
        self.store = store
        self._shapes: Shapes | None = None
        self._dragged: Mapping[int, Span] = {}
        store.marks_changed.connect(self._follow_marks)
        for signal in (
            store.tiers_changed,
            store.display_changed,
            store.selection_changed,
            store.viewed_changed,
        ):
            signal.connect(self.invalidate)

    def invalidate(self) -> None:
        self._shapes = None
        self.changed.emit()

    def preview(self, spans: Mapping[int, Span]) -> None:
        """Draw these marks elsewhere, while they are dragged."""
        self._dragged = spans
        self.invalidate()

    def slots(self) -> np.ndarray:
        contents = self.store.contents
        slots = self.store.slots(self.store.viewed)
        hidden = [row.id for row in contents.tiers.values() if row.hidden]
        return slots[~np.isin(contents.columns.tier[slots], hidden)] if hidden else slots

    @property
    def shapes(self) -> Shapes:
        if self._shapes is None:
            self._shapes = self._build()
        return self._shapes

    def _follow_marks(self) -> None:
        """Results that arrive for other recordings cause no redraw."""
        old, touched = self._shapes, self.store.touched
        if old is None or touched is None or np.isin(old.id, list(touched)).any():
            self.invalidate()
            return
        self._shapes = self._build()
        if not all(map(np.array_equal, old, self._shapes)):
            self.changed.emit()

    def _build(self) -> Shapes:
        columns, slots = self.store.contents.columns, self.slots()
        ids, tier, label = columns.id[slots], columns.tier[slots], columns.label[slots]
        start, end = columns.start[slots], columns.end[slots]
        for place in np.flatnonzero(np.isin(ids, list(self._dragged))).tolist():
            span = self._dragged[int(ids[place])]
            start[place], end[place] = span.start, span.end
        selected = np.isin(ids, self.store.selected)
        return Shapes(
            ids, start, end, tier, label, columns.status[slots], self._colours(tier, label), selected
        )

    def _colours(self, tier: np.ndarray, label: np.ndarray) -> np.ndarray:
        store, colours = self.store, np.zeros(len(tier), np.uint32)
        names = store.contents.columns.labels
        for row in store.contents.tiers.values():
            on_tier = tier == row.id
            labels = label[on_tier]
            codes = np.flatnonzero(np.bincount(labels))
            by_code = np.full(len(names), QColor(store.colour(row.name)).rgba(), np.uint32)
            if len(codes) <= MOST_COLOURED:
                by_code[codes] = [
                    QColor(store.colour(row.name, names[code])).rgba() for code in codes.tolist()
                ]
            colours[on_tier] = by_code[labels]
        return colours
