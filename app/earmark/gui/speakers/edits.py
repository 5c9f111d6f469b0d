"""Naming, merging, splitting and hearing speakers, and stepping through their doubtful turns."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint

from earmark.gui.entry import FloatingEntry, complete_labels
from earmark.gui.speakers.cast import Cast
from earmark.model import Annotation, EarmarkError, Job, Status
from earmark.model.annotation import unrejected
from earmark.model.speakers import KEPT, SHORTEST_EXAMPLE, is_named, stranger_names
from earmark.model.tiers import SPEAKERS_TIER
from earmark.model.wording import counted
from earmark.storage.project.edits.kept import carry_dismissed

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


class Edits:
    def __init__(self, window: "MainWindow", cast: Cast) -> None:
        self._window, self._store, self._cast = window, window.marks, cast
        self._last_doubtful = 0

    def add_example(self) -> None:
        view = self._window.view
        if not (span := view.selection):
            return
        if span.length < SHORTEST_EXAMPLE:
            raise EarmarkError("That is too short to learn a voice from. Select 10 s of it, if you can.")
        recording = view.name

        def add(name: str) -> None:
            example = Annotation(recording, span, self._spelt(name), SPEAKERS_TIER, status=Status.ACCEPTED)
            with self._store.step("Add Example"):
                if not (name and self._store.add([example])):
                    return
                # Proposed again, they are cut around the example, which would otherwise count as overlap.
                proposed = self._store.marks(recording, SPEAKERS_TIER, decided=False)
                self._store.propose(proposed, tier=SPEAKERS_TIER, recordings=[recording])
            self._window.messages.info("Name an example of each other voice, then find the speakers.")

        self.ask_name("Whose voice is this?", "", add)

    def ask_name(self, prompt: str, text: str, keep: Callable[[str], object]) -> None:
        window = self._window
        at = window.timeline.mapTo(window, QPoint(window.timeline.width() // 2 - 120, 70))
        known = [*self._store.labels(tier=SPEAKERS_TIER), *self._store.kept(KEPT)]
        complete_labels(FloatingEntry(window, at, prompt, text, keep), sorted(set(filter(is_named, known))))

    def ask_rename(self) -> None:
        if (old := self._cast.one) is not None:
            recording = self._store.viewed

            def rename(new: str) -> None:
                if self._store.viewed == recording:
                    self.rename(old, new)

            self.ask_name("The speaker's name", old, rename)

    def rename(self, old: str, new: str) -> None:
        """To take another speaker's name is to merge with them."""
        if (new := self._spelt(new, besides=old)) and new != old:
            merges = new in self._cast.names()
            self._give_all(old, new, "Merge Speakers" if merges else "Rename Speaker")

    def merge(self) -> None:
        """Into the one with a real name, else the one who talks most."""
        lengths = {talk.name: talk.length for talk in self._cast.talk()}
        *others, main = sorted(self._cast.chosen, key=lambda name: (is_named(name), lengths[name]))
        with self._store.step("Merge Speakers"):
            self._give(self._all_of(main), main, "Merge Speakers")
            for name in others:
                self._give_all(name, main, "Merge Speakers")

    def give_to_new(self) -> None:
        name = self._free_name()
        with self._store.step("Give to New Speaker"):
            self._store.relabel([turn.id for turn in self._cast.selected_turns()], name)
        self._cast.choose([name])

    def split(self) -> None:
        name, source = self._cast.one, self._window.view.source
        if name is None or source is None:
            return
        if len(turns := self._cast.turns(name)) < 2:
            raise EarmarkError(f"{name} has only one turn. Put the playhead in it, and press Shift+Enter.")

        def work(job: Job) -> list[bool]:
            from earmark.workflows.recordings import open_recording
            from earmark.workflows.segment.voices import other_voice

            return other_voice(open_recording(source, job), [turn.span for turn in turns], job)

        def done(moves: list[bool]) -> None:
            if self._cast.turns(name) != turns:
                raise EarmarkError(f"The turns of {name} changed meanwhile, so they were not split.")
            if not any(moves):
                raise EarmarkError(f"All the turns of {name} sound the same.")
            new = self._free_name()
            with self._store.step("Split Speaker"):
                for moved, label in ((False, name), (True, new)):
                    self._give(
                        [t for t, m in zip(turns, moves, strict=True) if m == moved], label, "Split Speaker"
                    )
            self._window.messages.info(f"Gave {counted(sum(moves), 'turn')} of {name} to {new}.")

        self._window.jobs.start("speakers.split", f"Splitting {name}", work, on_done=done, tied=True)

    def play(self) -> None:
        """Only this speaker, from the playhead's next turn on."""
        if (name := self._cast.one) is not None and (spans := self._cast.spans(name)):
            self._window.player.play(*([s for s in spans if s.end > self._window.view.playhead] or spans))

    def next_doubtful(self) -> None:
        """Each press goes to the next in order of doubt. What the user has decided is not in doubt."""
        if not (ids := self._cast.by_doubt()):
            self._window.messages.info("No turn is left to check.")
            return
        current = self._store.current
        visited = current and current.id in ids and current.id == self._last_doubtful
        place = (ids.index(self._last_doubtful) + 1) % len(ids) if visited else 0
        self._last_doubtful = ids[place]
        if turn := self._store.mark(ids[place]):
            self._store.reveal(turn, play=True)
        self._window.messages.info(f"Turn {place + 1:,} of {len(ids):,}, from the least certain.")

    def _spelt(self, name: str, besides: str = "") -> str:
        """As the speaker who has it already, in whichever letter case."""
        alike = (other for other in self._cast.names() if other.casefold() == name.casefold())
        return next((other for other in alike if other != besides), name)

    def _all_of(self, name: str) -> list[Annotation]:
        return self._store.marks(self._store.viewed, SPEAKERS_TIER, label=name, shown=False)

    def _free_name(self) -> str:
        return next(stranger_names(taught=False, taken=self._cast.names()))

    def _give_all(self, old: str, new: str, what: str) -> None:
        """The turns that were deleted too, so that they stay away."""
        labels, store = ((SPEAKERS_TIER, old), (SPEAKERS_TIER, new)), self._store
        with store.step(what):
            self._give(self._all_of(old), new, what)
            if old not in self._cast.names():
                store.edit(what, lambda draft: carry_dismissed(draft, *labels, store.viewed))

    def _give(self, turns: Sequence[Annotation], name: str, what: str) -> None:
        """The longest turn becomes an example, so that the name outlives a new run. The rest may change."""
        heard = unrejected(turns)
        with self._store.step(what):
            if heard:
                self._store.set_status([max(heard, key=lambda turn: turn.span.length).id], Status.ACCEPTED)
            self._store.relabel([turn.id for turn in turns], name, pin=False)
        if name in self._cast.names():
            self._cast.choose([name])
