"""From what a user has marked, to stretches and clips that a method can learn from."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from earmark.audio.recording import Recording
from earmark.model import SECOND, Annotation, EarmarkError, Jingle, Job, LimitError, Source, Span
from earmark.model.annotation import by_recording, unrejected
from earmark.model.paths import absolute
from earmark.model.speakers import MOST_SPEAKERS, SHORTEST_EXAMPLE, examples_among, is_named, teaching
from earmark.model.tiers import SPEAKERS_TIER
from earmark.model.wording import quoted
from earmark.storage.project import Filter, Project, is_project
from earmark.workflows.exchange.choosing import Marks
from earmark.workflows.exchange.matching import locate_or_only, reassigned
from earmark.workflows.exchange.reading import read_marks
from earmark.workflows.recordings import open_recording
from earmark.workflows.segment.voices import cut_voice


def read_examples(examples: Marks, sources: Sequence[Source], job: Job) -> list[Annotation]:
    """The marks that teach, each with its recording's path. Of turns and other marks, only turns do."""
    if isinstance(examples, str | os.PathLike):
        path = absolute(examples)
        if is_project(path):
            marks, where = (
                _decided(path),
                f"of your own, or accepted, on the {SPEAKERS_TIER} tier of {path.name}",
            )
        else:
            marks, where = read_marks(path, job=job), f"in {path.name}"
    else:
        path, marks, where = Path.cwd() / "examples", list(examples), "among the examples"
    marks = unrejected(marks)
    marks = examples_among(
        [mark for mark in marks if mark.tier.casefold() == SPEAKERS_TIER.casefold()] or marks
    )
    if not marks:
        raise EarmarkError(f"There are no named stretches {where}.")
    if (count := len({mark.label for mark in marks})) > MOST_SPEAKERS:
        raise LimitError(
            f"The examples have {count:,} different labels. The limit is {MOST_SPEAKERS} speakers."
        )
    names, known = {mark.recording for mark in marks}, [str(source.path) for source in sources]
    found = locate_or_only(names, path, known)
    if not found and len(names) == len(known) == 1:
        job.on_notice(
            f"The examples name {quoted(min(names))}. Taking them to lie in {sources[0].path.name}."
        )
        found = dict.fromkeys(names, known[0])
    if missing := names - found.keys():
        problem = f"Cannot tell in which recording the examples for {quoted(min(missing) or path.stem)} lie."
        if not found:
            raise EarmarkError(f"{problem} Put it beside them, or name it among the recordings.")
        job.on_notice(f"{problem} They are left out.")
    return reassigned([mark for mark in marks if mark.recording in found], found)


def named_in(project: Path, sources: Sequence[Source]) -> list[Annotation]:
    """The turns of these recordings to which the project's user has given a real name."""
    paths = {str(source.path) for source in sources}
    return [mark for mark in teaching(_decided(project)) if mark.recording in paths and is_named(mark.label)]


def _decided(path: Path) -> list[Annotation]:
    """The turns that a user made, corrected or accepted."""
    with Project(path) as project:
        return project.contents.find(Filter(tier=SPEAKERS_TIER, decided=True))


def exclusive(marks: Iterable[Annotation], extent: Span) -> dict[str, list[Span]]:
    """Each label's stretches within `extent`, without the moments that it shares with another."""
    stretches: dict[str, list[Span]] = {}
    steps: dict[int, Counter[str]] = defaultdict(Counter)
    for mark in marks:
        stretches.setdefault(mark.label, [])
        span = mark.span.crop(extent)
        steps[span.start][mark.label] += 1
        steps[span.end][mark.label] -= 1
    active: Counter[str] = Counter()
    for start, end in pairwise(sorted(steps)):
        active += steps[start]
        if len(active) == 1:
            own = stretches[min(active)]
            own.append(Span(own.pop().start if own and own[-1].end == start else start, end))
    return stretches


def usable(marks: Sequence[Annotation], recording: Recording, job: Job) -> dict[str, list[Span]]:
    """As `exclusive`, without the labels that have too little left. If all have, that is an error."""
    stretches, problems = exclusive(marks, recording.span), []
    for name, spans in list(stretches.items()):
        if (length := sum(span.length for span in spans)) < SHORTEST_EXAMPLE:
            del stretches[name]
            own = [mark.span for mark in marks if mark.label == name]
            cause = "is too short"
            if sum(span.length for span in own) >= SHORTEST_EXAMPLE:
                inside = sum(span.overlap(recording.span) for span in own) >= SHORTEST_EXAMPLE
                cause = (
                    "overlaps another example" if inside else f"lies past the end of {recording.path.name}"
                )
            problems.append(
                f"The example of {quoted(name)} {cause}: it has {length / SECOND:.1f} s to learn from, "
                "where 1 s is the least and 10 s is good."
            )
    if problems and not stretches:
        raise EarmarkError(problems[0])
    for problem in problems:
        job.on_notice(f"{problem} It is left out.")
    return stretches


def voices_to_carry(examples: Sequence[Annotation], sources: Sequence[Source], job: Job) -> list[Jingle]:
    """Clips of the examples that other recordings than their own are to be searched for."""
    known = {str(source.path): source for source in sources}
    clips: dict[str, Jingle] = {}
    for path, marks in by_recording(examples).items():
        # "Speaker 1" of one recording is not that of the next.
        if known.keys() - {path} and any(is_named(mark.label) and mark.label not in clips for mark in marks):
            quiet = replace(job, on_notice=lambda _: None) if path in known else job
            try:
                recording = open_recording(known.get(path, Source(Path(path))), job.without_partials())
                for name, spans in usable(marks, recording, quiet).items():
                    if is_named(name) and name not in clips:
                        clips[name] = cut_voice(recording, spans, name)
            except EarmarkError as error:
                if path not in known and len(marks) == len(examples):
                    raise
                job.on_notice(
                    f"The voices named in {Path(path).name} cannot be looked for elsewhere. {error}"
                )
    return list(clips.values())
