import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from earmark.analysis.similarity.clusters import ward_tree
from earmark.analysis.similarity.lsi import LsiSpace, cosines
from earmark.analysis.similarity.neighbours import choose_weight, mutual_similarity, n_best_vectors
from earmark.model import Cancelled, Job

PENALTY = 40.0


def grouped_fit(seed, count, groups=5):
    """A stand-in for ΔBIC's fit: minus the squared distance between points that lie in groups."""
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % groups
    points = 20 * np.eye(groups)[labels] + rng.standard_normal((count, groups))
    return -np.square(points[:, None] - points).sum(axis=2).astype(np.float32), labels


def own_vectors(fit):
    return n_best_vectors(fit + choose_weight(fit, PENALTY, n_best=3) * PENALTY, n_best=3)


@pytest.mark.parametrize("count", [12, 300])
@pytest.mark.parametrize("n_best", [1, 3, 10])
def test_the_weight_is_the_smallest_that_gives_most_clips_their_neighbours(count, n_best):
    fit, _ = grouped_fit(count + n_best, count)
    weight = choose_weight(fit, PENALTY, n_best=n_best)

    def share(weight):
        return np.mean((fit + weight * PENALTY > 0).sum(axis=1) - 1 >= n_best)

    assert share(weight) >= 0.9 > share(0.95 * weight)


def test_copies_and_a_lone_clip_get_a_positive_weight():
    assert choose_weight(np.zeros((6, 6)), PENALTY, n_best=3) > 0
    assert choose_weight(np.zeros((1, 1)), PENALTY, n_best=3) > 0


@pytest.mark.parametrize("own", [True, False])
@pytest.mark.parametrize("n_best", [1, 3, 400])
def test_vectors_equal_the_textbook_ones(own, n_best):
    values = np.random.default_rng(n_best).normal(-2, 1, (300, 300))
    np.fill_diagonal(values, 0.5)
    expected = np.zeros_like(values)
    for clip, row in enumerate(values):
        others = [other for other in np.argsort(-row) if not (own and other == clip)]
        kept = others[:n_best] + [clip] * own
        expected[clip, kept] = row[kept].clip(min=0)
    vectors = n_best_vectors(values, n_best=n_best, own=own)
    np.testing.assert_array_equal(vectors.toarray(), expected)
    np.testing.assert_allclose(mutual_similarity(vectors, vectors), expected @ expected.T, rtol=1e-6)


@pytest.mark.parametrize("count", [60, 600])
def test_lsi_equals_a_full_svd_and_folds_references_onto_themselves(count):
    vectors = own_vectors(grouped_fit(1, count)[0])
    space = LsiSpace.fit(vectors, factors=20)
    dense = vectors.toarray()
    expected = np.linalg.svd((dense / dense.sum(axis=1, keepdims=True)).T)[2][:20].T
    np.testing.assert_allclose(space.references @ space.references.T, expected @ expected.T, atol=1e-6)
    np.testing.assert_allclose(space.fold_in(vectors), space.references, atol=1e-6)
    strongest = LsiSpace.fit(vectors, factors=7).references
    np.testing.assert_allclose(np.abs(space.references[:, :7]), np.abs(strongest), atol=1e-6)


def test_folded_queries_land_by_their_own_group_and_strangers_nowhere():
    fit, labels = grouped_fit(2, 100)
    values = fit + choose_weight(fit[:80, :80], PENALTY, n_best=3) * PENALTY
    values[-1] = -1
    space = LsiSpace.fit(n_best_vectors(values[:80, :80], n_best=3), factors=50)
    scores = cosines(space.fold_in(n_best_vectors(values[80:, :80], n_best=3, own=False)), space.references)
    placed = scores.any(axis=1)
    assert placed.sum() >= 15
    assert not placed[-1]
    assert (labels[scores.argmax(axis=1)] == labels[80:])[placed].all()


def test_a_large_factorisation_stops_when_cancelled():
    (job := Job()).cancel()
    with pytest.raises(Cancelled):
        LsiSpace.fit(own_vectors(grouped_fit(1, 600)[0]), factors=20, job=job)


@pytest.mark.parametrize("count", [3, 17, 200])
def test_wards_tree_equals_scipys(count):
    squares = -grouped_fit(count, count)[0]
    expected = hierarchy.linkage(squareform(np.sqrt(squares)), "ward")
    np.testing.assert_allclose(ward_tree(squares, Job()), expected, rtol=1e-4)
