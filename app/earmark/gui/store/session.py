"""The window's open project: edits with their signals, undo, the saved view, and other processes' changes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from earmark.model import EarmarkError
from earmark.storage.project import Project
from earmark.storage.project.contents import Contents
from earmark.storage.project.draft import Draft

T = TypeVar("T")

_SYNC_MS = 1000
# Writing more rows would freeze the window.
_MOST_AWAITED = 10_000


class Session(QObject):
    """Edits never raise: one that fails changes nothing and emits `failed`.

    A user's edit is on disk when it returns. Results, bookkeeping and edits of very many marks are saved in
    the background: `saving_began` asks for a call of `settle` once `project.saving` is done.

    While `marks_changed` is emitted, `touched` holds the ids of the marks concerned, or None for very many.
    """

    marks_changed = Signal()
    tiers_changed = Signal()
    recordings_changed = Signal()
    jingles_changed = Signal()
    kept_changed = Signal()
    history_changed = Signal()
    undone = Signal()
    display_changed = Signal()
    relinked = Signal(str, str)
    about_to_close = Signal()
    opened = Signal()
    saving_began = Signal()
    failed = Signal(str)
    noticed = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.project = Project()
        self.touched: set[int] | None = None
        self._step: _Step | None = None
        self._when_saved: list[Callable[[], object]] = []
        self._timer = QTimer(self, interval=_SYNC_MS)
        self._timer.timeout.connect(self.sync)

    @property
    def contents(self) -> Contents:
        return self.project.contents

    @property
    def path(self) -> Path | None:
        return self.project.path

    def adopt(self, project: Project) -> None:
        """Close the open project, and carry on with this one."""
        self._leave()
        self.project, project.most_awaited = project, _MOST_AWAITED
        self._timer.start()
        self._opening()
        self._announce_all()
        self.display_changed.emit()
        self.opened.emit()

    def close(self) -> None:
        """Release the file. What is left is an empty project in memory."""
        self.adopt(Project())
        self._timer.stop()

    def sync(self) -> None:
        """Save the view, and take in what other processes have saved."""
        self.settle(wait=False)
        # No work is at stake here, and the next edit would report the same trouble.
        with suppress(EarmarkError):
            self.project.refresh()
        self._announce()

    def settle(self, *, wait: bool = True) -> None:
        """Learn how saving in the background went. What has failed is taken back, and reported."""
        with self._reported():
            self.project.settle(wait=wait)

    def when_saved(self, confirm: Callable[[], object]) -> None:
        """Call `confirm` once all edits so far are on disk; never, if one fails."""
        self._when_saved.append(confirm)
        self._confirm()

    def view(self, key: str, default: Any = None) -> Any:
        return self.project.view.get(key, default)

    def set_view(self, key: str, value: Any) -> None:
        """Keep a JSON value in the project. It is no edit: written within a second, and never undone."""
        self.project.set_view(key, value)

    def edit(
        self, what: str | None, make: Callable[[Draft], T], run: object = None, *, wait: bool = True
    ) -> tuple[T] | tuple[()]:
        """Make one edit, named `what` in the menu. Returns `make`'s result in a tuple, empty on failure.

        With no `what` it is bookkeeping, which is not undone, is not waited for and fails in silence.
        """
        if self._step and what:
            what, run = self._step.what, self._step
        with self._reported(quiet=not what):
            with self.project.edit(what, run, wait=wait and bool(what)) as draft:
                result = make(draft)
            return (result,)
        return ()

    @contextmanager
    def step(self, what: str) -> Iterator[None]:
        """The edits made inside are undone together."""
        outer = self._step
        self._step = outer or _Step(what)
        try:
            yield
        finally:
            self._step = outer

    @property
    def undo_text(self) -> str:
        return step.what if (step := self.project.history.next_step(undoing=True)) else ""

    @property
    def redo_text(self) -> str:
        return step.what if (step := self.project.history.next_step(undoing=False)) else ""

    def undo(self) -> None:
        with self._reported():
            self.project.undo()
        self.undone.emit()

    def redo(self) -> None:
        with self._reported():
            self.project.redo()

    def _leave(self) -> None:
        self.about_to_close.emit()
        self.settle()
        self.sync()
        self.project.close()

    def _opening(self) -> None:
        """A subclass drops here what it held of the last project."""

    @contextmanager
    def _reported(self, *, quiet: bool = False) -> Iterator[None]:
        saving, history = self.project.saving, self.project.history
        try:
            yield
        except EarmarkError as error:
            if taken_back := self.project.history is not history:
                self._when_saved.clear()
            self._announce()
            if taken_back or not quiet:
                self.history_changed.emit()
                self.failed.emit(str(error))
        else:
            self._announce()
        if self.project.saving not in (None, saving):
            self.saving_began.emit()
        self._confirm()

    def _confirm(self) -> None:
        while self._when_saved and not self.project.saving:
            self._when_saved.pop(0)()

    def _announce(self) -> None:
        news = self.project.take_news()
        if news is None:
            self._announce_all()
            return
        for change in news:
            if change.table == "recording":
                before = {row.id: row.path for row in change.removed}
                for row in change.added:
                    if before.get(row.id, row.path) != row.path:
                        self.relinked.emit(before[row.id], row.path)
        tables = {change.table for change in news}
        # Marks spell out the names of their recording and tier.
        renamed = any(
            {row[1] for row in change.removed} - {row[1] for row in change.added}
            for change in news
            if change.table in ("recording", "tier")
        )
        edited = [
            rows.id for change in news if change.table == "mark" for rows in (change.removed, change.added)
        ]
        if renamed or sum(map(len, edited)) > _MOST_AWAITED:
            self._announce_marks(None)
        elif edited:
            self._announce_marks({mark for ids in edited for mark in ids.tolist()})
        for table, signal in self._signals().items():
            if table in tables:
                signal.emit()
        if news:
            self.history_changed.emit()

    def _announce_all(self) -> None:
        self._announce_marks(None)
        for signal in self._signals().values():
            signal.emit()
        self.history_changed.emit()

    def _announce_marks(self, touched: set[int] | None) -> None:
        self.touched = touched
        self.marks_changed.emit()
        self.touched = None

    def _signals(self) -> dict[str, Any]:
        return {
            "recording": self.recordings_changed,
            "tier": self.tiers_changed,
            "jingle": self.jingles_changed,
            "kept": self.kept_changed,
        }


class _Step:
    def __init__(self, what: str) -> None:
        self.what = what
