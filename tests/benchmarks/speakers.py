"""Segmentation's targets: python -m tests.benchmarks.speakers [PART]...

The parts are accuracy, edges, short, bulletins, meetings, noises, examples, speed and day.
If Senko is installed, it is scored beside Earmark on the short, bulletins and meetings.
The voice networks have heard 16 of the corpus's 25 readers. Rows marked "unheard" use only the other nine.
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import soundfile

import earmark
from earmark.analysis.metrics.diarization import TurnScores
from earmark.model import Annotation, Jingle, Span
from earmark.workflows.segment.detector import choose_detector
from tests.benchmarks import harness
from tests.benchmarks.harness import EARMARK, REPORTING_SEEDS, SETS, report
from tests.benchmarks.programmes import RATE, UNHEARD_READERS, load, studios
from tests.benchmarks.score import score_turns
from tests.support import CORPUS, ROOT, write

QUIET = earmark.Job(on_notice=lambda _: None)


def unheard_panels(seed):
    folder = SETS / f"seed{seed}-unheard"
    if not (folder / "panels" / "heated-c.examples.rttm").exists():
        (folder / "speech").mkdir(parents=True, exist_ok=True)
        for name in UNHEARD_READERS:
            (folder / "speech" / f"{name}.ogg").write_bytes((CORPUS / "speech" / f"{name}.ogg").read_bytes())
        options = ["--only", "panels", "--seed", str(seed), "--speech", folder / "speech"]
        subprocess.run(
            [sys.executable, "-m", "tests.benchmarks.make_sets", folder, *options], check=True, cwd=ROOT
        )
    return folder / "panels"


def scored(recording, **options):
    with tempfile.TemporaryDirectory() as folder:
        earmark.write_marks(
            earmark.segment(recording, **options), out := Path(folder) / "turns.rttm", job=QUIET
        )
        return score_turns(recording.with_suffix(".rttm"), out)


def mean(scores, name):
    return float(np.mean([each[name] for each in scores]))


def panels(folder, title):
    right = 0
    for kind, with_examples, without in (("calm", 0.7, 1.8), ("heated", 2.0, 2.5)):
        paths = sorted(folder.glob(f"{kind}-*.wav"))
        taught = [scored(path, examples=path.with_suffix(".examples.rttm")) for path in paths]
        untaught = [scored(path) for path in paths]
        # A reader without pauses says all in the unscored introduction, so even the truth counts one fewer.
        truths = [score_turns(path.with_suffix(".rttm"), path.with_suffix(".rttm")) for path in paths]
        right += sum(
            found["speakers"] == true["speakers"] for found, true in zip(untaught, truths, strict=True)
        )
        report(
            f"{title}, {kind}, with examples: error",
            100 * mean(taught, "named_error"),
            "%",
            at_most=with_examples,
        )
        target = 0.96 if kind == "heated" else None
        report(f"{title}, {kind}, with examples: boundary F", mean(taught, "boundary_f"), at_least=target)
        report(f"{title}, {kind}, without examples: error", 100 * mean(untaught, "der"), "%", at_most=without)
    report(f"{title}: right number of speakers", right, "of 6", at_least=5)


def accuracy(seed):
    panels(unheard_panels(seed), "Unheard panels")
    panels(harness.evaluation_set("panels", seed), "Panels")


def mixed(folder, make, count):
    """Recordings, each with its true turns."""
    truth = []
    for number in range(count):
        samples, turns = make()
        path = write(folder / f"{number:02}.wav", samples / max(1, np.abs(samples).max()), subtype="PCM_16")
        truth += [Annotation(str(path), Span.from_seconds(start, end), who) for start, end, who in turns]
    return truth


def report_errors(title, scores, **target):
    report(f"{title}: error", 100 * scores.der, "%", **target)
    for part in ("missed", "false_alarm", "confused"):
        report(f"  {part.replace('_', ' ')}", 100 * scores.figures()[part], "%")


@cache
def senko():
    import senko

    return senko.Diarizer(device="cpu", warmup=False, quiet=True)


def report_senko(truth):
    """It reads only 16-bit WAV at 16 kHz."""
    if not find_spec("senko"):
        return
    turns = []
    with tempfile.TemporaryDirectory() as folder:
        for path in {mark.recording for mark in truth}:
            copy = write(Path(folder) / "copy.wav", load(Path(path)), subtype="PCM_16")
            for turn in (senko().diarize(str(copy)) or {}).get("merged_segments", ()):
                turns.append(Annotation(path, Span.from_seconds(turn["start"], turn["end"]), turn["speaker"]))
    report("  Senko's error", 100 * earmark.evaluate(truth, turns, kind="turns").der, "%")


def speakers_in(marks):
    return Counter(recording for recording, _ in {(mark.recording, mark.label) for mark in marks})


def short(seed):
    """News items and conversations. The target is for real ones, which these only stand in for."""
    for title, make in studios(CORPUS, seed).items():
        read = "readers" in title
        with tempfile.TemporaryDirectory() as folder:
            truth = mixed(Path(folder), make, 40 if read and "Monologues" not in title else 12)
            turns = earmark.segment(folder)
            report_errors(title, earmark.evaluate(truth, turns, kind="turns"), at_most=8.3 if read else None)
            true, found = speakers_in(truth), speakers_in(turns)
            report("  too few speakers", len(true - found), f"of {len(true)}")
            report("  too many speakers", len(found - true), f"of {len(true)}")
            without = earmark.evaluate(truth, earmark.segment(folder, detector=False), kind="turns")
            report("  error without the detector", 100 * without.der, "%")
            report_senko(truth)


def bulletins(seed):
    """News items end to end, so that each voice returns in other places."""
    item = studios(CORPUS, seed)["News items of unheard readers"]

    def bulletin(items):
        parts, turns = [], []
        for samples, own in (item() for _ in range(items)):
            now = sum(map(len, parts)) / RATE
            turns += [(now + start, now + end, who) for start, end, who in own]
            parts.append(samples)
        return np.concatenate(parts), turns

    for items, count in ((5, 4), (25, 2)):
        with tempfile.TemporaryDirectory() as folder:
            truth = mixed(Path(folder), partial(bulletin, items), count)
            scores = earmark.evaluate(truth, earmark.segment(folder), kind="turns")
            report_errors(f"Bulletins of {items} items", scores)
            report_senko(truth)


def meetings(_):
    for detector, way in ((True, ""), (False, ", no detector")):
        total = TurnScores()
        for path in sorted(CORPUS.glob("meetings/*.flac")):
            scores = earmark.evaluate(path.with_suffix(".rttm"), earmark.segment(path, detector=detector))
            total += scores
            if detector:
                target = 22 if path.stem == "ES2004a_948s" else None
                report(f"Meeting {path.stem}: error", 100 * scores.der, "%", at_most=target)
        report_errors(f"All meetings{way}", total)
    paths = sorted(CORPUS.glob("meetings/*.flac"))
    report_senko(
        [mark for path in paths for mark in earmark.read_marks(path.with_suffix(".rttm"), recordings=[path])]
    )


def noises(_):
    for name, pattern in (("Music", "music/*.ogg"), ("Sounds", "sounds/*/1-*.ogg")):
        clip = np.concatenate([load(path)[: 20 * RATE] for path in sorted(CORPUS.glob(pattern))])
        with tempfile.TemporaryDirectory() as folder:
            path = write(Path(folder) / "noise.wav", clip)
            for detector, way in ((True, ""), (False, ", no detector")):
                spoken = sum(turn.span.length_seconds for turn in earmark.segment(path, detector=detector))
                report(f"{name} taken for speech{way}", 100 * spoken / (len(clip) / RATE), "%")


def edges(seed):
    """How far from each true edge the nearest edge of that speaker lies, with examples."""
    for kind in ("calm", "heated"):
        errors = []
        for path in sorted(unheard_panels(seed).glob(f"{kind}-*.wav")):
            turns = earmark.segment(path, examples=path.with_suffix(".examples.rttm"))
            for true in earmark.read_marks(path.with_suffix(".rttm")):
                own = np.array([(turn.start, turn.end) for turn in turns if turn.label == true.label])
                errors += np.abs(own - (true.start, true.end)).min(axis=0).tolist()
        report(f"Unheard panels, {kind}: median error of an edge", 1000 * np.median(errors), "ms")


def examples(seed):
    """Short examples, a missing one, the published method, and voices heard on another day."""
    for name in ("calm-a", "heated-a"):
        path = unheard_panels(seed) / f"{name}.wav"
        marks = earmark.read_marks(path.with_suffix(".examples.rttm"), recordings=[path])
        brief = [
            replace(mark, span=mark.span.crop(Span.from_seconds(mark.start, mark.start + 10)))
            for mark in marks
        ]
        report(
            f"Unheard {name}, examples of 10 s: error", 100 * scored(path, examples=brief)["named_error"], "%"
        )
        published = scored(path, examples=marks, method="hmm")
        report(f"Unheard {name}, as published: error", 100 * published["named_error"], "%")
        confusion = earmark.evaluate(
            path.with_suffix(".rttm"), earmark.segment(path, examples=marks[1:])
        ).confusion
        own = {
            found: seconds for (true, found), seconds in confusion.items() if true == marks[0].label and found
        }
        unknown = sum(seconds for found, seconds in own.items() if found.startswith("unknown"))
        report(f"Unheard {name}, voice without an example: unknown", 100 * unknown / sum(own.values()), "%")
    kept = [
        Jingle(name, load(CORPUS / "speech" / f"{name}.ogg")[: 60 * RATE], RATE) for name in UNHEARD_READERS
    ]
    names = {path.stem: set() for path in CORPUS.glob("speech/other-day/*.ogg")}
    for turn in earmark.segment(CORPUS / "speech" / "other-day", voices=kept):
        names[Path(turn.recording).stem] |= {turn.label} & set(UNHEARD_READERS)
    sought = names.keys() & set(UNHEARD_READERS)
    report(
        "Unheard kept voices: found on another day",
        sum(name in names[name] for name in sought),
        f"of {len(sought)}",
    )
    wrong = sum(bool(found - {name}) for name, found in names.items())
    report("Unheard kept voices: given to someone else", wrong, f"of {len(names)}")


def joined(seed, hours):
    """Panels end to end, and the first one's examples."""
    folder = harness.evaluation_set("panels", seed)
    path, parts = (
        folder.parent / f"panels-{hours}h.wav",
        [folder / "heated-a.wav", *sorted(folder.glob("*.wav"))],
    )
    if not path.exists():
        with soundfile.SoundFile(draft := path.with_suffix(".part"), "w", RATE, 1, format="RF64") as file:
            for part in parts * hours:
                file.write(soundfile.read(part, hours * 3600 * RATE - file.frames, dtype="int16")[0])
        draft.rename(path)
    earmark.index(path)
    marks = earmark.read_marks(folder / "heated-a.examples.rttm")
    return path, [replace(mark, recording=str(path)) for mark in marks]


def speed(seed):
    path, marks = joined(seed, 1)
    for name, options, target in (("with", {"examples": marks}, 3), ("without", {}, 10)):
        seconds = harness.seconds_for(lambda options=options: earmark.explain_segments(path, **options))
        report(f"One indexed hour, {name} examples", seconds, "s", at_most=target)
    earmark.write_marks(marks, labels := path.with_suffix(".csv"), job=QUIET)
    clip = CORPUS / "meetings" / "trn00.flac"
    earmark.index(clip)
    for name, arguments in (
        ("hour with examples", [path, "--examples", labels]),
        ("hour", [path]),
        ("30 s", [clip]),
    ):
        harness.forget_results()
        report(
            f"Whole command, indexed {name}", harness.run_measured([*EARMARK, "segment", *arguments])[0], "s"
        )


def day(seed):
    path, _ = joined(seed, 24)
    seconds, memory = harness.run_measured([*EARMARK, "segment", path, "-o", out := path.with_suffix(".csv")])
    report("24 indexed hours: time", seconds, "s")
    report("24 indexed hours: memory", memory, "MB", at_most=1000)
    truth = {mark.label for part in path.parent.glob("panels/*.rttm") for mark in earmark.read_marks(part)}
    report(
        "24 indexed hours: speakers",
        len({mark.label for mark in earmark.read_marks(out)}),
        f"for {len(truth) - 1}",
    )


def main():
    parts = {
        part.__name__: part
        for part in (accuracy, edges, short, bulletins, meetings, noises, examples, speed, day)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="by default, all but day")
    parser.add_argument("--seed", type=int, default=REPORTING_SEEDS[2])
    args = parser.parse_args()
    harness.forget_results()
    for name in args.parts or list(parts)[:-1]:
        parts[name](args.seed)
    detector = choose_detector(True, QUIET)
    print(
        f"With the detector: {bool(detector)}. With voiceprints: {bool(detector and detector.voiceprints)}."
    )


if __name__ == "__main__":
    main()
