import os
import time

import kaldi_native_fbank
import numpy as np
import pytest

import earmark
from earmark.analysis.speakers.adapted import gather_evidence
from earmark.analysis.speakers.clips import group_clip
from earmark.analysis.speakers.groups import Given
from earmark.analysis.speakers.neighbours import Neighbours
from earmark.analysis.speakers.network import GRID
from earmark.analysis.speakers.paths import NOBODY
from earmark.analysis.speakers.programmes import group_by_prints
from earmark.analysis.speakers.voiceprints import (
    BANDS,
    FRAMES,
    Printer,
    filter_bank,
    print_labels,
    print_pieces,
)
from earmark.audio import cache
from earmark.model import Jingle, Job, UsageError
from earmark.workflows.segment import detector, hub
from tests.speakers.talk import conversation, labels_of, needs_detector, said
from tests.support import RATE

needs_voiceprints = pytest.mark.skipif(
    not (place := detector.detector_at_hand()) or not detector.load_detector(place).voiceprints,
    reason="needs the voiceprint model; `earmark segment` downloads it",
)


def tone_printer(hertz_at):
    """Hears a pulsing tone for each voice, and knows it by the band that pulses most."""

    def read(span):
        seconds = np.arange(round(span.length_seconds * RATE)) / RATE
        tone = np.sin(2 * np.pi * hertz_at(span) * seconds) * np.sin(20 * seconds) ** 2
        return (tone + 0.01 * np.random.default_rng(0).standard_normal(len(tone))).astype(np.float32)

    return Printer(read, lambda frames: frames.var(axis=0) ** 4)


def test_the_filter_bank_is_kaldis():
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, BANDS
    oracle, samples = kaldi_native_fbank.OnlineFbank(options), said("Reporter")[: 3 * RATE]
    oracle.accept_waveform(RATE, samples.tolist())
    expected = [oracle.get_frame(number) for number in range(oracle.num_frames_ready)]
    np.testing.assert_allclose(filter_bank(samples), expected, atol=0.05)


def test_the_model_hears_every_piece_at_one_length_and_longer_ones_weigh_more():
    heard = []
    printer = Printer(tone_printer(lambda _: 500).read, lambda frames: heard.append(frames) or frames[0])
    prints = print_pieces(printer, np.array([(0, 8), (10, 60), (60, 120)]), Job())
    assert {frames.shape for frames in heard} == {(FRAMES, BANDS)}
    assert max(np.abs(frames.mean(axis=0)).max() for frames in heard) < 1e-3
    assert np.all(np.diff(np.linalg.norm(prints, axis=1)) > 0)


def test_a_budget_of_prints_favours_those_who_talk_most():
    labels = np.repeat([0, NOBODY, 1, 0, 2, 3], [800, 30, 400, 800, 100, 10])
    heard, _, seconds = print_labels(tone_printer(lambda _: 500), labels, 7, Job())
    assert (heard.tolist(), seconds.tolist()) == ([0, 1, 2], [8, 4, 2])


@pytest.mark.parametrize("tones", [(400, 1200, 3000), (400, 400, 3000), (400, 400, 400)])
@pytest.mark.parametrize("length", ["clip", "programme"])
def test_pieces_are_grouped_as_their_voiceprints_say(tmp_path, tones, length):
    truth = conversation(path := tmp_path / "talk.wav")
    hertz = dict(zip(("Presenter", "Reporter", "Forecaster"), tones, strict=True))
    printer = tone_printer(lambda span: hertz[max(truth, key=lambda turn: turn.span.overlap(span)).label])
    recording = earmark.open_recording(path)
    evidence = gather_evidence(recording.mel, None, 0, Job())
    given = Given(np.full(len(evidence.speech), NOBODY))
    if length == "clip":
        neighbours = Neighbours.find(recording.mel, recording.mfcc, evidence.alone)
        labels = group_clip(evidence, neighbours, given, printer, Job())
    else:
        labels = group_by_prints(evidence, given, printer, 100, Job())
    heard = {
        (hertz[turn.label], label)
        for turn in truth
        for label in labels[round(turn.start * GRID.per_second) : round(turn.end * GRID.per_second)]
        if label != NOBODY
    }
    assert len(heard) == len({label for _, label in heard}) == len(set(tones))


def test_a_refused_download_is_tried_again_after_a_day_and_not_before(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    asked, notices = [], []

    def refuse(model):
        asked.append(model)
        raise OSError("no network")

    monkeypatch.delenv("EARMARK_DETECTOR", raising=False)
    monkeypatch.setattr(detector, "fetched_earlier", lambda model: "here" if model is hub.DETECTOR else None)
    monkeypatch.setattr(detector, "load_detector", str.upper)
    monkeypatch.setattr(hub, "_download", refuse)
    with monkeypatch.context() as offline:
        offline.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        # Staying offline for one run is no refusal.
        detector.choose_detector(True, Job())
        asked.clear()
    for _ in range(2):
        assert detector.choose_detector(True, Job(on_notice=notices.append)) == "HERE"
    assert asked == [hub.VOICEPRINTS]
    assert "28 MB" in notices[0]
    assert notices[1:] == ["The voiceprint model could not be downloaded (no network). Going on without it."]
    os.utime(cache.root() / "earmark-no-voiceprints", (0, time.time() - 25 * 3600))
    detector.choose_detector(True, Job(on_notice=notices.append))
    assert len(asked) == 2


@needs_detector
def test_a_wrong_file_under_its_name_is_refused(tmp_path):
    model = detector.load_detector(detector.detector_at_hand()).model
    (tmp_path / "model.onnx").write_bytes(model)
    for content, cause in ((b"half a download", "cannot be read as"), (model, "is another model than")):
        (tmp_path / hub.VOICEPRINTS.file).write_bytes(content)
        with pytest.raises(UsageError, match=f"{cause} the voiceprint model"):
            detector.load_detector(tmp_path)


@needs_voiceprints
def test_the_model_tells_the_demos_voices_apart(tmp_path):
    truth = conversation(path := tmp_path / "talk.wav")
    turns = earmark.segment(path)
    assert turns[0].origin == "adapted, no examples, with voiceprints, with detector"
    assert [label[-1] for label in labels_of(truth, turns)] == list("123132")


@needs_voiceprints
def test_a_kept_voice_is_found_by_its_print_and_given_to_nobody_else(tmp_path):
    voice = Jingle("Reporter", said("Reporter")[-9 * RATE :], RATE)
    truth = conversation(path := tmp_path / "talk.wav")
    found = labels_of(truth, earmark.segment(path, voices=[voice]))
    assert [label == "Reporter" for label in found] == [turn.label == "Reporter" for turn in truth]
    conversation(path := tmp_path / "others.wav", [("Presenter", 6), ("Forecaster", 6)])
    assert "Reporter" not in {turn.label for turn in earmark.segment(path, voices=[voice])}
