"""The ΔBIC lane: how alike each place in the open recording is to the query."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from earmark.gui.search.finder import Finder
from earmark.gui.switch import Switch
from earmark.gui.timeline.score import Curve, ScoreLane
from earmark.model import EarmarkError, Jingle, Job, Span, ticks
from earmark.model.tiers import JINGLES_TIER

if TYPE_CHECKING:
    from earmark.audio.recording import Recording
    from earmark.gui.window import MainWindow

_KEY = "curve"


def _curves(recording: "Recording", name: str, query: Jingle | Span, method: str, job: Job) -> list[Curve]:
    from earmark.workflows.search.curve import bic_curve

    try:
        curve = bic_curve(recording, query, method=method, job=job)
    except EarmarkError:  # A jingle that is no use as a query has no curve. Searching for it says why.
        return []
    # Each value is drawn at the middle of its window, so that peaks stand over their hits.
    return [Curve(curve.values, ticks(query.length_seconds / 2), curve.grid.hop, name)]


class BicCurve(QObject):
    """It shows the last query, or the jingle of the hit that is selected."""

    def __init__(self, window: "MainWindow", finder: Finder) -> None:
        super().__init__(window)
        self._window, self._store, self._finder = window, window.marks, finder
        self.wanted = Switch(window.settings, "search/curve", True, self._draw)
        self._name = ""
        self._query: Jingle | Span | None = None
        self.lane = ScoreLane(window.view, window.theme, "ΔBIC", height=76)
        window.timeline.add_lane(self.lane, order=30)
        finder.found.connect(self._set_query)
        window.view.recording_changed.connect(self._follow_recording)
        window.view.recording_grew.connect(self._draw)
        self._store.selection_changed.connect(self._follow_selected_hit)
        self._store.jingles_changed.connect(self._follow_library)
        self._store.undone.connect(self._follow_undo)
        self._store.about_to_close.connect(partial(self._set_query, "", None))

    def _set_query(self, name: str, query: Jingle | Span | None) -> None:
        self._name, self._query = name, query
        self._draw()

    def _follow_recording(self) -> None:
        self._set_query(self._name, None if isinstance(self._query, Span) else self._query)
        # An empty lane holds the place, so that the others do not jump during a review.
        self.lane.setVisible(bool(self.wanted) and self._query is not None)

    def _follow_selected_hit(self) -> None:
        hit = self._store.current
        if (
            hit
            and hit.tier == JINGLES_TIER
            and hit.label != self._name
            and (jingle := self._store.jingle(hit.label))
        ):
            self._set_query(hit.label, jingle)

    def _follow_library(self) -> None:
        """The query may have been renamed, removed, or its search undone."""
        if not isinstance(self._query, Jingle) or self._store.jingle(self._name):
            return
        samples = self._query.samples.tobytes()
        renamed = next(
            (row.name for row in self._store.contents.jingles.values() if row.samples == samples), ""
        )
        self._set_query(renamed, self._query if renamed else None)

    def _follow_undo(self) -> None:
        if self._query and not self._store.count(tier=JINGLES_TIER, label=self._name, shown=False):
            self._set_query("", None)

    def _draw(self) -> None:
        jobs, recording = self._window.jobs, self._window.view.recording
        if self.wanted and self._query and recording and recording.complete:
            work = partial(_curves, recording, self._name, self._query, self._finder.method)
            show = partial(self.lane.set_curves, threshold=0.0)
            jobs.start(_KEY, "Measuring ΔBIC", work, on_done=show, quiet=True, tied=True)
        else:
            jobs.cancel(_KEY)
            self.lane.clear()
