"""What the user has said of the voices, and what each speaker found is then called."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from earmark.analysis.speakers.background import Background, thinned
from earmark.analysis.speakers.groups import direction
from earmark.analysis.speakers.network import GRID, hear
from earmark.analysis.speakers.paths import NOBODY
from earmark.analysis.speakers.pieces import Evidence
from earmark.model import Job, Span
from earmark.model.speakers import stranger_names

Stretches = Mapping[str, Sequence[Span]]

# An example with less speech than this is of some other sound.
_VOICED_SHARE = 0.15
_SAME_VOICE_ELSEWHERE = 0.81


@dataclass(frozen=True)
class Lessons:
    """What the user has said.

    `examples` lie in this recording, and no two names share a moment. `kept` has the mel and MFCC rows of
    voices from elsewhere. `earlier` are the uncorrected turns of a run that this one is to improve.
    """

    examples: Stretches = field(default_factory=dict)
    kept: Mapping[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)
    earlier: Stretches = field(default_factory=dict)
    speakers: int | None = None


def painted(stretches: Stretches, names: Sequence[str], steps: int) -> np.ndarray:
    """By step, the place in `names` of whose stretch it is, or `NOBODY`."""
    labels = np.full(steps, NOBODY, np.int32)
    for number, name in enumerate(names):
        for span in stretches.get(name, ()):
            labels[GRID.frames(span)] = number
    return labels


@dataclass(frozen=True)
class Named:
    """The lessons' names: this recording's `voices`, other `sounds` with frames, and `kept` directions."""

    voices: list[str]
    sounds: dict[str, np.ndarray]
    kept: dict[str, np.ndarray]

    @classmethod
    def sort(
        cls, lessons: Lessons, evidence: Evidence, mfcc: np.ndarray, background: Background, job: Job
    ) -> Self:
        named, count = cls([], {}, {}), len(evidence.speech)
        names = list(dict.fromkeys([*lessons.examples, *lessons.earlier]))
        given, earlier = (
            painted(stretches, names, count) for stretches in (lessons.examples, lessons.earlier)
        )
        for number, name in enumerate(names):
            steps = np.flatnonzero((given == number) | (earlier == number))
            if len(steps) and evidence.speech[steps].mean() < _VOICED_SHARE:
                named.sounds[name] = background.frames(mfcc, thinned(steps, 5000))
            else:
                named.voices.append(name)
        for name, (own_mel, own_mfcc) in lessons.kept.items():
            if name not in names:
                hearing = hear(own_mel, job)
                if (spoken := hearing.speech > 0).mean() < _VOICED_SHARE:
                    named.sounds[name] = background.frames(own_mfcc, np.arange(len(spoken)))
                else:
                    named.kept[name] = direction(hearing.voice, np.flatnonzero(spoken))
        return named

    def speakers(self, lessons: Lessons, evidence: Evidence, labels: np.ndarray) -> dict[int, str]:
        """Each kept voice goes to the stranger most like it, if any is like enough. The rest are numbered."""
        names = dict(enumerate(self.voices))
        numbers, firsts = np.unique(labels, return_index=True)
        strangers = [int(number) for number in numbers[np.argsort(firsts)] if number >= len(self.voices)]
        matches = []
        for number in strangers if self.kept else ():
            own = direction(evidence.hearing.voice, np.flatnonzero((labels == number) & evidence.alone))
            matches += [(float(own @ voice), number, name) for name, voice in self.kept.items()]
        for likeness, number, name in sorted(matches, reverse=True):
            if likeness >= _SAME_VOICE_ELSEWHERE and number not in names and name not in names.values():
                names[number] = name
        taught = bool(lessons.examples or lessons.kept) and not lessons.earlier
        unused = stranger_names(taught=taught, taken={*lessons.examples, *lessons.kept, *lessons.earlier})
        return names | {number: next(unused) for number in strangers if number not in names}
