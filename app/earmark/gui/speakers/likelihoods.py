"""The lanes that show why a run came out as it did."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, QTimer

from earmark.analysis.speakers.turns import Segmentation, sign_turns
from earmark.gui.speakers.strips import Strip, StripLane
from earmark.gui.switch import Switch
from earmark.gui.timeline.score import Curve, ScoreLane
from earmark.model import Job
from earmark.model.tiers import SPEAKERS_TIER

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow
    from earmark.workflows.segment.plan import Result

_JOB = "speakers.likelihoods"
# The share of the turns that a run must have made, for its curves to show. Examples cut some short.
_LEAST_SHARE = 0.25


class Likelihoods(QObject):
    """Curves belong to the turns that they explain, so they follow a new name, an undo and a reopening."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._store = window, window.marks
        self.wanted = Switch(window.settings, "speakers/likelihoods", True, self._follow_turns)
        self.curves = ScoreLane(window.view, window.theme, "Likelihood")
        self.unsmoothed = StripLane(window.view, window.theme, "Unsmoothed")
        self._why = Segmentation()
        self._share = 0.0
        self._shown: object = None
        # A run's turns arrive just before its curves, which then need not be read.
        self._recalling = QTimer(self, singleShot=True, interval=0)
        self._recalling.timeout.connect(self._recall)
        window.timeline.add_lane(self.curves, order=35)
        window.timeline.add_lane(self.unsmoothed, order=36)
        self._store.marks_changed.connect(self._follow_turns)
        for signal in (self._store.viewed_changed, window.view.recording_changed, window.theme.changed):
            signal.connect(self._start_over)

    def take(self, result: "Result") -> None:
        """Straight from a run, which serves even if the cache could not keep it."""
        if result.recording == self._window.view.name:
            self._stop_recalling()
            self._adopt(result.why)

    def _witnesses(self, *, decided: bool | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The slots and signatures of those of the open recording's turns that have a score."""
        columns, slots = (
            self._store.contents.columns,
            self._store.slots(self._store.viewed, SPEAKERS_TIER, decided=decided),
        )
        slots = slots[np.abs(columns.score[slots]) <= 1]
        return slots, sign_turns(columns.start[slots], columns.score[slots])

    def _latest(self) -> np.ndarray:
        """The signatures of the proposed turns, if any are left, since decided ones outlive their run."""
        proposed = self._witnesses(decided=False)[1]
        return proposed if len(proposed) else self._witnesses()[1]

    def _start_over(self) -> None:
        self._shown = None
        if not self._why.share_of(self._latest()):
            self._why, self._share = Segmentation(), 0.0
        self._follow_turns()

    def _follow_turns(self) -> None:
        self._stop_recalling()
        recording, latest = self._window.view.recording, self._latest()
        share = self._why.share_of(latest)
        self._show(self._names() if self.wanted and recording and share >= _LEAST_SHARE else {})
        if self.wanted and len(latest) and share <= 0.9 * self._share:
            self._recalling.start()

    def _stop_recalling(self) -> None:
        self._recalling.stop()
        self._window.jobs.cancel(_JOB)

    def _recall(self) -> None:
        recording, latest = self._window.view.recording, self._latest()
        if not recording:
            return

        def work(_: Job) -> Segmentation | None:
            from earmark.workflows.segment.explanations import recall_explanation

            return recall_explanation(recording, latest)

        self._window.jobs.start(_JOB, "Reading likelihoods", work, on_done=self._adopt, quiet=True, tied=True)

    def _adopt(self, why: Segmentation | None) -> None:
        self._why, self._shown = why or self._why, None
        self._share = self._why.share_of(self._latest())
        self._show(self._names() if self.wanted and self._share >= _LEAST_SHARE else {})

    def _names(self) -> dict[str, str]:
        """What each of the run's speakers is now called: the name that most of their turns have."""
        columns, (slots, signatures) = self._store.contents.columns, self._witnesses()
        _, then, now = np.intersect1d(self._why.signatures, signatures, return_indices=True)
        votes: dict[str, Counter[int]] = defaultdict(Counter)
        for turn, label in zip(then.tolist(), columns.label[slots[now]].tolist(), strict=True):
            votes[self._why.turns[turn].name][label] += 1
        present = set(self._store.labels(self._store.viewed, SPEAKERS_TIER))
        return {
            name: columns.labels[votes[name].most_common(1)[0][0]] if name in votes else name
            for name in self._why.likelihoods
            if name in votes or name in present
        }

    def _show(self, names: dict[str, str]) -> None:
        colours = {name: self._store.colour(SPEAKERS_TIER, label) for name, label in names.items()}
        if (names, colours) == self._shown:
            return
        self._shown = names, colours
        why, curves, strips = self._why, [], []
        for name, label in names.items():
            curves.append(Curve(why.likelihoods[name], why.grid.hop // 2, why.grid.hop, label, colours[name]))
            if spans := [turn.span for turn in why.unsmoothed if turn.name == name]:
                strips.append(Strip.of(0, label, colours[name], spans))
        self.curves.set_curves(curves, threshold=0)
        self.unsmoothed.set_strips(strips)
