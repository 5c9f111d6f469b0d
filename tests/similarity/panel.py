"""A discussion among synthetic voices, in turns of one length."""

import numpy as np

from earmark.model import Annotation, Span
from tests.support import voice

TURN = 4


def talk(speakers, take=0):
    return np.concatenate([voice(speaker, TURN, take=take + n) for n, speaker in enumerate(speakers)])


def turns_of(speakers, recording):
    return [
        Annotation(str(recording), Span.from_seconds(TURN * n, TURN * (n + 1)), f"S{speaker}", "Speakers")
        for n, speaker in enumerate(speakers)
    ]
