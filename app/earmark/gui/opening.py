"""Opens whatever the user chooses, drops or names, and keeps the open recording in step with the project."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from earmark.gui.intake import Handler, Intake, in_slices, sort_paths
from earmark.gui.recent import MOST_RECENT
from earmark.model import EarmarkError, Job, Source
from earmark.model.paths import PathLike, absolute
from earmark.model.wording import counted
from earmark.storage.project.edits import recordings as recording_edits

if TYPE_CHECKING:
    from earmark.audio.recording import Recording
    from earmark.gui.window import MainWindow

OPEN_KEY = "open"


@dataclass
class _Opening:
    source: Source
    needs: int
    then: Callable[[], object] | None
    # Whether it was in the project when it was asked for. If not, it joins once it has opened.
    listed: bool
    shown: bool = False


def _open(source: Source, job: Job) -> "Recording":
    from earmark.workflows.recordings import open_recording

    return open_recording(source, job)


class Opener(QObject):
    # With the path of each recording that the user opens by itself, as opposed to moving through the list.
    opened_file = Signal(object)
    failed = Signal(object, str)

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._store, self._recent = window.marks, window.recent
        self._view, self._jobs, self._messages = window.view, window.jobs, window.messages
        self._handlers: list[Handler] = []
        self._opening: _Opening | None = None
        self._requests = 0
        self._store.relinked.connect(self._follow_relink)
        self._store.recordings_changed.connect(self._follow_project)
        self._store.opened.connect(self.close_recording)

    def add_handler(
        self,
        accepts: Callable[[Path], bool],
        open: Callable[[Any], object],
        *,
        load: Callable[[Path], object] | None = None,
    ) -> None:
        """Let another kind of file come by drop, from the command line and from the recent files."""
        self._handlers.append(Handler(accepts, open, load))

    def source_of(self, name: str) -> Source:
        entry = self._store.recording(name)
        return entry.source if entry else Source(Path(name))

    def open_paths(self, paths: Iterable[PathLike], *, track: int = 1, channel: int | None = None) -> None:
        """Recordings and folders join the collection. Other files go to their handlers."""
        if given := list(map(absolute, paths)):
            self._requests += 1
            self._jobs.start(
                f"sort {self._requests}",
                f"Opening {given[0].name}" if len(given) == 1 else "Looking for recordings",
                partial(sort_paths, given, self._handlers, track, channel),
                on_done=partial(self._take_in, self._requests),
            )

    def show(self, source: Source, *, then: Callable[[], object] | None = None, needs: int = 0) -> None:
        """Open a recording, and call `then` once it is drawn as far as tick `needs`."""
        recording = self._view.recording
        if self._opening and self._opening.source == source:
            self._opening.then, self._opening.needs = then, needs
            if self._opening.shown and recording:
                self._take(recording)
            return
        self._jobs.cancel(OPEN_KEY)
        self._opening = _Opening(source, needs, then, self._listed(source))
        self._jobs.start(
            OPEN_KEY,
            f"Opening {source.path.name}",
            partial(_open, source),
            on_partial=self._take,
            on_done=self._take,
            on_failed=partial(self._fail, source),
            on_ended=self._end,
        )

    def visit(self, name: str, then: Callable[[], object] | None = None, needs: int = 0) -> None:
        """Like `show`, for a recording of the project, and at once if that is the open one."""
        if self._view.name == name and self._view.recording and self._view.recording.complete:
            self._jobs.cancel(OPEN_KEY)
            if then:
                then()
        else:
            self.show(self.source_of(name), then=then, needs=needs)

    def close_recording(self) -> None:
        self._jobs.cancel(OPEN_KEY)
        if self._view.recording:
            self._view.set_recording(None)

    def _listed(self, source: Source) -> bool:
        entry = self._store.recording(str(source.path))
        return entry is not None and entry.source == source

    def _keeping_choice(self, source: Source) -> Source:
        """A recording that is opened again keeps its track and channel, unless others are asked for."""
        return self.source_of(str(source.path)) if source == Source(source.path) else source

    def _take_in(self, request: int, intake: Intake) -> None:
        self._hand_over(intake, first=True)
        if intake.is_one_file and request == self._requests:
            self.show(self._keeping_choice(intake.sources[0]), then=partial(self._announce_file, intake))
            return
        self._jobs.start(
            f"add {request}",
            "Adding recordings",
            partial(in_slices, intake.sources),
            on_partial=partial(self._add, request, intake.first_readable),
            on_done=lambda _: self._announce_many(intake),
        )

    def _add(self, request: int, shown: Source | None, sources: list[Source]) -> None:
        """All the slices of a request are one step to undo."""
        sources = list(map(self._keeping_choice, sources))
        self._store.edit(
            "Add Recordings",
            lambda draft: recording_edits.add_recordings(draft, sources),
            ("add", request),
            wait=False,
        )
        if not self._view.recording and not self._opening and request == self._requests:
            self.show(self._keeping_choice(shown) if shown else sources[0])

    def _announce_many(self, intake: Intake) -> None:
        if intake.sources and self._store.recording(str(intake.sources[-1].path)):
            added = f"Added {counted(len(intake.sources), 'recording')}."
            self._store.when_saved(partial(self._messages.info, added))
            for path in intake.given[:MOST_RECENT][::-1]:
                self._recent.add(path)
        self._hand_over(intake, first=False)

    def _hand_over(self, intake: Intake, *, first: bool) -> None:
        for handler, given in intake.others:
            try:
                if bool(handler.load) == first:
                    handler.open(given)
            except EarmarkError as error:
                self._messages.report(error)

    def _announce_file(self, intake: Intake) -> None:
        self._recent.add(intake.given[0])
        self.opened_file.emit(intake.given[0])
        self._hand_over(intake, first=False)

    def _take(self, recording: "Recording") -> None:
        opening, view = self._opening, self._view
        assert opening is not None
        if not opening.shown:
            # Only now does it join the project, so a file that cannot be opened leaves no trace.
            if not self._listed(recording.source):
                self._store.add_recordings([recording.source])
            opening.shown = True
            old = view.recording
            if old and recording.complete and (old.source, old.key) == (recording.source, recording.key):
                view.grow(recording)
            else:
                view.set_recording(recording)
        else:
            view.grow(recording)
        if recording.complete:
            self._store.note_indexed(recording)
        if opening.then and (recording.complete or recording.span.end >= opening.needs):
            then, opening.then = opening.then, None
            then()

    def _fail(self, source: Source, error: Exception) -> None:
        self._messages.report(error)
        self.failed.emit(str(source.path), str(error))

    def _end(self) -> None:
        if self._jobs.running(OPEN_KEY):  # A callback has already asked for another.
            return
        self._opening = None
        if self._view.recording and not self._view.recording.complete:
            self._view.set_recording(None)

    def _follow_relink(self, old: str, new: str) -> None:
        if old == self._view.name:
            self.show(self.source_of(new))

    def _follow_project(self) -> None:
        """Removing the open recording closes it, and undoing a choice of track opens the earlier one."""
        opening = self._opening
        if opening and opening.listed and not self._listed(opening.source):
            self._jobs.cancel(OPEN_KEY)
            if entry := self._store.recording(str(opening.source.path)):
                self.show(entry.source, then=opening.then, needs=opening.needs)
        source, awaiting_another = self._view.source, self._opening and not self._opening.shown
        if not source or self._listed(source):
            return
        if not self._store.recording(self._view.name):
            if not awaiting_another:
                self._jobs.cancel(OPEN_KEY)
            self._view.set_recording(None)
        elif not awaiting_another:
            self.show(self.source_of(self._view.name))
