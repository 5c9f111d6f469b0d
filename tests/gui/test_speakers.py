from dataclasses import replace

import pytest
from PySide6.QtWidgets import QMessageBox

import earmark
from earmark.gui.speakers import consent
from earmark.gui.speakers.feature import Speakers
from earmark.model import Span
from earmark.workflows.segment import detector, hub
from tests.gui.gestures import (
    open_file,
    pause,
    press,
    run_command,
    settle,
    type_text,
)
from tests.speakers.talk import NAMES, conversation, labels_of, later_conversation, segment
from tests.support import invoke


@pytest.fixture
def truth(tmp_path):
    return conversation(tmp_path / "talk.wav")


@pytest.fixture
def speakers(window, truth):
    feature = window.findChild(Speakers)
    feature.runs.consent.set_choice(consent.WITHOUT)
    open_file(window, truth[0].recording)
    window.focus_timeline()
    return feature


def run(window, key="Ctrl+K"):
    press(window, key)
    settle(window)


def type_name(window, name):
    type_text(name)
    press(window, "Enter")
    # Offscreen, the focus does not come back from a completer's popup.
    window.activateWindow()
    pause(0.01)


def name_examples(window, examples):
    for true in examples:
        window.view.select(true.span)
        press(window, "K")
        type_name(window, true.label)


def numbers(speakers, truth):
    return "".join(label[-1] for label in labels_of(truth, speakers.cast.turns()))


def test_one_key_lists_the_speakers_with_their_likelihoods_and_undo_takes_all_back(window, speakers, truth):
    run(window)
    assert numbers(speakers, truth) == "123132"
    table = speakers.panel.roster.table
    assert [table.item(row, 0).text() for row in range(table.rowCount())] == speakers.cast.names()
    assert [talk.length / earmark.model.SECOND for talk in speakers.cast.talk()] == pytest.approx(
        [11] * 3, abs=1.5
    )
    table.item(0, 0).setText("<b>Ann</b>")
    pause(0.01)
    assert {c.name for c in speakers.likelihoods.curves.curves} == {"<b>Ann</b>", "Speaker 2", "Speaker 3"}
    press(window, "Ctrl+Z", "Ctrl+Z")
    assert not speakers.cast.any()
    assert not speakers.likelihoods.curves.isVisible()


def test_likelihoods_come_back_with_the_recording_and_with_an_earlier_run(window, speakers, truth):
    def shown():
        settle(window)
        return {curve.name for curve in speakers.likelihoods.curves.curves}

    run(window)
    speakers.edits.rename("Speaker 2", "Rob")
    window.opener.close_recording()
    assert not shown()
    open_file(window, truth[0].recording)
    assert shown() == {"Speaker 1", "Rob", "Speaker 3"}
    speakers.panel.count.setValue(2)
    window.focus_timeline()
    run(window)
    assert len(shown()) == 2
    press(window, "Ctrl+Z")
    assert shown() == {"Speaker 1", "Rob", "Speaker 3"}


def test_the_next_window_remembers_that_likelihoods_are_switched_off(window, speakers, truth, new_window):
    assert window.commands["speakers.likelihoods"].isChecked()
    run_command(window, "speakers.likelihoods")
    window.close()
    later = new_window()
    assert not later.commands["speakers.likelihoods"].isChecked()
    open_file(later, truth[0].recording)
    run_command(later, "speakers.find")
    lane = later.findChild(Speakers).likelihoods.curves
    assert not lane.isVisible()
    run_command(later, "speakers.likelihoods")
    assert lane.isVisible()


def test_named_examples_serve_both_methods(window, speakers, truth):
    name_examples(window, truth[:3])
    run(window)
    assert labels_of(truth, speakers.cast.turns()) == NAMES
    speakers.panel.method.setCurrentText("HMM as published")
    run(window)
    assert labels_of(truth, speakers.cast.turns()) == NAMES
    assert speakers.likelihoods.unsmoothed.isVisible()


def test_merging_splitting_and_renaming_outlive_the_next_run(window, speakers, truth):
    run(window)
    speakers.cast.choose(["Speaker 1", "Speaker 2"])
    run_command(window, "speakers.merge")
    run(window, "Ctrl+Shift+K")
    assert len(speakers.cast.names()) == 2
    run_command(window, "speakers.split")
    one, two, three, *rest = numbers(speakers, truth)
    assert (len({one, two, three}), rest) == (3, [one, three, two])
    speakers.edits.rename("Speaker 3", "Forecaster")
    run(window)
    assert [label == "Forecaster" for label in labels_of(truth, speakers.cast.turns())] == [
        n == "Forecaster" for n in NAMES
    ]


def test_a_reassigned_turn_is_kept_and_the_rest_stay(window, speakers, truth):
    run(window)
    window.marks.select(
        [turn.id for turn in speakers.cast.turns() if turn.span.overlap(truth[5].span.widen(-(10**8)))]
    )
    press(window, "1")
    run(window, "Ctrl+Shift+K")
    assert numbers(speakers, truth) == "123131"


def test_doubtful_turns_come_first_and_one_speaker_plays_alone(window, speakers, monkeypatch):
    run(window)
    scores = []
    for _ in range(3):
        press(window, "D")
        scores.append(window.marks.current.score)
    assert scores == sorted(turn.score for turn in speakers.cast.turns())[:3]
    window.player.stop()
    window.view.seek(0)
    played = []
    monkeypatch.setattr(window.player, "play", lambda *pieces: played.extend(pieces))
    press(window, "P")
    assert played == [turn.span for turn in speakers.cast.turns(window.marks.current.label)]


def test_a_kept_voice_is_found_in_another_recording(window, speakers, truth, tmp_path):
    other = later_conversation(tmp_path / "other.wav")
    window.marks.add_recordings([earmark.Source(tmp_path / "other.wav")])
    run(window)
    speakers.cast.choose(["Speaker 2"])
    run_command(window, "speakers.keep")
    type_name(window, "Rob")
    settle(window)
    run_command(window, "speakers.find_voices")
    assert labels_of(other, window.marks.marks(other[0].recording)) == ["unknown", "Rob"]
    assert set(speakers.cast.names()) == {"Speaker 1", "Rob", "Speaker 3"}
    assert window.messages.history[-1] == "Found Rob in 2 of 2 recordings."
    for option in ("voices", "examples"):
        found = segment(tmp_path / "other.wav", **{option: window.marks.path})
        assert labels_of(other, found) == ["unknown", "Rob"]


def test_runs_compare_with_each_other_and_with_a_reference(window, speakers, truth, tmp_path, monkeypatch):
    run(window)
    run_command(window, "speakers.keep_run")
    speakers.panel.count.setValue(2)
    run(window)
    run_command(window, "speakers.compare")
    comparer = speakers.comparer
    assert (comparer.reference, comparer.lane.isVisible()) == ("Speakers (run 1)", True)
    assert comparer.outcome.scores.der == pytest.approx(1 / 3, abs=0.08)
    earmark.write_marks(truth, reference := tmp_path / "truth.csv")
    monkeypatch.setattr(window.chooser, "choose_files", lambda *_: [reference])
    run_command(window, "speakers.reference")
    expected = earmark.evaluate(reference, speakers.cast.turns())
    assert speakers.panel.compare.figures.item(0, 1).text() == f"{expected.der:.1%}"
    assert speakers.panel.compare.matrix.verticalHeaderItem(0).text() == "Forecaster"
    window.view.seek(0)
    run_command(window, "speakers.error")
    assert window.view.selection == next(s for s, _ in comparer.outcome.errors if s.length_seconds >= 0.1)
    window.opener.close_recording()
    assert (comparer.outcome, comparer.lane.isVisible()) == (None, False)


@pytest.mark.parametrize(
    ("answer", "downloads", "runs"), [("Download", 1, 1), ("Without", 0, 1), ("Cancel", 0, 0)]
)
def test_the_window_asks_before_it_downloads(window, speakers, monkeypatch, answer, downloads, runs):
    attempts = []

    def offline(model):
        attempts.append(True)
        raise OSError("no network")

    monkeypatch.setattr(detector, "detector_at_hand", lambda: None)
    monkeypatch.setattr(hub, "_download", offline)
    monkeypatch.delenv("EARMARK_DETECTOR", raising=False)
    speakers.runs.consent.set_choice(consent.ASK)
    run(window)
    assert not attempts
    next(button for button in window.findChild(QMessageBox).buttons() if answer in button.text()).click()
    settle(window)
    assert (len(attempts), speakers.cast.any()) == (downloads, runs)


def test_a_short_example_and_the_published_method_without_any_are_explained(window, speakers):
    window.view.select(Span.from_seconds(1, 1.4))
    press(window, "K")
    assert "too short" in window.messages.history[-1]
    speakers.panel.method.setCurrentText("HMM as published")
    run(window)
    assert "needs examples" in window.messages.history[-1]


def test_an_example_takes_the_place_of_the_turns_under_it(window, speakers, truth):
    run(window)
    before = speakers.cast.turns()
    name_examples(window, truth[:1])
    assert [turn.label for turn in speakers.cast.turns() if turn.span.overlap(truth[0].span)] == [
        truth[0].label
    ]
    run_command(window, "marks.undo")
    assert speakers.cast.turns() == before


def test_a_merge_of_two_voices_outlives_a_new_run(window, speakers, truth):
    run(window)
    speakers.edits.rename("Speaker 2", "Guest")
    speakers.edits.rename("Speaker 3", "guest")
    run(window)
    assert labels_of(truth, speakers.cast.turns()) == ["unknown", "Guest", "Guest"] * 2


def test_names_from_elsewhere_outlive_a_search_for_another_voice_and_a_new_run(window, speakers, tmp_path):
    other = later_conversation(tmp_path / "other.wav")
    window.marks.add_recordings([earmark.Source(tmp_path / "other.wav")])
    run(window)
    for old, name in (("Speaker 2", "Rob"), ("Speaker 3", "Fay")):
        speakers.edits.rename(old, name)
    run_command(window, "speakers.keep")
    run_command(window, "speakers.find_voices")
    assert labels_of(other, window.marks.marks(other[0].recording)) == ["Fay", "Rob"]
    window.go_to(other[0].recording)
    settle(window)
    run_command(window, "speakers.find")
    assert labels_of(other, speakers.cast.turns()) == ["Fay", "Rob"]


def test_neither_a_missing_recording_nor_a_typed_count_affects_the_others(window, speakers, truth, tmp_path):
    other = later_conversation(tmp_path / "other.wav")
    window.marks.add_recordings([earmark.Source(tmp_path / "other.wav")])
    speakers.panel.count.setValue(3)
    run(window)
    speakers.edits.rename("Speaker 2", "Rob")
    (tmp_path / "talk.wav").unlink()
    run_command(window, "speakers.find_all")
    assert window.marks.labels(other[0].recording) == ["Speaker 1", "Speaker 2"]


def test_a_corrected_scrap_does_not_stop_a_run(window, speakers, truth):
    run(window)
    window.marks.add([replace(truth[1], span=Span.from_seconds(8, 8.5))])
    run(window)
    assert window.messages.history[-1].startswith("Found")


def test_a_reference_takes_the_place_of_the_last(window, speakers, truth, tmp_path, monkeypatch):
    monkeypatch.setattr(window.chooser, "choose_files", lambda *_: [tmp_path / "truth.csv"])
    for turns in ([replace(turn, label="wrong") for turn in truth], truth):
        earmark.write_marks(turns, tmp_path / "truth.csv")
        run_command(window, "speakers.reference")
    assert [turn.label for turn in window.marks.marks(tier="Speakers (reference)")] == NAMES


def test_the_command_keeps_the_names_given_in_the_window(window, speakers, truth):
    run(window)
    speakers.edits.rename("Speaker 2", "Rob")
    window.marks.settle()
    assert invoke("segment", truth[0].recording, "--no-detector", "-o", window.marks.path).exit_code == 0
    found = labels_of(truth, earmark.read_marks(window.marks.path))
    assert [label == "Rob" for label in found] == [name == "Reporter" for name in NAMES]


def test_a_deleted_turn_stays_away_when_its_speaker_is_named(window, speakers, truth):
    run(window)
    window.marks.remove([speakers.cast.turns()[0].id])
    speakers.edits.rename("Speaker 1", "Pam")
    run(window)
    assert labels_of(truth, speakers.cast.turns())[::3] == [None, "Pam"]


@pytest.mark.parametrize("command", ["speakers.again", "speakers.find_all"])
def test_a_name_given_during_a_run_stays(window, speakers, truth, command):
    run(window)
    window.commands[command].trigger()
    speakers.edits.rename("Speaker 1", "Pam")
    settle(window)
    assert labels_of(truth, speakers.cast.turns())[::3] == ["Pam", "Pam"]
