"""Compares two tiers of turns in the open recording, and shows where they differ."""

from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from earmark.gui.exchange import choose_import
from earmark.gui.speakers.strips import Strip, StripLane
from earmark.gui.theme import Colours
from earmark.model import SECOND, Annotation, Job, Span, Status, Tier
from earmark.model.tiers import SPEAKERS_TIER
from earmark.model.wording import first_free

if TYPE_CHECKING:
    from earmark.analysis.metrics.diarization import Comparison
    from earmark.gui.window import MainWindow

REFERENCE = f"{SPEAKERS_TIER} (reference)"
# Each kind of error has a pattern as well as a colour.
ERRORS = {
    "confused": ("bad", Qt.BrushStyle.SolidPattern),
    "missed": ("warning", Qt.BrushStyle.Dense3Pattern),
    "false alarm": ("accent", Qt.BrushStyle.DiagCrossPattern),
}
_JOB = "speakers.compare"
# A shorter error is not worth listening to.
_AUDIBLE = SECOND // 10


class Comparer(QObject):
    """It works, and its lane shows, only while it is `active`."""

    changed = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._store = window, window.marks
        self.active = self._awaits_reference = False
        self.reference, self.result, self.collar = "", SPEAKERS_TIER, 0.25
        self.outcome: Comparison | None = None
        self.lane = StripLane(window.view, window.theme, "Comparison", ("Reference", "Errors", "Result"))
        window.timeline.add_lane(self.lane, order=45)
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._compare)
        for signal in (self._store.marks_changed, self._store.tiers_changed, window.theme.changed):
            signal.connect(self.update)
        self._store.viewed_changed.connect(self._start_over)

    def tiers(self) -> list[str]:
        """Those with marks in the open recording."""
        return [tier.name for tier in self._store.tiers() if self._store.count(self._store.viewed, tier.name)]

    def set_active(self, active: bool) -> None:
        self.active = active
        self._start_over()

    def update(self) -> None:
        if self.active:
            self._window.jobs.cancel(_JOB)
            self._timer.start()

    def import_reference(self) -> None:
        self._add_hidden(REFERENCE)
        self._awaits_reference = True
        choose_import(self._window, REFERENCE)

    def keep_run(self) -> None:
        """Copy the turns as they are to a tier of their own, which no run changes."""
        store, used, turns = self._store, self.tiers(), self._turns(SPEAKERS_TIER)
        name = first_free(f"{SPEAKERS_TIER} (run {{}})", used)

        def work(_: Job) -> list[Annotation]:
            return [replace(turn, tier=name, status=Status.ACCEPTED) for turn in turns]

        def done(copies: list[Annotation]) -> None:
            with store.step("Keep This Run"):
                self._add_hidden(name)
                kept = store.add(copies)
            if kept:
                self._window.messages.info(
                    f"Kept these turns on the tier {name}, to compare with the next run."
                )

        self._window.jobs.start("speakers.keep_run", "Keeping this run", work, on_done=done, tied=True)

    def next_error(self) -> None:
        if not self.outcome or not self.outcome.errors:
            return
        view, errors = self._window.view, self.outcome.errors
        errors = [error for error in errors if error[0].length >= _AUDIBLE] or errors
        after = view.selection.end if view.selection else view.playhead
        span, kind = next((error for error in errors if error[0].start >= after), errors[0])
        self._window.go_to(view.name, span, select=True, play=True)
        self._window.messages.info(f"{kind.capitalize()}: {span.length / SECOND:.2f} s.")

    def _add_hidden(self, tier: str) -> None:
        """The comparison's own lane shows it. The tier manager can give it lanes, for editing."""
        if not self._store.tier(tier):
            self._store.add_tier(Tier(tier, hidden=True))

    def _turns(self, tier: str) -> list[Annotation]:
        return self._store.marks(self._store.viewed, tier, rejected=False)

    def _start_over(self) -> None:
        self._window.jobs.cancel(_JOB)
        self._show(None, [])
        self.update()

    def _compare(self) -> None:
        tiers = self.tiers() if self.active else []
        others = [tier for tier in tiers if tier.startswith(SPEAKERS_TIER) and tier != self.result]
        if self._awaits_reference and REFERENCE in tiers:
            self.reference, self._awaits_reference = REFERENCE, False
        if self.reference not in tiers:
            self.reference = REFERENCE if REFERENCE in others else others[-1] if others else ""
        if self.result not in tiers:
            self.result = SPEAKERS_TIER
        if not self.reference or self.result not in tiers:
            self._show(None, [])
            return
        reference, result, collar = self._turns(self.reference), self._turns(self.result), self.collar
        colours = {label: self._store.colour(self.result, label) for label in {turn.label for turn in result}}
        palette = self._window.theme.colours

        def work(_: Job) -> tuple["Comparison", list[Strip]]:
            from earmark.workflows.evaluate import compare

            outcome = compare(reference, result, collar=collar)
            return outcome, _strips(outcome, reference, result, colours, palette)

        self._window.jobs.start(
            _JOB, "Comparing", work, on_done=lambda found: self._show(*found), quiet=True, tied=True
        )

    def _show(self, outcome: "Comparison | None", strips: list[Strip]) -> None:
        self.outcome = outcome
        self.lane.set_strips(strips)
        self.changed.emit()


def _strips(
    outcome: "Comparison",
    reference: list[Annotation],
    result: list[Annotation],
    colours: dict[str, str],
    palette: Colours,
) -> list[Strip]:
    """`colours` are of the result's speakers. A reference speaker has that of the one paired with them."""
    spans: dict[tuple[int, str], list[Span]] = defaultdict(list)
    for row, marks in ((0, reference), (2, result)):
        for mark in marks:
            spans[row, mark.label].append(mark.span)
    paired = {true: colours[found] for found, true in outcome.pairing.items()}
    strips = [
        Strip.of(row, label, colours[label] if row else paired.get(label, palette.muted), own)
        for (row, label), own in spans.items()
    ]
    for kind, (colour, pattern) in reversed(ERRORS.items()):
        errors = [span for span, other in outcome.errors if other == kind]
        strips.append(Strip.of(1, "", getattr(palette, colour), errors, pattern))
    return strips
