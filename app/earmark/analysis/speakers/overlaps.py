"""Who else talks, while the speaker that the HMM has chosen does."""

import numpy as np

from earmark.analysis.speakers.paths import NOBODY, runs, true_runs
from earmark.analysis.speakers.pieces import Evidence

_OVERLAP = 0.3
_SUPPORTED = 0.1
# In steps: how far from their turn a speaker is still the likeliest to be the second voice.
_NEAR = 80
# In steps: the longest and the shortest interruption to look for, and the pause that rules one out.
_LONGEST, _SHORTEST, _PAUSE = 30, 5, 3
# A voice under another scores at least this share of what it would gain by being alone.
_AUDIBLE = 0.3
_PROOF = 2.0


def second_voice(
    evidence: Evidence, steps: np.ndarray, path: np.ndarray, scores: np.ndarray, support: np.ndarray
) -> np.ndarray:
    """For each of these steps of speech, a column of `scores` other than that of `path`, or -1."""
    nearest, distance = _nearest_other(steps, path)
    # Most overlap lies where one speaker takes over from another.
    heard = np.where(
        support.max(axis=1) > _SUPPORTED + np.exp(-distance / _NEAR), support.argmax(axis=1), nearest
    )
    heard[evidence.votes.overlap[steps] <= _OVERLAP] = -1
    return np.where(evidence.votes.covered[steps], heard, _interruptions(steps, path, scores))


def _nearest_other(steps: np.ndarray, path: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Who has the floor last or next, whichever is nearer, and how many steps away."""
    firsts, stops = runs(path)
    run = np.repeat(np.arange(len(firsts)), stops - firsts)
    around = np.r_[-1, path[firsts], -1]
    since = np.where(run > 0, steps - steps[firsts - 1][run], np.inf)
    until = np.where(run < len(firsts) - 1, steps[stops.clip(max=len(steps) - 1)][run] - steps, np.inf)
    return np.where(since < until, around[run], around[run + 2]), np.minimum(since, until)


def _interruptions(steps: np.ndarray, path: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Without the detector: at a change in mid flow, each voice lasts as long as it can be made out."""
    other = np.full(len(path), -1)
    members = (path == np.arange(scores.shape[1])[:, None]).astype(np.float32)
    usual = members @ scores / np.maximum(members.sum(axis=1, keepdims=True), 1)
    firsts, stops = runs(path)
    for first, change, stop in zip(firsts, firsts[1:], stops[1:], strict=False):
        if steps[change] - steps[change - 1] > _PAUSE:
            continue
        back = np.arange(change - 1, max(first, change - _LONGEST), -1)
        on = np.arange(change, min(stop - 1, change + _LONGEST))
        for rows, voice, over in ((back, path[change], path[first]), (on, path[first], path[change])):
            gain = max(0.1, usual[voice, voice] - usual[over, voice])
            proof = np.cumsum((scores[rows, voice] - usual[over, voice]) / gain - _AUDIBLE)
            if len(rows) and proof.max() > _PROOF and (length := proof.argmax() + 1) >= _SHORTEST:
                other[rows[:length]] = voice
    return other


def run_on(labels: np.ndarray, masked: np.ndarray) -> np.ndarray:
    """By step, who talks under another sound: whoever goes on from that stretch, or else runs into it."""
    voices, padded = np.full(len(labels), NOBODY, np.int32), np.pad(labels, 1, constant_values=NOBODY)
    for first, stop in true_runs(masked):
        voices[first:stop] = padded[stop + 1] if padded[stop + 1] != NOBODY else padded[first]
    return voices
