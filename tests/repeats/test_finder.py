from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.analysis.discovery.collection import Collection
from earmark.analysis.discovery.completion import completed, lookalikes
from earmark.analysis.discovery.families import Family
from earmark.analysis.discovery.finder import Finder
from earmark.analysis.discovery.matches import Matches, settled
from earmark.analysis.discovery.prints import fingerprints
from earmark.analysis.features.indexed import log_mel
from tests.support import tune, voice


@cache
def sounds():
    made = [tune(1, 1), tune(2, 3), np.tile(tune(3, 0.8), 8), voice(1, 2), voice(2, 12), np.zeros(48_000)]
    return [log_mel(sound) for sound in made]


excerpts = st.tuples(
    st.integers(0, 5), st.sampled_from([0, 0, 7, 40]), st.sampled_from([None, None, 45, 130])
)


@given(st.lists(st.lists(excerpts, min_size=1, max_size=7), min_size=1, max_size=4))
def test_any_running_order_gives_families_that_lie_within_their_recordings(orders):
    mels = [np.concatenate([sounds()[sound][first:stop] for sound, first, stop in order]) for order in orders]
    collection = Collection([fingerprints(mel) for mel in mels], mels.__getitem__)
    finder = Finder(collection, progress=lambda _: None)
    for family in completed(finder.families(), {}, finder.family):
        assert len(family.spans) == len(family.scores) > 1
        assert (np.diff(family.spans) > 0).all()
        assert np.array_equal(collection.cropped(family.spans), family.spans)
        assert family.scores[0] == family.scores.max() <= 1


def family(spans, scores):
    return Family(np.asarray(spans), np.asarray(scores), len(spans), 1)


def test_an_airing_that_two_searches_find_goes_to_the_surer():
    places = np.arange(8)[:, None] * 1000 + [0, 75]
    brass, strings = family(places[:2], [1, 0.9]), family(places[4:6], [1, 0.9])
    scores = np.repeat([0.99, 0.6], 4)
    found = completed([brass, strings], {brass: (places, scores), strings: (places, scores[::-1])}, family)
    assert [sorted(each.spans.tolist()) for each in found] == [places[:4].tolist(), places[4:].tolist()]


def test_many_airings_that_a_search_passes_over_are_another_sound():
    places = np.arange(8)[:, None] * 1000 + [0, 75]
    mixed = family(places, [1, *[0.9] * 7])
    assert [spans.tolist() for spans in lookalikes({mixed: (places[:5], np.ones(5))})] == [
        places[5:].tolist()
    ]
    assert lookalikes({mixed: (places[:7], np.ones(7))}) == []


def test_two_families_of_one_sound_become_the_better_ranked():
    places = np.arange(8)[:, None] * 1000 + [0, 75]
    plain, fast = family(places[:4], [1, 0.9, 0.9, 0.9]), family(places[6:], [1, 0.9])
    hits = {plain: (places, np.full(8, 0.95)), fast: (places, np.full(8, 0.97))}
    (found,) = completed([plain, fast], hits, family)
    assert found.spans.tolist() == places.tolist()


@pytest.mark.parametrize(("second", "speed", "count"), [(1, 1.0, 1), (2, 1.03, 1), (2, 1.0, 2)])
def test_rivals_that_share_out_the_airings_are_one_family_unless_they_are_two_versions(second, speed, count):
    sound = np.concatenate([np.r_[tune(seed, 1.5), np.zeros(8000)] for seed in [1] * 4 + [second] * 4])
    mel = log_mel(sound + 1e-4 * np.random.default_rng(0).standard_normal(len(sound)))
    collection = Collection([fingerprints(mel)], lambda _: mel)
    places = collection.firsts[0] + np.arange(8)[:, None] * 100 + [0, 75]
    one, other = family(places[:2], [1, 0.9]), family(places[4:6], [1, 0.9])
    scores, speeds = np.repeat([0.99, 0.3], 4), np.repeat([1, speed], 4)
    matches = {one: Matches(places, scores, speeds), other: Matches(places, scores[::-1], speeds / speed)}
    found = completed([one, other], settled(collection, matches), family)
    assert [len(each.spans) for each in found] == [8 // count] * count
