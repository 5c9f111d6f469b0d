"""The one object through which every panel reads and edits marks, tiers, jingles and recordings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TypedDict, Unpack

import numpy as np
from PySide6.QtCore import QObject, Signal

from earmark.gui.store.collection import Collection
from earmark.gui.store.colours import Colours
from earmark.gui.theme import DARK
from earmark.model import Annotation, Jingle, Span, Status, Tier, timecode
from earmark.model.tiers import NOTES_TIER, SPEAKERS_TIER
from earmark.model.timecode import TimeFormat
from earmark.storage.project import Filter, Rule
from earmark.storage.project.contents import as_tier
from earmark.storage.project.draft import Draft
from earmark.storage.project.edits import kept as kept_edits
from earmark.storage.project.edits import marks as edits
from earmark.storage.project.edits import rerun
from earmark.storage.project.edits import tiers as tier_edits
from earmark.storage.project.parcel import Parcel

_TIME_FORMATS = {style.value: style for style in TimeFormat}
_MOST_OFFERED = 2000
_VERBS = {Status.ACCEPTED: "Accept", Status.REJECTED: "Reject", Status.PROPOSED: "Reopen"}


class Wanted(TypedDict, total=False):
    """`decided`: what the user made, edited, accepted or rejected. `shown=False` includes the near misses."""

    label: str | None
    status: Status | None
    within: Span | None
    decided: bool | None
    rejected: bool | None
    min_score: float | None
    shown: bool


class MarkStore(Collection):
    """On its own it holds an empty project in memory. For the GUI thread only.

    `viewed` names the recording on the timeline, `target` is the tier and label that a new mark gets, and
    `palette` holds the theme's colours for marks.
    """

    selection_changed = Signal()
    viewed_changed = Signal()
    reveal_requested = Signal(object, bool)
    menu_requested = Signal(object)
    results_withheld = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.selected: list[int] = []
        self.viewed = ""
        self.target = (NOTES_TIER, "")
        self.palette = DARK.categories
        self._colours = Colours(self)
        self.marks_changed.connect(self._prune_selection)

    @contextmanager
    def step(self, what: str) -> Iterator[None]:
        with self._colours.provisional(), super().step(what):
            yield

    def filter(
        self, recording: str | None = None, tier: str | None = None, **wanted: Unpack[Wanted]
    ) -> Filter:
        floors = self.project.floors if wanted.pop("shown", True) else {}
        return Filter(recording, tier, floors=floors, **wanted)  # type: ignore[misc]

    def slots(
        self, recording: str | None = None, tier: str | None = None, **wanted: Unpack[Wanted]
    ) -> np.ndarray:
        """Where the matching marks are in `contents.columns`, until the next edit."""
        return self.contents.select(self.filter(recording, tier, **wanted))

    def marks(
        self, recording: str | None = None, tier: str | None = None, **wanted: Unpack[Wanted]
    ) -> list[Annotation]:
        """By recording, then by time."""
        return self.contents.find(self.filter(recording, tier, **wanted))

    def count(self, recording: str | None = None, tier: str | None = None, **wanted: Unpack[Wanted]) -> int:
        return len(self.slots(recording, tier, **wanted))

    def scores(
        self, recording: str | None = None, tier: str | None = None, **wanted: Unpack[Wanted]
    ) -> np.ndarray:
        scores = self.contents.columns.score[self.slots(recording, tier, **wanted)]
        return scores[~np.isnan(scores)]

    def labels(
        self, recording: str | None = None, tier: str | None = None, **wanted: Unpack[Wanted]
    ) -> list[str]:
        return self.contents.labels(self.slots(recording, tier, **wanted))

    def usual_labels(self, tier: str | None = None) -> list[str]:
        """Those to offer in a list. In a transcript every mark has its own, which would be too many."""
        return self.contents.labels(self.slots(tier=tier), _MOST_OFFERED)

    def counts(self, tier: str | None = None) -> dict[str, int]:
        """Each recording's shown marks that are not rejected."""
        return self.contents.counts(self.filter(tier=tier, rejected=False))

    def mark(self, mark_id: int) -> Annotation | None:
        return next(iter(self.contents.annotations(self.contents.rows_of([mark_id]))), None)

    def add(
        self, marks: Iterable[Annotation] | Parcel, what: str = "Add Marks", *, skip_existing: bool = False
    ) -> list[int]:
        """The user's own or imported marks. Returns their ids."""
        made = self.edit(what, lambda draft: edits.add(draft, marks, skip_existing=skip_existing))
        return made[0] if made else []

    def change(self, marks: Iterable[Annotation], what: str, *, pin: bool = True, run: object = None) -> bool:
        """Marks are matched by id. With `pin`, later runs leave them alone."""
        return bool(self.edit(what, lambda draft: edits.change(draft, marks, pin=pin), run))

    def set_status(self, ids: Iterable[int], status: Status) -> bool:
        return bool(self.edit(_VERBS[status], lambda draft: edits.set_status(draft, ids, status)))

    def relabel(self, ids: Iterable[int], label: str, *, pin: bool = True) -> bool:
        return bool(self.edit("Relabel", lambda draft: edits.set_text(draft, ids, "label", label, pin=pin)))

    def set_text(self, ids: Iterable[int], field: str, text: str) -> bool:
        """`field` is "label", "comment" or "tier"."""
        return bool(
            self.edit(f"Change {field.title()}", lambda draft: edits.set_text(draft, ids, field, text))
        )

    def remove(self, ids: Iterable[int], *, remember: bool = True) -> bool:
        """With `remember`, later runs do not bring deleted results back."""
        remove = partial(edits.remove, ids=ids, remember=remember, floors=self.project.floors)
        return bool(self.edit("Delete Marks", remove))

    def forget_deleted(self) -> bool:
        return bool(self.edit("Let Deleted Results Return", edits.forget_dismissed))

    def split(self, ids: Iterable[int], at: int) -> list[int]:
        """Returns the ids of the second parts."""
        made = self.edit("Split", lambda draft: edits.split(draft, ids, at))
        return made[0] if made else []

    def merge(self, ids: Iterable[int]) -> list[int]:
        made = self.edit("Merge", lambda draft: edits.merge(draft, ids))
        return made[0] if made else []

    def propose(
        self,
        marks: Sequence[Annotation],
        *,
        tier: str,
        recordings: Iterable[str],
        labels: Iterable[str] | None = None,
        rule: Rule | None = None,
        what: str = "Find",
        run: object = None,
        jingles: Sequence[Jingle] = (),
    ) -> bool:
        """Replace the untouched proposals on `tier` in `recordings`, or only those of `labels`, by a run's.

        Consecutive calls with the same `run` are undone together. The same edit saves `jingles`.
        """

        def make(draft: Draft) -> rerun.Outcome:
            kept_edits.put_jingles(draft, jingles)
            return rerun.propose(draft, marks, tier=tier, recordings=recordings, labels=labels, rule=rule)

        return self.take_results(what, make, run)

    def take_results(self, what: str, make: Callable[[Draft], rerun.Outcome], run: object = None) -> bool:
        made = self.edit(what, make, run, wait=False)
        if made and made[0].deleted:
            self.results_withheld.emit()
        return bool(made)

    def tiers(self) -> list[Tier]:
        return list(map(as_tier, self.contents.tier_rows()))

    def tier(self, name: str) -> Tier | None:
        row = self.contents.tier(name)
        return as_tier(row) if row else None

    def add_tier(self, tier: Tier) -> bool:
        return bool(self.edit("Add Tier", lambda draft: tier_edits.add_tier(draft, tier)))

    def change_tier(self, name: str, tier: Tier) -> bool:
        if tier.name != name and self.tier(name) and not self.tier(tier.name):
            self.set_floor(tier.name, self.floor(name))
            self.set_lane_per_label(tier.name, self.lane_per_label(name))
            self._colours.copy(name, tier.name)
        return bool(self.edit("Change Tier", lambda draft: tier_edits.change_tier(draft, name, tier)))

    def move_tier(self, name: str, index: int) -> bool:
        return bool(self.edit("Move Tier", lambda draft: tier_edits.move_tier(draft, name, index)))

    def remove_tier(self, name: str) -> bool:
        return bool(self.edit("Delete Tier", lambda draft: tier_edits.remove_tier(draft, name)))

    def colour(self, tier: str, label: str | None = None) -> str:
        """As drawn: the tier's own colour if it has one, and otherwise one for each label."""
        row = self.contents.tier(tier)
        if row and row.colour and (label is None or not self.lane_per_label(tier)):
            return row.colour
        return self.palette[self._colours.number(tier, label) % len(self.palette)]

    @property
    def time_format(self) -> TimeFormat:
        return _TIME_FORMATS.get(str(self.view("time_format")), TimeFormat.HMS)

    def set_time_format(self, style: TimeFormat) -> None:
        self.set_view("time_format", style.value)
        self.display_changed.emit()

    def format_time(self, ticks: int, recording: str) -> str:
        return timecode.format_time(ticks, self.time_format, self.clock_start(recording))

    def parse_time(self, text: str, recording: str) -> int:
        return timecode.parse_time(text, self.time_format, self.clock_start(recording))

    def floor(self, tier: str) -> float | None:
        return self.project.floors.get(tier)

    def set_floor(self, tier: str, score: float | None) -> None:
        """Hide the tier's untouched proposals under `score`: from tables, lanes, counts and exports."""
        if score != self.floor(tier):
            floors = {**self.project.floors, tier: score}
            self.set_view(
                "floors", {name: float(floor) for name, floor in floors.items() if floor is not None}
            )
            self.display_changed.emit()
            self._announce_marks(None)

    def lane_per_label(self, tier: str) -> bool:
        return bool(self.view(f"lanes/{tier}", tier.startswith(SPEAKERS_TIER)))

    def set_lane_per_label(self, tier: str, wanted: bool) -> None:
        self.set_view(f"lanes/{tier}", wanted)
        self.display_changed.emit()

    @property
    def current(self) -> Annotation | None:
        """The mark that was selected last."""
        return self.mark(self.selected[-1]) if self.selected else None

    def selected_marks(self) -> list[Annotation]:
        return self.contents.annotations(self.contents.rows_of(self.selected))

    def select(self, ids: Iterable[int]) -> None:
        columns = self.contents.columns
        selected = columns.id[columns.slots(ids)].tolist()
        if selected != self.selected:
            self.selected = selected
            self.selection_changed.emit()

    def reveal(self, mark: Annotation, play: bool = False) -> None:
        """Select a mark, open its recording and scroll to it."""
        self.select([mark.id])
        self.reveal_requested.emit(mark, play)

    def set_viewed(self, recording: str) -> None:
        self.viewed = recording
        self.viewed_changed.emit()

    def _prune_selection(self) -> None:
        """A key must never act on a mark that is gone or hidden."""
        if self.selected:
            columns = self.contents.columns
            shown = self.contents.select(self.filter(), columns.slots(self.selected))
            if len(shown) < len(self.selected):
                self.select(columns.id[shown])

    def _opening(self) -> None:
        super()._opening()
        self._colours = Colours(self)
        self.target = (NOTES_TIER, "")
        self.select([])
