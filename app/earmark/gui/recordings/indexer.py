"""Indexes the collection in the background, and stands aside while the user waits for another job."""

import os
import threading
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from earmark.model import EarmarkError, Job, Source
from earmark.model.timecode import TimeFormat
from earmark.model.wording import counted

if TYPE_CHECKING:
    from earmark.audio.recording import Recording
    from earmark.gui.window import MainWindow

_CHECK, _RECHECK, _INDEX, _PREPARE = "check indexes", "recheck indexes", "index", "prepare"
_CLOCKS = "read clocks"
_MOST_READ_AHEAD, _MOST_BYTES_READ_AHEAD = 200, 10**9
# Past this share of the cache's cap, one more index would only push out another.
_FULL = 0.95

# A recording's path, track and channel. Unlike a Source, it is cheap to make ten thousand of.
Choice = tuple[str, int, int | None]


@dataclass(frozen=True)
class _Outcome:
    choice: Choice
    recording: "Recording | None" = None
    error: str = ""


def _source(choice: Choice) -> Source:
    return Source(Path(choice[0]), choice[1], choice[2])


def _already_indexed(choices: list[Choice], job: Job) -> list[Choice]:
    from earmark.workflows.recordings import cache_path, current_key

    def has_index(source: Source) -> bool:
        job.check()
        try:
            return bool((key := current_key(source)) and cache_path(source, key, "index").exists())
        except (OSError, EarmarkError):
            return False

    return [choice for choice in choices if has_index(_source(choice))]


def _prepare_search(choices: list[Choice], among: int, job: Job) -> None:
    """Start the helpers, and read and check the indexes. Otherwise the first search would wait for both."""
    from earmark.workflows.batch import apart, helpers
    from earmark.workflows.recordings import cached_recording

    if among >= apart.MANY:
        helpers.hire(wait=True)
    room = _MOST_BYTES_READ_AHEAD
    for choice in choices[:_MOST_READ_AHEAD]:
        job.check()
        if room > 0 and (recording := cached_recording(_source(choice))):
            room -= recording.index_bytes


def _clocks(choices: list[Choice], job: Job) -> dict[str, int]:
    from earmark.workflows.recordings import file_clocks

    return file_clocks(map(_source, choices), job)


def _index(choices: list[Choice], free: threading.Event, job: Job) -> None:
    from earmark.workflows.cache import cache_usage
    from earmark.workflows.recordings import open_recording

    def report(number: int, fraction: float, doing: str) -> None:
        while not free.wait(0.05):
            job.check()
        job.progress((number + fraction) / len(choices), doing)

    usage = cache_usage()
    room = _FULL * usage.cap - usage.size
    for number, choice in enumerate(choices):
        if room <= 0:
            job.on_notice(
                f"The cache is full, so {counted(len(choices) - number, 'recording')} will be indexed only "
                "when needed. File ▸ Cache… raises its limit."
            )
            return
        report(number, 0, "")
        try:
            own = replace(job.without_partials(), on_progress=partial(report, number))
            recording = open_recording(_source(choice), own)
        except EarmarkError as error:
            # Missing files have a message of their own.
            if os.path.exists(choice[0]):
                job.on_skip(type(error)(*error.args))
            job.on_partial(_Outcome(choice, error=str(error)))
        else:
            room -= recording.index_bytes
            job.on_partial(_Outcome(choice, recording))


class Indexer(QObject):
    changed = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._store, self._jobs, self._view = window.marks, window.jobs, window.view
        self.indexed: set[Choice] = set()
        self.errors: dict[str, str] = {}
        self._seen: set[Choice] = set()
        self._clocked: set[Choice] = set()
        self._queue: dict[Choice, None] = {}
        self._free = threading.Event()
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._check_new)
        self._store.recordings_changed.connect(self._soon.start)
        self._store.opened.connect(self.check_all)
        self._store.display_changed.connect(self._read_clocks)
        self._jobs.changed.connect(self._stand_aside)
        self._view.recording_changed.connect(self._note_open)
        self._view.recording_grew.connect(self._note_open)
        window.opener.failed.connect(self._note_error)
        window.cache_shrank.connect(self._recheck)

    def check_all(self) -> None:
        self._seen.clear()
        self._clocked.clear()
        self.errors.clear()
        self._soon.start()

    def _choices(self) -> list[Choice]:
        return [(row.path, row.track, row.channel) for row in self._store.contents.recordings.values()]

    def _check_new(self) -> None:
        choices = self._choices()
        present = set(choices)
        self._seen &= present
        if any(choice not in present for choice in self._queue):
            self._start([choice for choice in self._queue if choice in present])
        if new := [choice for choice in choices if choice not in self._seen]:
            work = partial(_already_indexed, new)
            self._jobs.start(
                _CHECK, "Checking indexes", work, on_done=partial(self._enqueue, new), quiet=True
            )

    def _recheck(self) -> None:
        """What the user dropped from the cache is not indexed again until it is needed."""
        known = list(self.indexed)
        work, done = partial(_already_indexed, known), partial(self._note_checked, known)
        self._jobs.start(_RECHECK, "Checking indexes", work, on_done=done, quiet=True)

    def _note_checked(self, checked: list[Choice], indexed: list[Choice]) -> None:
        self.indexed = self.indexed.difference(checked).union(indexed)
        self.changed.emit()

    def _enqueue(self, checked: list[Choice], indexed: list[Choice]) -> None:
        self._seen.update(checked)
        self._note_checked(checked, indexed)
        # The open recording is indexed by opening it, perhaps since it was checked.
        self._note_open()
        self._read_clocks()
        wanted = [choice for choice in checked if choice not in self.indexed and choice[0] != self._view.name]
        prepare = partial(_prepare_search, indexed, len(self._seen))
        self._jobs.start(_PREPARE, "Preparing to search", prepare, quiet=True)
        if wanted:
            self._start([*self._queue, *wanted])

    def _read_clocks(self) -> None:
        """Of the recordings that were indexed earlier, once times of day are shown."""
        if self._store.time_format is TimeFormat.CLOCK and (new := list(self._seen - self._clocked)):

            def note(clocks: dict[str, int]) -> None:
                self._clocked.update(new)
                self._store.note_clocks(clocks)

            self._jobs.start(_CLOCKS, "Reading clocks", partial(_clocks, new), on_done=note, quiet=True)

    def _start(self, choices: list[Choice]) -> None:
        self._jobs.cancel(_INDEX)
        self._queue = dict.fromkeys(choices)
        if choices:
            self._jobs.start(
                _INDEX,
                f"Indexing {counted(len(self._queue), 'recording')}",
                partial(_index, list(self._queue), self._free),
                on_partial=self._take,
                on_ended=self._queue.clear,
                background=True,
            )

    def _take(self, outcome: _Outcome) -> None:
        self._queue.pop(outcome.choice, None)
        if outcome.recording:
            self.indexed.add(outcome.choice)
            if outcome.recording.clock_start is not None:
                self._store.note_indexed(outcome.recording)
        else:
            self.errors[outcome.choice[0]] = outcome.error
        self.changed.emit()

    def _stand_aside(self) -> None:
        if any(worker.request.key != _INDEX for worker in self._jobs.shown):
            self._free.clear()
        else:
            self._free.set()

    def _note_open(self) -> None:
        if (recording := self._view.recording) and recording.complete:
            self.indexed.add((self._view.name, recording.source.track, recording.source.channel))
            self.errors.pop(self._view.name, None)
            self.changed.emit()

    def _note_error(self, name: str, error: str) -> None:
        self.errors[name] = error
        self.changed.emit()
