"""Searching collections, from Python and from the command line."""

import pickle
import shutil
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.analysis.search import scan
from earmark.analysis.search.choosing import Verdict, one_per_airing
from earmark.analysis.search.clip import clip_from_samples
from earmark.analysis.search.query import Query
from earmark.analysis.search.values import Hit
from earmark.audio.files import find_sources
from earmark.model import Cancelled, Jingle, Job, Span, UsageError
from earmark.model.search import NEAR_MISS, THRESHOLD
from earmark.workflows.recordings import open_recording
from earmark.workflows.search import find as workflow
from earmark.workflows.search.find import find, preview, search, search_selection
from earmark.workflows.search.library import write_library
from tests.benchmarks import make_sets, score
from tests.support import CORPUS, RATE, csv_rows, needs_corpus, programme, run_earmark, tune, voice, write

NEWS, SPORT = tune(1), tune(2, 1.2)
SELECTION = Span.from_seconds(3, 4.5)
AIRINGS = [("monday", "news", 3), ("monday", "sport", 9), ("monday", "news", 15), ("été", "sport", 5)]


@pytest.fixture
def archive(tmp_path):
    folder = tmp_path / "archive"
    write(folder / "monday.wav", programme(20, [(3, NEWS), (9, SPORT), (15, NEWS / 3)]))
    (folder / "Émission 查找").mkdir()
    write(folder / "Émission 查找" / "été.mp3", programme(20, [(5, SPORT)], seed=1))
    return folder


@pytest.fixture
def queries(tmp_path):
    write(tmp_path / "queries" / "news.wav", NEWS)
    write(tmp_path / "queries" / "sport.flac", SPORT)
    return tmp_path / "queries"


def summary(marks):
    return [(Path(mark.recording).stem, mark.label, round(mark.start, 2)) for mark in marks]


def test_a_folder_of_queries_in_a_folder_of_recordings(archive, queries):
    hits = find(archive, queries)
    assert summary(hits) == AIRINGS
    assert all(hit.score > 0.9 and hit.details["verified"] == "yes" and hit.tier == "Jingles" for hit in hits)
    assert all(tuple(hit.details) == workflow.DETAILS for hit in hits)


def test_queries_give_the_same_hits_together_as_alone_and_as_in_the_window(archive, queries):
    together = find(archive, queries)
    alone = [hit for query in queries.iterdir() for hit in find(archive, query)]
    assert sorted(alone, key=together.index) == together
    selected = search_selection(
        open_recording(archive / "monday.wav"), SELECTION, "monday", find_sources(archive)
    )
    assert selected == find(archive, archive / "monday.wav", span=(3, 4.5))


def test_a_span_gives_the_same_hits_before_and_after_indexing(archive):
    before = find(archive, archive / "monday.wav", span=(3, 4.5))
    assert summary(before) == [("monday", "monday", 3), ("monday", "monday", 15)]
    assert find(archive, archive / "monday.wav", span=(3, 4.5), threshold=0.51) == before


def test_a_library_as_the_query(archive, tmp_path):
    write_library([Jingle("news", NEWS, RATE), Jingle("sport", SPORT, RATE)], tmp_path / "station.jingles")
    assert summary(find(archive, tmp_path / "station.jingles")) == AIRINGS


def test_two_copies_of_a_jingle_under_one_name_mark_each_airing_once(archive, queries):
    write(queries / "news.flac", NEWS)
    assert summary(find(archive, queries)) == AIRINGS


def test_of_two_versions_of_a_tune_the_one_that_aired_is_marked(tmp_path):
    # The same notes, each a few milliseconds early or late.
    remake = np.concatenate([np.roll(part, 37 * (n % 3)) for n, part in enumerate(np.array_split(NEWS, 7))])
    path = write(tmp_path / "a.wav", programme(20, [(3, NEWS), (9, remake)]))
    hits = find(path, [Jingle("news", NEWS, RATE), Jingle("remake", remake, RATE)])
    assert [(hit.label, round(hit.start)) for hit in hits] == [("news", 3), ("remake", 9)]


def test_two_idents_that_differ_only_in_their_last_word(tmp_path):
    news, weather = (np.concatenate([voice(7, 1.4), voice(7, 0.6, take=take)]) for take in (1, 2))
    path = write(tmp_path / "a.wav", programme(20, [(3, news), (9, weather)]))
    hits = find(path, [Jingle("news", news, RATE), Jingle("weather", weather, RATE)])
    assert [(hit.label, round(hit.start)) for hit in hits] == [("news", 3), ("weather", 9)]


def test_a_jingle_inside_an_advert_and_an_ident_over_a_tune_are_all_marked(tmp_path):
    advert, ident = np.concatenate([voice(5, 3), NEWS]), voice(6, 1.2)
    path = write(tmp_path / "a.wav", programme(20, [(3, advert), (12, SPORT + ident / 2)]))
    sounds = {"advert": advert, "news": NEWS, "sport": SPORT, "ident": ident}
    hits = find(path, [Jingle(name, samples, RATE) for name, samples in sounds.items()])
    assert sorted(hit.label for hit in hits) == sorted(sounds)


def test_near_misses_only_add_to_the_hits(tmp_path):
    halves = [np.concatenate([NEWS[: int(share * len(NEWS))], tune(5)]) for share in np.linspace(0.3, 0.6, 8)]
    path = write(tmp_path / "a.wav", programme(40, [(1 + 4 * n, x) for n, x in enumerate([*halves, NEWS])]))
    jingle = Jingle("news", NEWS, RATE)
    everything, hits = find(path, jingle, threshold=NEAR_MISS), find(path, jingle)
    assert hits == [hit for hit in everything if hit.score >= THRESHOLD]
    assert len(everything) > len(hits) > 0


def test_an_offline_original_gives_unverified_hits(archive, queries):
    recording, sources = open_recording(archive / "monday.wav"), find_sources(archive / "monday.wav")
    recording.path.unlink()
    for hits in (
        find(recording.path, queries / "news.wav"),
        search_selection(recording, SELECTION, "q", sources),
    ):
        assert [hit.start for hit in hits] == pytest.approx([3, 15], abs=0.02)
        assert {hit.details["verified"] for hit in hits} == {"no"}


def test_the_preview_shows_a_selections_airings(archive):
    recording = open_recording(archive / "monday.wav")
    assert [hit.start for hit in preview(recording, SELECTION)] == pytest.approx([3, 15], abs=0.02)
    assert (
        preview(recording, Span.from_seconds(3, 3.1)) == preview(recording, Span.from_seconds(30, 32)) == []
    )


def test_a_hit_says_where_in_the_query_it_begins(tmp_path):
    path = write(tmp_path / "a.wav", programme(9, [(0, NEWS[RATE // 2 :]), (5, NEWS)]))
    hits = find(path, Jingle("news", np.pad(NEWS, RATE), RATE))
    assert [hit.details["query_start"] for hit in hits] == pytest.approx([1.5, 1], abs=0.011)


def test_each_recordings_hits_arrive_as_they_are_found_and_a_search_can_be_cancelled(archive):
    parts, jingles = [], [Jingle("sport", SPORT, RATE)]
    search(find_sources(archive), jingles, job=Job(on_partial=parts.append))
    assert list(map(len, parts)) == [1, 1]
    job = Job(on_progress=lambda *_: job.cancel())
    with pytest.raises(Cancelled):
        search(find_sources(archive), jingles, job=job)


def test_a_second_run_follows_a_changed_query(archive, tmp_path):
    assert len(find(archive / "monday.wav", write(tmp_path / "q.wav", NEWS))) == 2
    assert len(find(archive / "monday.wav", write(tmp_path / "q.wav", SPORT))) == 1


def test_a_search_survives_the_journey_to_a_worker(archive):
    finder = workflow._Finder([("news", clip_from_samples("news", NEWS))], "verified", THRESHOLD)
    recording = open_recording(archive / "monday.wav")
    assert pickle.loads(pickle.dumps(finder))(recording, Job()) == finder(recording, Job()) != []


def test_a_query_travels_without_the_tables_that_another_thread_may_be_filling():
    query = Query(clip_from_samples("news", NEWS))
    unused = pickle.dumps(query)
    query.view(1.02, 1.02)
    assert pickle.dumps(query) == unused


@pytest.mark.parametrize(
    "wrong",
    [{"method": "magic"}, {"threshold": 2}, {"span": (5, 4)}, {"span": (0, np.inf)}, {"span": (50, 52)}],
)
def test_settings_that_make_no_sense(archive, queries, wrong):
    with pytest.raises(UsageError):
        find(archive, queries / "news.wav", **wrong)


def test_the_command_writes_what_the_function_returns_and_goes_past_a_bad_file(archive, queries, tmp_path):
    (archive / "broken.wav").write_bytes(b"")
    done = run_earmark("find", archive, "-q", queries, "-o", tmp_path / "hits.csv")
    assert (done.returncode, "broken.wav" in done.stderr) == (1, True)
    rows = csv_rows(tmp_path / "hits.csv")
    expected = find(archive, queries, job=Job(on_skip=print))
    for column, values in {
        "start": [h.start for h in expected],
        "score": [h.score for h in expected],
    }.items():
        assert [float(row[column]) for row in rows] == pytest.approx(values, abs=1e-3)
    assert [float(row["delta_bic"]) for row in rows] == [hit.details["delta_bic"] for hit in expected]


def test_the_command_with_no_hits_still_writes_every_column(archive, tmp_path):
    query = write(tmp_path / "q.wav", voice(5, 4))
    done = run_earmark("find", archive, "-q", query, "--span", "0:01", "3", "-o", tmp_path / "hits.csv")
    assert done.returncode == 0, done.stderr
    [header] = (tmp_path / "hits.csv").read_text(encoding="utf-8-sig").splitlines()
    assert {"recording", "start", "end", "label", "score", "delta_bic"} <= set(header.split(","))


def test_a_search_in_a_clip_loads_nothing_slow(archive, queries):
    script = (
        "import sys; from earmark import find; find(*sys.argv[1:]); "
        "print({'numba', 'librosa', 'sklearn', 'scipy.signal'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, archive, queries], text=True) == "set()\n"


@settings(max_examples=20)
@given(st.integers(0, 2 * scan._CHUNK + 50) | st.integers(scan._CHUNK - 70, scan._CHUNK))
def test_the_scan_has_no_blind_spot_between_blocks(place):
    [anchor] = Query(clip_from_samples("news", NEWS)).anchors
    template = anchor.coarse[2]
    coarse = np.zeros((2 * scan._CHUNK + 100, template.shape[1]), np.int8)
    coarse[place : place + len(template)] = 127 * template / abs(template).max()
    [starts] = scan.Scanner([anchor]).scan(coarse, lambda: None)
    assert place in starts


@settings(max_examples=100)
@given(st.lists(st.tuples(st.floats(0, 20), st.floats(0.02, 1)), max_size=15))
def test_chosen_hits_never_pile_up_and_leave_no_room_for_more(candidates):
    hits = [Hit(start, start + 2, confidence, 0) for start, confidence in candidates]
    starts = np.array([verdict.hit.start for verdict in one_per_airing([Verdict(hit) for hit in hits])])
    assert (np.diff(starts) > 1.59).all()
    assert all(abs(starts - hit.start).min() < 1.61 for hit in hits)


@needs_corpus
def test_accuracy_on_a_small_news_set(tmp_path):
    voices = tmp_path / "speech"
    voices.mkdir()
    for path in CORPUS.glob("speech/other-day/*.ogg"):
        if soundfile.info(path).duration > 11:
            shutil.copy(path, voices)
    make_sets.make_news(
        tmp_path, Namespace(speech=voices, jingles=CORPUS / "jingles", hours=0.25), np.random.default_rng(11)
    )
    marks = find(tmp_path / "recordings", tmp_path / "queries")
    make_sets.write_csv(
        tmp_path / "hits.csv",
        "recording start end label",
        [(m.recording, m.start, m.end, m.label) for m in marks],
    )
    figures = score.score_hits(tmp_path / "truth.csv", tmp_path / "hits.csv")
    assert figures["f"] >= 0.98
    assert figures["start_error_p95_ms"] <= 20
    assert figures["end_error_p95_ms"] <= 100
