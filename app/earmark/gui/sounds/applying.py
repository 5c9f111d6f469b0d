"""Applies the model to the selection, a tier, clips or whole recordings."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from earmark.gui.sounds.state import APPLY_KEY, SELECTION_KEY, SoundsState
from earmark.model import Annotation, Job, Source, Status
from earmark.model.recognition import UNKNOWN
from earmark.model.tiers import SOUNDS_TIER
from earmark.model.wording import counted

if TYPE_CHECKING:
    from earmark.analysis.recognition.recogniser import Recogniser, Verdict
    from earmark.gui.window import MainWindow
    from earmark.workflows.recognition.judge import Judge

Work = Callable[["Judge", Job], object]


def _with_judge(model: "Recogniser", hint: str | None, work: Work, job: Job) -> object:
    from earmark.workflows.recognition.judge import Judge

    return work(Judge(model, hint), job)


class Applying(QObject):
    """`verdict` is on the present selection, or None."""

    verdict_changed = Signal()

    def __init__(self, window: "MainWindow", state: SoundsState) -> None:
        super().__init__(window)
        self.verdict: Verdict | None = None
        self._window, self._state = window, state
        for signal in (window.view.selection_changed, window.view.recording_changed, state.changed):
            signal.connect(self.drop_verdict)

    def classify_selection(self) -> None:
        view = self._window.view
        source, span = view.source, view.selection
        if source and span:

            def work(judge: "Judge", job: Job) -> "Verdict":
                from earmark.workflows.recordings import open_recording

                return judge.verdict(open_recording(source, job), Annotation(str(source.path), span))

            self._start(SELECTION_KEY, "Classifying the selection", work, self._show_verdict)

    def label_selection(self, label: str, score: float | None = None) -> None:
        view = self._window.view
        if view.selection:
            mark = Annotation(view.name, view.selection, label, SOUNDS_TIER, score, Status.ACCEPTED)
            if self._window.marks.add([mark], "Add Example", skip_existing=True):
                total = self._window.marks.count(tier=SOUNDS_TIER, label=label, status=Status.ACCEPTED)
                self._window.messages.info(f"“{label}” has {counted(total, 'example')} on “{SOUNDS_TIER}”.")

    def classify_tier(self, tier: str) -> None:
        marks = self._state.marks_on(tier)
        self._start(
            APPLY_KEY, f"Classifying “{tier}”", lambda judge, job: judge.marks(marks, job), self._list
        )

    def classify_clips(self) -> None:
        if folder := self._window.chooser.choose_folder("Classify the Clips in a Folder"):

            def work(judge: "Judge", job: Job) -> list[Annotation]:
                from earmark.audio.files import find_sources

                return judge.files(find_sources(folder), job)

            self._start(APPLY_KEY, f"Classifying {folder.name}", work, self._list)

    def detect(self, sources: list[Source]) -> None:
        threshold, run = self._state.threshold, object()
        by_name = {str(source.path): source for source in sources}

        def work(judge: "Judge", job: Job) -> list[Annotation]:
            return [mark for _, marks in judge.detect(sources, job, threshold=threshold) for mark in marks]

        def propose(result: tuple[str, list[Annotation]]) -> None:
            if self._window.marks.has(by_name[result[0]]):
                self._window.marks.propose(
                    result[1], tier=SOUNDS_TIER, recordings=result[:1], what="Detect Sounds", run=run
                )

        def report(marks: list[Annotation]) -> None:
            self._window.messages.info(f"Found {counted(len(marks), 'sound')} of the model's classes.")

        self._start(APPLY_KEY, "Detecting sounds", work, report, propose)

    def drop_verdict(self) -> None:
        self._window.jobs.cancel(SELECTION_KEY)
        if self.verdict:
            self._show_verdict(None)

    def _start(
        self,
        key: str,
        title: str,
        work: Work,
        on_done: Callable[..., object],
        on_partial: Callable[..., object] | None = None,
    ) -> None:
        if model := self._state.model:
            job = partial(_with_judge, model, self._state.hint, work)
            self._window.jobs.start(key, title, job, on_done=on_done, on_partial=on_partial)

    def _show_verdict(self, verdict: "Verdict | None") -> None:
        self.verdict = verdict
        self.verdict_changed.emit()

    def _list(self, marks: list[Annotation]) -> None:
        """They replace only the proposals in their own places, and so leave what was detected elsewhere."""
        store, places = self._window.marks, {(mark.recording, mark.span) for mark in marks}
        recordings = {recording for recording, _ in places}
        others = [
            mark
            for mark in store.marks(tier=SOUNDS_TIER, decided=False, shown=False)
            if mark.recording in recordings and (mark.recording, mark.span) not in places
        ]
        if store.propose([*others, *marks], tier=SOUNDS_TIER, recordings=(), what="Classify"):
            unknown = sum(mark.label == UNKNOWN for mark in marks)
            self._window.messages.info(f"Classified {counted(len(marks), 'clip')}: {unknown:,} unknown.")
