import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import earmark
from earmark.model import Annotation, EarmarkError, EarmarkWarning, Span, Status, UsageError
from earmark.workflows.evaluate import compare
from tests.support import run_earmark


def marks(rows, recording="talk", tier="Speakers"):
    return [Annotation(recording, Span.from_seconds(start, end), label, tier) for start, end, label in rows]


@st.composite
def turns(draw, names):
    """Speakers overlap each other, but not themselves."""
    rows = []
    for name in names:
        edges = sorted(draw(st.sets(st.integers(0, 300), max_size=6)))
        rows += [(start / 10, end / 10, name) for start, end in zip(edges[::2], edges[1::2], strict=False)]
    return rows


@given(turns("ABC"), turns("ABXY"), st.sampled_from([0, 0.25]), st.sampled_from([(0, 31), (5, 22)]))
def test_errors_equal_those_of_pyannote(reference, result, collar, span):
    from pyannote import core
    from pyannote.metrics.diarization import DiarizationErrorRate
    from pyannote.metrics.identification import IdentificationErrorRate

    sides = core.Annotation(), core.Annotation()
    for side, rows in zip(sides, (reference, result), strict=True):
        for track, (start, end, label) in enumerate(rows):
            side[core.Segment(start, end), track] = label
    scored = core.Timeline([core.Segment(*span)])
    paired, named = (
        m(collar=2 * collar)(*sides, uem=scored, detailed=True)
        for m in (DiarizationErrorRate, IdentificationErrorRate)
    )
    scores = compare(marks(reference), marks(result), collar=collar, within=Span.from_seconds(*span)).scores
    ours = scores.speech, scores.missed, scores.false_alarm, scores.confused, scores.misnamed, scores.der
    theirs = [paired[part] for part in ("total", "missed detection", "false alarm", "confusion")]
    assert ours == pytest.approx([*theirs, named["confusion"], paired["diarization error rate"]], abs=1e-6)


def test_a_worked_example():
    reference = marks([(0, 10, "Ann"), (10, 20, "Bob"), (20, 30, "Ann")])
    result = marks(
        [(0, 10.5, "Speaker 2"), (10.5, 17, "Speaker 1"), (17, 28, "Speaker 2"), (31, 32, "Speaker 2")]
    )
    outcome = compare(reference, result, collar=0)
    scores = outcome.scores
    assert outcome.pairing == {"Speaker 2": "Ann", "Speaker 1": "Bob"}
    assert (scores.der, scores.recognition_rate) == pytest.approx((6.5 / 30, 24.5 / 30))
    assert (scores.boundaries.precision, scores.boundaries.recall, scores.boundaries.f) == (0.5, 0.5, 0.5)
    many = marks([(0, 1, "Speaker 10"), (1, 2, "Speaker 9")])
    assert compare(many, many).scores.table()[0] == ["Speaker 9", "Speaker 10", None]
    assert scores.table() == (
        ["Ann", "Bob", None],
        ["Speaker 2", "Speaker 1", None],
        [[18, 0, 2], [3.5, 6.5, 0], [1, 0, 0]],
    )
    errors = [(span.start_seconds, span.end_seconds, kind) for span, kind in outcome.errors]
    assert errors == [
        (10, 10.5, "confused"),
        (17, 20, "confused"),
        (28, 30, "missed"),
        (31, 32, "false alarm"),
    ]


def test_real_names_are_taken_at_their_word_and_numbers_are_not():
    for one, other, rate in (("Ann", "Bob", 0), ("Speaker 1", "Speaker 2", 1)):
        scores = earmark.evaluate(marks([(0, 5, one), (5, 9, other)]), marks([(0, 5, other), (5, 9, one)]))
        assert (scores.der, scores.named_error, scores.recognition_rate) == (0, 1, rate)


def test_recordings_and_names_match_across_formats_and_add_up():
    reference = marks([(0, 10, "Ann_Lee")], "monday") + marks([(0, 30, "Bob")], "tuesday")
    result = marks([(0, 10, "Ann Lee")], "/archive/monday.wav")
    with pytest.warns(EarmarkWarning, match="no turns for 1 recording"):
        assert earmark.evaluate(reference, result, collar=0).named_error == 0.75
    with pytest.raises(EarmarkError, match="share no recording"):
        earmark.evaluate(reference, marks([(0, 10, "Ann")], "friday"))


def test_tiers_are_chosen_and_rejected_marks_do_not_count():
    turn = marks([(0, 10, "Ann")])
    mixed = [
        *turn,
        replace(turn[0], label="Bob", status=Status.REJECTED),
        *marks([(2, 30, "note")], tier="Notes"),
    ]
    mixed += marks([(0, 5, "Ann")], tier="Speakers (run 1)")
    assert earmark.evaluate(turn, mixed).der == 0
    assert earmark.evaluate(turn, mixed, result_tier="Speakers (run 1)", collar=0).der == 0.5
    for options in ({"result_tier": "Other"}, {"kind": "songs"}, {"collar": float("nan")}, {"span": (5, 1)}):
        with pytest.raises(UsageError):
            earmark.evaluate(turn, mixed, **options)
    with pytest.raises(EarmarkError, match="no marks"):
        earmark.evaluate([], turn)


def test_a_tier_is_named_in_any_letter_case():
    both = marks([(0, 10, "Ann")], tier="Reference") + marks([(0, 5, "Ann")])
    assert (
        earmark.evaluate(both, both, reference_tier="reference", result_tier="SPEAKERS", collar=0).der == 0.5
    )


def test_hits_need_the_right_recording_label_and_start_and_count_once(tmp_path):
    header = "recording,start,end,label\n"
    (truth := tmp_path / "truth.csv").write_text(
        header + "a.wav,10,12,ident\na.wav,50,52,ident\nb.wav,70,72,sting\n"
    )
    rows = ["a.wav,10.02,12.1,ident", "a.wav,10.3,12,ident", "a.wav,51,53,ident", "b.wav,70,72,ident"]
    (found := tmp_path / "hits.csv").write_text(header + "".join(f"/archive/{row}\n" for row in rows))
    figures = json.loads(run_earmark("evaluate", truth, found, "--json").stdout)
    wanted = {"precision": 1 / 4, "recall": 1 / 3, "f": 2 / 7, "start_error_p95": 0.02, "end_error_p95": 0.1}
    assert {name: figures[name] for name in wanted} == pytest.approx(wanted)
    assert earmark.evaluate(truth, found, tolerance=1).by_label["ident"].recall == 1
    assert earmark.evaluate(truth, []).total.recall == 0


def test_a_label_file_for_one_recording_is_scored_against_that_one_in_any_letter_case(tmp_path):
    (tmp_path / "monday.txt").write_text("1\t2\tNEWS\n")
    hits = [
        mark
        for day in ("/a/monday.wav", "/a/tuesday.wav")
        for mark in marks([(1, 2, "news")], day, "Jingles")
    ]
    scores = earmark.evaluate(tmp_path / "monday.txt", hits)
    assert str(scores).splitlines() == [
        f"{name}: precision 1.000, recall 1.000, F 1.000" for name in ("NEWS", "(all)")
    ]


def test_labels_that_differ_in_letter_case_stay_two_speakers():
    truth = marks([(0, 10, "a")])
    assert earmark.evaluate(truth, marks([(0, 5, "a"), (5, 10, "A")]), collar=0).der == 0.5


@pytest.mark.parametrize(
    ("tier", "notice"), [("Speakers", "Taking them to be one"), ("Jingles", "count as false")]
)
def test_it_tells_when_the_two_sides_name_different_recordings(tier, notice):
    with pytest.warns(EarmarkWarning, match=notice):
        earmark.evaluate(marks([(1, 9, "a")], "monday", tier), marks([(1, 9, "a")], "tuesday", tier))
