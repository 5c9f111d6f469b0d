"""Labelled examples, from folders of clips or from marks, and what a method learns of each."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Self

from earmark.analysis.recognition.clip import Clip
from earmark.analysis.recognition.recogniser import MOST_PIECES, Piece, check_classes, classifier_for
from earmark.audio.files import find_sources
from earmark.model import Annotation, EarmarkError, Job, LimitError, Source, Status, UsageError
from earmark.model.paths import Paths, listed
from earmark.model.recognition import ORIGIN, UNKNOWN, Method
from earmark.workflows.batch.each import each_source
from earmark.workflows.exchange.choosing import Marks
from earmark.workflows.recognition.hearing import (
    Inaudible,
    file_pieces,
    mark_pieces,
    marks_by_source,
    whole_file,
)
from earmark.workflows.recognition.models import is_class_name
from earmark.workflows.recordings import open_recording

MOST_EXAMPLES = 10_000


class Example(NamedTuple):
    mark: Annotation
    pieces: list[Piece]


@dataclass(frozen=True)
class Examples:
    """Whole `files` with their labels, and labelled `marks` on recordings. `empty` classes have neither."""

    files: Mapping[Source, str] = field(default_factory=dict)
    marks: Mapping[Source, Sequence[Annotation]] = field(default_factory=dict)
    empty: Sequence[str] = ()

    @classmethod
    def find(
        cls, paths: Paths, marks: Marks | None, *, tier: str | None, track: int, channel: int | None, job: Job
    ) -> Self:
        """The `marks` on the recordings in `paths` or, without marks, the clips in a folder of classes."""
        if marks is not None:
            return cls.marked(marks_by_source(marks, paths, tier=tier, track=track, channel=channel, job=job))
        given = listed(paths)
        if len(given) != 1 or tier is not None:
            raise UsageError(
                "Give one folder that holds a folder for each class, or recordings and their marks."
            )
        return cls.in_folder(given[0], track=track, channel=channel, job=job)

    @classmethod
    def in_folder(cls, folder: Path, *, track: int = 1, channel: int | None = None, job: Job) -> Self:
        if not os.path.isdir(folder):
            raise EarmarkError(
                f"{folder} is not a folder. Training takes a folder with a folder for each class."
            )
        sources = find_sources(folder, track=track, channel=channel)
        files = {s: s.path.parent.relative_to(folder).as_posix() for s in sources if s.path.parent != folder}
        if not files:
            raise EarmarkError(
                f"{folder} has clips, but no classes. Put each class's clips in a folder of its own."
            )
        for source in sources:
            if source not in files:
                job.on_skip(EarmarkError(f"{source.path} is in no class's folder."))
        return cls(
            {s: _class_name(label) for s, label in files.items()}, empty=_empty_folders(folder, sources)
        )

    @classmethod
    def marked(cls, marks: Mapping[Source, Sequence[Annotation]]) -> Self:
        """Marks without a label teach nothing, nor do a model's own proposals until they are accepted."""

        def teaches(mark: Annotation) -> bool:
            guessed = mark.origin.startswith(ORIGIN) and mark.status == Status.PROPOSED
            return bool(mark.label.strip(" /")) and not guessed

        spellings: dict[str, str] = {}

        def respelt(mark: Annotation) -> Annotation:
            """Labels that differ only in letter case are one class."""
            name = _class_name(mark.label)
            return replace(mark, label=spellings.setdefault(name.casefold(), name))

        labelled = {source: [respelt(mark) for mark in own if teaches(mark)] for source, own in marks.items()}
        return cls(marks={source: own for source, own in labelled.items() if own})

    def study(self, method: Method, job: Job, *, fewest: int) -> list[Example]:
        """Those that cannot be read or heard go to `job.on_skip`. Each class must keep `fewest` pieces."""
        labels = [*self.files.values(), *(mark.label for own in self.marks.values() for mark in own)]
        if len(labels) > MOST_EXAMPLES:
            raise LimitError(f"There are {len(labels):,} examples. The limit is {MOST_EXAMPLES:,}.")
        if self.empty:
            job.on_notice(f"There are no clips in {', '.join(f'“{name}”' for name in self.empty)}.")
        counts = Counter(labels)
        check_classes(counts, fewest=1)

        def pieces(label: str, clips: list[Clip]) -> list[Piece]:
            study = classifier_for(method).study
            return [Piece(label, study(clip), clip.span.length_seconds, clip.peak) for clip in clips]

        def most(label: str) -> int:
            """Long examples share out their class's part of what a model holds."""
            return max(1, MOST_PIECES // len(counts) // counts[label])

        def study_source(source: Source, own_job: Job) -> list[Example]:
            if label := self.files.get(source):
                span, clip = whole_file(source, method, own_job)
                clips = file_pieces(clip, source, most=most(label))
                return [Example(Annotation(str(source.path), span, label), pieces(label, clips))]
            recording, studied = open_recording(source, own_job), []
            for mark in sorted(self.marks[source], key=lambda mark: mark.span):
                job.check()
                try:
                    clips = mark_pieces(recording, mark, method, most=most(mark.label))
                    studied.append(Example(mark, pieces(mark.label, clips)))
                except Inaudible as error:
                    job.on_skip(error)
            return studied

        results = each_source([*self.files, *self.marks], study_source, job=job.without_partials())
        examples = [example for own in results for example in own]
        kept = Counter(piece.label for example in examples for piece in example.pieces)
        check_classes({label: kept[label] for label in counts}, fewest=fewest)
        return examples


def _class_name(label: str) -> str:
    name = "/".join(part.strip() for part in label.split("/") if part.strip())
    if not is_class_name(name):
        raise EarmarkError(f"“{label:.80}” cannot name a class: it is blank, too long or nested too deeply.")
    return UNKNOWN if name.casefold() == UNKNOWN else name


def _empty_folders(folder: Path, sources: Sequence[Source]) -> list[str]:
    """The folders without clips that lie beside a class."""
    used = {parent for source in sources for parent in source.path.parents if parent.is_relative_to(folder)}
    groups = {path.parent for path in used if path != folder}
    others = [
        path for group in groups for path in group.glob("[!.]*/") if os.path.isdir(path) and path not in used
    ]
    return sorted(path.relative_to(folder).as_posix() for path in others)
