"""What the docked matrix shows, kept in step with the open recording, the selection and the marks."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from earmark.model import Annotation, EarmarkError, Job, Source, Span
from earmark.model.axis import Kind, TimeWriter
from earmark.model.similarity import MatrixSettings
from earmark.model.tiers import NOTES_TIER
from earmark.model.timecode import format_time

if TYPE_CHECKING:
    from earmark.gui.store.marks import MarkStore
    from earmark.gui.window import MainWindow
    from earmark.workflows.similarity.comparison import Comparison
    from earmark.workflows.similarity.matrix import Matrix

JOB = "similarity.matrix"
_SETTLE_MS = 200
_REMEMBERED = ("measure", "order", "n_best")


class Subject(Enum):
    RECORDING = "This recording"
    SELECTION = "The selection"
    AGAINST = "This and another recording"
    TIER = "A tier, in this recording"
    COLLECTION = "A tier, in all recordings"
    FOLDER = "A folder of clips"

    @property
    def kind(self) -> Kind:
        if self is Subject.FOLDER:
            return "clips"
        return "marks" if self in (Subject.TIER, Subject.COLLECTION) else "steps"


@dataclass(frozen=True)
class Choice:
    """`tier` holds the members, or else their labels. `other` is the folder or the second recording."""

    subject: Subject = Subject.RECORDING
    tier: str = NOTES_TIER
    step: int | None = None
    other: Source | None = None
    settings: MatrixSettings = MatrixSettings()  # noqa: RUF009


@dataclass(frozen=True)
class _Sounds:
    """All that the costly part of a matrix depends on."""

    kind: Kind
    sources: tuple[Source, ...]
    against: tuple[Source, ...] = ()
    span: Span | None = None
    step: int | None = None
    places: tuple[tuple[str, Span, int], ...] = ()
    content: str = ""


class MatrixState(QObject):
    """Works only while `active`. With no `matrix`, `message` says why."""

    changed = Signal()
    choice_changed = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.choice = Choice(settings=_remembered(window.settings))
        self.matrix: Matrix | None = None
        self.message = ""
        self.active = False
        self._window = window
        self._sounds: _Sounds | None = None
        self._comparison: Comparison | None = None
        self._arrangement: tuple[object, ...] = ()
        # What to say in place of a matrix if the running job ends now.
        self._outcome: str | None = None
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(self.refresh)
        window.view.recording_changed.connect(self.refresh)
        window.view.recording_grew.connect(self.refresh)
        window.view.selection_changed.connect(self._refresh_soon)
        window.marks.marks_changed.connect(self._refresh_soon)
        window.marks.recordings_changed.connect(self._refresh_soon)
        window.marks.opened.connect(self.restart)

    @property
    def ready(self) -> bool:
        """Whether `matrix` is the whole answer to the present choice."""
        return self.matrix is not None and not self._window.jobs.running(JOB)

    def choose(self, choice: Choice) -> None:
        self.choice = choice
        for name in _REMEMBERED:
            self._window.settings.setValue(f"similarity/{name}", getattr(choice.settings, name))
        self.choice_changed.emit()
        self.refresh()

    def choose_measure(self, measure: str) -> None:
        self.choose(replace(self.choice, settings=replace(self.choice.settings, measure=measure)))

    def set_active(self, active: bool) -> None:
        self.active = active
        if not active and self._window.jobs.running(JOB):
            self._clear("")
        self.refresh()

    def restart(self) -> None:
        self._clear("")
        self.refresh()

    def refresh(self) -> None:
        """Do only as much again as the changes call for."""
        self._settle.stop()
        if not self.active:
            return
        marks = self._marks()
        sounds = self._wanted(marks)
        if isinstance(sounds, str):
            self._clear(sounds)
            return
        arrangement = (self.choice.settings, [(mark.recording, mark.span, mark.label) for mark in marks])
        if sounds == self._sounds and arrangement == self._arrangement:
            return
        if sounds != self._sounds or not self._comparison:
            self._sounds, self._comparison = sounds, None
            self._show(None, "Comparing…")
        self._arrangement = arrangement
        self._window.jobs.start(
            JOB,
            "Similarity matrix",
            _work(sounds, self._comparison, marks, self.choice.settings),
            on_partial=self._show,
            on_done=self._finish,
            on_failed=self._fail,
            on_ended=self._end,
        )
        self._outcome = "Stopped. Choose Analyse ▸ Similarity Matrix to start again."

    def _refresh_soon(self) -> None:
        if self.active:
            self._settle.start()

    def _marks(self) -> list[Annotation]:
        subject, view = self.choice.subject, self._window.view
        own = subject in (Subject.RECORDING, Subject.SELECTION, Subject.TIER)
        return self._window.marks.marks(view.name if own else None, self.choice.tier, rejected=False)

    def _wanted(self, marks: list[Annotation]) -> _Sounds | str:
        choice, view = self.choice, self._window.view
        subject = choice.subject
        if subject is Subject.FOLDER:
            return _Sounds("clips", (choice.other,)) if choice.other else "Choose a folder of clips."
        if subject is Subject.COLLECTION:
            named = {mark.recording for mark in marks}
            sources = tuple(entry.source for entry in self._window.marks.recordings() if entry.name in named)
            return self._of_marks(sources, marks, "")
        if not view.recording:
            return "Open a recording to see which parts of it sound alike."
        if not view.recording.complete:
            return "The matrix comes once the recording is indexed."
        source = view.recording.source
        if subject is Subject.TIER:
            return self._of_marks((source,), marks, view.recording.key)
        steps = _Sounds("steps", (source,), step=choice.step, content=view.recording.key)
        if subject is Subject.AGAINST:
            return replace(steps, against=(choice.other,)) if choice.other else "Choose the other recording."
        if subject is Subject.SELECTION:
            # A click that clears the selection leaves its matrix.
            kept = self._sounds.span if self._sounds and self._sounds.sources == (source,) else None
            span = view.selection or kept
            return replace(steps, span=span) if span else "Drag over part of the recording."
        return steps

    def _of_marks(self, sources: tuple[Source, ...], marks: list[Annotation], content: str) -> _Sounds | str:
        if len(marks) < 2:
            return (
                f"A matrix needs two marks or more, and “{self.choice.tier}” has {len(marks) or 'none'} here."
            )
        return _Sounds(
            "marks", sources, places=tuple((m.recording, m.span, m.id) for m in marks), content=content
        )

    def _clear(self, message: str) -> None:
        self._outcome = None
        self._window.jobs.cancel(JOB)
        self._sounds = self._comparison = None
        self._show(None, message)

    def _show(self, matrix: "Matrix | None", message: str = "") -> None:
        self.matrix, self.message = matrix, message
        self.changed.emit()

    def _finish(self, result: "tuple[Comparison, Matrix]") -> None:
        self._comparison, self.matrix = result
        self._outcome = None

    def _fail(self, error: Exception) -> None:
        self._outcome = str(error)
        if not isinstance(error, EarmarkError):
            self._window.jobs.failed.emit(error)

    def _end(self) -> None:
        """A sketch, or the matrix of an earlier choice, must not pass for the result."""
        self._show(self.matrix if self._outcome is None else None, self._outcome or "")


def time_writer(store: "MarkStore", matrix: "Matrix") -> TimeWriter:
    """In the user's time format as it is now, so that a job can use it too."""
    names, style = {mark.recording for mark in matrix.rows + matrix.columns}, store.time_format
    clocks = {name: store.clock_start(name) for name in names}
    return lambda tick, name, decimals: format_time(tick, style, clocks[name], decimals=decimals)


def _remembered(settings: QSettings) -> MatrixSettings:
    measure, order, n_best = (str(settings.value(f"similarity/{name}")) for name in _REMEMBERED)
    try:
        return MatrixSettings(measure, order, int(n_best))
    except ValueError:  # Nothing is remembered yet, or the file was edited.
        return MatrixSettings()


def _work(
    sounds: _Sounds, known: "Comparison | None", marks: list[Annotation], settings: MatrixSettings
) -> "Callable[[Job], tuple[Comparison, Matrix]]":
    def work(job: Job) -> "tuple[Comparison, Matrix]":
        from earmark.audio.files import find_sources
        from earmark.workflows.similarity.request import Request

        def arranged(comparison: "Comparison") -> "Matrix":
            return comparison.with_labels(marks).matrix(settings, job.part(1, 1)).pictured()

        comparison = known
        if comparison is None:
            sources = find_sources(sounds.sources[0].path) if sounds.kind == "clips" else sounds.sources
            members = marks if sounds.kind == "marks" else []
            request = Request(sounds.kind, sources, sounds.against, sounds.span, sounds.step, members)
            comparison = request.run(replace(job, on_partial=lambda sketch: job.on_partial(arranged(sketch))))
        return comparison, arranged(comparison)

    return work
