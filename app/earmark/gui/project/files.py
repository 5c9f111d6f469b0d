"""New, Open, Save as and Restore. There is no Save to forget: every edit is on disk as it is made."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QLockFile, QObject

from earmark.gui.actions import Action
from earmark.gui.project import unnamed
from earmark.gui.project.recovery import RecoveryDialog
from earmark.model.paths import absolute
from earmark.storage.project import SUFFIX, Project, ProjectError, is_project
from earmark.storage.project.snapshot import Snapshot

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_FILTER = f"Earmark projects (*{SUFFIX})"


class ProjectFiles(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._store = window, window.marks
        self._lock: QLockFile | None = None
        self._offer = ""
        window.opener.add_handler(
            lambda path: path.suffix.lower() == SUFFIX or is_project(path), self._take, load=Project
        )
        window.closing.connect(self._close)
        action = partial(Action, menu="File", group="project")
        window.commands.add(
            action(
                id="project.new",
                text="&New Project",
                keys=("Ctrl+N",),
                tip="Start an empty project. This one is kept.",
                run=self.new,
            ),
            action(
                id="project.open",
                text="Open &Project…",
                tip="Open a saved project.",
                run=self._choose,
            ),
            action(
                id="project.save",
                text="&Save Project",
                keys=("Ctrl+S",),
                tip="Give the project a name. Edits are always saved.",
                run=self._save,
            ),
            action(
                id="project.save_as",
                text="Save Project &As…",
                keys=("Ctrl+Shift+S",),
                tip="Carry on in another file.",
                run=self._choose_name,
            ),
            action(
                id="project.restore",
                text="Restore &Unnamed Project…",
                tip="Go back to work that has no name.",
                run=self._list_left,
            ),
        )

    @property
    def named(self) -> bool:
        return self._store.path is not None and self._store.path.parent != unnamed.folder()

    def start(self) -> None:
        self.new()
        self._window.jobs.start(
            "project.left",
            "Looking for unnamed projects",
            lambda _: unnamed.left_behind(),
            on_done=self._offer_newest,
            quiet=True,
        )

    def new(self) -> None:
        path = unnamed.new_path()
        lock = unnamed.claim(path)
        try:
            self._switch(Project(path, create=True), lock)
        except ProjectError as error:
            self._switch(Project(), None)
            self._window.messages.offer(
                f"Your work is not being saved. {error}", "Save Project As…", self._choose_name, lasting=True
            )

    def open(self, path: Path) -> None:
        self._window.opener.open_paths([path])

    def save_as(self, path: Path) -> None:
        path = absolute(path)
        if path.suffix.lower() != SUFFIX:
            # The dialog has asked about overwriting only the name that was typed.
            path = path.with_name(path.name + SUFFIX)
            if os.path.exists(path):
                raise ProjectError(f"There is already a {path}. To replace it, choose it by its full name.")
        self._save_to(path)

    def _save_to(self, path: Path) -> None:
        self._store.settle()
        project = self._store.project
        if project.is_saved_in(path):
            self._window.messages.info("Saved. Every edit is saved as you make it.")
            return
        snapshot = project.snapshot()
        if len(project.contents.marks) <= project.most_awaited:
            snapshot.write(path)
            self._move_to(path, snapshot)
        else:
            self._window.jobs.start(
                "project.save_as",
                f"Saving {path.name}",
                lambda _: snapshot.write(path),
                on_done=lambda _: self._move_to(path, snapshot),
            )

    def _move_to(self, path: Path, written: Snapshot) -> None:
        store, before = self._store, None if self.named else self._store.path
        store.settle()
        if not store.project.move_to(path, written):
            # It was edited meanwhile.
            self._save_to(path)
            return
        if before and before != store.path:
            unnamed.discard(before)
            self._hold(None)
        self._show_name()
        self._window.recent.add(path)
        self._window.messages.info(f"Saved as {path.name}. From now on every edit is saved there.")

    def _take(self, project: Project) -> None:
        path, lock = project.path, None
        assert path
        if path == self._store.path:
            project.close()
            return
        if path.parent == unnamed.folder() and not (lock := unnamed.claim(path)):
            project.close()
            raise ProjectError("That unnamed project is open in another window.")
        self._switch(project, lock)
        if self.named:
            self._window.recent.add(path)

    def _switch(self, project: Project, lock: QLockFile | None) -> None:
        self._leave_unnamed(project)
        self._hold(lock)
        self._show_name()

    def _close(self) -> None:
        self._leave_unnamed(None)
        self._hold(None)

    def _leave_unnamed(self, successor: Project | None) -> None:
        """Close the open project. If it is unnamed it is kept for restoring, unless it holds no work."""
        store = self._store
        left, project = None if self.named else store.path, store.project
        if successor:
            store.adopt(successor)
        else:
            store.close()
        if left and not unnamed.holds_work(project.contents):
            unnamed.discard(left)
        elif left and successor:
            self._window.messages.info("The unnamed project is kept: see File ▸ Restore Unnamed Project.")

    def _hold(self, lock: QLockFile | None) -> None:
        if self._lock:
            self._lock.unlock()
        self._lock = lock

    def _show_name(self) -> None:
        path = self._store.path
        self._window.set_project_name(path.stem if path and self.named else "")

    def _choose(self) -> None:
        for path in self._window.chooser.choose_files("Open project", _FILTER)[:1]:
            self.open(path)

    def _save(self) -> None:
        if self.named and self._store.path:
            self._save_to(self._store.path)
        else:
            self._choose_name()

    def _choose_name(self) -> None:
        entries = self._store.recordings()
        stem = Path(entries[0].name).stem if len(entries) == 1 else "Project"
        name = self._store.path.name if self.named and self._store.path else stem + SUFFIX
        if path := self._window.chooser.choose_target("Save project as", name, _FILTER):
            self.save_as(path)

    def _offer_newest(self, found: list[unnamed.Left]) -> None:
        if found:
            self._offer = f"You have unnamed work from {found[0]}."
            self._window.messages.offer(
                self._offer, "Restore", lambda: self.open(found[0].path), lasting=True
            )

    def _list_left(self) -> None:
        self._window.jobs.start(
            "project.left",
            "Looking for unnamed projects",
            lambda _: unnamed.left_behind(),
            on_done=self._show_left,
        )

    def _show_left(self, found: list[unnamed.Left]) -> None:
        self._window.messages.withdraw(self._offer)
        if found:
            RecoveryDialog(found, self.open, self._window).open()
        else:
            self._window.messages.info("There is no unnamed project to restore.")
