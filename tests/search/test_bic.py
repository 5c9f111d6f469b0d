import librosa
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.analysis import bic
from earmark.analysis.features import indexed
from earmark.analysis.search import published
from earmark.analysis.search.clip import clip_from_samples
from earmark.model import Job, Span
from earmark.workflows.recordings import open_recording
from earmark.workflows.search.curve import bic_curve
from earmark.workflows.search.find import find
from tests.support import RATE, programme, tune, voice, write


def textbook(a, b, weight):
    def half_log_det(frames):
        covariance = np.cov(frames.T, bias=True) + bic.FLOOR * np.eye(frames.shape[1])
        return len(frames) / 2 * np.log(np.linalg.det(np.atleast_2d(covariance)))

    d = a.shape[1]
    penalty = 0.5 * (d + 0.5 * d * (d + 1)) * np.log(len(a) + len(b))
    return half_log_det(a) + half_log_det(b) - half_log_det(np.vstack([a, b])) + weight * penalty


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(1, 26), st.integers(2, 300), st.integers(2, 300), st.floats(0, 4))
def test_delta_bic_is_the_textbook_formula(seed, dimensions, count, other_count, weight):
    rng = np.random.default_rng(seed)
    a = rng.normal(-300, 5, (count, dimensions))
    b = rng.normal(-298, 2, (other_count, dimensions))
    found = bic.delta_bic(bic.moments(a), bic.moments(b), weight=weight)
    assert found == pytest.approx(textbook(a, b, weight), rel=1e-5, abs=1e-2)


def test_positive_means_alike():
    rng = np.random.default_rng(0)
    one, same, other = (bic.moments(rng.normal(mean, 1, (400, 5))) for mean in (0, 0, 1))
    assert bic.delta_bic(one, same) > 0 > bic.delta_bic(one, other)


@pytest.mark.parametrize("shrink", [0, 0.3])
@pytest.mark.parametrize("count", [5, 150])
def test_all_pairs_equal_single_pairs(count, shrink):
    rng = np.random.default_rng(1)
    pieces = [rng.normal(size=(rng.integers(1, 40), 6)) for _ in range(count - 1)]
    stats = bic.stack_moments([*pieces, np.full((30, 6), -800.0)])
    expected = bic.delta_bic(stats[:, None], stats, weight=1.5, shrink=shrink)
    np.testing.assert_allclose(bic.all_pairs(stats, weight=1.5, shrink=shrink), expected, atol=1e-3)
    rectangle = bic.all_pairs(stats[2:], stats, weight=1.5, shrink=shrink)
    np.testing.assert_allclose(rectangle, expected[2:], atol=1e-3)


def test_features_are_librosas():
    samples = programme(3, [(1, tune(0))])
    settings = {"n_fft": 512, "win_length": 400, "hop_length": 160, "window": "hamming", "n_mels": 40}
    power = librosa.feature.melspectrogram(y=samples, sr=RATE, htk=True, norm=None, **settings)
    # Ours gives a full-scale sine a power of 1.
    decibels = librosa.power_to_db(power / (0.54 * 400 / 2) ** 2, amin=1e-14, top_db=None)
    expected = librosa.feature.mfcc(S=decibels, n_mfcc=13)[:, :-1]
    found = published.bic_features(indexed.mfcc(samples)).T
    np.testing.assert_allclose(found[:13], expected, rtol=1e-3, atol=0.02)
    slopes = librosa.feature.delta(found[:13], width=5, mode="nearest")
    np.testing.assert_allclose(found[13:], slopes, atol=1e-3)


def test_lambda_is_the_least_that_makes_the_halves_alike():
    clip = clip_from_samples("tune", tune(3))
    weight = published.BicQuery(clip).weight
    halves = np.array_split(published.bic_features(clip.mfcc).astype(float), 2)
    assert textbook(*halves, weight * 1.001) > 0 > textbook(*halves, weight * 0.999)


@pytest.mark.parametrize("seconds", [0.7, 1.5, 1.63, 9])
@pytest.mark.parametrize("compiled", [False, True])
def test_the_curve_is_the_textbook_formula_at_every_step(monkeypatch, seconds, compiled):
    monkeypatch.setattr(published, "_COMPILED_FROM", 0 if compiled else 10**9)
    monkeypatch.setattr(published, "_CHUNK", 45)
    mfcc = indexed.mfcc(programme(21.37, [(4, tune(1, seconds)), (17, np.zeros(RATE * 2))]))
    clip = clip_from_samples("tune", tune(1, seconds))
    query = published.BicQuery(clip)
    own, features = (published.bic_features(rows).astype(float) for rows in (clip.mfcc, mfcc))
    curve = query.curve(mfcc, 1.0, Job())
    expected = [textbook(own, features[25 * step :][: len(own)], query.weight) for step in range(len(curve))]
    assert len(curve) >= (21.37 - seconds) * 4
    np.testing.assert_allclose(curve, expected, rtol=1e-4, atol=0.5)


@pytest.mark.parametrize("method", ["bic", "bic-variable"])
@pytest.mark.parametrize("seconds", [0.4, 1.5])
def test_the_published_search_finds_each_airing_once(tmp_path, method, seconds):
    jingle = tune(2, seconds)
    recording = write(tmp_path / "a.wav", programme(20, [(3, jingle), (15, jingle / 2)]))
    query = write(tmp_path / "q.wav", jingle + 1e-4 * np.random.default_rng(0).standard_normal(len(jingle)))
    hits = find(recording, query, method=method)
    assert [hit.start for hit in hits] == pytest.approx([3, 15], abs=0.26)
    assert all(hit.details["delta_bic"] > 0 and hit.score >= 0.5 for hit in hits)


def test_the_curve_peaks_where_the_selection_airs(tmp_path):
    recording = open_recording(write(tmp_path / "a.wav", programme(20, [(3, tune(2)), (15, tune(2))])))
    curve = bic_curve(recording, Span.from_seconds(3, 4.5))
    assert sorted(np.argsort(curve.values)[-2:] / curve.grid.per_second) == [3, 15]


def test_a_recording_shorter_than_the_query_has_no_hits(tmp_path):
    recording = write(tmp_path / "a.wav", voice(0, 0.05))
    for method in ("bic", "bic-variable", "verified"):
        assert find(recording, write(tmp_path / "q.wav", tune(0)), method=method) == []
