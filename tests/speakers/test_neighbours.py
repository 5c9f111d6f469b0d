import numpy as np
import pytest

import earmark
from earmark.analysis.speakers import neighbours
from earmark.analysis.speakers.groups import Groups
from earmark.analysis.speakers.naming import painted
from earmark.analysis.speakers.neighbours import Neighbours
from earmark.analysis.speakers.paths import NOBODY
from tests.speakers.talk import NAMES, conversation, labels_of, said, segment
from tests.support import RATE, write


@pytest.fixture
def talk(tmp_path):
    """A recording, and the number of each step's turn."""
    truth = conversation(path := tmp_path / "talk.wav")
    recording = earmark.open_recording(path)
    spans = {number: [turn.span] for number, turn in enumerate(truth)}
    return recording, painted(spans, list(spans), len(recording.mel) // 2)


@pytest.mark.parametrize("candidates", [3000, 300])
def test_turns_of_one_voice_are_neighbours_and_those_of_two_are_not(talk, monkeypatch, candidates):
    monkeypatch.setattr(neighbours, "_MOST_CANDIDATES", candidates)
    recording, turns = talk
    met, by_chance = Neighbours.find(recording.mel, recording.mfcc, turns != NOBODY).links(turns, len(NAMES))
    same = np.equal.outer(NAMES, NAMES)
    assert (met / by_chance)[same].min() > 1 > (met / by_chance)[~same].max()


def test_links_are_those_of_counting_every_pair(talk):
    recording, turns = talk
    found = Neighbours.find(recording.mel, recording.mfcc, turns != NOBODY)
    expected = np.zeros((2, len(NAMES), len(NAMES)))
    for step, nearest in zip(found.steps, found.nearest, strict=True):
        possible = found.candidates[np.abs(found.candidates - step) > 10]
        assert set(nearest) <= set(possible)
        for kind, others in enumerate((nearest, possible)):
            expected[kind, turns[step]] += np.bincount(turns[others], minlength=len(NAMES)) / len(others)
    np.testing.assert_allclose(found.links(turns, len(NAMES)), (expected + expected.mT) / 2, atol=1e-2)


def test_merged_groups_have_the_links_of_their_joined_steps(talk):
    recording, turns = talk
    found, count = Neighbours.find(recording.mel, recording.mfcc, turns != NOBODY), len(NAMES)
    groups = Groups(np.zeros((count, 1)), np.ones(count), np.full(count, NOBODY), found.links(turns, count))
    groups.absorb(0, count - 1)
    joined = found.links(np.where(turns == count - 1, 0, turns), count - 1)
    np.testing.assert_allclose(groups.only(np.arange(count - 1)).links, joined, atol=1e-2)


def test_a_turn_given_to_the_wrong_speaker_leans_to_the_right_one(talk):
    recording, turns = talk
    found = Neighbours.find(recording.mel, recording.mfcc, turns != NOBODY)
    speakers = np.r_[np.unique(NAMES, return_inverse=True)[1], NOBODY][turns]
    wrong = np.flatnonzero(turns == 0)[:40]
    right = speakers[wrong[0]]
    speakers[wrong] = (right + 1) % 3
    assert found.support(speakers, np.arange(3))[wrong].sum(axis=0).argmax() == right


def test_a_trailer_that_airs_again_and_again_keeps_its_speakers(tmp_path):
    trailer = [(name.lower(), said(name)[: 8 * RATE]) for name in ("Presenter", "Reporter")]
    truth = conversation(path := tmp_path / "trailers.wav", trailer * 6, gap=0.413)
    turns = segment(path)
    assert labels_of(truth, turns) == ["Speaker 1", "Speaker 2"] * 6
    assert len({turn.label for turn in turns}) == 2


@pytest.mark.parametrize("spoken", [0, 1, 27, 28, 29, 100])
def test_little_or_unchanging_sound_gives_finite_figures(tmp_path, spoken):
    recording = earmark.open_recording(write(tmp_path / "silence.wav", np.zeros(4 * RATE)))
    labels = np.where(np.arange(len(recording.mel) // 2) < spoken, 0, NOBODY)
    found = Neighbours.find(recording.mel, recording.mfcc, labels == 0)
    assert np.isfinite(found.links(labels, 1)).all()
    assert np.isfinite(found.support(labels, np.arange(2))).all()
