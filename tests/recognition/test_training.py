import shutil

import numpy as np
import pytest

import earmark
from earmark.analysis.recognition import recogniser
from earmark.model import Annotation, Cancelled, EarmarkError, Job, Span, Status, UsageError
from earmark.model.recognition import Method
from earmark.workflows.recognition.models import to_bytes
from tests.recognition.sounds import CLASSES, sound, write_classes, write_sequence
from tests.support import RATE, voice, write

TWO = CLASSES[:2]


def marks_for(path, truth, **more):
    return [
        Annotation(str(path), Span.from_seconds(start, end), label, **more) for start, end, label in truth
    ]


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"method": "hmm", "dimensions": 7},
        {"features": "pca-asp", "dimensions": 23},
        {"method": "hmm-taxonomy", "features": "ICA-ASP"},
        {"method": "lsi", "n_best": 2, "factors": 12},
    ],
    ids=str,
)
def test_every_method_learns_from_five_examples_and_survives_saving(settings, examples, unseen, tmp_path):
    model = earmark.train(examples, out=tmp_path / "model", **settings)
    assert model.examples == dict.fromkeys(CLASSES, 5)
    marks = earmark.classify(unseen, tmp_path / "model")
    assert [mark.label for mark in marks] == [label for label in CLASSES for _ in range(2)]
    unsaved = earmark.classify(unseen, model)
    assert [mark.label for mark in unsaved] == [mark.label for mark in marks]
    # BLAS rounds differently as arrays lie differently in memory.
    assert [mark.score for mark in unsaved] == pytest.approx([mark.score for mark in marks], abs=1e-5)


def test_training_twice_gives_the_same_model(model, examples):
    assert to_bytes(earmark.train(examples)) == to_bytes(model)


def test_one_long_file_is_enough_for_a_speaker(tmp_path):
    for speaker in range(3):
        write(tmp_path / "train" / f"voice {speaker}" / "talk.wav", voice(speaker, 20))
        write(tmp_path / "test" / f"{speaker}.wav", 0.2 * voice(speaker, 3, take=1))
    model = earmark.train(tmp_path / "train")
    assert set(model.examples.values()) == {4}
    assert [mark.label for mark in earmark.classify(tmp_path / "test", model)] == list(model.classes)


def test_marks_teach_unless_rejected_unlabelled_or_guessed(tmp_path, unseen):
    path = tmp_path / "day.wav"
    truth = write_sequence(path, 3 * TWO)
    stray = truth[0][:2]
    marks = [
        *marks_for(path, truth[:-1], tier="Sounds"),
        *marks_for(path, [(*truth[-1][:2], " Machine / Engine")], tier="Sounds"),
        *marks_for(path, [(*stray, "rejected")], tier="Sounds", status=Status.REJECTED),
        *marks_for(path, [(*stray, "guessed")], tier="Sounds", origin="classify texture"),
        *marks_for(path, [(*stray, "")], tier="Sounds"),
        *marks_for(path, [(*stray, "elsewhere")], tier="Notes"),
    ]
    model = earmark.train(marks=marks, tier="sounds")
    assert model.examples == dict.fromkeys(TWO, 3)
    assert [mark.label for mark in earmark.classify(unseen / "machine", model)] == sorted(2 * TWO)
    with pytest.raises(UsageError, match="“Notes”, “Sounds”"):
        earmark.train(marks=marks, tier="Noise")


def test_bad_examples_are_named_and_the_rest_are_learnt(tmp_path, job, told):
    folder = write_classes(tmp_path, range(2), TWO)
    write(folder / TWO[0] / "hush.wav", np.zeros(RATE))
    write(folder / TWO[0] / "blip.wav", sound(TWO[1], 0, 0.02))
    write(folder / "loose.wav", sound(TWO[0], 9))
    (folder / TWO[1] / "broken.wav").write_bytes(b"RIFF and no more")
    (folder / TWO[1] / "notes.txt").write_text("No sound.")
    (folder / "machine" / "drill").mkdir()
    assert earmark.train(folder, job=job).examples == dict.fromkeys(TWO, 2)
    assert len(told) == 5
    for words in ("hush.wav is silent", "blip.wav is too short", "loose.wav", "broken.wav", "machine/drill"):
        assert any(words in message for message in told)


@pytest.mark.parametrize("audible", [0, 1])
def test_a_class_with_too_few_examples_is_named(audible, tmp_path, job):
    folder = write_classes(tmp_path / "clips", range(2), TWO)
    write_classes(folder, range(audible), ["nature/rain"])
    write(folder / "nature/rain/hush.wav", np.zeros(RATE))
    with pytest.raises(EarmarkError, match=f"“nature/rain” has {audible}"):
        earmark.train(folder, out=tmp_path / "model", job=job)
    assert not (tmp_path / "model").exists()


def test_a_folder_without_two_classes_gets_advice(examples):
    with pytest.raises(EarmarkError, match="folder of its own"):
        earmark.train(examples / "nature/rain")
    with pytest.raises(EarmarkError, match="not a folder"):
        earmark.train(examples / "nature/rain/0.wav")


@pytest.mark.parametrize("method", ["texture", "hmm", "lsi"])
def test_identical_examples_still_train(method, tmp_path):
    for label in TWO:
        for copy in "ab":
            write(tmp_path / label / f"{copy}.wav", sound(label, 0, 0.3))
    marks = earmark.classify(tmp_path, earmark.train(tmp_path, method=method))
    assert [mark.label for mark in marks] == sorted(2 * TWO)


def test_the_largest_classes_give_way_past_the_limit(examples, tmp_path, monkeypatch, job, told):
    monkeypatch.setattr(recogniser, "MOST_PIECES", 11)
    shutil.copytree(examples / "machine", tmp_path / "machine")
    model = earmark.train(write_classes(tmp_path, range(2), ["nature/rain"]), job=job)
    assert list(model.examples.values()) == [4, 4, 2]
    assert "each class gives 4 at most" in told[0]


def test_a_model_never_replaces_a_recording(examples, tmp_path):
    recording = write(tmp_path / "precious", sound(TWO[0], 0), format="WAV")
    before = recording.read_bytes()
    with pytest.raises(UsageError):
        earmark.train(examples, out=recording)
    assert recording.read_bytes() == before


def test_cancelling_stops_training(examples):
    job = Job(on_progress=lambda fraction, _: fraction > 0.7 and job.cancel())
    with pytest.raises(Cancelled):
        earmark.train(examples, job=job)


@pytest.mark.parametrize(
    "settings",
    [
        {"name": "svm"},
        {"features": "plp"},
        {"dimensions": 8},
        {"n_best": 0},
        {"name": "lsi", "dimensions": 7},
    ],
    ids=str,
)
def test_senseless_settings_are_refused(settings):
    with pytest.raises(UsageError):
        Method.chosen(**settings)
