"""Makes `resources/search-model.npz`: the background covariance and the four networks of the default search.

    python -m tests.benchmarks.idents IDENTS "Radio Four" "Coast FM" "City Sound" "Radio Nine" "Valley Radio"
    python -m tests.training.search_model IDENTS WORK_FOLDER

Run it after any change to what the networks are given. Every label comes from how the programmes were mixed.
"""

import json
import sys
import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from earmark.analysis.features.contrast import SIZE, contrast
from earmark.analysis.search import judge, placing, verified, verifier, waveform
from earmark.analysis.search.evidence import Evidence, spectral_evidence
from earmark.analysis.search.learned import MODEL, learned, log_odds
from earmark.analysis.search.query import FRAME
from earmark.model import Job
from earmark.workflows.recordings import open_recording
from earmark.workflows.search.find import index_arrays, open_sound
from earmark.workflows.search.queries import gather, usable_clips
from tests.support import CORPUS
from tests.training.lookalikes import programmes


@dataclass
class Case:
    """A placement, in the frames `bounds` of its programme. `airing` is the truth that it lines up with."""

    folder: Path
    query: int
    bounds: tuple[int, int]
    match: np.ndarray
    evidence: Evidence
    airing: dict | None
    heard: Evidence | None = None

    @property
    def wanted(self):
        return bool(self.airing and self.airing["wanted"])

    def present(self):
        times = (self.bounds[0] + self.evidence.first + np.arange(len(self.evidence.frames))) * FRAME
        return (times > self.airing["start"] - FRAME / 2) & (times < self.airing["end"])

    def is_clear_when_cut(self):
        """What a file's end leaves of a relative may be all airing, and of a shortened airing very little."""
        if not self.airing:
            return True
        return self.present().mean() > 0.7 if self.wanted else self.present().mean() < 0.65


class Programme:
    def __init__(self, folder):
        self.folder, self.recording = folder, open_recording(folder / "programme.wav")
        self.truth = json.loads((folder / "truth.json").read_text())
        self.searched = index_arrays(self.recording)
        self.clips = usable_clips(gather(folder / "queries", []), None, Job(on_skip=print))
        self.verifiers = [verifier.Verifier(clip) for _, clip in self.clips]

    def cases(self, rng):
        """Every placement that the scan offers, and some of them again as if the recording ended in them."""
        search = verified.VerifiedSearch([clip for _, clip in self.clips])
        mel, length = self.searched.mel, self.searched.length
        for number, starts in enumerate(search.scan(self.searched, Job())):
            (name, clip), query = self.clips[number], search.verifiers[number].query
            own = [airing for airing in self.truth if airing["label"] == name]
            unclear = self._unclear(name)
            matches = placing.match_table(query, starts, mel)
            for seed, placement in placing.line_up(query, matches, np.arange(len(matches)), length).items():
                airing = next((airing for airing in own if _lines_up(placement, clip, airing)), None)
                start, end = placement.start, placement.start + clip.length
                if not airing and (np.minimum(end, unclear[1]) - np.maximum(start, unclear[0])).max() > 0.1:
                    continue
                ends = [(0, len(mel))]
                if clip.length > 0.4 and rng.random() < (0.8 if airing and not airing["wanted"] else 0.15):
                    inside = rng.uniform(0.3, 0.95) * clip.length
                    cuts = (0, round((start + inside) / FRAME)), (round((end - inside) / FRAME), len(mel))
                    ends.append(cuts[rng.integers(2)])
                match = matches[seed, placing.SCORE :]
                for first, stop in ends:
                    moved = replace(placement, start=start - first * FRAME)
                    if first >= 0 and (evidence := spectral_evidence(query, moved, mel[first:stop])):
                        case = Case(self.folder, number, (first, stop), match, evidence, airing)
                        if stop - first == len(mel) or case.is_clear_when_cut():
                            yield case

    def _unclear(self, name):
        """The starts and the ends of what is no fair example of a wrong match.

        A shifted match with a true airing may be perfect, and loses to the right one later. The rest of a
        relative is borrowed from another clip, which may be this one.
        """
        lengths = {label: clip.offset + clip.length for label, clip in self.clips}
        spans = [(a["start"], a["end"]) for a in self.truth if a["wanted"] and a["label"] == name]
        relatives = [a for a in self.truth if not a["wanted"] and a["label"] in lengths]
        spans += [(a["zero"], a["zero"] + lengths[a["label"]] / a["tempo"]) for a in relatives]
        return np.transpose(spans)

    def listen(self, cases):
        with open_sound(self.recording) as read:
            for case in cases:
                low, high = (round(frame * FRAME * waveform.RATE) for frame in case.bounds)

                def read_within(first, count, low=low, high=high):
                    places = low + first + np.arange(count)
                    return read(low + first, count) * ((places >= low) & (places < high))

                case.heard = self.verifiers[case.query].listen(
                    case.evidence, judge.extent(case.evidence), read_within
                )

    def verified_inputs(self, case):
        mfcc = self.searched.mfcc[2 * case.bounds[0] : 2 * case.bounds[1]]
        searched = replace(self.searched, mfcc=mfcc, length=len(mfcc) * FRAME / 2)
        stretch = judge.extent(case.heard)
        heard = self.verifiers[case.query].weigh(case.heard, stretch, searched)[1]
        return heard and judge.spectral_inputs(case.heard, *stretch) + heard


def _lines_up(placement, clip, airing):
    middle = (airing["start"] + airing["end"]) / 2
    moment = (middle - airing["zero"]) * airing["tempo"] - clip.offset
    return abs(placement.start + moment / placement.tempo - middle) < 0.06


def band_precision(mels):
    covariance = np.cov(np.concatenate([contrast(mel[::7]) for mel in mels]).T)
    covariance *= SIZE / np.trace(covariance)
    return np.linalg.inv(0.6 * covariance + 0.4 * np.eye(SIZE)).astype(np.float32)


def fit(name, inputs, labels, *, units, members, alpha, epochs):
    """Several networks, averaged in log odds, are one wider network. Scaling is folded into its weights."""
    low, high = np.percentile(inputs, [0.1, 99.9], axis=0)
    inputs = np.clip(inputs, low, high)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-6
    scaled = ((inputs - mean) / spread).astype(np.float32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        settings = {"alpha": alpha, "max_iter": epochs, "batch_size": 256, "learning_rate_init": 0.003}
        nets = [
            MLPClassifier(units, random_state=seed, **settings).fit(scaled, labels) for seed in range(members)
        ]
    hidden = np.hstack([net.coefs_[0] for net in nets]) / spread[:, None]
    bias = np.concatenate([net.intercepts_[0] for net in nets]) - mean @ hidden
    # A last unit that is always 1 carries the output's bias.
    output = (
        np.append([net.coefs_[1][:, 0] for net in nets], sum(net.intercepts_[1] for net in nets)) / members
    )
    parts = {"low": low, "high": high, "hidden": np.pad(hidden, ((0, 0), (0, 1))), "bias": np.append(bias, 1)}
    for part, values in (parts | {"output": output}).items():
        learned()[f"{name}.{part}"] = values.astype(np.float32)


def fit_frames(cases, rng):
    """On every frame near an end of what airs, and a sample of the others."""
    inputs, labels = [], []
    for case in (case for case in cases if case.airing):
        present = case.present()
        for evidence in filter(None, (case.evidence, case.heard)):
            kept = rng.random(len(present)) < min(0.4, 30 / len(present)) * (0.5 if present.all() else 1)
            inputs.append(judge.frame_inputs(evidence)[kept])
            labels.append(present[kept])
    fit("frame", np.concatenate(inputs), np.concatenate(labels), units=32, members=1, alpha=0.003, epochs=15)


def spectral_inputs(cases):
    return np.array([judge.spectral_inputs(case.evidence, *judge.extent(case.evidence)) for case in cases])


def fit_hits(name, inputs, cases, members=5):
    fit(name, inputs, [case.wanted for case in cases], units=24, members=members, alpha=0.03, epochs=60)


def train(folders):
    rng = np.random.default_rng(0)
    mels = [open_recording(folder / "programme.wav").mel for folder in folders]
    np.savez(MODEL, band_precision=band_precision(mels))
    learned.cache_clear()
    cases = [case for folder in folders for case in Programme(folder).cases(rng)]
    whole = [case for case in cases if case.evidence.inside > 0.99]
    fit_hits("match", np.array([case.match for case in whole]), whole, members=2)
    cases = [
        case
        for case in cases
        if case.evidence.inside <= 0.99 or log_odds("match", case.match) > placing.LEAST_ODDS - 1
    ]
    fit_frames(cases, rng)
    inputs = spectral_inputs(cases)
    fit_hits("spectral", inputs, cases, members=1)
    likely = [
        case
        for case, row in zip(cases, inputs, strict=True)
        if case.wanted or judge.confidence("spectral", row) > verifier.WORTH_DECODING / 4
    ]
    for folder in folders:
        Programme(folder).listen([case for case in likely if case.folder == folder])
    fit_frames(cases, rng)
    fit_hits("spectral", spectral_inputs(cases), cases)
    rows = []
    for folder in folders:
        programme = Programme(folder)
        rows += [programme.verified_inputs(case) for case in likely if case.folder == folder]
    fit_hits("verified", np.array(rows), likely)
    np.savez(MODEL, **learned())


if __name__ == "__main__":
    train(programmes(Path(sys.argv[2]), CORPUS, Path(sys.argv[1])))
