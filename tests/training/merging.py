"""Fits the `WEIGHTS` of `earmark.analysis.speakers.clips`, and prints them. It needs the detector.

    python -m tests.training.merging [--items 30] [--rounds 2]

Run it after any change to the voice networks. It uses only voices that they have not heard, as a user's are.
Every label comes from how the programmes were mixed.
"""

import argparse
import tempfile
from copy import deepcopy
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

import earmark
from earmark.analysis.speakers import clips
from earmark.analysis.speakers.adapted import gather_evidence
from earmark.analysis.speakers.groups import agglomerate
from earmark.analysis.speakers.network import GRID
from earmark.analysis.speakers.paths import NOBODY
from earmark.model import Job, Span
from earmark.workflows.segment.detector import choose_detector
from tests.benchmarks.programmes import studios
from tests.support import CORPUS, write

# Merging goes on a little too far, so that pairs on both sides of the decision are seen.
LOWEST_ODDS = -1.0


def prepared(recording, turns, detector):
    """The programme's sure groups, its scales, and each group's steps of each true speaker."""
    listener = detector.listener(recording)
    evidence = gather_evidence(recording.mel, listener, 45, Job())
    known = np.full(len(evidence.speech), NOBODY)
    labels, groups, scales = clips.sure_groups(evidence, recording.mfcc, known, listener, Job())
    names = sorted({who for *_, who in turns})
    talk = np.zeros((len(groups) + 1, len(names)))
    for start, end, who in turns:
        np.add.at(talk[:, names.index(who)], labels[GRID.frames(Span.from_seconds(start, end))], 1)
    return groups, scales, talk[:-1]


def decisions(groups, scales, talk):
    """For the pairs met while merging: their clues, whether they are one voice, and how much that matters."""
    found = []
    for count in range(len(groups), 1, -1):
        homes, merged = agglomerate(deepcopy(groups), scales.odds, above=LOWEST_ODDS, fewest=count)
        if len(merged) > count:
            break
        shares = (np.arange(count)[:, None] == homes) @ talk
        pure = shares.max(axis=1) > 0.6 * shares.sum(axis=1)
        pairs = np.argwhere(np.triu(np.outer(pure, pure), 1))
        clues = np.stack(np.broadcast_arrays(*scales.clues(merged, np.arange(count)).values()), axis=-1)
        shorter, longer = np.sort(merged.seconds[pairs], axis=1).T
        weights = shorter.clip(max=8) * np.sqrt(longer.clip(max=16)) / count**2
        found.append((clues[*pairs.T], np.equal(*shares.argmax(axis=1)[pairs.T]), weights))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=30, help="of each of the four kinds")
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    detector, programmes = choose_detector(True, Job()), []
    with tempfile.TemporaryDirectory() as folder:
        for make in studios(CORPUS, seed=0).values():
            for _ in range(args.items):
                samples, turns = make()
                path = write(Path(folder) / f"{len(programmes)}.wav", samples, subtype="FLOAT")
                programmes.append(prepared(earmark.open_recording(path), turns, detector))
    # Which pairs are met depends on the weights.
    for _ in range(args.rounds):
        met = [found for programme in programmes for found in decisions(*programme)]
        clues, same, weights = map(np.concatenate, zip(*met, strict=True))
        model = LogisticRegression(max_iter=1000).fit(clues[:, :-1], same, weights)
        clips.WEIGHTS.update(
            zip(clips.WEIGHTS, np.r_[model.coef_[0], model.intercept_].round(2).tolist(), strict=True)
        )
    print(clips.WEIGHTS)


if __name__ == "__main__":
    main()
