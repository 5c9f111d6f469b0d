"""Has the detector hear a few seconds of each group: are they speech, and are two groups one voice?"""

from collections.abc import Sequence

import numpy as np

from earmark.analysis.speakers.network import GRID
from earmark.analysis.speakers.paths import runs
from earmark.analysis.speakers.windows import HOP, Listener, at_one_level
from earmark.analysis.threads import spread
from earmark.model import Job

# In steps.
_EXCERPT = 100
_LEAST_SPEECH = 0.2
# Without a pause between two excerpts, the detector more often takes them for one voice.
_BREATH = np.zeros(4800, np.float32)
# The detector's frames at each end of an excerpt that are not counted.
_EDGE = 6


def _excerpts(listener: Listener, labels: np.ndarray, cast: Sequence[int], job: Job) -> dict[int, np.ndarray]:
    """From the middle of each label's longest runs."""
    firsts, stops = runs(labels)

    def excerpt(label: int) -> np.ndarray:
        job.check()
        own = np.flatnonzero(labels[firsts] == label)
        spans, left = [], _EXCERPT
        for run in own[np.argsort(firsts[own] - stops[own], kind="stable")]:
            if (length := min(left, stops[run] - firsts[run])) > 0:
                middle = (firsts[run] + stops[run] - length) // 2
                spans.append(GRID.span(middle, middle + length))
                left -= length
        return at_one_level(np.concatenate(listener.read(sorted(spans))))

    return dict(zip(cast, spread(excerpt, cast), strict=True))


def not_speech(listener: Listener, labels: np.ndarray, cast: Sequence[int], job: Job) -> list[int]:
    """Those of these labels that are music or noise."""

    def is_other(label: int) -> bool:
        job.check()
        nobody = np.exp(listener.logits(np.resize(excerpts[label], (1, 64_000)))[0, :, 0])
        return bool(1 - nobody.mean() < _LEAST_SPEECH)

    excerpts = _excerpts(listener, labels, cast, job)
    return [label for label, other in zip(cast, spread(is_other, cast), strict=True) if other]


def audition(listener: Listener, labels: np.ndarray, pairs: np.ndarray, job: Job) -> np.ndarray:
    """The log odds that each of the (pairs, 2) labels is one voice, from hearing one after the other."""

    def hear_pair(number: int) -> float:
        job.progress(number / len(pairs), "Comparing the voices")
        one, other = (excerpts[label] for label in pairs[number])
        alone = np.exp(listener.logits(np.r_[one, _BREATH, other][None]))[0, :, 1:4]
        before, after = (
            voices[_EDGE:-_EDGE].sum(axis=0)
            for voices in (alone[: len(one) // HOP], alone[-len(other) // HOP :])
        )
        chance = np.clip((before @ after + 0.05) / (before.sum() * after.sum() + 0.1), 1e-4, 1 - 1e-4)
        return float(np.log(chance / (1 - chance)))

    excerpts = _excerpts(listener, labels, np.unique(pairs).tolist(), job)
    return np.array(spread(hear_pair, range(len(pairs))), np.float32)
