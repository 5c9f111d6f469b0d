"""One way of segmenting, ready to be run on any recording, here or on a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import xxhash

from earmark.analysis.features import indexed
from earmark.analysis.features.published import check_features
from earmark.analysis.speakers.adapted import segment_adapted
from earmark.analysis.speakers.naming import Lessons
from earmark.analysis.speakers.turns import Segmentation
from earmark.audio.recording import Recording
from earmark.audio.resampling import resample
from earmark.model import Annotation, EarmarkError, Jingle, Job, Status, UsageError
from earmark.model.errors import check_choice
from earmark.model.speakers import METHODS, MOST_SPEAKERS
from earmark.model.tiers import SPEAKERS_TIER
from earmark.model.wording import counted
from earmark.workflows.segment.detector import Detector
from earmark.workflows.segment.examples import exclusive, usable
from earmark.workflows.segment.explanations import keep_explanation
from earmark.workflows.segment.published import segment_published


@dataclass(frozen=True)
class Result:
    """`marks` are the turns. `why` has the likelihoods behind them, and the labels before smoothing."""

    recording: str
    marks: list[Annotation]
    why: Segmentation


@dataclass(frozen=True)
class Plan:
    """`examples` name their recordings by path, and `voices` are looked for in every recording.

    With `earlier` turns, the default method improves on these instead of starting afresh.
    """

    method: str = METHODS[0]
    speakers: int | None = None
    features: str = "mfcc"
    dimensions: int = 23
    examples: Sequence[Annotation] = ()
    voices: Sequence[Jingle] = ()
    earlier: Sequence[Annotation] = ()
    detector: Detector | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_features(self.features, self.dimensions)
        if self.speakers is not None and self.speakers not in range(1, MOST_SPEAKERS + 1):
            raise UsageError(f"The number of speakers runs from 1 to {MOST_SPEAKERS}.")
        if self.speakers and self.method == "hmm":
            raise UsageError(
                "The published method finds just the speakers of its examples, so it takes no number."
            )

    def fingerprint(self) -> str:
        digest = xxhash.xxh3_128(self.detector.model + self.detector.voiceprints if self.detector else b"")
        for voice in self.voices:
            digest.update(np.ascontiguousarray(voice.samples).data)
        marks = [[(m.recording, m.span, m.label) for m in side] for side in (self.examples, self.earlier)]
        settings = self.method, self.speakers, self.features, self.dimensions, [v.name for v in self.voices]
        return f"segment {settings} {marks} {digest.hexdigest()}"

    def marks(self, recording: Recording, job: Job) -> list[Annotation]:
        return self.run(recording, job).marks

    def run(self, recording: Recording, job: Job) -> Result:
        path = str(recording.path)
        own, earlier = ([m for m in side if m.recording == path] for side in (self.examples, self.earlier))
        if self.method == "hmm":
            why, origin = self._published(recording, own, job), f"hmm, {self.dimensions} {self.features}"
        else:
            why, origin = self._adapted(recording, own, earlier, job)
        turns = [replace(turn, span=turn.span.crop(recording.span)) for turn in why.turns]
        marks = [
            Annotation(path, t.span, t.name, SPEAKERS_TIER, t.confidence, Status.PROPOSED, origin)
            for t in turns
        ]
        keep_explanation(recording, why)
        return Result(path, marks, why)

    def _published(self, recording: Recording, own: Sequence[Annotation], job: Job) -> Segmentation:
        if not recording.online:
            raise EarmarkError(f"The published method needs the original, and {recording.path} is offline.")
        if not (examples := usable(own, recording, job)) and not self.voices:
            raise EarmarkError(
                f"The published method needs examples, and there are none for {recording.path.name}."
            )
        return segment_published(
            recording, examples, self.voices, features=self.features, dimensions=self.dimensions, job=job
        )

    def _adapted(
        self, recording: Recording, own: Sequence[Annotation], earlier: Sequence[Annotation], job: Job
    ) -> tuple[Segmentation, str]:
        # A correction teaches however short it is, since the rest of its speaker's turns are there too.
        examples = exclusive(own, recording.span) if earlier else usable(own, recording, job)
        clips = {v.name: resample(v.samples, v.rate, indexed.RATE) for v in self.voices}
        lessons = Lessons(
            {name: spans for name, spans in examples.items() if spans},
            clips,
            {name: spans for name, spans in exclusive(earlier, recording.span).items() if spans},
            self.speakers and int(self.speakers),
        )
        listener, printer = None, None
        if self.detector and recording.online:
            listener, printer = self.detector.listener(recording), self.detector.printer(recording)
        why = segment_adapted(
            recording.mel, recording.mfcc, lessons, listener=listener, printer=printer, job=job
        )
        origin = [
            "adapted",
            "from corrections" if earlier else "from examples" if examples or clips else "no examples",
            *([f"{counted(self.speakers, 'speaker')} given"] if self.speakers else []),
            *(["with voiceprints"] if why.printed else []),
            _use_of_detector(why.detected),
        ]
        return why, ", ".join(origin)


def _use_of_detector(share: float) -> str:
    if 0 < share < 1:
        return f"{min(99, max(1, round(100 * share)))}% heard with detector"
    return "with detector" if share else "without detector"
