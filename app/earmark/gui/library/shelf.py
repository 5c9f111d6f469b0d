"""What can be done with the project's jingles, apart from showing them."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from earmark.model import Jingle, Job, Span
from earmark.model.search import unused_name
from earmark.model.sound import is_media
from earmark.model.tiers import JINGLES_TIER
from earmark.model.wording import counted

if TYPE_CHECKING:
    from earmark.audio.recording import Recording
    from earmark.gui.window import MainWindow

_LIBRARIES = "Jingle libraries (*.jingles)"


def _cut(recording: "Recording", span: Span, _: Job) -> Jingle:
    from earmark.workflows.search.library import checked
    from earmark.workflows.search.queries import cut_jingle

    return checked(cut_jingle(recording, span, "selection"))


def _load(paths: list[Path], job: Job) -> list[Jingle]:
    from earmark.workflows.search.library import load_jingles

    return load_jingles(paths, job)


def _save(jingles: list[Jingle], path: Path, _: Job) -> str:
    from earmark.workflows.search.library import write_library

    write_library(jingles, path)
    return f"Wrote {counted(len(jingles), 'jingle')} to {path}."


def is_library(path: Path) -> bool:
    if is_media(path.name):
        return False
    from earmark.workflows.search.library import is_library

    return is_library(path)


class Shelf(QObject):
    """`chosen` names the jingles that are selected in the list."""

    name_wanted = Signal(str)

    def __init__(self, window: "MainWindow", search: Callable[[Sequence[Jingle]], object]) -> None:
        super().__init__(window)
        self.chosen: list[str] = []
        self._window, self._store, self._search = window, window.marks, search
        self._additions = count()

    def choose(self, names: list[str]) -> None:
        self.chosen = names
        self._window.commands.refresh()

    def add_selection(self) -> None:
        recording, span = self._window.view.recording, self._window.view.selection
        assert recording and span
        self._start("Keeping the selection", partial(_cut, recording, span), self._keep_and_name)

    def add_files(self) -> None:
        if paths := self._window.chooser.choose_files("Add Jingles from Sound Files or Libraries"):
            self.add_paths(paths)

    def add_paths(self, paths: list[Path]) -> None:
        self._start("Reading jingles", partial(_load, paths), self._keep)

    def share(self) -> None:
        if path := self._window.chooser.choose_target("Export Jingle Library", "library.jingles", _LIBRARIES):
            work = partial(_save, self._store.jingles(), path)
            self._window.jobs.start(
                f"export {path}", f"Writing {path.name}", work, on_done=self._window.messages.info
            )

    def play(self) -> None:
        if self._window.player.playing:
            self._window.player.stop()
        else:
            self._window.player.play(*[piece for jingle in self._chosen() for piece in (jingle, 0.4)][:-1])

    def find_chosen(self) -> None:
        self._search(self._chosen())

    def find_all(self) -> None:
        self._search(self._store.jingles())

    def rename(self) -> None:
        self.name_wanted.emit(self.chosen[0])

    def remove(self) -> None:
        names = self.chosen
        if self._store.remove_jingles(names):
            self._window.messages.info(
                f"Removed {counted(len(names), 'jingle')} from the library. The hits stay."
            )

    def _chosen(self) -> list[Jingle]:
        return list(filter(None, map(self._store.jingle, self.chosen)))

    def _start(self, title: str, work: Callable[[Job], object], on_done: Callable) -> None:
        self._window.jobs.start(f"jingles {next(self._additions)}", title, work, on_done=on_done)

    def _keep_and_name(self, jingle: Jingle) -> None:
        # Hits belong to a jingle by its name, so the labels of other hits are taken too.
        taken = {
            *(each.name for each in self._store.jingles()),
            *self._store.labels(tier=JINGLES_TIER, shown=False),
        }
        name = unused_name(taken)
        if self._store.put_jingles([Jingle(name, jingle.samples, jingle.rate)]):
            self.name_wanted.emit(name)

    def _keep(self, jingles: list[Jingle]) -> None:
        from earmark.workflows.search.library import additions

        added = additions(jingles, self._store.jingles())
        if not added or self._store.put_jingles(added):
            there = f" It had {len(jingles) - len(added):,} already." if len(added) < len(jingles) else ""
            self._window.messages.info(f"Added {counted(len(added), 'jingle')} to the library.{there}")
