"""Conversations cut from the demo's three voices."""

from functools import cache

import numpy as np
import pytest

import earmark
from earmark.audio.clips import load_clip
from earmark.model import Annotation, Span, Status
from earmark.model.paths import resource
from earmark.workflows.segment.detector import detector_at_hand
from tests.support import RATE, write

# Where each is heard with nothing under them, in seconds.
_STRETCHES = {
    "Presenter": [(6.8, 16.0), (115.7, 124.1), (0.4, 3.7)],
    "Reporter": [(16.5, 33.4), (36.0, 41.2), (86.3, 95.6)],
    "Forecaster": [(43.7, 53.5), (98.1, 103.6), (108.5, 112.6)],
}
SCRIPT = (
    ("Presenter", 6),
    ("Reporter", 6),
    ("Forecaster", 6),
    ("Presenter", 5),
    ("Forecaster", 5),
    ("Reporter", 5),
)
NAMES = [who for who, _ in SCRIPT]

needs_detector = pytest.mark.skipif(
    not detector_at_hand(), reason="needs the speech and overlap detector; `earmark segment` downloads it"
)


@cache
def demo():
    return load_clip(resource("demo.ogg"))


def said(who):
    return np.concatenate([demo()[int(start * RATE) : int(end * RATE)] for start, end in _STRETCHES[who]])


def conversation(path, script=SCRIPT, gap=0.4):
    """Writes it, and gives its true turns. A part is a voice and its seconds, or a name and samples."""
    parts, turns, used = [], [], dict.fromkeys(_STRETCHES, 0)
    for who, part in script:
        if who in used:
            part, used[who] = said(who)[used[who] :][: int(part * RATE)], used[who] + int(part * RATE)
        start = sum(map(len, parts))
        span = Span.from_samples(start, start + len(part), RATE)
        turns.append(Annotation(str(path), span, who, "Speakers", status=Status.ACCEPTED))
        parts += [part, np.zeros(int(gap * RATE), np.float32)]
    samples = np.concatenate(parts)
    write(path, samples + 1e-4 * np.random.default_rng(0).standard_normal(len(samples)))
    return turns


def later_conversation(path):
    """The forecaster and then the reporter, with words that `SCRIPT` does not reach."""
    return conversation(
        path, [(name.lower(), said(name)[12 * RATE : 18 * RATE]) for name in ("Forecaster", "Reporter")]
    )


def segment(paths, **options):
    return earmark.segment(paths, **{"detector": False} | options)


def label_at(turns, seconds):
    return next((turn.label for turn in turns if turn.start <= seconds < turn.end), None)


def labels_of(truth, turns):
    """What the middle of each true turn is called."""
    return [label_at(turns, (true.start + true.end) / 2) for true in truth]
