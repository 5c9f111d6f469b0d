"""Starts segmentations from what is marked, and proposes their turns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QSettings, Signal

from earmark.gui.speakers.cast import Cast
from earmark.gui.speakers.consent import Consent, as_wish
from earmark.model import Annotation, EarmarkError, Jingle, Job, Source
from earmark.model.recognition import DIMENSIONS, FEATURES
from earmark.model.speakers import KEPT, METHODS, is_named, teaching
from earmark.model.tiers import SPEAKERS_TIER
from earmark.model.wording import counted

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow
    from earmark.workflows.segment.plan import Plan, Result

JOB = "speakers"
_REMEMBERED: dict[str, Iterable[Any]] = {"method": METHODS, "features": FEATURES, "dimensions": DIMENSIONS}


@dataclass
class Settings:
    method: str = METHODS[0]
    speakers: int | None = None
    features: str = "mfcc"
    dimensions: int = 23


def _remembered(saved: QSettings) -> Settings:
    known = {
        name: option
        for name, options in _REMEMBERED.items()
        for option in options
        if str(option) == str(saved.value(f"speakers/{name}"))
    }
    return Settings(**known)


class Runs(QObject):
    # With the Result of a run on one recording, once its turns are in the store.
    finished = Signal(object)
    # With the name of a kept voice that has been looked for, or None for all.
    searched = Signal(object)

    def __init__(self, window: "MainWindow", cast: Cast) -> None:
        super().__init__(window)
        self._window, self._store, self._cast = window, window.marks, cast
        self.settings = _remembered(window.settings)
        self.consent = Consent(window)

    def choose(self, settings: Settings) -> None:
        self.settings = settings
        for name in _REMEMBERED:
            self._window.settings.setValue(f"speakers/{name}", getattr(settings, name))

    def find(self) -> None:
        """Afresh, with the user's marks as examples. If these name nobody, they are corrections."""
        decided = self._cast.turns(decided=True)
        corrections = decided and not any(is_named(turn.label) for turn in teaching(decided))
        self._run_one(again=bool(corrections and self._cast.turns(decided=False)))

    def again(self) -> None:
        self._run_one(again=True)

    def find_everywhere(self, voices: Sequence[str] = ()) -> None:
        """In each of the project's recordings. It reports on these kept `voices`, if any are given.

        All known voices are looked for, or the run would take the others' names off their turns.
        """
        store, run, kept = self._store, object(), self._store.kept(KEPT)
        # The number of speakers was given for the open recording.
        settings = Settings() if voices else replace(self.settings, speakers=None)
        examples = teaching(store.marks(tier=SPEAKERS_TIER, decided=True))
        # Where the user has named these voices already, a fresh run could only undo their work on the rest.
        named = {(mark.recording, mark.label.casefold()) for mark in examples}
        settled = {
            path for path, _ in named if voices and all((path, name.casefold()) in named for name in voices)
        }
        everywhere = [entry.source for entry in store.recordings()]
        sources = [source for source in everywhere if str(source.path) not in settled]
        by_name = {str(source.path): source for source in sources}

        def work(plan: Callable[..., "Plan"], job: Job) -> list[tuple[str, list[Annotation]]]:
            from earmark.workflows.batch.each import each_source

            clips = _voices(kept, examples, everywhere, job)
            return each_source(sources, partial(_turns_of, plan(examples=examples, voices=clips)), job=job)

        def take(found: tuple[str, list[Annotation]]) -> None:
            # Its turns would undo a name that was given meanwhile.
            if store.has(by_name[found[0]]) and all(
                (found[0], name) in named for name in self._named_in(found[0])
            ):
                store.propose(
                    found[1], tier=SPEAKERS_TIER, recordings=[found[0]], what="Find Speakers", run=run
                )

        def done(found: list[tuple[str, list[Annotation]]]) -> None:
            sought = (
                " or ".join(voices) if voices and len(voices) < 3 else "a kept voice" if voices else "speech"
            )
            heard = sum(any(not voices or m.label in voices for m in marks) for _, marks in found)
            searched = counted(len(found) + len(settled), "recording")
            self._window.messages.info(f"Found {sought} in {heard + len(settled):,} of {searched}.")
            self.searched.emit(min(voices) if voices and len(voices) == 1 else None)

        self._start(settings, work, done, take)

    def keep_voice(self, name: str) -> None:
        """From the turns that the user has vouched for if these suffice, else from the surer half."""
        if not (source := self._window.view.source):
            return
        turns = self._cast.turns(name, decided=True)
        if sum(turn.span.length_seconds for turn in turns) < 30:
            others = sorted(self._cast.turns(name, decided=False), key=lambda turn: -(turn.score or 0))
            turns += others[: max(3, len(others) // 2)]

        def work(job: Job) -> bytes:
            from earmark.workflows.recordings import open_recording
            from earmark.workflows.segment.voices import cut_voice, pack_voice

            return pack_voice(cut_voice(open_recording(source, job), [turn.span for turn in turns], name))

        def done(packed: bytes) -> None:
            if self._store.keep(KEPT, name, packed):
                self._window.messages.info(f"Kept the voice of {name}. It is listed under Voices.")

        self._window.jobs.start(f"speakers.keep {name}", f"Keeping the voice of {name}", work, on_done=done)

    def _run_one(self, *, again: bool) -> None:
        if not (source := self._window.view.source):
            return
        settings, decided = replace(self.settings), self._cast.turns(decided=True)
        earlier = self._cast.turns(decided=False) if again and settings.method != "hmm" else []
        examples = decided if earlier else teaching(decided)
        if settings.method == "hmm" and not examples:
            raise EarmarkError(
                "The published method needs examples. Select a stretch of each voice, and name it."
            )
        # If a speaker is named during the run, it starts over.
        names = self._named_in(self._store.viewed)
        # The names that were found here from elsewhere outlive the run too.
        found = set() if earlier else set(filter(is_named, self._cast.names())) - {m.label for m in examples}
        kept = {name: voice for name, voice in self._store.kept(KEPT).items() if name in found}
        named = teaching(self._store.marks(tier=SPEAKERS_TIER, decided=True)) if found else []
        elsewhere = [mark for mark in named if mark.label in found]
        everywhere = [entry.source for entry in self._store.recordings()] if elsewhere else []

        def work(plan: Callable[..., "Plan"], job: Job) -> "Result":
            from earmark.workflows.recordings import open_recording

            recording = open_recording(source, job.without_partials())
            voices = _voices(kept, elsewhere, everywhere, job)
            return plan(examples=examples, voices=voices, earlier=earlier).run(recording, job)

        def done(result: "Result") -> None:
            what = "Segment Again" if again else "Find Speakers"
            if not self._store.has(source):
                return
            if self._named_in(result.recording) - names:
                if self._store.viewed == result.recording:
                    self._run_one(again=again)
                return
            if self._store.propose(
                result.marks, tier=SPEAKERS_TIER, recordings=[result.recording], what=what
            ):
                speakers = counted(len({mark.label for mark in result.marks}), "speaker")
                found = f"Found {counted(len(result.marks), 'turn')} by {speakers}"
                self._window.messages.info(
                    f"{found if result.marks else 'Found no speech'} in {source.path.name}."
                )
                self.finished.emit(result)

        self._start(settings, work, done)

    def _named_in(self, recording: str) -> set[str]:
        turns = teaching(self._store.marks(recording, SPEAKERS_TIER, decided=True))
        return {turn.label.casefold() for turn in turns if is_named(turn.label)}

    def _start(
        self,
        settings: Settings,
        work: Callable[[Callable[..., "Plan"], Job], Any],
        done: Callable[[Any], None],
        take: Callable[[Any], None] | None = None,
    ) -> None:
        """`work` gets a maker of plans. If the detector needs the user's consent, that is asked for first."""
        choice, project = self.consent.choice, self._store.project

        def consented(job: Job) -> Any:
            from earmark.workflows.segment.detector import choose_detector
            from earmark.workflows.segment.plan import Plan

            published = settings.method == "hmm"
            wish: bool | Path | None = False if published else as_wish(choice)
            if wish is None:
                return None
            detector = choose_detector(wish, job, announce=False)
            speakers = None if published else settings.speakers
            return work(
                partial(
                    Plan, settings.method, speakers, settings.features, settings.dimensions, detector=detector
                ),
                job,
            )

        def start_again() -> None:
            if self._store.project is project:
                self._start(settings, work, done, take)

        def ended(result: Any) -> None:
            if result is None:
                self.consent.ask(start_again)
            else:
                done(result)

        self._window.jobs.start(JOB, "Finding speakers", consented, on_done=ended, on_partial=take)


def _voices(
    kept: Mapping[str, bytes], examples: Sequence[Annotation], sources: Sequence[Source], job: Job
) -> list[Jingle]:
    """Those that are kept, and those that are named in other recordings."""
    from earmark.workflows.segment.examples import voices_to_carry
    from earmark.workflows.segment.voices import unpack_voice

    others = [mark for mark in examples if mark.label not in kept]
    return [*starmap(unpack_voice, kept.items()), *voices_to_carry(others, sources, job.part(0, 0))]


def _turns_of(plan: "Plan", source: Source, job: Job) -> tuple[str, list[Annotation]]:
    from earmark.workflows.recordings import open_recording

    return str(source.path), plan.marks(open_recording(source, job.part(0, 0.3)), job.part(0.3, 1))
