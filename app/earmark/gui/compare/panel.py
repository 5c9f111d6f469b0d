"""The compare dock, which follows the selected hit."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from earmark.gui.compare.strips import Strips
from earmark.gui.playback.pieces import Excerpt
from earmark.gui.table.model import STATUS_NAMES
from earmark.gui.widgets import column, described, label, panel, row
from earmark.model import Annotation, EarmarkError, Jingle, Job, Source, Span, ticks

if TYPE_CHECKING:
    from earmark.gui.compare.feature import HitComparer
    from earmark.gui.window import MainWindow
    from earmark.workflows.search.alignment import Alignment

_KEY = "compare"


def _align(hit: Annotation, jingle: Jingle, source: Source, job: Job) -> "Alignment":
    from earmark.workflows.search.alignment import align

    return align(hit, jingle, source, job)


class ComparePanel(QWidget):
    def __init__(self, window: "MainWindow", comparer: "HitComparer") -> None:
        super().__init__()
        self._window, self._comparer, self._store = window, comparer, window.marks
        self._shown: tuple[Annotation, Jingle] | None = None
        self.caption = label(wrap=False)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.strips = described(
            Strips(window.theme),
            "Query and hit",
            "The query above the hit, aligned and at the hit's speed. Dashed lines are the hit's edges.",
        )
        button = window.commands.button
        top = row(
            button("compare.play", "Play Both", primary=True),
            button("compare.query", "Query"),
            button("compare.hit", "Hit"),
            self.caption,
        )
        top.setStretch(3, 1)
        top.insertSpacing(3, 6)
        self.setLayout(column(panel(top, self.strips)))
        for signal in (self._store.selection_changed, self._store.marks_changed, self._store.jingles_changed):
            signal.connect(self._follow)
        window.player.moved.connect(self._move_playhead)
        window.player.changed.connect(self._sound_changed)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if not self.isVisible():
            return
        try:
            hit, jingle = self._comparer.pair()
        except EarmarkError as error:
            self._window.jobs.cancel(_KEY)
            self._fail(error)
            return
        self.caption.setText(self._describe(hit))
        if self._shown and _place(*self._shown) == _place(hit, jingle):
            return
        self._shown = hit, jingle
        self.strips.set_alignment(None, hit.span)
        self._window.jobs.start(
            _KEY,
            "Comparing",
            partial(_align, hit, jingle, self._window.opener.source_of(hit.recording)),
            on_done=lambda alignment: self.strips.set_alignment(alignment, hit.span),
            on_failed=self._fail,
            quiet=True,
        )

    def _fail(self, error: Exception) -> None:
        self._shown = None
        self.strips.set_alignment(None, Span(0, 0))
        self.caption.setText(str(error))
        if not isinstance(error, EarmarkError):
            raise error

    def _describe(self, hit: Annotation) -> str:
        start = self._store.format_time(hit.span.start, hit.recording)
        facts = [f"{hit.label} at {start}", STATUS_NAMES[hit.status].lower()]
        if hit.score is not None:
            facts.append(f"score {hit.score:.2f}")
        if isinstance(speed := hit.details.get("speed"), float) and abs(speed - 1) >= 0.002:
            facts.append(f"{abs(speed - 1):.1%} {'fast' if speed > 1 else 'slow'}")
        return "  ·  ".join(facts)

    def _sound_changed(self) -> None:
        self._comparer.pieces = []
        self.strips.set_playhead(None)

    def _move_playhead(self) -> None:
        position, pieces, alignment = (
            self._window.player.position,
            self._comparer.pieces,
            self.strips.alignment,
        )
        piece = pieces[position[0]] if position and position[0] < len(pieces) else None
        if position and alignment and isinstance(piece, Jingle):
            span = alignment.query.span
            self.strips.set_playhead(
                (0, span.start + position[1] * span.length // ticks(piece.length_seconds))
            )
        else:
            self.strips.set_playhead((1, position[1]) if position and isinstance(piece, Excerpt) else None)


def _place(hit: Annotation, jingle: Jingle) -> object:
    """What the picture depends on. Accepting a hit does not redraw it."""
    return (
        hit.recording,
        hit.span,
        hit.details,
        jingle.name,
        len(jingle.samples),
        jingle.samples[::97].tobytes(),
    )
