"""What a matrix compares: whole clips, marks, or equal steps."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from earmark.analysis.features.indexed import MFCC_GRID
from earmark.analysis.similarity.pieces import piece_moments
from earmark.audio.recording import Recording
from earmark.model import SECOND, Annotation, EarmarkError, Job, LimitError, Source, Span, seconds
from earmark.model.annotation import by_recording
from earmark.model.axis import Kind
from earmark.model.similarity import MOST_MEMBERS
from earmark.workflows.batch.each import each_source
from earmark.workflows.recordings import cached_recording, open_recording

# The step grows with the sound's length, so that a day makes no larger a matrix than an hour.
_MOST_DEFAULT_STEPS = 4000
_ROUND_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
_SHORT, _SHORT_STEP = 20 * SECOND, SECOND // 4


@dataclass(frozen=True, eq=False)
class Members:
    """Marks by recording and time. `moments` gives the stack for a slice of them."""

    kind: Kind
    marks: list[Annotation]
    moments: Callable[[slice, Job], np.ndarray]

    def every(self, stride: int) -> "Members":
        """An evenly spread sample."""
        first = min(stride, len(self.marks)) // 2
        return Members(
            self.kind, self.marks[first::stride], lambda _, job: self.moments(slice(first, None, stride), job)
        )


def clips(sources: Sequence[Source], job: Job, span: Span | None = None) -> Members:
    """Each file whole, or its `span`. Its label is its folder's name."""
    check_size(len(sources), "clips", "Compare fewer at a time.")

    def whole(recording: Recording) -> list[tuple[Annotation, np.ndarray]]:
        mark = Annotation(str(recording.path), _within(recording, span), recording.path.parent.name)
        return [(mark, _moments(recording, mark))]

    # Short indexed clips are all interpreter time, which a second thread would only fight over.
    quick = {}
    for source in sources if span is None else ():
        job.check()
        if (recording := cached_recording(source)) and 0 < recording.span.length < _SHORT:
            quick[source] = whole(recording)
    if len(quick) == len(sources):
        return _described("clips", list(quick.values()))

    def describe(source: Source, job: Job) -> list[tuple[Annotation, np.ndarray]]:
        return quick.get(source) or whole(open_recording(source, job))

    return _described("clips", each_source(sources, describe, job=job.without_partials()))


def marked(marks: Iterable[Annotation], sources: Sequence[Source], job: Job) -> Members:
    """The marks that lie on `sources`."""
    on = by_recording(marks)
    sources = [source for source in sources if str(source.path) in on]
    check_size(sum(len(on[str(source.path)]) for source in sources), "marks", "Compare fewer at a time.")

    def describe(source: Source, job: Job) -> list[tuple[Annotation, np.ndarray]]:
        recording = open_recording(source, job)
        return [(mark, _moments(recording, mark)) for mark in on_sound(on[str(source.path)], recording, job)]

    return _described("marks", each_source(sources, describe, job=job.without_partials()))


def extents(sources: Sequence[Source], span: Span | None, job: Job) -> list[tuple[Source, Span]]:
    """How much of each recording there is to step through. This indexes them."""
    check_size(len(sources), "recordings", "Compare fewer at a time.")
    return each_source(
        sources,
        lambda source, job: (source, _within(open_recording(source, job), span)),
        job=job.without_partials(),
    )


def default_step(*sides: Sequence[tuple[Source, Span]]) -> int:
    """A second, or whatever round step keeps a short or a long sound's matrix at a useful size."""
    lengths = [sum(span.length for _, span in side) for side in sides]
    if min(lengths) < _SHORT and max(lengths) <= _SHORT_STEP * _MOST_DEFAULT_STEPS:
        return _SHORT_STEP
    fitting = (step for step in _ROUND_STEPS if max(lengths) <= step * SECOND * _MOST_DEFAULT_STEPS)
    return SECOND * next(fitting, _ROUND_STEPS[-1])


def steps(parts: Sequence[tuple[Source, Span]], step: int) -> Members:
    """A remainder of under half a step is left out."""
    counts = [max(1, (span.length + step // 2) // step) for _, span in parts]
    check_size(sum(counts), f"steps of {seconds(step):g} s", "Take a longer step or a shorter span.")
    marks = []
    for (source, span), count in zip(parts, counts, strict=True):
        name = str(source.path)
        starts = range(span.start, span.start + count * step, step)
        marks += [Annotation(name, Span(start, min(start + step, span.end))) for start in starts]
    return pieces(marks, [source for source, _ in parts])


def labelled(marks: Sequence[Annotation], labels: Iterable[Annotation]) -> list[Annotation]:
    """Steps, each with the label that covers at least half of it."""
    on, result = by_recording(labels), []
    for name, own in by_recording(marks).items():
        found = _covering([mark.span for mark in own], on.get(name, []))
        result += [Annotation(name, mark.span, label) for mark, label in zip(own, found, strict=True)]
    return result


def pieces(marks: list[Annotation], sources: Sequence[Source]) -> Members:
    """Steps of recordings that are known to open. Their sound is read only when asked for."""
    named = {str(source.path): source for source in sources}

    def moments(which: slice, job: Job) -> np.ndarray:
        wanted = marks[which]
        stack: list[np.ndarray] = []
        for name, own in by_recording(wanted).items():
            recording = open_recording(named[name], job.without_partials())
            doing = f"Describing {recording.path.name}"
            for mark in own:
                job.progress(len(stack) / len(wanted), doing)
                stack.append(_moments(recording, mark))
        return np.stack(stack)

    return Members("steps", marks, moments)


def on_sound(marks: Sequence[Annotation], recording: Recording, job: Job) -> Iterable[Annotation]:
    """The marks that begin before the recording ends."""
    end = recording.span.end
    if beyond := sum(mark.span.start > end for mark in marks):
        job.on_notice(f"{beyond} of the marks on {recording.path.name} lie after its end, and were left out.")
    for mark in marks:
        job.check()
        if mark.span.start <= end:
            yield mark


def check_size(count: int, what: str, advice: str) -> None:
    if count > MOST_MEMBERS:
        raise LimitError(
            f"{count:,} {what} are too many: a matrix has at most {MOST_MEMBERS:,} a side. {advice}"
        )


def _moments(recording: Recording, mark: Annotation) -> np.ndarray:
    return piece_moments(recording.mfcc, MFCC_GRID.frames(mark.span))


def _described(kind: Kind, results: list[list[tuple[Annotation, np.ndarray]]]) -> Members:
    found = [pair for result in results for pair in result]
    if not found:
        raise EarmarkError(f"There are no {kind} to compare.")
    stack = np.stack([stats for _, stats in found])
    return Members(kind, [mark for mark, _ in found], lambda which, _: stack[which])


def _within(recording: Recording, span: Span | None) -> Span:
    part = span.crop(recording.span) if span else recording.span
    if not part.length:
        raise EarmarkError(
            f"The span holds none of {recording.path}, which lasts {recording.span.end_seconds:.3f} s."
        )
    return part


def _covering(spans: Sequence[Span], marks: Sequence[Annotation]) -> list[str]:
    starts, ends = [span.start for span in spans], [span.end for span in spans]
    cover: dict[int, Counter[str]] = defaultdict(Counter)
    # Of labels that cover a step equally, the one that was given last is counted first, and wins.
    for mark in sorted(marks, key=lambda mark: -mark.id):
        for number in range(bisect_right(ends, mark.span.start), bisect_left(starts, mark.span.end)):
            cover[number][mark.label] += mark.span.overlap(spans[number])
    labels = [""] * len(spans)
    for number, lengths in cover.items():
        label = max(lengths, key=lambda label: min(lengths[label], spans[number].length))
        labels[number] = label if 2 * lengths[label] >= spans[number].length else ""
    return labels
