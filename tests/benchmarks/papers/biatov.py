"""Biatov's tables 2 to 5, figures 3, 4 and 6, and unsupervised score."""

import time
from collections import Counter

import numpy as np
from PIL import Image

import earmark
from earmark.analysis.recognition.clip import SILENCE_DB, Clip
from earmark.analysis.recognition.recogniser import Piece, fit_recogniser
from earmark.analysis.recognition.semantic import SemanticClassifier
from earmark.analysis.search.published import PublishedSearch
from earmark.analysis.similarity.neighbours import mutual_similarity, n_best_vectors
from earmark.analysis.similarity.pairs import Pairs
from earmark.audio.clips import load_clip
from earmark.model import Annotation, Job, Span
from earmark.model.axis import Axis
from earmark.model.recognition import Method
from earmark.model.search import THRESHOLD
from earmark.model.similarity import MatrixSettings
from earmark.workflows.search.find import index_arrays
from earmark.workflows.search.queries import gather, usable_clips
from earmark.workflows.similarity.matrix import Matrix
from tests.benchmarks.harness import evaluation_set
from tests.benchmarks.papers import IMAGES, SEED, beside, percent, table
from tests.benchmarks.papers.examples import heard_right, models_by_fold, sound_files, studied
from tests.benchmarks.score import pair_up, read_csv

MEAN_JINGLE_SECONDS = 1.45
# Window lengths in seconds; then hypotheses, the correct ones of 99, and time as a share of real time.
WINDOWS = {
    (1.2,): (130, 97, 0.023),
    (1.3,): (124, 97, 0.023),
    (1.4,): (120, 97, 0.024),
    (1.2, 1.3, 1.4): (131, 98, 0.033),
}
REFERENCES = 500
BY_N_BEST = {1: 52, 3: 76.5, 7: 71}
BY_FACTORS = {70: 52, 140: 63.7, 210: 70.2, 250: 73, 320: 76.3, 350: 76.5, 400: 76, 450: 75.9, 480: 75.9}


def nearest_others(similarity: np.ndarray) -> np.ndarray:
    """For each clip, the other that it is most like; -1 where no other's similarity is positive."""
    others = similarity.copy()
    np.fill_diagonal(others, -np.inf)
    return np.where(others.max(axis=1) > 0, others.argmax(axis=1), -1)


def search():
    folder = evaluation_set("news", SEED)
    truth = read_csv(folder / "truth.csv")
    recordings = [earmark.open_recording(path) for path in sorted(folder.glob("recordings/*"))]
    queries = usable_clips(gather(folder / "queries", []), None, Job())
    seconds = sum(recording.span.length_seconds for recording in recordings)
    hits(recordings[:1], queries[:1], [1.0])  # Compiles the kernel before any clock runs.
    rows = []
    for lengths, (their_hits, their_correct, their_time) in WINDOWS.items():
        start = time.process_time()
        found = hits(recordings, queries, [length / MEAN_JINGLE_SECONDS for length in lengths])
        share = (time.process_time() - start) / seconds / len(queries)
        right = [row["condition"] for row, _ in pair_up(truth, found)]
        rows.append(
            [
                "–".join(map(str, sorted({lengths[0], lengths[-1]}))),
                f"{len(found)} ({their_hits})",
                f"{len(right)} of {len(truth)} ({their_correct} of 99)",
                f"{right.count('level')} of {sum(row['condition'] == 'level' for row in truth)}",
                beside(len(right) / len(found), percent(their_correct / their_hits)),
                f"{share:.6f} ({their_time})",
            ]
        )
    header = ["window, s", "hypotheses", "correct", "correct, level only", "precision", "× real time"]
    yield "biatov-2", table(header, rows[:-1])
    yield "biatov-3", table(header, rows[-1:])


def hits(recordings, queries, stretches):
    searcher = PublishedSearch([clip for _, clip in queries], stretches)
    return [
        {"recording": recording.path.name, "label": name, "start": hit.start}
        for recording in recordings
        for (name, _), own in zip(
            queries, searcher.hits(index_arrays(recording), THRESHOLD, Job()), strict=True
        )
        for hit in own
    ]


def unsupervised():
    folds = studied(sound_files(), Method("lsi"))
    members = sorted(
        ((p.label, fold, p.study[0]) for fold, own in folds.items() for p in own), key=lambda m: m[:2]
    )
    labels, fold_of, moments = map(np.array, zip(*members, strict=True))
    pairs, same_fold = Pairs.of(moments, None, Job()), fold_of[:, None] == fold_of

    def score(similarity):
        nearest = nearest_others(similarity)
        return np.mean((nearest >= 0) & (labels[nearest] == labels))

    def mutual(values, n_best):
        vectors = n_best_vectors(values, n_best=n_best)
        return mutual_similarity(vectors, vectors)

    rows = []
    for n_best in range(1, 11):
        values, weight = pairs.delta_bic(None, n_best)
        apart = np.where(same_fold & ~np.eye(len(labels), dtype=bool), 0, values)
        among_all, clean = score(mutual(values, n_best)), score(np.where(same_fold, 0, mutual(apart, n_best)))
        rows.append([n_best, beside(among_all, 72.5) if n_best == 3 else percent(among_all), percent(clean)])
        if n_best == 3:
            plain = ["ΔBIC alone", percent(score(values)), percent(score(np.where(same_fold, 0, values)))]
            names = [label.split("/")[-1] for label in labels]
            axis = Axis("clips", [Annotation(name, Span(0, 0), name) for name in names], names)
            IMAGES.mkdir(exist_ok=True)
            for number, measure, matrix in ((3, "bic", values), (4, "mutual", mutual(values, n_best))):
                picture = Matrix(matrix, axis, axis, MatrixSettings(measure, weight=weight))
                picture.save(path := IMAGES / f"papers-biatov-{number}.png")
                shrink(path)
    yield "biatov-unsupervised", table(["N", "nearest of all", "nearest in another fold"], [*rows, plain])


def shrink(path):
    """A page needs neither the export's size nor all of its colours."""
    with Image.open(path) as image:
        small = image.convert("RGB").resize((1000, 900)).quantize(48)
    small.save(path, optimize=True)


def lsi():
    folds = studied(sound_files(), Method("lsi"))
    beginnings, rests = parted_clips()

    def results(n_best, factors):
        """By the paper's protocol and by clean folds: (class, whether it was heard right) for each test."""
        share = factors / REFERENCES
        model = fit_recogniser(
            Method("lsi", n_best=n_best, factors=round(share * len(beginnings))), beginnings, Job()
        )
        trained_on = sum(map(len, folds.values())) * (len(folds) - 1) / len(folds)
        clean = list(models_by_fold(Method("lsi", n_best=n_best, factors=round(share * trained_on)), folds))
        return [
            [
                pair
                for one, own in runs
                for pair in zip((p.label for p in own), heard_right(one, own), strict=True)
            ]
            for runs in ([(model, rests)], clean)
        ]

    def cells(n_best, factors, theirs):
        parted, clean = (np.mean([right for _, right in run]) for run in results(n_best, factors))
        return [beside(parted, theirs), percent(clean)]

    protocols = ["the paper's protocol", "clean folds"]
    yield "biatov-4", table(["N", *protocols], [[n, *cells(n, 350, t)] for n, t in BY_N_BEST.items()])
    rows = [[f"{k} ({k / REFERENCES:.0%})", *cells(3, k, theirs)] for k, theirs in BY_FACTORS.items()]
    yield "biatov-5", table(["the paper's factors (share of references)", *protocols], rows)
    draw_class_accuracy(dict(zip(protocols, results(3, 350), strict=True)))


def parted_clips():
    """Each clip's first 2 s, and the rest of it. A clip with silence for either part is left out."""
    parts = []
    for path, label, _ in sound_files():
        clip = Clip.from_samples(load_clip(path))
        own = [clip.cut(Span.from_seconds(*span)) for span in ((0, 2), (2, 60))]
        if min(part.peak for part in own) > SILENCE_DB:
            parts.append(
                [Piece(label, SemanticClassifier.study(p), p.span.length_seconds, p.peak) for p in own]
            )
    return zip(*parts, strict=True)


def draw_class_accuracy(runs):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.6), dpi=110, layout="constrained")
    plot = figure.add_subplot(ylabel="correct, %", ylim=(0, 100))
    for (name, run), offset, colour in zip(runs.items(), (-0.2, 0.2), ("#0072b2", "#e69f00"), strict=True):
        tested, right = Counter(label for label, _ in run), Counter(label for label, ok in run if ok)
        classes = sorted(tested)
        heights = [100 * right[label] / tested[label] for label in classes]
        plot.bar(np.arange(len(classes)) + offset, heights, 0.4, label=name, color=colour)
    plot.set_xticks(range(len(classes)), [label.split("/")[-1] for label in classes], rotation=30, ha="right")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    IMAGES.mkdir(exist_ok=True)
    figure.savefig(IMAGES / "papers-biatov-6.png")
