"""Finds sounds other than speech, such as applause, from examples of them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earmark.analysis.mixture import Mixture, fit_mixture
from earmark.analysis.speakers.background import Background, step_likelihoods
from earmark.analysis.speakers.paths import NOBODY, best_path
from earmark.analysis.speakers.pieces import blocks

# How far below the recording's own mixture a sound's model may score, outside speech and within it.
_LEEWAY, _LEEWAY_IN_SPEECH = 5.0, -1.0
_PENALTY = 25.0


def sound_model(frames: np.ndarray) -> Mixture:
    """From standardised frames. It is broader than the example, and most of all in loudness."""
    mixture = fit_mixture(frames, 6, iterations=3, most_frames=4000)
    variances = 1.2 * mixture.variances + 0.02
    variances[:, 0] += 0.1
    return replace(mixture, variances=variances)


def find_sounds(
    mfcc: np.ndarray, speech: np.ndarray, background: Background, models: Sequence[Mixture]
) -> tuple[np.ndarray, np.ndarray]:
    """Each step's sound or `NOBODY`, and (steps, sounds) log ratios."""
    labels, ratios = np.full(len(speech), NOBODY, np.int32), np.empty((len(speech), len(models)), np.float16)
    for block in blocks(len(speech)) if models else ():
        frames = background.frames(mfcc, np.arange(block.start, block.stop))
        bar = step_likelihoods(background.mixture, frames) - np.where(
            speech[block], _LEEWAY_IN_SPEECH, _LEEWAY
        )
        scores = (
            np.stack([bar, *(step_likelihoods(model, frames) for model in models)], axis=1) - bar[:, None]
        )
        scores = 4 * np.arcsinh(scores / 4)
        labels[block], ratios[block] = best_path(scores, _PENALTY) - 1, scores[:, 1:] / 2
    return labels, ratios
