"""Applies a model to files, to marks, or along recordings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from earmark.analysis.recognition.clip import Clip
from earmark.analysis.recognition.detection import detect_events
from earmark.analysis.recognition.recogniser import Recogniser, Verdict
from earmark.analysis.threads import spread
from earmark.audio.recording import Recording
from earmark.model import Annotation, EarmarkError, Job, Source, Span, Status, UsageError
from earmark.model.recognition import ORIGIN, THRESHOLD, UNKNOWN, hinted
from earmark.model.tiers import SOUNDS_TIER
from earmark.workflows.batch.each import each_source
from earmark.workflows.recognition.hearing import (
    Inaudible,
    file_pieces,
    mark_pieces,
    stretches,
    whole_file,
)
from earmark.workflows.recordings import open_recording

RUNNER_UP_COLUMNS = ("second", "second_score", "third", "third_score")
_FILES_AT_ONCE, _BATCH = 256, 8


class _Heard(NamedTuple):
    """A file's mark, which is finished unless its clip is still `waiting` to be judged."""

    mark: Annotation
    waiting: list[Clip]


@dataclass(frozen=True)
class Judge:
    """A model, and how to apply it. Each recording's marks also go to `job.on_partial`."""

    model: Recogniser
    hint: str | None = None
    closed: bool = False

    def __post_init__(self) -> None:
        hinted(self.model.classes, self.hint)

    def files(self, sources: Sequence[Source], job: Job) -> list[Annotation]:
        """Short clips are read a good many at a time, and then judged in batches, which is quicker."""
        marks: list[Annotation] = []
        for first in range(0, len(sources), _FILES_AT_ONCE):
            stop = min(first + _FILES_AT_ONCE, len(sources))
            reading = job.part(first / len(sources), stop / len(sources)).without_partials()
            try:
                heard = each_source(sources[first:stop], self._hear, job=reading)
            except EarmarkError as error:
                # None of these could be read. That ends the job only if it is so of all the files.
                if isinstance(error, UsageError) or (stop == len(sources) and not marks):
                    raise
                job.on_skip(error)
                continue
            batches = [heard[place : place + _BATCH] for place in range(0, len(heard), _BATCH)]
            for mark in chain(*spread(partial(self._judge_batch, job=job), batches)):
                marks.append(mark)
                job.on_partial([mark])
        return marks

    def marks(self, marks: Mapping[Source, Sequence[Annotation]], job: Job) -> list[Annotation]:
        """New marks on the same spans. A mark's own label is kept in `details`, as `was`."""

        def judge_marks(source: Source, own_job: Job) -> list[Annotation]:
            recording, named = open_recording(source, own_job.part(0, 0.5)), []
            for done, mark in enumerate(marks[source]):
                own_job.progress(0.5 + done / len(marks[source]) / 2, source.path.name)
                try:
                    named.append(self._named(mark, self.verdict(recording, mark)))
                except Inaudible as error:
                    named.append(self._unheard(mark, error, job))
            return named

        return [mark for own in each_source(list(marks), judge_marks, job=job) for mark in own]

    def verdict(self, recording: Recording, mark: Annotation) -> Verdict:
        return self._verdict(mark_pieces(recording, mark, self.model.method))

    def detect(
        self, sources: Sequence[Source], job: Job, *, within: Span | None = None, threshold: float = THRESHOLD
    ) -> list[tuple[str, list[Annotation]]]:
        """Each recording's name and marks, so that one without any is heard of too."""

        def detect_in(source: Source, own_job: Job) -> tuple[str, list[Annotation]]:
            recording = open_recording(source, own_job.part(0, 0.3))
            return str(recording.path), self._events(recording, within, threshold, own_job.part(0.3, 1))

        return each_source(sources, detect_in, job=job)

    def _hear(self, source: Source, job: Job) -> _Heard:
        span, clip = whole_file(source, self.model.method, job)
        mark = Annotation(str(source.path), span)
        try:
            pieces = file_pieces(clip, source)
        except Inaudible as error:
            return _Heard(self._unheard(mark, error, job), [])
        # A long clip is a batch by itself, and too large to keep waiting.
        return (
            _Heard(mark, pieces) if len(pieces) == 1 else _Heard(self._named(mark, self._verdict(pieces)), [])
        )

    def _judge_batch(self, batch: Sequence[_Heard], job: Job) -> list[Annotation]:
        job.check()
        clips = [clip for _, waiting in batch for clip in waiting]
        if not clips:
            return [mark for mark, _ in batch]
        descriptions = [[each] for each in self.model.classifier.describe(clips)]
        peaks = [[clip.peak] for clip in clips]
        verdicts = iter(self.model.verdicts(descriptions, peaks, hint=self.hint, closed=self.closed))
        return [self._named(mark, next(verdicts)) if waiting else mark for mark, waiting in batch]

    def _events(
        self, recording: Recording, within: Span | None, threshold: float, job: Job
    ) -> list[Annotation]:
        def read(span: Span) -> Clip:
            (clip,) = stretches(recording, [span], self.model.method)
            return clip

        extent = (within or recording.span).crop(recording.span)
        events = detect_events(
            self.model, recording.mel, read, within=extent, hint=self.hint, threshold=threshold, job=job
        )
        name = str(recording.path)
        return [Annotation(name, e.span, e.label, SOUNDS_TIER, e.score, origin=self._origin) for e in events]

    @property
    def _origin(self) -> str:
        return f"{ORIGIN} {self.model.method}" + (f" hint={self.hint}" if self.hint else "")

    def _verdict(self, clips: list[Clip]) -> Verdict:
        descriptions, peaks = self.model.classifier.describe(clips), [clip.peak for clip in clips]
        return self.model.verdict(descriptions, peaks, hint=self.hint, closed=self.closed)

    def _named(self, mark: Annotation, verdict: Verdict) -> Annotation:
        cells: list[float | str] = []
        for label, score in verdict.runners_up[:2]:
            cells += [label, round(score, 4)]
        details = dict(zip(RUNNER_UP_COLUMNS, cells, strict=False))
        return self._proposal(mark, verdict.label, verdict.score, details)

    def _unheard(self, mark: Annotation, why: Inaudible, job: Job) -> Annotation:
        job.on_notice(str(why))
        return replace(self._proposal(mark, UNKNOWN, 1.0, {}), comment="Silent or too short")

    def _proposal(
        self, mark: Annotation, label: str, score: float, details: dict[str, float | str]
    ) -> Annotation:
        details = details | ({"was": mark.label} if mark.label else {})
        return Annotation(
            mark.recording, mark.span, label, SOUNDS_TIER, score, Status.PROPOSED, self._origin, "", details
        )
