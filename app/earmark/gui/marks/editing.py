"""What the keys and menus do to the selected marks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPoint

from earmark.gui.entry import FloatingEntry, complete_labels
from earmark.gui.marks.lanes import MarkLanes
from earmark.gui.marks.tier_lane import TierLane
from earmark.model import SECOND, Annotation, Span, Status
from earmark.model.tiers import NOTES_TIER
from earmark.model.timecode import frame_length
from earmark.storage.project.edits import marks as edits
from earmark.storage.project.mark_rows import REJECTED

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

NUDGE = SECOND // 100


class Editing:
    def __init__(self, window: "MainWindow", lanes: MarkLanes) -> None:
        self._window, self._store, self._view, self._lanes = window, window.marks, window.view, lanes
        lanes.relabel_requested.connect(self.relabel)
        lanes.lane_chosen.connect(self._aim_at)
        self._store.about_to_close.connect(self._finish_typing)

    def label_selection(self) -> None:
        """Mark the selection, or a point at the playhead, and ask for the label."""
        store, view = self._store, self._view
        self._finish_typing()
        name, label = store.target
        tier = store.tier(name)
        if tier is None or tier.locked or tier.hidden:
            name, label, tier = NOTES_TIER, "", store.tier(NOTES_TIER)
        mark = Annotation(
            view.name,
            view.selection or Span(view.playhead, view.playhead),
            label,
            name,
            None,
            Status.ACCEPTED,
        )
        run = object()
        made = store.edit("Add Mark", lambda draft: edits.add(draft, [mark]), run)
        if not made:
            return
        if tier and tier.hidden:
            store.noticed.emit(f"The mark is on the tier “{name}”, which is hidden.")
        ids = made[0]
        store.select(ids)
        self._ask(
            f"Label on {name}",
            label,
            lambda text: store.edit("Relabel", lambda draft: edits.set_text(draft, ids, "label", text), run),
            store.usual_labels(),
        )

    def relabel(self) -> None:
        store, ids = self._store, list(self._store.selected)
        if mark := store.current:
            self._ask("Label", mark.label, lambda text: store.relabel(ids, text), store.usual_labels())

    def comment(self) -> None:
        if mark := self._store.current:
            self._ask("Comment", mark.comment, self._setter("comment"), [])

    def move_to_tier(self) -> None:
        if mark := self._store.current:
            names = [tier.name for tier in self._store.tiers()]
            self._ask("Tier", mark.tier, self._setter("tier"), names)

    def give_to(self, number: int) -> None:
        """Give the selected marks the label of their tier's `number`th lane."""
        store = self._store
        if mark := store.current:
            lanes = [lane.label for lane in self._lanes.lanes.values() if lane.tier == mark.tier]
            labels = [label for label in lanes if label is not None] if mark.recording == store.viewed else []
            labels = labels or store.labels(mark.recording, mark.tier)
            if number <= len(labels):
                store.relabel(store.selected, labels[number - 1])
            else:
                store.noticed.emit(f"“{mark.tier}” has no label number {number} here.")

    def split(self) -> None:
        """With no mark selected, whichever lie under the playhead."""
        store, at = self._store, self._view.playhead
        under = self._marks_in(Span(at, at))
        if parts := store.split(set(under) & set(store.selected) if store.selected else under, at):
            store.select(parts)

    def merge(self) -> None:
        """A single mark is merged with the next one of its tier."""
        store, ids = self._store, list(self._store.selected)
        if len(ids) == 1 and (mark := store.current):
            columns, order = (
                store.contents.columns,
                store.contents.in_order(store.slots(mark.recording, mark.tier)),
            )
            later = order[np.argmax(columns.id[order] == mark.id) + 1 :]
            ids += columns.id[later[columns.status[later] != REJECTED][:1]].tolist()
        if merged := store.merge(ids):
            store.select(merged)

    def nudge(self, start: int, end: int) -> None:
        """Move the selected marks' edges by that many steps: 10 ms, or one frame if frames are shown."""
        store = self._store
        step = frame_length(store.time_format) or NUDGE
        marks = [
            replace(mark, span=self._nudged(mark, start * step, end * step))
            for mark in store.selected_marks()
        ]
        store.change(marks, "Nudge", run=("nudge", tuple(store.selected)))

    def fit_to_selection(self) -> None:
        mark, selection = self._store.current, self._view.selection
        if mark and selection and mark.recording == self._view.name:
            self._store.change([replace(mark, span=selection)], "Fit to Selection")

    def select_marks(self) -> None:
        self._store.select(self._marks_in(self._view.selection or self._view.extent))

    def select_time(self) -> None:
        store, columns = self._store, self._store.contents.columns
        slots = store.contents.select(store.filter(self._view.name), columns.slots(store.selected))
        if len(slots):
            self._view.select(Span(int(columns.start[slots].min()), int(columns.end[slots].max())))

    def _marks_in(self, span: Span) -> list[int]:
        """Those that can be seen and changed."""
        contents, slots = self._store.contents, self._store.slots(self._view.name, within=span)
        closed = [tier.id for tier in contents.tiers.values() if tier.hidden or tier.locked]
        return contents.columns.id[
            contents.in_order(slots[~np.isin(contents.columns.tier[slots], closed)])
        ].tolist()

    def _nudged(self, mark: Annotation, start_by: int, end_by: int) -> Span:
        span, view = mark.span, self._view
        last = (
            max(view.extent.end, span.end)
            if mark.recording == view.name
            else span.end + abs(start_by or end_by)
        )
        first = min(0, span.start)
        if (start_by and end_by) or not span.length:
            return span.shift(min(max(start_by or end_by, first - span.start), last - span.end))
        moved = max(first, span.start + start_by), min(last, span.end + end_by)
        return Span(*moved) if moved[0] < moved[1] else span

    def _setter(self, field: str) -> Callable[[str], object]:
        return partial(self._store.set_text, list(self._store.selected), field)

    def _ask(self, prompt: str, text: str, keep: Callable[[str], object], completions: list[str]) -> None:
        window, mark = self._window, self._store.current
        self._finish_typing()
        at = (mark and self._lanes.position_of(mark)) or window.rect().center() - QPoint(120, 0)
        complete_labels(FloatingEntry(window, at, prompt, text, keep), completions)

    def _finish_typing(self) -> None:
        for entry in self._window.findChildren(FloatingEntry):
            entry.finish(keep=True)

    def _aim_at(self, lane: TierLane) -> None:
        self._store.target = (lane.tier, lane.label or "")
