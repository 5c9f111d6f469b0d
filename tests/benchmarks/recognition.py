"""Recognition's targets, and how it does with few examples, foreign sounds and long recordings."""

import tempfile
from pathlib import Path

import numpy as np

import earmark
from earmark.analysis.recognition.recogniser import fit_recogniser
from earmark.audio.clips import load_clip
from earmark.model import Job
from earmark.model.recognition import UNKNOWN, Method
from tests.benchmarks.harness import (
    EARMARK,
    REPORTING_SEEDS,
    evaluation_set,
    report,
    run_measured,
    seconds_for,
)
from tests.benchmarks.papers.examples import sound_files, studied
from tests.benchmarks.score import score_labels
from tests.support import CORPUS, RATE, at_level, write

SEED = REPORTING_SEEDS[0]


def scored(folder, model, scratch, **options):
    earmark.write_marks(earmark.classify(folder / "test", model, **options), scratch / "labels.csv")
    return score_labels(folder / "truth.csv", scratch / "labels.csv")


def sounds(scratch):
    """Returns the last fold's folder and model."""
    figures, closed = [], []
    for folder in sorted(evaluation_set("sounds", SEED).iterdir()):
        model = earmark.train(folder / "train")
        figures.append(100 * scored(folder, model, scratch)["accuracy"])
        closed.append(100 * scored(folder, model, scratch, closed=True)["accuracy"])
    report("sounds: mean of five folds, unknown counted wrong", np.mean(figures), "%", at_least=92)
    report("sounds: the lowest fold", min(figures), "%", at_least=90)
    report("sounds: folds 4 and 5, which the features were not chosen on", np.mean(figures[3:]), "%")
    report("sounds: mean of five folds, never saying unknown", np.mean(closed), "%")
    return folder, model


def speakers(scratch):
    folder = evaluation_set("speakers", SEED)
    model = earmark.train(folder / "train")
    figures = scored(folder, model, scratch)
    report("speakers: all clips", 100 * figures["accuracy"], "%", at_least=99)
    report("speakers: other-day clips", 100 * figures["other-day"], "%", at_least=97)
    report("speakers: sounds called unknown", unknown_share(CORPUS.glob("sounds/*/5-*"), model), "%")
    five = scratch / "five"
    for path in folder.glob("train/*/0[0-4].wav"):
        (five / path.parent.name).mkdir(parents=True, exist_ok=True)
        (five / path.parent.name / path.name).symlink_to(path)
    figures = scored(folder, earmark.train(five), scratch)
    report("speakers, five examples each: all clips", 100 * figures["accuracy"], "%")
    report("speakers, five examples each: other-day clips", 100 * figures["other-day"], "%")


def unknown_share(paths, model, **options):
    return 100 * np.mean([mark.label == UNKNOWN for mark in earmark.classify(list(paths), model, **options)])


def foreign_sounds(model):
    """None of this material went into the shipped weights for speech and music."""
    for name, paths in (
        ("read speech", sorted(CORPUS.glob("speech/*.ogg"))[1::2]),
        ("meetings", CORPUS.glob("meetings/*.flac")),
        ("music", sorted(CORPUS.glob("music/*.ogg"))[1::2]),
    ):
        report(f"sounds: 5 s of {name} called unknown", unknown_share(paths, model, span=(15, 20)), "%")


def few_and_missing_classes():
    rng, folds = np.random.default_rng(SEED), studied(sound_files(), Method())
    classes = sorted({piece.label for own in folds.values() for piece in own})
    right, refused = [], []
    for number, (fold, tests) in enumerate(folds.items()):
        rest = [piece for other, own in folds.items() if other != fold for piece in own]
        for _ in range(4):
            shuffled = [rest[place] for place in rng.permutation(len(rest))]
            five = [piece for label in classes for piece in [p for p in shuffled if p.label == label][:5]]
            right += [heard == piece.label for piece, heard in labels_by(five, tests)]
        missing = classes[number :: len(folds)]
        known = [piece for piece in rest if piece.label not in missing]
        refused += [
            heard == UNKNOWN for _, heard in labels_by(known, [p for p in tests if p.label in missing])
        ]
    report("sounds, five examples a class: mean of 20 draws", 100 * np.mean(right), "%")
    report("sounds: clips of two classes left out of training, called unknown", 100 * np.mean(refused), "%")


def labels_by(examples, tests):
    model = fit_recogniser(Method(), examples, Job())
    return [(p, model.verdict(p.study[:1], [p.peak], hint=None, closed=False).label) for p in tests]


def programme(folder, path):
    """The fold's test sounds, trimmed, between stretches of speech and music. Returns where each is."""
    rng, parts, truth = np.random.default_rng(SEED), [], []
    beds = [
        load_clip(bed) for kind in ("speech", "music") for bed in sorted(CORPUS.glob(f"{kind}/*.ogg"))[1::4]
    ]
    labels = {clip: label for clip, label, _ in sound_files() if clip.is_relative_to(folder)}
    for clip in rng.permutation(list(labels)):
        bed, sound = beds[rng.integers(len(beds))], load_clip(clip)
        loud = np.flatnonzero(abs(sound) > 0.03 * abs(sound).max())
        first, pause = rng.integers(len(bed) - 6 * RATE), np.zeros(rng.integers(RATE // 2))
        parts += [at_level(bed[first : first + rng.integers(3 * RATE, 6 * RATE)]), pause]
        start = sum(map(len, parts))
        parts += [at_level(sound[loud[0] : loud[-1]], rng.uniform(0.02, 0.06)), pause]
        truth.append((earmark.Span.from_samples(start, start + len(parts[-2]), RATE), labels[clip]))
    mix = np.concatenate(parts)
    write(path, np.clip(mix + 3e-4 * rng.standard_normal(len(mix)), -1, 1))
    return truth


def detection(folder, model, scratch):
    truth = programme(folder, path := scratch / "programme.wav")
    hours = earmark.open_recording(path).span.length_seconds / 3600
    marks = earmark.classify(path, model, detect=True)
    meets = np.array(
        [[m.label == label and m.span.overlap(span) > 0 for span, label in truth] for m in marks]
    )
    report("detection among speech and music: precision", meets.any(axis=1).mean())
    report("detection among speech and music: recall", meets.any(axis=0).mean())
    report(
        "detection: an indexed hour",
        seconds_for(lambda: earmark.classify(path, model, detect=True)) / hours,
        "s",
    )


def speed(folder, model, scratch):
    clips, saved = sorted((folder / "test").iterdir()), scratch / "sounds.earmodel"
    seconds, memory = run_measured([*EARMARK, "train", folder / "train", "-o", saved])
    report("training on one fold: the whole command", seconds, "s", at_most=10)
    report("training on one fold: memory", memory, "MB")
    each = seconds_for(lambda: earmark.classify(clips, model)) / len(clips)
    report("classifying a 5 s clip in a folder, decoding included", 1000 * each, "ms", at_most=10)
    each = seconds_for(lambda: [earmark.classify(clip, model) for clip in clips]) / len(clips)
    report("classifying a 5 s Ogg file by itself, decoding included", 1000 * each, "ms", at_most=10)
    earmark.open_recording(clips[0])
    alone = seconds_for(lambda: earmark.classify(clips[0], model, span=(0, 5)), repeats=21)
    report("classifying a 5 s selection by itself", 1000 * alone, "ms", at_most=10)
    report(
        "classifying one clip: the whole command",
        run_measured([*EARMARK, "classify", clips[0], "-m", saved])[0],
        "s",
    )


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder, model = sounds(scratch)
        foreign_sounds(model)
        few_and_missing_classes()
        speakers(scratch)
        detection(folder, model, scratch)
        speed(folder, model, scratch)


if __name__ == "__main__":
    main()
