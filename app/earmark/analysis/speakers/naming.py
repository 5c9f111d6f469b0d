"""What the user has said of the voices, and what each speaker found is then called."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from earmark.analysis.features import indexed
from earmark.analysis.speakers.background import Background
from earmark.analysis.speakers.groups import direction
from earmark.analysis.speakers.network import GRID, Hearing, hear
from earmark.analysis.speakers.paths import NOBODY
from earmark.analysis.speakers.pieces import Evidence
from earmark.analysis.speakers.voiceprints import Printer, print_voice
from earmark.analysis.vectors import thinned
from earmark.model import Job, Span
from earmark.model.speakers import stranger_names

Stretches = Mapping[str, Sequence[Span]]

# An example with less speech than this is of some other sound.
_VOICED_SHARE = 0.15
# Stretches of one name that are less alike than this are two voices, if they have so many steps.
_ONE_VOICE, _OWN_VOICE_STEPS = 0.7, 50
_SAME_VOICE_ELSEWHERE, _SAME_PRINT_ELSEWHERE = 0.81, 0.79


@dataclass(frozen=True)
class Lessons:
    """What the user has said.

    `examples` lie in this recording, and no two names share a moment. `kept` has the samples, at the index's
    rate, of voices from elsewhere. `earlier` are the uncorrected turns of a run that this one is to improve.
    """

    examples: Stretches = field(default_factory=dict)
    kept: Mapping[str, np.ndarray] = field(default_factory=dict)
    earlier: Stretches = field(default_factory=dict)
    speakers: int | None = None


def painted(stretches: Stretches, names: Sequence[str], steps: int) -> np.ndarray:
    """By step, the place in `names` of whose stretch it is, or `NOBODY`."""
    labels = np.full(steps, NOBODY, np.int32)
    for number, name in enumerate(names):
        for span in stretches.get(name, ()):
            labels[GRID.frames(span)] = number
    return labels


def _voice(hearing: Hearing, spoken: np.ndarray, printer: Printer | None, job: Job) -> np.ndarray:
    return print_voice(printer, spoken, job) if printer else direction(hearing.voice, np.flatnonzero(spoken))


def _by_voice(spans: Sequence[Span], evidence: Evidence) -> list[list[Span]]:
    """One name may have unlike voices, as in the studio and on the telephone. Their mean fits neither."""
    voices: list[list[Span]] = []
    directions: list[np.ndarray] = []
    for span in sorted(spans, key=lambda span: -span.length):
        steps = (frames := GRID.frames(span)).start + np.flatnonzero(evidence.alone[frames])
        own = direction(evidence.hearing.voice, steps)
        likeness = [float(own @ other) for other in directions]
        if not voices or (len(steps) >= _OWN_VOICE_STEPS and max(likeness) < _ONE_VOICE):
            voices.append([span])
            directions.append(own)
        else:
            voices[int(np.argmax(likeness))].append(span)
    return voices


@dataclass(frozen=True)
class Named:
    """The lessons' names: this recording's `voices`, other `sounds` with frames, and `kept` voices.

    Those are voiceprints if there is a `printer`, and else directions. A name comes once for each of its
    voices, and `known` has, by step, the place of the one whose example it is.
    """

    voices: list[str]
    known: np.ndarray
    sounds: dict[str, np.ndarray]
    kept: dict[str, np.ndarray]
    printer: Printer | None

    @classmethod
    def sort(
        cls,
        lessons: Lessons,
        evidence: Evidence,
        mfcc: np.ndarray,
        background: Background,
        printer: Printer | None,
        job: Job,
    ) -> Self:
        count = len(evidence.speech)
        named = cls([], np.full(count, NOBODY, np.int32), {}, {}, printer)
        names = list(dict.fromkeys([*lessons.examples, *lessons.earlier]))
        given, earlier = (
            painted(stretches, names, count) for stretches in (lessons.examples, lessons.earlier)
        )
        for number, name in enumerate(names):
            steps = np.flatnonzero((given == number) | (earlier == number))
            if len(steps) and evidence.speech[steps].mean() < _VOICED_SHARE:
                named.sounds[name] = background.frames(mfcc, thinned(steps, 5000))
                continue
            spans = lessons.examples.get(name, ())
            for own in [spans] if lessons.earlier else _by_voice(spans, evidence):
                for span in own:
                    named.known[GRID.frames(span)] = len(named.voices)
                named.voices.append(name)
        for name, samples in lessons.kept.items():
            if name not in names:
                hearing = hear(indexed.log_mel(samples), job)
                if (spoken := hearing.speech > 0).mean() < _VOICED_SHARE:
                    named.sounds[name] = background.frames(indexed.mfcc(samples), np.arange(len(spoken)))
                else:
                    named.kept[name] = _voice(hearing, spoken, printer and printer.of_clip(samples), job)
        return named

    @property
    def second_voices(self) -> int:
        return len(self.voices) - len(set(self.voices))

    def speakers(self, lessons: Lessons, evidence: Evidence, labels: np.ndarray, job: Job) -> dict[int, str]:
        """Each kept voice goes to the stranger most like it, if any is like enough. The rest are numbered."""
        names = dict(enumerate(self.voices))
        numbers, firsts = np.unique(labels, return_index=True)
        strangers = [int(number) for number in numbers[np.argsort(firsts)] if number >= len(self.voices)]
        matches = []
        for number in strangers if self.kept else ():
            if (spoken := (labels == number) & evidence.alone).any():
                own = _voice(evidence.hearing, spoken, self.printer, job)
                matches += [(float(own @ voice), number, name) for name, voice in self.kept.items()]
        least = _SAME_PRINT_ELSEWHERE if self.printer else _SAME_VOICE_ELSEWHERE
        for likeness, number, name in sorted(matches, reverse=True):
            if likeness >= least and number not in names and name not in names.values():
                names[number] = name
        taught = bool(lessons.examples or lessons.kept) and not lessons.earlier
        unused = stranger_names(taught=taught, taken={*lessons.examples, *lessons.kept, *lessons.earlier})
        return names | {number: next(unused) for number in strangers if number not in names}
