"""Fits and prints the `WEIGHTS` of `Scales` or, with --voiceprints, of `Prints`. It needs the detector.

    python -m tests.training.merging [--voiceprints] [--items 80] [--rounds 2]

Run it after any change to the voice networks. It uses only voices that they have not heard, as a user's are.
The labels come from how the programmes were mixed, and from the AMI consortium's for the meetings.
"""

import argparse
import tempfile
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

import earmark
from earmark.analysis.speakers import clips
from earmark.analysis.speakers.adapted import gather_evidence
from earmark.analysis.speakers.groups import Groups, agglomerate
from earmark.analysis.speakers.neighbours import Neighbours
from earmark.analysis.speakers.network import GRID
from earmark.analysis.speakers.paths import NOBODY
from earmark.analysis.speakers.pieces import cut
from earmark.model import Job
from earmark.workflows.segment.detector import choose_detector
from tests.benchmarks.programmes import studios
from tests.support import CORPUS, write

# Merging goes on a little too far, so that pairs on both sides of the decision are seen.
LOWEST_ODDS = -1.0
# The meetings are the only real talk, and few.
MEETING_WEIGHT = 4


@dataclass
class TrueGroups(Groups):
    """With each group's steps of `talk` by each true speaker. A group that has been absorbed has none."""

    talk: np.ndarray

    def absorb(self, one, other):
        super().absorb(one, other)
        self.talk[one] += self.talk[other]
        self.talk[other] = 0


def prepared(recording, turns, detector, voiceprints):
    evidence = gather_evidence(recording.mel, detector.listener(recording), 45, Job())
    known = np.full(len(evidence.speech), NOBODY)
    pieces = cut(evidence, slice(0, len(known)), known)
    printer = detector.printer(recording) if voiceprints else None
    neighbours = Neighbours.find(recording.mel, recording.mfcc, evidence.alone)
    groups, measure = clips.describe(pieces, evidence, neighbours, known, printer, Job())
    talk = defaultdict(float)
    for start, end, who in turns:
        talk[who] += np.diff(pieces.clip(start * GRID.per_second, end * GRID.per_second))[:, 0]
    return TrueGroups(**vars(groups), talk=np.stack(list(talk.values()), axis=1)), measure


def decisions(groups, measure):
    """For the pairs met while merging: their clues, whether they are one voice, and how much that matters."""
    met = []

    def judge(groups, rows):
        talk, seconds, every = groups.talk, groups.seconds, np.arange(len(groups))
        pure, speakers = talk.max(axis=1) > 0.6 * talk.sum(axis=1), talk.argmax(axis=1)
        # At first, all rows are judged, so that each pair would come twice.
        new = rows[:, None] < every if len(rows) > 1 else rows[:, None] != every
        pairs = new & pure[rows, None] & pure
        named = clips.clues(measure, groups, rows)
        clues = np.stack(np.broadcast_arrays(*(named[name] for name in measure.WEIGHTS)), axis=-1)
        shorter, longer = np.minimum.outer(seconds[rows], seconds), np.maximum.outer(seconds[rows], seconds)
        weights = shorter.clip(max=8) * np.sqrt(longer.clip(max=16)) / talk.any(axis=1).sum()
        met.append((clues[pairs], (speakers[rows, None] == speakers)[pairs], weights[pairs]))
        return clips.odds(measure, groups, rows)

    agglomerate(deepcopy(groups), judge, above=LOWEST_ODDS)
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--voiceprints", action="store_true")
    parser.add_argument(
        "--items", type=int, default=80, help="of each kind; with 30, one odd reader sways the fit"
    )
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    detector, programmes = choose_detector(True, Job()), []
    if args.voiceprints and not detector.voiceprints:
        parser.error("the voiceprint model is not here")
    prepare = partial(prepared, detector=detector, voiceprints=args.voiceprints)
    with tempfile.TemporaryDirectory() as folder:
        for make in studios(CORPUS, seed=0).values():
            for _ in range(args.items):
                samples, turns = make()
                path = write(Path(folder) / f"{len(programmes)}.wav", samples, subtype="FLOAT")
                programmes.append(prepare(earmark.open_recording(path), turns))
    for path in sorted(CORPUS.glob("meetings/*.flac")):
        turns = [(mark.start, mark.end, mark.label) for mark in earmark.read_marks(path.with_suffix(".rttm"))]
        programmes += [prepare(earmark.open_recording(path), turns)] * MEETING_WEIGHT
    fitted = programmes[0][1].WEIGHTS
    # Which pairs are met depends on the weights.
    for _ in range(args.rounds):
        met = [found for programme in programmes for found in decisions(*programme)]
        clues, same, weights = map(np.concatenate, zip(*met, strict=True))
        model = LogisticRegression(solver="newton-cholesky").fit(clues[:, :-1], same, weights)
        fitted.update(zip(fitted, np.r_[model.coef_[0], model.intercept_].round(2).tolist(), strict=True))
    print(fitted)


if __name__ == "__main__":
    main()
