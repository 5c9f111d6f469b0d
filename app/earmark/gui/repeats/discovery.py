"""What can be done with families, apart from showing them."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from earmark.gui.playback.pieces import Excerpt
from earmark.gui.repeats.catalogue import Catalogue, Key
from earmark.gui.search.airings import add_airings
from earmark.model import Annotation, EarmarkError, Jingle, Job, Source, Status
from earmark.model.tiers import CHAPTERS_TIER, JINGLES_TIER, REPEATS_TIER
from earmark.model.wording import counted

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

JOB = "repeats.discover"


def _discover(sources: list[Source], known: list[Annotation], job: Job) -> list[Annotation]:
    from earmark.workflows.discovery.discover import discover_sources

    return discover_sources(sources, known=known, job=job)


def _keep_and_search(
    source: Source, airing: Annotation, name: str, sources: list[Source], job: Job
) -> tuple[Jingle | EarmarkError, list[Annotation]]:
    """The airing as a jingle and all its hits, or the reason why it cannot be one."""
    from earmark.workflows.recordings import open_recording
    from earmark.workflows.search.find import search
    from earmark.workflows.search.library import checked
    from earmark.workflows.search.queries import cut_jingle

    try:
        jingle = checked(cut_jingle(open_recording(source, job.part(0, 0)), airing.span, name))
    except EarmarkError as error:
        return error, []
    return jingle, search(sources, [jingle], job=job)


def _cut(airings: list[Annotation], sources: dict[str, Source], job: Job) -> list[Annotation]:
    from earmark.workflows.discovery.cut import cut_at

    return cut_at(airings, sources=sources, job=job)


class Discovery(QObject):
    """`found_nothing` is set by a run without result, and `playing` is the family that is being heard."""

    panel_wanted = Signal()
    name_wanted = Signal()
    finished = Signal()

    def __init__(self, window: "MainWindow", catalogue: Catalogue) -> None:
        super().__init__(window)
        self.found_nothing = False
        self.playing: Key | None = None
        self._window, self._store, self._catalogue = window, window.marks, catalogue
        window.player.changed.connect(lambda: setattr(self, "playing", None))
        self._store.recordings_changed.connect(lambda: setattr(self, "found_nothing", False))

    def discover_all(self) -> None:
        self._discover(self._sources())

    def discover_here(self) -> None:
        assert self._window.view.source
        self._discover({self._window.view.name: self._window.view.source})

    def play(self) -> None:
        player, entry = self._window.player, self._catalogue.entry(self._catalogue.chosen)
        if not entry or entry.key == self.playing:
            player.stop()
            return
        kept = self._store.jingle(entry.key.label) if entry.key.named else None
        player.play(kept or Excerpt(entry.clearest.recording, entry.clearest.span))
        self.playing = entry.key if player.playing else None

    def ask_name(self) -> None:
        self.panel_wanted.emit()
        self.name_wanted.emit()

    def name(self, key: Key, name: str) -> None:
        name, entry = name.strip(), self._catalogue.entry(key)
        if not entry or not name or name == key.label:
            return
        if key.named and self._store.jingle(key.label):
            if self._store.rename_jingle(key.label, name):
                self._catalogue.choose(Key(JINGLES_TIER, name))
            return
        sources = self._sources()
        work = partial(
            _keep_and_search, sources[entry.clearest.recording], entry.clearest, name, [*sources.values()]
        )
        take = partial(self._take_named, self._catalogue.marks(key), name)
        self._window.jobs.start(f"repeats.name {key}", f"Marking “{name}”", work, on_done=take)

    def dismiss(self) -> None:
        key, keys = self._catalogue.chosen, [entry.key for entry in self._catalogue.entries]
        assert key
        with self._store.step("Dismiss Family"):
            done = self._store.set_status([mark.id for mark in self._catalogue.marks(key)], Status.REJECTED)
        if done and key in keys and len(keys) > 1:
            place = keys.index(key)
            self._catalogue.choose(keys[place + 1 if place + 1 < len(keys) else place - 1])

    def cut(self) -> None:
        key = self._catalogue.chosen
        assert key
        work = partial(_cut, self._catalogue.marks(key), self._sources())
        self._window.jobs.start("repeats.cut", f"Cutting at “{key.label}”", work, on_done=self._take_parts)

    def _sources(self) -> dict[str, Source]:
        return {entry.name: entry.source for entry in self._store.recordings()}

    def _dismissed(self) -> set[str]:
        listed = {entry.key.label for entry in self._catalogue.entries}
        return set(self._store.labels(tier=REPEATS_TIER)) - listed

    def _discover(self, sources: dict[str, Source]) -> None:
        # A dismissed family is known by its marks too, so that it does not come back under another name.
        dismissed = self._dismissed()
        decided = [
            replace(mark, status=Status.PROPOSED) if mark.label in dismissed else mark
            for mark in self._store.marks(tier=REPEATS_TIER, decided=True)
        ]
        elsewhere = [
            mark
            for mark in self._store.marks(tier=REPEATS_TIER, decided=False)
            if mark.recording not in sources
        ]
        work = partial(
            _discover, [*sources.values()], [*self._store.marks(tier=JINGLES_TIER), *decided, *elsewhere]
        )
        self.panel_wanted.emit()
        self._window.jobs.start(
            JOB, "Discovering repeats", work, on_done=partial(self._take_families, [*sources])
        )

    def _take_families(self, scanned: list[str], marks: list[Annotation]) -> None:
        store, names = self._store, set(self._store.labels(tier=JINGLES_TIER))
        dismissed = self._dismissed()
        marks = [mark for mark in marks if store.recording(mark.recording) and mark.label not in dismissed]
        with store.step("Discover"):
            new = [mark for mark in marks if mark.label not in names]
            if not store.propose(new, tier=REPEATS_TIER, recordings=filter(store.recording, scanned)):
                return
            for name in sorted(names & {mark.label for mark in marks}):
                add_airings(store, name, [mark for mark in marks if mark.label == name])
        self.found_nothing = not marks
        found = counted(len({mark.label for mark in marks}), "repeat")
        where = counted(len({mark.recording for mark in marks} or scanned), "recording")
        self._window.messages.info(f"Found {found} in {where}.")
        unnamed = (entry.key for entry in self._catalogue.entries if not entry.key.named)
        self._catalogue.choose(next(unnamed, self._catalogue.chosen))
        self.finished.emit()

    def _take_named(
        self, asked: list[Annotation], name: str, result: tuple[Jingle | EarmarkError, list[Annotation]]
    ) -> None:
        store, (jingle, hits) = self._store, result
        # The user may have edited or undone some of them since.
        marks = [mark for old in asked if (mark := store.mark(old.id)) and mark.label == old.label]
        if not marks:
            return
        if isinstance(jingle, EarmarkError):
            if store.relabel([mark.id for mark in marks], name):
                self._window.messages.warn(f"“{name}” is named, but cannot join the jingle library. {jingle}")
                self._catalogue.choose(Key(marks[0].tier, name))
            return
        if locked := [
            tier.name for tier in store.tiers() if tier.locked and tier.name in (REPEATS_TIER, JINGLES_TIER)
        ]:
            raise EarmarkError(f"The tier “{locked[0]}” is locked.")
        decided = {mark.id for mark in store.marks(tier=marks[0].tier, label=marks[0].label, decided=True)}
        with store.step("Name Family"):
            if not store.jingle(name) and not store.put_jingles([jingle]):
                return
            moved = [replace(mark, tier=JINGLES_TIER, label=name) for mark in marks]
            store.change([mark for mark in moved if mark.id in decided], "Name Family")
            store.remove([mark.id for mark in marks if mark.id not in decided], remember=False)
            add_airings(store, name, [hit for hit in hits if store.recording(hit.recording)])
            add_airings(store, name, [mark for mark in moved if mark.id not in decided])
        self._catalogue.choose(Key(JINGLES_TIER, name))
        waiting = store.count(tier=JINGLES_TIER, label=name, status=Status.PROPOSED)
        self._window.messages.info(
            f"“{name}” is in the jingle library, with {counted(waiting, 'airing')} to review."
        )

    def _take_parts(self, parts: list[Annotation]) -> None:
        from earmark.gui.exchange import choose_export

        store = self._store
        parts = [part for part in parts if store.recording(part.recording)]
        if not parts:
            self._window.messages.warn("There is nothing between this jingle's airings to mark.")
        elif store.propose(parts, tier=CHAPTERS_TIER, recordings=[], what="Cut at Jingle"):
            where = counted(len(cut := {part.recording for part in parts}), "recording")
            made = sum(store.count(name, CHAPTERS_TIER, rejected=False) for name in cut)
            text = f"Cut {where} into {counted(made, 'part')}, on the {CHAPTERS_TIER} tier."
            self._window.messages.offer(
                text, "Export…", partial(choose_export, self._window, "chapters", CHAPTERS_TIER)
            )
