"""Keeps the timeline's tier lanes, and the marks drawn over the sound, in step with the store."""

import numpy as np
from PySide6.QtCore import QObject, QPoint, QRect, Signal
from PySide6.QtGui import QPainter

from earmark.gui.marks import drawing
from earmark.gui.marks.scene import Scene, Shapes
from earmark.gui.marks.tier_lane import TierLane
from earmark.gui.store.marks import MarkStore
from earmark.gui.theme import Theme
from earmark.gui.timeline.lane import Lane, Scale
from earmark.gui.timeline.timeline import Timeline
from earmark.gui.view import ViewState
from earmark.model import Annotation
from earmark.model.tiers import CHAPTERS_TIER
from earmark.storage.project.mark_rows import REJECTED

# A tier with more labels keeps lanes for the longest heard, and one for all the others.
MOST_LANES = 12
_FIRST_ORDER = 50
_TURN_STRIP = 4

_Key = tuple[str, tuple[str, ...] | None]


class MarkLanes(QObject):
    relabel_requested = Signal()
    lane_chosen = Signal(object)

    def __init__(self, store: MarkStore, view: ViewState, theme: Theme, timeline: Timeline) -> None:
        super().__init__(timeline)
        self.scene = Scene(store)
        self.lanes: dict[_Key, TierLane] = {}
        self._store, self._view, self._theme, self._timeline = store, view, theme, timeline
        self._overlaid: dict[Scale, tuple[Shapes, Shapes]] = {}
        for signal in (store.marks_changed, store.tiers_changed, store.display_changed, store.viewed_changed):
            signal.connect(self._arrange)
        self.scene.changed.connect(self._redraw)
        timeline.add_overlay(self._paint_over)
        timeline.double_clicked.connect(self._select_at)

    def lane_of(self, mark: Annotation) -> TierLane | None:
        if mark.recording != self._store.viewed:
            return None
        lanes = (lane for lane in self.lanes.values() if lane.tier == mark.tier)
        return next((lane for lane in lanes if lane.labels is None or mark.label in lane.labels), None)

    def position_of(self, mark: Annotation) -> QPoint | None:
        """The top left of the mark in the window, if it has a lane."""
        lane = self.lane_of(mark)
        if lane is None or not lane.isVisible():
            return None
        self._timeline.widget().layout().activate()  # type: ignore[union-attr]
        self._timeline.ensureWidgetVisible(lane, 0, 0)
        return lane.mapTo(lane.window(), QPoint(max(0, round(lane.scale.x(mark.span.start))), 0))

    def _wanted(self) -> list[_Key]:
        store, keys = self._store, list[_Key]()
        for tier in store.tiers():
            if tier.hidden:
                continue
            slots = (
                store.slots(store.viewed, tier.name) if store.lane_per_label(tier.name) else np.empty(0, int)
            )
            groups = self._group_labels(slots) if len(slots) else [None]
            keys += [(tier.name, labels) for labels in groups]
        return keys

    def _group_labels(self, slots: np.ndarray) -> list[tuple[str, ...] | None]:
        columns, labels = self._store.contents.columns, self._store.contents.labels(slots)
        if len(labels) <= MOST_LANES:
            return [(label,) for label in labels]
        heard = np.bincount(columns.label[slots], columns.end[slots] - columns.start[slots] + 1)
        main = {columns.labels[code] for code in np.argsort(-heard, kind="stable")[: MOST_LANES - 1].tolist()}
        others = tuple(label for label in labels if label not in main)
        return [*((label,) for label in labels if label in main), others]

    def _arrange(self) -> None:
        wanted, present = self._wanted(), list(self.lanes)
        same = next(
            (place for place, pair in enumerate(zip(wanted, present, strict=False)) if pair[0] != pair[1]),
            None,
        )
        same = min(len(wanted), len(present)) if same is None else same
        for key in present[same:]:
            self._timeline.remove_lane(self.lanes.pop(key))
        for key in wanted[same:]:
            lane = self.lanes[key] = TierLane(self._view, self._theme, self.scene, *key)
            number = sum(tier == lane.tier for tier, _ in self.lanes)
            lane.key = str(number) if lane.label is not None and number <= 9 else ""
            lane.relabel_requested.connect(self.relabel_requested)
            lane.chosen.connect(self.lane_chosen)
            self._timeline.add_lane(lane, order=_FIRST_ORDER)

    def _redraw(self) -> None:
        self._overlaid = {}
        self._timeline.refresh()

    def _events_and_turns(self, scale: Scale) -> tuple[Shapes, Shapes]:
        """Turns cover the whole recording, so they get a strip where other marks get a band."""
        if scale not in self._overlaid:
            store, shapes = self._store, self.scene.shapes
            # Chapters keep to their own lane, since they would hide the hits that they start at.
            if chapters := store.contents.tier(CHAPTERS_TIER):
                shapes = shapes.where((shapes.tier != chapters.id) | shapes.selected)
            is_turn = np.zeros(len(shapes.id), bool)
            for tier in store.contents.tiers.values():
                if store.lane_per_label(tier.name):
                    is_turn |= shapes.tier == tier.id
            events, turns = (
                drawing.thinned(shapes.where(kind), scale) for kind in (~is_turn | shapes.selected, is_turn)
            )
            # The overview has a scale of its own, and the other lanes share one.
            overview = self._timeline.overview.scale
            self._overlaid = {other: kept for other, kept in self._overlaid.items() if other == overview}
            self._overlaid[scale] = _not_rejected(events), _not_rejected(turns)
        return self._overlaid[scale]

    def _paint_over(self, painter: QPainter, scale: Scale, lane: Lane) -> None:
        events, turns = self._events_and_turns(scale)
        height, timeline = lane.height() - 1, self._timeline
        if lane is not timeline.spectrogram:
            foot = QRect(0, height - _TURN_STRIP, scale.width, _TURN_STRIP)
            drawing.draw_strip(painter, foot, *drawing.edges(turns, scale), turns.colour)
        if lane is timeline.overview:
            drawing.draw_strip(
                painter, QRect(0, 0, scale.width, 10), *drawing.edges(events, scale), events.colour
            )
        else:
            # A tint would falsify the spectrogram's colours.
            tint = 0.16 if lane is timeline.waveform else 0
            drawing.draw_bands(painter, scale, events, height, tint, lane.colours.text)

    def _select_at(self, tick: int) -> None:
        """A double click on the sound selects the shortest mark there, and its stretch of time."""
        shapes = self.scene.shapes
        shapes = shapes.where((shapes.start <= tick) & (tick <= shapes.end) & (shapes.status != REJECTED))
        if len(shapes.id) and (
            mark := self._store.mark(int(shapes.id[np.argmin(shapes.end - shapes.start)]))
        ):
            self._store.select([mark.id])
            self._view.select(mark.span)


def _not_rejected(shapes: Shapes) -> Shapes:
    return shapes.where((shapes.status != REJECTED) | shapes.selected)
