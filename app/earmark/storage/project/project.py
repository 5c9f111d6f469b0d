"""An open project: its contents in memory, kept equal to its file by one transaction per edit."""

import math
import time
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from earmark.storage.project import schema
from earmark.storage.project.database import Commit, Database, ProjectError
from earmark.storage.project.draft import Draft
from earmark.storage.project.history import History, reverse
from earmark.storage.project.loading import Loaded, load
from earmark.storage.project.rows import Change
from earmark.storage.project.snapshot import Snapshot
from earmark.storage.sheet import in_bulk

# Drawing a large edit takes several times as long while saving it competes for the interpreter.
_HEAD_START_SECONDS = 0.08


class _Pending(NamedTuple):
    """A commit in the background, with the history to go back to if it fails."""

    commit: Commit
    history: History
    outcome: Future[None]


class Project:
    """Several processes may have one project open: each edit starts from what the file holds by then.

    An edit is on disk when it returns, unless it does not `wait` or has more than `most_awaited` rows. Such
    edits are saved in the background, in order, and taken back if that fails; see `settle`. Likewise, when
    another process has edited a project of that size, `refresh` reads it again in the background.
    """

    most_awaited = math.inf

    def __init__(self, path: Path | None = None, *, create: bool = False) -> None:
        """Opening never writes, but to `create` a missing file. With no `path`, the project is in memory."""
        self.history = History()
        self._news: list[Change] | None = []
        self._shared = False
        self._unsaved_view: set[str] = set()
        self._pending: deque[_Pending] = deque()
        self._reloading: Future[Loaded] | None = None
        self._saver = ThreadPoolExecutor(1, thread_name_prefix="earmark-saver")
        self._database = database = Database(path, create=create or path is None)
        try:
            self.contents, self.view, self._outdated, self._revision, self._next_id = _read(database)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._saver.shutdown()
        self._database.close()

    @property
    def path(self) -> Path | None:
        return self._database.path

    @property
    def floors(self) -> dict[str, float]:
        """For some tiers, the score under which untouched proposals are hidden."""
        return self.view.get("floors", {})

    @property
    def saving(self) -> Future[None] | None:
        """The last of the edits that are not yet known to be on disk."""
        return next((each.outcome for each in reversed(self._pending) if each.commit.changes), None)

    @contextmanager
    def edit(self, what: str | None, run: object = None, *, wait: bool = True) -> Iterator[Draft]:
        """Made whole or not at all. With no `what`, it makes no undo step."""
        with self._transaction(wait=wait) as draft:
            yield draft
        if what is not None and draft.changes:
            self.history = self.history.with_edit(what, draft.changes, run)

    def undo(self) -> None:
        self._reverse(undoing=True)

    def redo(self) -> None:
        self._reverse(undoing=False)

    def set_view(self, key: str, value: Any) -> None:
        """It is saved with the next edit, or by `refresh`."""
        if self.view.get(key) != value:
            self.view[key] = value
            self._unsaved_view.add(key)

    def refresh(self) -> None:
        """Take in other processes' edits, and save the view and outdated paths. It waits for nobody."""
        if self._pending or self._reloading:
            return
        database = self._database
        with database.explained("read"), database.impatient():
            with database.transaction(write=False):
                if not (
                    slow := database.revision() != self._revision
                    and database.count("mark") > self.most_awaited
                ):
                    self._catch_up()
            if (unsaved := self._unsaved_view or self._outdated) and not slow:
                database.begin(write=True)
        if slow:
            self._reloading = self._saver.submit(_read, database)
        elif unsaved:
            self._save_view(wait=False)

    def settle(self, *, wait: bool = True) -> None:
        """Learn how work in the background went. If an edit failed, take it and all later ones back."""
        self._finish_reloading(wait=wait)
        while self._pending and (wait or self._pending[0].outcome.done()):
            if error := self._pending[0].outcome.exception():
                self._abandon_pending(error)
            else:
                self._pending.popleft()

    def take_news(self) -> list[Change] | None:
        """The changes since the last call; None if anything may have changed."""
        news, self._news = self._news, []
        return news

    def snapshot(self) -> Snapshot:
        self.settle()
        contents = self.contents
        tables: dict[str, Any] = {
            table: contents.rows_of(rows) if table == "mark" else list(rows.values())
            for table, rows in contents.tables.items()
        }
        tables |= {"setting": _as_settings(self.view), "project": [(1, self._revision, self._next_id)]}
        return Snapshot(tables, self._revision, self.history)

    def move_to(self, path: Path, written: Snapshot) -> bool:
        """Carry on, with the history, in the file that a snapshot went to; unless it is out of date."""
        self.settle()
        if written.revision != self._revision or written.history is not self.history:
            return False
        database = Database(path)
        self._database.close()
        self._database = database
        self._unsaved_view.update(self.view)
        return True

    def is_saved_in(self, path: Path) -> bool:
        """Whether that is the project's own file, and can still be written."""
        self.settle()
        if self.path and path.resolve() == self.path.resolve():
            self._unsaved_view.add("floors")
            with suppress(ProjectError):
                self._save_view(wait=True)
                return True
        return False

    def _save_view(self, *, wait: bool) -> None:
        with self._transaction(wait=wait):
            pass

    @contextmanager
    def _transaction(self, *, wait: bool = True) -> Iterator[Draft]:
        self._finish_reloading(wait=True)
        self.settle(wait=wait)
        database, draft = self._database, None
        # While edits are pending, the connection is the saver's.
        idle = not self._pending
        try:
            with in_bulk(), database.explained("save to"):
                if idle:
                    database.begin(write=True)
                    self._catch_up()
                moved = [self.contents.recordings[row] for row in self._outdated]
                draft = Draft(self.contents, self._next_id)
                yield draft
                view = _as_settings({key: self.view[key] for key in self._unsaved_view})
                commit = Commit(draft.changes, moved, view, self._revision, draft.next_id)
                if idle and (not commit.size or (wait and commit.size <= self.most_awaited)):
                    database.commit(commit)
                elif commit.size:
                    commit = self._hand_over(commit)
        except BaseException:
            self._take_back(draft.changes if draft else [])
            if idle:
                database.roll_back()
            raise
        self._outdated, self._unsaved_view = set(), set()
        if draft.changes:
            self._revision, self._next_id = commit.revision + 1, draft.next_id
            if self._news is not None:
                self._news += draft.changes

    def _hand_over(self, commit: Commit) -> Commit:
        """Edits that wait their turn join up, so a slow disk is never more than two commits behind."""
        history = self.history
        if self._pending and self._pending[-1].outcome.cancel():
            waiting, history, _ = self._pending.pop()
            commit = waiting.followed_by(commit)
        earlier = self._pending[-1].outcome if self._pending else None
        delay = _HEAD_START_SECONDS if commit.size > self.most_awaited else 0
        outcome = self._saver.submit(_commit_after, self._database, commit, earlier, delay)
        self._pending.append(_Pending(commit, history, outcome))
        return commit

    def _abandon_pending(self, error: BaseException) -> None:
        first = self._pending[0]
        while self._pending:
            commit, _, outcome = self._pending.pop()
            outcome.exception()
            self._take_back(commit.changes)
            self._outdated.update(row.id for row in commit.moved)
            self._unsaved_view.update(key for key, _ in commit.view)
        lost_work = self.history is not first.history
        self.history, self._revision = first.history, first.commit.revision
        if lost_work or not isinstance(error, ProjectError):
            raise error

    def _take_back(self, changes: list[Change]) -> None:
        for change in reversed(changes):
            self.contents.apply(change.inverse())
            # Marks that were put back may have other slots.
            self._news = None

    def _catch_up(self) -> None:
        if self._database.revision() != self._revision:
            self._take_on(load(self._database))

    def _finish_reloading(self, *, wait: bool) -> None:
        if self._reloading and (wait or self._reloading.done()):
            reloading, self._reloading = self._reloading, None
            # The next edit will try again, and report it.
            with suppress(ProjectError):
                self._take_on(reloading.result())

    def _take_on(self, loaded: Loaded) -> None:
        """What another process has saved, but for its view."""
        self.contents, _, self._outdated, self._revision, self._next_id = loaded
        self._shared, self._news = True, None

    def _reverse(self, *, undoing: bool) -> None:
        self.settle()
        if not (step := self.history.next_step(undoing=undoing)):
            return
        try:
            with self._transaction() as draft:
                reverse(step, draft, shared=self._shared)
        except ValueError as conflict:
            self.history = self.history.after_reversing(None, undoing=undoing)
            raise ProjectError(
                f"“{step.what}” cannot be reversed: another window or command has since changed it."
            ) from conflict
        self.history = self.history.after_reversing(draft.changes, undoing=undoing)


def _read(database: Database) -> Loaded:
    with database.explained("open"), database.transaction(write=False):
        return load(database)


def _commit_after(database: Database, commit: Commit, earlier: Future[None] | None, delay: float) -> None:
    """An edit builds on the `earlier` one, and so fails with it."""
    time.sleep(delay)
    if earlier:
        earlier.result()
    with database.explained("save to"):
        database.commit(commit)


def _as_settings(view: Mapping[str, Any]) -> list[tuple[str, str]]:
    return [(key, schema.to_json(value)) for key, value in view.items()]
