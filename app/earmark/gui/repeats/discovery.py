"""What can be done with families, apart from showing them."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from earmark.gui.playback.pieces import Excerpt
from earmark.gui.repeats.catalogue import Catalogue, Key
from earmark.gui.search.retiring import retire_repeats
from earmark.model import Annotation, EarmarkError, Jingle, Job, Source, Status
from earmark.model.annotation import by_recording, unrejected
from earmark.model.tiers import CHAPTERS_TIER, JINGLES_TIER, REPEATS_TIER
from earmark.model.wording import counted
from earmark.storage.project.edits.kept import carry_dismissed
from earmark.workflows.discovery.keeping import add_airings, known_marks, take_families, undismissed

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
        take = partial(self._take_parts, key)
        self._window.jobs.start("repeats.cut", f"Cutting at “{key.label}”", work, on_done=take)

    def _sources(self) -> dict[str, Source]:
        return {entry.name: entry.source for entry in self._store.recordings()}

    def _discover(self, sources: dict[str, Source]) -> None:
        known = known_marks(self._store.contents, self._store.project.floors, sources)
        work = partial(_discover, [*sources.values()], known)
        self.panel_wanted.emit()
        self._window.jobs.start(
            JOB, "Discovering repeats", work, on_done=partial(self._take_families, [*sources])
        )

    def _take_families(self, scanned: list[str], marks: list[Annotation]) -> None:
        store, floors = self._store, self._store.project.floors
        marks = undismissed(
            store.contents, floors, (mark for mark in marks if store.recording(mark.recording))
        )
        present = filter(store.recording, scanned)
        with store.step("Discover"):
            if not store.take_results("Discover", lambda draft: take_families(draft, floors, marks, present)):
                return
            # A family may have been named meanwhile.
            retire_repeats(store, store.labels(tier=JINGLES_TIER))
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
            old = Key(marks[0].tier, marks[0].label)
            store.edit("Name Family", lambda draft: carry_dismissed(draft, old, (JINGLES_TIER, name)))
            moved = [replace(mark, tier=JINGLES_TIER, label=name) for mark in marks]
            store.change([mark for mark in moved if mark.id in decided], "Name Family")
            found = [hit for hit in hits if store.recording(hit.recording)]
            for airings in (found, [mark for mark in moved if mark.id not in decided]):
                add = partial(add_airings, floors=store.project.floors, name=name, airings=airings)
                store.take_results("Name Family", add)
            store.remove([mark.id for mark in marks if mark.id not in decided], remember=False)
        self._catalogue.choose(Key(JINGLES_TIER, name))
        waiting = store.count(tier=JINGLES_TIER, label=name, status=Status.PROPOSED)
        self._window.messages.info(
            f"“{name}” is in the jingle library, with {counted(waiting, 'airing')} to review."
        )

    def _no_longer_cut(self, key: Key) -> set[str]:
        """The recordings that have this family's parts, perhaps under its former name, but no airing now."""
        from earmark.workflows.discovery.cut import cut_origin

        marks = self._catalogue.marks(key)
        aired, others = (
            by_recording(marks),
            {cut_origin([entry.key.label]) for entry in self._catalogue.entries},
        )
        return {
            part.recording
            for part in self._store.marks(tier=CHAPTERS_TIER, decided=False)
            if part.origin == cut_origin([key.label])
            or (part.recording in aired and part.origin not in others)
        } - {mark.recording for mark in unrejected(marks)}

    def _take_parts(self, key: Key, parts: list[Annotation]) -> None:
        from earmark.gui.exchange import choose_export

        store = self._store
        parts = [part for part in parts if store.recording(part.recording)]
        if not store.propose(
            parts, tier=CHAPTERS_TIER, recordings=self._no_longer_cut(key), what="Cut at Jingle"
        ):
            return
        if not parts:
            self._window.messages.warn("There is nothing between this jingle's airings to mark.")
        else:
            cut = {part.recording for part in parts}
            where = counted(len(cut), "recording")
            made = sum(count for name, count in store.counts(CHAPTERS_TIER).items() if name in cut)
            text = f"Cut {where} into {counted(made, 'part')}, on the {CHAPTERS_TIER} tier."
            self._window.messages.offer(
                text, "Export…", partial(choose_export, self._window, "chapters", CHAPTERS_TIER)
            )
