import csv
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import earmark
from earmark import Annotation, EarmarkError, Job, LimitError, Span, Status, UsageError
from earmark.analysis import bic
from earmark.analysis.features.slopes import bic_features
from earmark.analysis.similarity import pairs, pieces
from earmark.analysis.similarity.picture import Picture
from earmark.model import SECOND, Source
from earmark.model.axis import Axis
from earmark.model.similarity import MatrixSettings
from earmark.workflows.similarity import members
from earmark.workflows.similarity.overview import overview
from earmark.workflows.similarity.request import Request
from tests.similarity.panel import TURN, talk, turns_of
from tests.support import RATE, csv_rows, invoke, run_earmark, tune, voice, write

SPEAKERS = [1, 2, 4, 2, 1, 4, 1, 2, 4]


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    return write(tmp_path_factory.mktemp("talk") / "Émission 查找.wav", talk(SPEAKERS))


@pytest.fixture(scope="module")
def turns(panel):
    return turns_of(SPEAKERS, panel)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("clips")
    for take in range(4):
        write(root / "low" / f"{take}.wav", voice(3, 2 + take / 2, take=take))
        write(root / "=tunes" / f"{take}.wav", tune(take, 2))
    return root


def labels(marks):
    return [mark.label for mark in marks]


def test_steps_equal_the_papers_equation(panel):
    matrix = earmark.similarity(panel, step=2, weight=1.5)
    features = bic_features(earmark.open_recording(panel).mfcc).astype(float)

    def term(frames):
        return len(frames) / 2 * np.linalg.slogdet(np.cov(frames.T, bias=True) + 0.001 * np.eye(26))[1]

    assert matrix.values.shape == (18, 18)
    for i, j in [(0, 0), (0, 17), (5, 9), (9, 5)]:
        a, b = features[200 * i : 200 * i + 200], features[200 * j : 200 * j + 200]
        expected = term(a) + term(b) - term(np.vstack([a, b])) + 1.5 * (26 + 351) / 2 * np.log(400)
        assert matrix.values[i, j] == pytest.approx(expected, abs=0.05)
        assert matrix.rows[i].span == Span.from_seconds(2 * i, 2 * i + 2)


def test_tiles_and_chunks_equal_the_whole(monkeypatch):
    mfcc = np.random.default_rng(0).normal(size=(2300, 20)).astype(np.float16)
    monkeypatch.setattr(pieces, "_CHUNK", 37)
    monkeypatch.setattr(pairs, "_TILE", 5)
    stack = np.stack([pieces.piece_moments(mfcc, slice(n, n + 100)) for n in range(0, 2300, 100)])
    np.testing.assert_allclose(stack, bic.stack_moments(np.split(bic_features(mfcc), 23)), atol=1e-9)
    for columns in (None, stack[:7]):
        found = pairs.Pairs.of(stack, columns, Job()).delta_bic(2.0, 3)[0]
        np.testing.assert_allclose(found, bic.all_pairs(stack, columns, weight=2), rtol=1e-5)


@pytest.mark.parametrize("method", ["bic", "mutual", "lsi"])
def test_every_method_finds_each_turns_speaker(panel, turns, method):
    matrix = earmark.similarity(panel, marks=turns, method=method, n_best=2, factors=3)
    assert [mark.details["nearest_label"] for mark in matrix.nearest()] == labels(turns)
    np.testing.assert_allclose(matrix, matrix.values.T, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("order", ["label", "cluster"])
@pytest.mark.parametrize("method", ["bic", "mutual"])
def test_an_order_only_moves_rows_and_columns(panel, turns, order, method):
    plain = earmark.similarity(panel, marks=turns, method=method)
    ordered = earmark.similarity(panel, marks=turns, method=method, order=order)
    places = [plain.rows.index(mark) for mark in ordered.rows]
    np.testing.assert_array_equal(ordered.values, plain.values[np.ix_(places, places)])
    assert [len(set(labels(ordered.rows[a:b]))) for a, b, _ in ordered.row_axis.bands] == [1, 1, 1]


@pytest.mark.parametrize("method", ["bic", "mutual", "lsi"])
@pytest.mark.parametrize("order", ["time", "cluster"])
def test_two_recordings_are_set_against_each_other(panel, tmp_path, method, order):
    other = write(tmp_path / "other.wav", talk([4, 1], take=50))
    matrix = earmark.similarity([other, panel], step=TURN, method=method, order=order, n_best=2, factors=3)
    assert matrix.values.shape == (2, 9)
    heard = {m.start: SPEAKERS[round(m.details["nearest_start"] / TURN)] for m in matrix.nearest()}
    assert heard == {0: 4, TURN: 1}
    assert earmark.similarity([other, panel], clips=True).values.shape == (2, 2)


def test_steps_keep_to_the_span_and_take_the_labels_that_cover_them(panel, turns):
    matrix = earmark.similarity(panel, step=1, span=(2.7, 9), marks=turns[:2])
    assert labels(matrix.rows) == ["S1", "S2", "S2", "S2", "S2", ""]
    assert (matrix.rows[0].start, matrix.rows[-1].end) == (2.7, 8.7)


def test_marks_come_from_a_label_file_without_the_rejected_or_other_tiers(panel, turns, tmp_path):
    extra = [
        Annotation(str(panel), Span.from_seconds(1, 2), "no", "Speakers", status=Status.REJECTED),
        Annotation(str(panel), Span.from_seconds(1, 3), "note", "Notes"),
    ]
    earmark.write_marks(turns + extra, file := tmp_path / "marks.csv")
    assert labels(earmark.similarity(panel, marks=file, tier="speakers").rows) == labels(turns)
    with pytest.raises(UsageError, match="“Notes”, “Speakers”"):
        earmark.similarity(panel, marks=file, tier="Sounds")
    with pytest.raises(UsageError, match="also an input"):
        earmark.similarity(panel, marks=file, out=file)


def test_marks_of_a_namesake_are_not_taken(panel, turns, tmp_path):
    with pytest.raises(EarmarkError, match="None of the marks"):
        earmark.similarity(shutil.copy(panel, tmp_path), marks=turns)


@pytest.mark.parametrize("method", ["bic", "mutual", "lsi"])
def test_silence_points_and_slivers_give_finite_values(tmp_path, method):
    path = write(tmp_path / "gap.wav", np.concatenate([np.zeros(3 * RATE), tune(1, 1)]))
    marks = [
        Annotation("gap", Span.from_seconds(*s))
        for s in [(0, 1), (1, 2), (3, 3), (3.5, 3.51), (4, 6), (9, 10)]
    ]
    with pytest.warns(earmark.EarmarkWarning, match="1 of the marks"):
        of_marks = earmark.similarity(path, marks=marks, method=method, order="cluster")
    silent = earmark.similarity(path, span=(0, 2), method=method, order="cluster")
    assert len(of_marks.rows) == 5
    for matrix in (of_marks, silent):
        assert np.isfinite(matrix.values).all()
        assert matrix.picture.low < matrix.picture.high


def test_a_folder_is_labelled_by_subfolder_and_survives_a_bad_file(folder, tmp_path):
    shutil.copytree(folder, copy := tmp_path / "copy")
    (copy / "broken.wav").write_text("no sound")
    for _ in ("indexing", "from the index"):
        with pytest.warns(earmark.EarmarkWarning, match="broken.wav"):
            matrix = earmark.similarity(copy)
        assert [m.details["nearest_label"] for m in matrix.nearest()] == ["=tunes"] * 4 + ["low"] * 4


def test_exports_hold_the_matrix(folder, tmp_path):
    from matplotlib.image import imread

    matrix = earmark.similarity(folder, out=tmp_path / "m.NPY")
    np.testing.assert_array_equal(np.load(tmp_path / "m.NPY"), matrix.values)
    matrix.save(tmp_path / "m.csv")
    header, *rows = csv.reader((tmp_path / "m.csv").read_text("utf-8").splitlines())
    assert header[:6] == ["recording", "start", "end", "label", "score", "'=tunes/0 0.000-2.000"]
    assert rows[0][3] == "'=tunes"
    np.testing.assert_allclose(np.array([row[5:] for row in rows], float), matrix.values, rtol=1e-6)
    matrix.save(tmp_path / "m.png")
    brightness = imread(tmp_path / "m.png")[..., 1]
    height, width = brightness.shape
    assert brightness[height // 8, width // 3] > brightness[height // 8, 3 * width // 4] + 0.3


def test_a_recording_is_never_overwritten(panel, tmp_path):
    disguised = shutil.copy(panel, tmp_path / "sound.npy")
    with pytest.raises(UsageError):
        earmark.similarity(panel, out=disguised)
    assert disguised.read_bytes() == panel.read_bytes()


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"method": "x"}, "bic, mutual, lsi"),
        ({"order": "x"}, "time, label, cluster"),
        ({"n_best": 11}, "1 to 10"),
        ({"factors": 0}, "factors"),
        ({"weight": float("nan")}, "λ"),
        ({"step": 0}, "step"),
        ({"step": float("inf")}, "step"),
        ({"span": (5, 2)}, "span"),
        ({"tier": "Speakers"}, "marks"),
        ({"clips": True, "step": 1}, "whole"),
        ({"out": "m.txt"}, ".png, .npy or .csv"),
    ],
)
def test_bad_options_are_named_before_any_work(options, says):
    with pytest.raises(UsageError, match=says):
        earmark.similarity("missing.wav", **options)


def test_too_few_and_too_many_members_are_refused(panel):
    with pytest.raises(EarmarkError, match="only one"):
        earmark.similarity(panel, step=100)
    with pytest.raises(EarmarkError, match="holds none"):
        earmark.similarity(panel, span=(100, 200))
    with pytest.raises(LimitError, match="10,000"):
        earmark.similarity(panel, marks=[Annotation(str(panel), Span(0, SECOND))] * 10_001)
    with pytest.raises(LimitError, match="86,400 steps of 1 s"):
        members.steps([(Source(panel), Span(0, 86_400 * SECOND))], SECOND)


@pytest.mark.parametrize(("length", "step"), [(10, 0.25), (60, 1), (3600, 1), (86_400, 30)])
def test_the_default_step_suits_the_length(length, step):
    assert members.default_step([(None, Span(0, length * SECOND))]) == step * SECOND


def test_a_sketch_of_true_values_comes_first_and_the_job_can_be_cancelled(panel):
    request, sketches = Request("steps", [Source(panel)], step=SECOND // 5), []
    whole = request.run(Job(on_partial=sketches.append))
    places = [whole.rows.index(mark) for mark in sketches[0].rows]
    assert 30 < len(places) <= 48
    np.testing.assert_allclose(sketches[0].pairs.fit, whole.pairs.fit[np.ix_(places, places)], atol=1e-2)
    job = Job(on_partial=lambda _: job.cancel())
    with pytest.raises(earmark.Cancelled):
        request.run(job)


def test_the_overview_covers_the_view_with_cells_centred_on_their_windows(panel):
    view = Span.from_seconds(10.003, 11)
    found = overview(Source(panel), Span(0, 36 * SECOND), view, MatrixSettings(), Job())
    assert found.span == Span.from_seconds(10, 11)
    assert [(m.start + m.end) / 2 for m in found.matrix.rows] == pytest.approx(np.arange(10.005, 11, 0.01))


def test_more_like_this_ignores_level_and_length(panel, turns, tmp_path):
    faint = write(tmp_path / "faint.wav", voice(1, 1.5, take=99) / 20, subtype="FLOAT")
    rejected = Annotation(str(panel), turns[0].span, status=Status.REJECTED)
    ranked = earmark.more_like(
        turns[0], [*turns, rejected, Annotation(str(faint), Span.from_seconds(0, 1.5), "S1")]
    )
    assert len(ranked) == 9
    assert labels(ranked[:3]) == ["S1"] * 3
    assert 1 > ranked[0].score >= ranked[-1].score > 0


def test_halving_keeps_a_lone_dot_of_mutual_similarity():
    values = np.zeros((601, 333), np.float32)
    values[600, 332] = 5
    levels = Picture.of(values, measure="mutual", diagonal=0).levels
    assert len(levels) > 2
    assert [level[-1, -1] for level in levels] == [255] * len(levels)


@given(st.lists(st.integers(1, 40), min_size=1, max_size=30), st.floats(0, 0.9), st.floats(1, 50))
def test_axis_labels_stay_in_view_and_never_collide(sizes, start, most):
    groups = [f"g{number}" for number, size in enumerate(sizes) for _ in range(size)]
    axis = Axis("steps", [Annotation("a", Span(0, SECOND))] * len(groups), groups)
    first, stop = start * len(groups), len(groups)
    positions = [position for position, _ in axis.labels(first, stop, most)]
    assert all(first - 1e-9 <= position <= stop for position in positions)
    assert all(np.diff(positions) >= (stop - first) / most - 1e-9)


def test_the_command_writes_a_picture_without_qt(panel, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = run_earmark("similarity", panel, "--method", "lsi", "--order", "cluster", "-o", tmp_path / "m.png")
    assert done.returncode == 0
    assert "36 × 36 steps of 1 s" in done.stderr
    assert "matplotlib" in done.stderr
    assert "PySide6" not in done.stderr
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")


def test_the_command_prints_best_matches_and_tells_wrong_usage(folder):
    table = run_earmark("similarity", folder)
    assert (table.returncode, len(table.stdout.splitlines())) == (0, 9)
    assert run_earmark("similarity", folder, "--n-best", 0).returncode == 2


def test_the_command_takes_a_span_in_hours_minutes_and_seconds(panel, tmp_path):
    done = invoke("similarity", panel, "--span", "0:00:04", "0:00:10", "--step", 2, "-o", tmp_path / "m.csv")
    assert done.exit_code == 0, done.stderr
    assert [float(row["start"]) for row in csv_rows(tmp_path / "m.csv")] == [4, 6, 8]


def test_a_table_cancelled_half_way_leaves_the_older_file(panel, tmp_path):
    (out := tmp_path / "m.csv").write_text("older")
    job = Job(on_progress=lambda fraction, _: fraction > 0.5 and job.cancel())
    with pytest.raises(earmark.Cancelled):
        earmark.similarity(panel).save(out, job=job)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]
