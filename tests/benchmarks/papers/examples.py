"""The sets' clips, read once for all the experiments that use them."""

from pathlib import Path

import numpy as np

from earmark.analysis.recognition.recogniser import fit_recogniser
from earmark.model import Job, Source
from earmark.workflows.recognition.examples import Examples
from tests.benchmarks.harness import evaluation_set
from tests.benchmarks.papers import SEED
from tests.benchmarks.score import read_csv


def sound_files():
    """Each ESC-10 clip's path, its class under the taxonomy, and its published fold."""
    for fold in sorted(evaluation_set("sounds", SEED).iterdir()):
        for row in read_csv(fold / "truth.csv"):
            yield fold / "test" / row["recording"], f"{row['condition']}/{row['label']}", fold.name


def speaker_files():
    """Each clip's path, its speaker, and `train`, `same-day` or `other-day`."""
    folder = evaluation_set("speakers", SEED)
    yield from ((path, path.parent.name, "train") for path in sorted(folder.glob("train/*/*")))
    for row in read_csv(folder / "truth.csv"):
        yield folder / "test" / row["recording"], row["label"], row["condition"]


def studied(files, method):
    """Each part's pieces: one for each file, since none is long enough to be cut."""
    files = list(files)
    examples = Examples({Source(path): label for path, label, _ in files}).study(method, Job(), fewest=2)
    part_of, parts = {path: part for path, _, part in files}, {}
    for mark, pieces in examples:
        parts.setdefault(part_of[Path(mark.recording)], []).extend(pieces)
    return parts


def models_by_fold(method, folds):
    """Each fold's pieces, after the model that the other folds train."""
    for fold, own in folds.items():
        rest = [piece for other, pieces in folds.items() if other != fold for piece in pieces]
        yield fit_recogniser(method, rest, Job()), own


def heard_right(model, pieces, *, hints=False):
    """Whether each piece's own class has the highest score. For LSI, one without any neighbour is wrong."""
    logits, fits = model.judge([piece.study[0] for piece in pieces])
    if hints:
        groups = np.array([label.split("/")[0] for label in model.classes])
        logits[np.array([groups != piece.label.split("/")[0] for piece in pieces])] = -np.inf
    right = logits.argmax(axis=1) == [model.classes.index(piece.label) for piece in pieces]
    return right & (fits.max(axis=1) > 0) if model.method.name == "lsi" else right
