import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

import earmark
from earmark.analysis.recognition.clip import Clip
from earmark.analysis.recognition.markov import MarkovClassifier
from earmark.analysis.recognition.texture import WIDTH, textures
from earmark.model import Annotation, Span, Status, UsageError
from earmark.model.recognition import Method
from tests.recognition.sounds import CLASSES, sound, write_classes, write_sequence
from tests.support import CORPUS, RATE, needs_corpus, tune, voice, write


def texture_of(*sounds):
    clips = [Clip.from_samples(samples) for samples in sounds]
    return textures(np.stack([clip.mfcc for clip in clips]), np.stack([clip.mel for clip in clips]))


def test_a_clip_gets_its_whole_span_and_the_runners_up(model, unseen):
    (mark,) = earmark.classify(unseen / "nature/bird/20.wav", model)
    assert (mark.start, mark.end, mark.tier, mark.status) == (0, 1.5, "Sounds", Status.PROPOSED)
    assert len({mark.label, mark.details["second"], mark.details["third"]} & set(CLASSES)) == 3
    assert 1 >= mark.score > 0.8 > mark.details["second_score"] >= mark.details["third_score"] >= 0


@pytest.mark.parametrize("samples", [voice(1, 3), tune(1, 3), np.sin(np.arange(RATE) / 5) / 4], ids=range(3))
def test_what_fits_no_class_is_unknown_unless_closed(samples, model, tmp_path):
    path = write(tmp_path / "other.wav", samples)
    (mark,), (closed,) = (earmark.classify(path, model, closed=closed) for closed in (False, True))
    assert mark.label == "unknown"
    assert mark.details["second"] == closed.label in CLASSES


@pytest.mark.parametrize(("gain", "rate", "seconds"), [(0.02, 16_000, 1), (8, 44_100, 0.5), (1, 48_000, 30)])
def test_level_rate_and_length_do_not_matter(gain, rate, seconds, model, tmp_path):
    for number, label in enumerate(CLASSES):
        samples = soxr.resample(gain * sound(label, 30, seconds), RATE, rate)
        write(tmp_path / f"{number}.wav", samples, rate, subtype="FLOAT")
    assert tuple(mark.label for mark in earmark.classify(tmp_path, model)) == CLASSES


def test_a_hint_keeps_to_its_group(model, unseen):
    marks = earmark.classify(unseen, model, hint="Machine", closed=True)
    assert {mark.label for mark in marks} == set(CLASSES[:2])
    assert not any("third" in mark.details for mark in marks)
    with pytest.raises(UsageError, match="Choose from machine, nature"):
        earmark.classify(unseen, model, hint="chine")


def test_the_taxonomy_decides_level_by_level():
    classifier = object.__new__(MarkovClassifier)
    vars(classifier).update(method=Method("hmm-taxonomy"), classes=CLASSES)
    clock, engine, bird, rain, machine, nature = -1, -5, -4, -3, -2.1, -2
    logits = classifier._descend(np.array([[clock, engine, bird, rain, machine, nature]]))
    assert CLASSES[logits.argmax()] == "nature/rain"


def test_silent_and_unreadable_clips_are_named(model, tmp_path, job, told):
    write(tmp_path / "hush.wav", np.zeros(RATE))
    (tmp_path / "torn.wav").write_bytes(b"RIFF")
    write(tmp_path / "wet.wav", sound("nature/rain", 9))
    assert [mark.label for mark in earmark.classify(tmp_path, model, job=job)] == ["unknown", "nature/rain"]
    assert "hush.wav is silent" in told[0]
    assert "torn.wav" in told[1]


def test_a_span_and_marks_are_classified_from_the_index_alone(model, tmp_path, job, told):
    path = tmp_path / "day.wav"
    truth = write_sequence(path, CLASSES)
    assert earmark.classify(path, model, span=truth[2][:2])[0].label == CLASSES[2]
    path.unlink()
    marks = [Annotation(str(path), Span.from_seconds(a, b), "noise") for a, b, _ in [*truth, (99, 100, "")]]
    found = earmark.classify(path, model, marks=marks, job=job)
    assert [mark.label for mark in found] == [*CLASSES, "unknown"]
    assert [(mark.span, mark.details["was"]) for mark in found] == [(mark.span, "noise") for mark in marks]
    assert "after the recording's end" in told[0]


def test_the_hmms_detect_too(examples, tmp_path):
    truth = write_sequence(tmp_path / "day.wav", CLASSES)
    marks = earmark.classify(tmp_path / "day.wav", earmark.train(examples, method="hmm"), detect=True)
    for start, end, label in truth:
        assert [mark.label for mark in marks if mark.start < (start + end) / 2 < mark.end] == [label]


def test_detection_marks_each_sound_once_and_nothing_else(model, tmp_path):
    path = tmp_path / "day.wav"
    truth = write_sequence(path, [*CLASSES, "nature/rain"])
    marks = earmark.classify(path, model, detect=True)
    assert [mark.label for mark in marks] == [label for *_, label in truth]
    assert np.array([(m.start, m.end) for m in marks]) == pytest.approx(
        np.array([t[:2] for t in truth]), abs=0.6
    )
    (part,) = earmark.classify(path, model, detect=True, span=(7.5, 9.5))
    assert (part.label, part.start, part.end) == (CLASSES[1], 7.5, pytest.approx(9.5, abs=0.02))


@pytest.mark.parametrize("samples", [np.zeros(5 * RATE), voice(2, 8), np.ones(9) / 9], ids=range(3))
def test_detection_finds_nothing_in_silence_talk_or_an_instant(samples, model, tmp_path):
    assert earmark.classify(write(tmp_path / "none.wav", samples), model, detect=True) == []


def test_a_class_named_unknown_is_never_detected(tmp_path):
    folder = write_classes(tmp_path / "clips", range(3), ["nature/bird", "nature/rain"])
    (folder / "nature/rain").rename(folder / "Unknown")
    write_sequence(tmp_path / "day.wav", ["nature/rain", "nature/bird"])
    marks = earmark.classify(tmp_path / "day.wav", earmark.train(folder), detect=True)
    assert [mark.label for mark in marks] == ["nature/bird"]


def test_a_batch_of_textures_equals_each_alone_at_any_level():
    sounds = [sound(label, 0) for label in CLASSES]
    alone = np.vstack([texture_of(samples) for samples in sounds])
    assert texture_of(*sounds) == pytest.approx(alone, abs=1e-3)
    assert np.abs(texture_of(*(samples / 10 for samples in sounds)) - alone).mean() < 0.01


@given(st.integers(1800, 20_000), st.integers(0, 2**16), st.floats(0, 1), st.sampled_from([0, 1e-6, 1, 1e3]))
def test_any_sound_has_a_finite_texture_and_verdict(model, length, seed, silent_share, gain):
    samples = gain * np.random.default_rng(seed).standard_normal(length) ** 5
    samples[: round(silent_share * length)] = 0
    descriptions = model.classifier.describe([Clip.from_samples(samples)])
    assert descriptions[0].texture.shape == (WIDTH,)
    verdict = model.verdict(descriptions, [0], hint=None, closed=False)
    assert 0 <= verdict.score <= 1
    assert sum(share for _, share in verdict.ranking) == pytest.approx(1)


@needs_corpus
def test_five_real_examples_a_class_are_useful(tmp_path):
    for folder in sorted(CORPUS.glob("sounds/*")):
        (tmp_path / folder.name).mkdir()
        for path in sorted(folder.glob("[12]-*-A.ogg"))[:5]:
            (tmp_path / folder.name / path.name).symlink_to(path)
    model = earmark.train(tmp_path)
    tests = sorted(CORPUS.glob("sounds/*/3-*-A.ogg"))
    marks = earmark.classify(tests, model)
    assert np.mean([mark.label == path.parent.name for mark, path in zip(marks, tests, strict=True)]) > 0.75
    assert earmark.classify(CORPUS / "meetings/trn03.flac", model)[0].label == "unknown"


def test_a_folder_gives_what_its_files_give_alone_past_a_run_of_bad_ones(
    model, job, told, tmp_path, monkeypatch
):
    monkeypatch.setattr("earmark.workflows.recognition.judge._FILES_AT_ONCE", 3)
    for name in "012":
        (tmp_path / f"{name}.wav").write_text("no sound")
    lengths = {"a": 1.5, "b": 12, "c": 0.05, "d": 0.8, "e": 1.5}
    paths = [
        write(tmp_path / f"{name}.wav", sound(CLASSES[n % 3], 30, lengths[name]))
        for n, name in enumerate(lengths)
    ]
    together = earmark.classify(tmp_path, model, job=job)
    assert len(told) == 4
    alone = [earmark.classify(path, model, job=job)[0] for path in paths]
    assert [(mark.recording, mark.label) for mark in together] == [(m.recording, m.label) for m in alone]
    assert [mark.score for mark in together] == pytest.approx([mark.score for mark in alone], abs=1e-4)
