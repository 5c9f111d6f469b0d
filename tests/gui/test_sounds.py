import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import earmark
from earmark.gui.sounds.feature import Sounds
from earmark.model import Annotation, Span, Status
from tests.gui.gestures import (
    open_file,
    press,
    run_command,
    settle,
    wait_until,
)
from tests.recognition.sounds import CLASSES, write_classes, write_sequence
from tests.recognition.sounds import sound as make_sound
from tests.support import write


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("examples"), range(3))


@pytest.fixture(scope="module")
def saved(examples, tmp_path_factory):
    earmark.train(examples, out=(path := tmp_path_factory.mktemp("model") / "four.earmodel"))
    return path


@pytest.fixture
def sounds(window):
    return window.findChild(Sounds)


@pytest.fixture
def truth(window, tmp_path):
    truth = write_sequence(tmp_path / "day.wav", 3 * CLASSES[2:])
    open_file(window, tmp_path / "day.wav")
    return [(Span.from_seconds(start, end), label) for start, end, label in truth]


def labels(window, **wanted):
    return [mark.label for mark in window.marks.marks(tier="Sounds", **wanted)]


def test_add_examples_train_and_detect_the_rest(window, sounds, truth):
    assert not window.commands["sounds.train"].isEnabled()
    window.view.select(truth[0][0])
    run_command(window, "sounds.example")
    assert "Name the example's class" in window.messages.history[-1]
    for span, label in truth[:4]:
        window.view.select(span)
        sounds.panel.class_name.setEditText(label)
        QTest.keyClick(sounds.panel.class_name, Qt.Key.Key_Return)
    run_command(window, "sounds.train")
    assert sounds.panel.summary.text().startswith("2 classes from 4 examples")
    press(window, "Ctrl+Shift+R")
    settle(window)
    assert labels(window, status=Status.PROPOSED) == [label for _, label in truth[4:]]
    assert len(labels(window, status=Status.ACCEPTED)) == 4
    window.marks.undo()
    assert labels(window, status=Status.PROPOSED) == []


def test_a_verdict_shows_the_runners_up_and_goes_with_its_selection(window, sounds, truth, saved):
    open_file(window, saved)
    window.view.select(truth[0][0])
    press(window, "Ctrl+R")
    settle(window)
    verdict = sounds.panel.verdict
    names = [name.text() for name in verdict.names]
    assert (verdict.isVisible(), names[0], len(set(names))) == (True, "nature/bird", 3)
    verdict.buttons[1].click()
    assert labels(window, status=Status.ACCEPTED) == names[1:2]
    window.commands["sounds.selection"].trigger()
    window.view.select(truth[1][0])
    settle(window)
    assert not verdict.isVisible()


def test_a_tier_and_a_folder_of_clips_are_classified_within_the_hint(window, sounds, truth, saved, examples):
    open_file(window, saved)
    window.marks.add([Annotation(window.view.name, span, "?", "Notes") for span, _ in truth])
    run_command(window, "sounds.tier")
    assert labels(window) == [label for _, label in truth]
    assert window.marks.labels(tier="Notes") == ["?"]
    sounds.panel.settings.hint.setCurrentText("machine")
    window.chooser.choose_folder = lambda _: examples / "machine/clock"
    run_command(window, "sounds.clips")
    (mark,) = window.marks.marks(str(examples / "machine/clock/0.wav"))
    assert (mark.label, mark.details["second"]) == CLASSES[:2]
    assert "third" not in mark.details


def test_the_project_keeps_the_model_and_undo_takes_it_back(window, sounds, examples, tmp_path):
    earmark.write_marks([], tmp_path / "one.earmark")
    earmark.write_marks([], tmp_path / "two.earmark")
    open_file(window, tmp_path / "one.earmark")
    window.chooser.choose_folder = lambda _: examples
    sounds.panel.settings.method.setCurrentText("ΔBIC with LSI")
    run_command(window, "sounds.train_folder")
    window.marks.undo()
    assert sounds.state.model is None
    window.marks.redo()
    for name, has_model in (("two", False), ("one", True)):
        open_file(window, tmp_path / f"{name}.earmark")
        settle(window)
        assert window.commands["sounds.save"].isEnabled() == has_model
    window.chooser.choose_target = lambda *_: tmp_path / "kept.earmodel"
    run_command(window, "sounds.save")
    assert str(earmark.load_model(tmp_path / "kept.earmodel").method) == "lsi N=3"


def test_a_damaged_model_is_named_and_the_good_one_stays(window, sounds, saved, tmp_path):
    open_file(window, saved)
    (tmp_path / "torn.earmodel").write_bytes(saved.read_bytes()[:5000])
    open_file(window, tmp_path / "torn.earmodel")
    assert "torn.earmodel is damaged" in window.messages.history[-1]
    assert sounds.state.model.classes == CLASSES


def test_a_cell_of_the_confusion_matrix_plays_its_clips(window, sounds, sound, tmp_path):
    folder = write_classes(tmp_path / "clips", range(4), CLASSES[2:])
    write(folder / "nature/bird/misfiled.wav", make_sound("nature/rain", 9, 0.5))
    sounds.state.set_examples(folder)
    run_command(window, "sounds.validate")
    dialog = sounds.validation
    assert dialog.methods.currentItem().text(1) == "88.9%"
    cells = [[dialog.confusion.index(row, column).data() for column in range(3)] for row in range(2)]
    assert cells == [["80%", "4", "1"], ["100%", "", "4"]]
    place = dialog.matrix.visualRect(dialog.confusion.index(0, 2)).center()
    QTest.mouseClick(dialog.matrix.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert dialog.clips.item(0).text() == "misfiled.wav"
    wait_until(lambda: sound.streams and not window.player.playing)
    played = sound.streams[-1].samples
    assert abs(played).max() == pytest.approx(abs(make_sound("nature/rain", 9, 0.5)).max(), rel=0.3)
    window.chooser.choose_target = lambda *_: tmp_path / "results.csv"
    dialog.export_button.click()
    settle(window)
    assert len(earmark.read_marks(tmp_path / "results.csv")) == 9
    dialog.run_button.click()
    assert dialog.run_button.text() == "Cancel"
    dialog.run_button.click()
    settle(window)
    assert (dialog.run_button.text(), dialog.confusion.result) == ("Run", None)


def test_a_detection_gives_way_to_an_example_whatever_its_letter_case(window, sounds, truth):
    window.view.select(span := truth[0][0])
    sounds.applying.label_selection("bea")
    window.marks.propose([Annotation(window.view.name, span, "Bea")], tier="Sounds", recordings=[])
    assert labels(window) == ["bea"]


def test_classifying_a_tier_leaves_the_detections_and_a_removed_recording_stays_away(
    window, sounds, truth, saved
):
    window.chooser.choose_files = lambda *_: [saved]
    run_command(window, "sounds.open")
    run_command(window, "sounds.detect")
    detected = labels(window)
    window.marks.add([Annotation(window.view.name, Span.from_seconds(0, 1.5), "hush", "Notes")])
    sounds.applying.classify_tier("Notes")
    settle(window)
    assert labels(window)[1:] == detected != []
    window.commands["sounds.detect_all"].trigger()
    window.marks.remove_recordings([window.view.name])
    settle(window)
    assert not window.marks.recordings()
