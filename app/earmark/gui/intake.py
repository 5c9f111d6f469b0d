"""Sorts the paths that the user chooses, drops or names into recordings and other kinds of file."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from earmark.model import EarmarkError, Job, Source
from earmark.model.ordering import naturally_sorted

_TRIED = 10
_SLICE = 250


@dataclass(frozen=True)
class Handler:
    """`accepts` and `load` run in a worker, and `open` gets the path or what `load` made of it.

    A handler that loads goes before the recordings, and the others after them.
    """

    accepts: Callable[[Path], bool]
    open: Callable[[Any], object]
    load: Callable[[Path], object] | None


@dataclass
class Intake:
    """`given` are the files and folders that `sources` come from."""

    given: list[Path] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    others: list[tuple[Handler, Any]] = field(default_factory=list)
    first_readable: Source | None = None

    @property
    def is_one_file(self) -> bool:
        return len(self.sources) == 1 and self.given == [self.sources[0].path]


def sort_paths(
    paths: list[Path], handlers: Sequence[Handler], track: int, channel: int | None, job: Job
) -> Intake:
    intake = Intake()
    for path in paths:
        job.check()
        try:
            if handler := next(
                (each for each in handlers if os.path.isfile(path) and each.accepts(path)), None
            ):
                intake.others.append((handler, handler.load(path) if handler.load else path))
            else:
                intake.given.append(path)
        except EarmarkError as error:
            job.on_skip(error)
    if intake.given:
        from earmark.audio.files import find_sources

        try:
            intake.sources = find_sources(intake.given, track=track, channel=channel, order=naturally_sorted)
        except EarmarkError as error:
            job.on_skip(error)
    if not intake.is_one_file:
        intake.first_readable = next(filter(_is_readable, intake.sources[:_TRIED]), None)
    return intake


def _is_readable(source: Source) -> bool:
    from earmark.audio.container import list_tracks

    try:
        return bool(list_tracks(source.path))
    except EarmarkError:
        return False


def in_slices(sources: list[Source], job: Job) -> None:
    """Post them a few at a time, because adding thousands to the project at once would freeze the window."""
    for first in range(0, len(sources), _SLICE):
        job.on_partial(sources[first : first + _SLICE])
