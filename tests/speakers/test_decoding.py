import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.analysis.speakers import network, programmes
from earmark.analysis.speakers.counting import without_strays
from earmark.analysis.speakers.groups import FLOW, Groups, agglomerate
from earmark.analysis.speakers.paths import NOBODY, best_path, bridged
from earmark.analysis.speakers.published import smooth
from earmark.analysis.speakers.windows import WINDOW, place_windows
from earmark.model import SECOND, Annotation, Job, Span
from earmark.workflows.segment.examples import exclusive


@pytest.mark.parametrize("steps", [1, 7, 500, 1801])
def test_the_chunked_path_scores_as_textbook_viterbi_does(steps):
    rng = np.random.default_rng(steps)
    scores = (
        rng.normal(size=(steps, 4))
        + 0.7 * np.eye(4)[rng.integers(4, size=steps // 40 + 1).repeat(40)[:steps]]
    )
    penalties = rng.uniform(1, 8, steps)
    best = scores[0]
    for row, penalty in zip(scores[1:], penalties[1:], strict=True):
        best = row + (best[:, None] - penalty * (1 - np.eye(4))).max(axis=0)
    path = best_path(scores, penalties)
    assert scores[np.arange(steps), path].sum() - penalties[1:] @ (np.diff(path) != 0) == pytest.approx(
        best.max()
    )


def test_only_short_pauses_within_one_voice_are_bridged():
    labels = np.array([-1, 0, -1, -1, 0, -1, 1, -1, -1, -1, 1, -1])
    assert bridged(labels, gap=2).tolist() == [-1, 0, 0, 0, 0, -1, 1, -1, -1, -1, 1, -1]


@pytest.mark.parametrize(
    ("labels", "segments"),
    [
        ("aabbaabb", []),
        ("aaabbab", [(0, 6, "a")]),
        ("aaabbbaaa", [(0, 3, "a"), (3, 6, "b"), (6, 9, "a")]),
        ("baaabcbaaa", [(1, 4, "a"), (7, 10, "a")]),
        ("aaacbbb", [(0, 3, "a"), (4, 7, "b")]),
    ],
)
def test_three_equal_labels_open_a_segment_and_three_others_close_it(labels, segments):
    assert smooth(labels) == segments


def test_hearing_in_blocks_equals_hearing_whole(monkeypatch):
    mel = np.random.default_rng(0).integers(100, 200, (701, 92), np.uint8)
    whole = network.hear(mel, Job())
    monkeypatch.setattr(network, "_BLOCK", 90)
    parts = network.hear(mel, Job())
    assert np.allclose(parts.voice, whole.voice, atol=0.01)
    assert np.allclose(parts.speech, whole.speech, atol=0.01)


@given(st.integers(1, 40_000), st.integers(1, 60))
def test_windows_keep_to_their_budget_and_cover_all_if_they_can(steps, budget):
    doubt = np.zeros(steps)
    doubt[steps // 2] = 1
    firsts, covered = place_windows(doubt, budget), np.zeros(steps, bool)
    for first in firsts:
        covered[first : first + WINDOW] = True
    assert len(firsts) <= budget
    assert firsts[-1] <= max(0, steps - WINDOW)
    assert covered.all() if steps <= budget * WINDOW else covered[steps // 2]


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(0, 8), st.sampled_from("abc")), max_size=8))
def test_examples_keep_just_the_moments_that_are_theirs_alone(rows):
    marks = [Annotation("", Span.from_seconds(start, start + length), name) for start, length, name in rows]
    stretches = exclusive(marks, Span.from_seconds(0, 20))
    for second in range(30):
        claims = {name for start, length, name in rows if start <= second < min(20, start + length)}
        given = {
            name for name, spans in stretches.items() for s in spans if s.start <= second * SECOND < s.end
        }
        assert given == (claims if len(claims) == 1 else set())


def test_a_stranger_whom_decoding_gave_to_others_is_dropped():
    before = np.repeat([0, 1, 2, 3, 4], 100)
    after = np.where(np.arange(500) % 100 < 20, before, 4)
    known = np.where(np.arange(500) == 200, 2, NOBODY)
    assert set(without_strays(before, after, known, named=1).tolist()) == {NOBODY, 0, 2, 4}


@pytest.mark.parametrize(("seconds", "run_ons", "voices"), [(300, 45, 2), (300, 120, 1), (60, 9, 1)])
def test_like_voices_that_both_talk_for_minutes_are_one_only_if_they_run_on(seconds, run_ons, voices):
    links = np.zeros((programmes._KINDS, 2, 2), np.float32)
    links[FLOW] = run_ons * (1 - np.eye(2))
    vectors = np.array([[1, 0], [0.88, 0.475]], np.float32)
    groups = Groups(vectors, np.full(2, seconds, np.float32), np.full(2, NOBODY), links)
    assert len(agglomerate(groups, programmes._tried_margins)[1]) == voices
