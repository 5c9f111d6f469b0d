"""The search's accuracy and speed beside their targets, and beside waveform correlation and audfprint2.

python -m tests.benchmarks.search [PART]...
"""

import argparse
import statistics
import time
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from earmark.audio.files import find_sources
from earmark.model import Jingle, Span
from earmark.workflows.index import index
from earmark.workflows.recordings import open_recording
from earmark.workflows.search.curve import bic_curve
from earmark.workflows.search.find import preview, search
from earmark.workflows.search.library import write_library
from tests.benchmarks import make_sets, score, search_peers, search_sets
from tests.benchmarks.harness import (
    EARMARK,
    REPORTING_SEEDS,
    SETS,
    empty_cache,
    evaluation_set,
    forget_results,
    report,
    run_measured,
    seconds_for,
)
from tests.support import CORPUS, programme, tune, write

SEED = REPORTING_SEEDS[0]


def jingles_in(folder):
    return [Jingle(path.stem, make_sets.load(path), make_sets.RATE) for path in sorted(folder.iterdir())]


def figures(folders, method="verified"):
    """What `score.py hits` gives, pooled over some `news` sets."""
    truth, pairs, found = [], [], 0
    for folder in folders:
        marks = search(find_sources(folder / "recordings"), jingles_in(folder / "queries"), method=method)
        rows = [
            {"recording": Path(m.recording).name, "label": m.label, "start": m.start, "end": m.end}
            for m in marks
        ]
        own = score.read_csv(folder / "truth.csv")
        truth, pairs, found = truth + own, pairs + score.pair_up(own, rows), found + len(rows)
    errors = {edge: [abs(float(row[edge]) - hit[edge]) for row, hit in pairs] for edge in ("start", "end")}
    return (
        score.f_measure(len(pairs), found, len(truth))
        | {"conditions": score.by_condition([row for row, _ in pairs], truth)}
        | {edge: 1000 * np.percentile(values, 95) for edge, values in errors.items()}
    )


def accuracy():
    folders = [evaluation_set("news", seed) for seed in REPORTING_SEEDS]
    ours = figures(folders)
    report("news: F", ours["f"], at_least=0.985)
    report("news: precision", ours["precision"], at_least=0.99)
    for condition, recall in ours["conditions"].items():
        report(f"news: recall, {condition}", recall, at_least=0.93)
    report("news: error of the start, 95% of hits", ours["start"], "ms", at_most=20)
    report("news: error of the end, 95% of hits", ours["end"], "ms", at_most=100)
    for method in ("bic", "bic-variable"):
        published = figures(folders, method)
        report(f"news, {method}: F", published["f"])
        report(f"news, {method}: recall, level", published["conditions"]["level"], at_least=0.97)


def unseen():
    """Sounds that training left out. The spoken ones stand in for real station idents."""
    kinds = {"held-out jingles": search_sets.held_out_jingles, "meeting phrases": search_sets.meeting_phrases}
    if find_spec("piper"):
        kinds["synthetic idents"] = lambda: search_sets.spoken_idents(SETS / "search" / "idents")
    for name, clips in kinds.items():
        ours = figures(
            [search_sets.news_of(name.replace(" ", "-"), clips, seed) for seed in REPORTING_SEEDS[:2]]
        )
        report(f"{name}: F", ours["f"], at_least=0.985 if "jingles" in name else 0.995)
        report(f"{name}: precision", ours["precision"])
        report(f"{name}: recall in the worst condition", min(ours["conditions"].values()), at_least=0.93)
        report(f"{name}: error of the start, 95% of hits", ours["start"], "ms", at_most=20)
        report(f"{name}: error of the end, 95% of hits", ours["end"], "ms", at_most=100)
    folder = search_sets.news_of("half", lambda: search_sets.every_other_jingle(0), SEED)
    clips = {
        name: make_sets.trim(x)[: 2 * make_sets.RATE] for name, x in search_sets.every_other_jingle(1).items()
    }
    absent = [Jingle(name, x, make_sets.RATE) for name, x in clips.items() if len(x) >= make_sets.RATE]
    counts = Counter(mark.label for mark in search(find_sources(folder / "recordings"), absent))
    rate = counts.total() / len(absent) * 10 / search_sets.HOURS
    report(f"False hits in 10 h, mean of {len(absent)} jingles that never air", rate, at_most=1)
    report("Jingles among them with any false hit", len(counts))


def one_query(recordings, jingles):
    sources = find_sources(recordings)
    search(sources, jingles[:1])
    return [seconds_for(lambda jingle=jingle: search(sources, [jingle]), 1) for jingle in jingles]


def find_command(recordings, query, *more):
    forget_results()
    return run_measured([*EARMARK, "find", recordings, "-q", query, *more])


def speed():
    news = evaluation_set("news", SEED)
    jingles = jingles_in(news / "queries")
    for name, folder, target in (("WAV", news / "recordings", 0.3), ("MP3", search_sets.as_mp3(news), 0.6)):
        times = one_query(folder, jingles)
        report(f"One query in 9.9 h of {name}, median of 12", statistics.median(times), "s", at_most=target)
        report(f"One query in 9.9 h of {name}, slowest of 12", max(times), "s")
    hour = open_recording(search_sets.one_hour(news))
    rows = [row for row in score.read_csv(news / "truth.csv") if row["recording"] == "news-00.wav"]
    spans = [Span.from_seconds(float(row["start"]), float(row["end"])) for row in rows]
    times = [seconds_for(lambda span=span: preview(hour, span), 1) for span in spans]
    report("Live preview in one hour, median", 1000 * statistics.median(times), "ms", at_most=100)
    bic_curve(hour, jingles[0])
    report(
        "ΔBIC scan of an indexed hour", seconds_for(lambda: bic_curve(hour, jingles[0]), 9), "s", at_most=0.04
    )
    with TemporaryDirectory() as scratch:
        library = Path(scratch) / "hundred.jingles"
        clips = {path.stem: make_sets.trim(make_sets.load(path)) for path in sorted(CORPUS.glob("jingles/*"))}
        longest = sorted(clips, key=lambda name: -len(clips[name]))[:100]
        write_library(
            [Jingle(n, np.pad(clips[n], 1600)[: 2 * make_sets.RATE], make_sets.RATE) for n in longest],
            library,
        )
        seconds, _ = find_command(news / "recordings", library)
        report("A library of 100 jingles in 9.9 h, whole process", seconds, "s", at_most=15)
        clip, query = (
            write(Path(scratch) / "a.wav", programme(10, [(5, tune(0))])),
            write(Path(scratch) / "q.wav", tune(0)),
        )
        with empty_cache():
            report(
                "A search in a new 10 s clip, whole process", find_command(clip, query)[0], "s", at_most=1.5
            )


def peers():
    news = evaluation_set("news", SEED)
    index(news / "recordings")
    ours = statistics.median(find_command(news / "recordings", news / "queries")[0] for _ in range(3))
    bare = seconds_for(search_peers.bare_correlation(news), 1)
    report("12 queries in 9.9 indexed hours: earmark find, whole process", ours, "s")
    report("12 queries in 9.9 h: bare oaconvolve at 8 kHz on all cores", bare, "s")
    report("Times as fast", bare / ours, at_least=4)
    with empty_cache():
        report("Earmark: index and search", find_command(news / "recordings", news / "queries")[0], "s")
    report("Earmark: F at default settings", figures([news])["f"])
    methods = {"Waveform correlation": search_peers.waveform_correlation}
    if find_spec("audfprint2"):
        methods["audfprint2"] = search_peers.audfprint
    else:
        print("audfprint2 is not installed, so it is left out.")
    for name, method in methods.items():
        start = time.perf_counter()
        rows = method(news)
        report(f"{name}: read and search", time.perf_counter() - start, "s")
        report(
            f"{name}: F at its best threshold", search_peers.best_f(score.read_csv(news / "truth.csv"), rows)
        )


def scale():
    news = evaluation_set("news", SEED, hours=100)
    with empty_cache():
        seconds, memory = run_measured([*EARMARK, "index", news / "recordings"])
    report("Indexing 100 h in 222 files", seconds, "s")
    report("Its memory, mapped files aside", memory, "MB", at_most=1000)
    times = one_query(news / "recordings", jingles_in(news / "queries")[::3])
    report("One query in 100 indexed hours, median of 4", statistics.median(times), "s", at_most=3)
    seconds, memory = find_command(news / "recordings", next((news / "queries").iterdir()))
    report("The same by earmark find, whole process", seconds, "s")
    report("Its memory, mapped files aside", memory, "MB", at_most=1000)


PARTS = {part.__name__: part for part in (accuracy, unseen, speed, peers, scale)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    for name in parser.parse_args().parts or PARTS:
        PARTS[name]()
