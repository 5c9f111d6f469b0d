"""Notices recordings that are missing or have changed, and relinks them by content."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QObject, QTimer

from earmark.gui.actions import Action
from earmark.gui.opening import OPEN_KEY
from earmark.model import Job
from earmark.model.paths import absolute
from earmark.model.wording import counted
from earmark.storage.project.rows import RecordingRow
from earmark.workflows.whereabouts import (
    Condition,
    Content,
    Survey,
    files_under,
    find_moved,
    identify,
    is_glance,
    keys_agree,
    survey,
)

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_RECHECK_AFTER_SECONDS = 20
# So many recordings are saved at a time, for the window to draw in between.
_SLICE = 500


class Whereabouts(QObject):
    """Looks at each recording when it joins the project, and at all when the user returns to the window."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._store = window, window.marks
        self._seen: set[tuple[int, str]] = set()
        self._asked: set[tuple[int, str]] = set()
        self._completed: set[tuple[int, str]] = set()
        self._checked_at = time.monotonic()
        self._banners: dict[Condition, str] = {}
        self._store.about_to_close.connect(self._banners.clear)
        self._store.opened.connect(self.check_all)
        self._store.recordings_changed.connect(self._follow)
        self._after_marking = QTimer(self, singleShot=True, interval=1000)
        self._after_marking.timeout.connect(self._complete_keys)
        self._store.marks_changed.connect(self._after_marking.start)
        window.installEventFilter(self)
        changed = partial(self._rows, Condition.CHANGED)
        action = partial(Action, menu="File/Relink", group="project")
        window.commands.add(
            action(
                id="project.relink",
                text="&Find Recordings in a Folder…",
                tip="Search by content for missing recordings, and for the originals of changed ones.",
                run=self._choose_folder,
                enabled=self._lost,
            ),
            action(
                id="project.locate",
                text="&Choose a Recording's File…",
                tip="Point to the original of a missing or changed recording, or to a copy of it.",
                run=self._choose_file,
                enabled=self._lost,
            ),
            action(
                id="project.keep",
                text="&Keep Marks on Changed Recordings",
                tip="Take the files as they are now.",
                run=self.accept_changes,
                enabled=changed,
            ),
            action(
                id="project.check",
                text="Check Recordings A&gain",
                tip="See whether any is missing or has changed.",
                run=self.check_all,
            ),
        )

    def check_all(self) -> None:
        self._seen, self._asked, self._completed = set(), set(), set()
        self._checked_at = time.monotonic()
        self._follow()

    def search(self, folder: Path) -> None:
        rows = self._lost()

        def report(found: dict[str, str]) -> None:
            if self._store.relink(found := self._unmixed(found)):
                self._window.messages.info(f"Found {len(found):,} of {counted(len(rows), 'recording')}.")

        self._window.jobs.start(
            "project.relink",
            "Finding recordings",
            lambda job: find_moved(rows, files_under(folder), job),
            on_done=report,
        )

    def accept_changes(self) -> None:
        names = [row.path for row in self._rows(Condition.CHANGED)]
        self._window.jobs.start(
            "project.keep",
            "Reading changed recordings",
            lambda _: {name: found for name in names if (found := identify(name))},
            on_done=self._note_contents,
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.WindowActivate
            and time.monotonic() > self._checked_at + _RECHECK_AFTER_SECONDS
        ):
            self.check_all()
        return False

    def _rows(self, condition: Condition) -> list[RecordingRow]:
        return list(filter(None, map(self._store.contents.recording, self._store.troubled(condition))))

    def _lost(self) -> list[RecordingRow]:
        """Those whose marks belong to a file that is not at their path."""
        return self._rows(Condition.MISSING) + self._rows(Condition.CHANGED)

    def _unmixed(self, moves: dict[str, str]) -> dict[str, str]:
        """Without the moves onto a changed recording that stays, whose marks are of other sound."""
        staying = {
            row.path for row in self._rows(Condition.CHANGED) if moves.get(row.path, row.path) == row.path
        }
        safe = {old: new for old, new in moves.items() if new not in staying}
        return moves if safe == moves else self._unmixed(safe)

    def _note_contents(self, contents: dict[str, Content]) -> None:
        """The recording on view is opened again if it is no longer what its file holds."""
        window, shown = self._window, self._window.view.recording
        self._store.note_contents(contents)
        found = contents.get(window.view.name)
        if shown and found and not keys_agree(found.key, shown.key) and not window.jobs.running(OPEN_KEY):
            window.opener.show(shown.source)

    def _follow(self) -> None:
        store = self._store
        self._show_banner(Condition.MISSING, "missing", "Find…", self._choose_folder)
        self._show_banner(
            Condition.CHANGED,
            "changed since marking, so marks may be out of place",
            "Keep the Marks",
            self.accept_changes,
        )
        present = {row[:2] for row in store.contents.recordings.values()}
        self._seen &= present
        unseen = present - self._seen
        if unseen <= self._asked:
            return
        self._asked = unseen
        rows = [store.contents.recordings[row] for row, _ in sorted(unseen)]
        lost = [row for row in self._lost() if row[:2] not in unseen]

        def look(job: Job) -> None:
            for first in range(0, len(rows), _SLICE):
                part = rows[first : first + _SLICE]
                job.on_partial((part, survey(part, lost, job)))

        self._window.jobs.start(
            "project.check",
            "Checking recordings",
            look,
            on_partial=self._take,
            on_ended=self._asked.clear,
            quiet=True,
        )

    def _complete_keys(self) -> None:
        """A recording that has been analysed since it joined has been read whole, and has a surer key."""
        store = self._store
        rows = map(store.contents.recordings.__getitem__, self._marked())
        sketchy = {row[:2] for row in rows if is_glance(row.key)} - self._completed
        if sketchy:
            self._completed |= sketchy
            self._seen -= sketchy
            self._asked -= sketchy
            self._follow()

    def _marked(self) -> set[int]:
        return set(np.unique(self._store.contents.columns.recording[self._store.slots(shown=False)]).tolist())

    def _take(self, result: tuple[list[RecordingRow], Survey]) -> None:
        store, (rows, found) = self._store, result
        self._seen.update(row[:2] for row in rows)
        # One that was indexed or relinked meanwhile is known better than this survey knows it.
        current = {row.path for row in rows if store.contents.recordings.get(row.id) == row}
        marked = self._marked()
        fresh = {
            row.path: found.contents[row.path]
            for row in rows
            if row.path in current
            and row.path in found.contents
            and (found.conditions[row.path] is Condition.OK or row.id not in marked)
        }
        store.note_conditions(
            {name: state for name, state in found.conditions.items() if name in current and name not in fresh}
        )
        self._note_contents(fresh)
        if found.moved and store.relink(found.moved):
            self._window.messages.info(f"Recognised {counted(len(found.moved), 'recording')} by content.")

    def _show_banner(self, condition: Condition, state: str, button: str, run: Callable[[], None]) -> None:
        rows, messages = self._rows(condition), self._window.messages
        verb = ("is", "are") if condition is Condition.MISSING else ("has", "have")
        subject = (
            f"{PurePath(rows[0].path).name} {verb[0]}"
            if len(rows) == 1
            else f"{len(rows):,} recordings {verb[1]}"
        )
        text = f"{subject} {state}." if rows else ""
        if text != self._banners.get(condition, ""):
            messages.withdraw(self._banners.get(condition, ""))
            self._banners[condition] = text
            if text:
                messages.offer(text, button, run, lasting=True)

    def _choose_folder(self) -> None:
        if folder := self._window.chooser.choose_folder("Search for the recordings in"):
            self.search(folder)

    def _choose_file(self) -> None:
        names = [row.path for row in self._lost()]
        if not names:
            return
        name = self._store.viewed if self._store.viewed in names else names[0]
        for path in self._window.chooser.choose_files(f"Where is {PurePath(name).name}?", "All files (*)")[
            :1
        ]:
            if moves := self._unmixed({name: str(absolute(path))}):
                self._store.relink(moves)
            else:
                self._window.messages.warn(
                    f"{path.name} has changed too. Find its original first, or keep its marks."
                )
