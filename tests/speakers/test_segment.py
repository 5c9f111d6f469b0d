import pickle
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy import signal

import earmark
from earmark.audio import cache
from earmark.audio.clips import load_clip
from earmark.model import Annotation, Cancelled, EarmarkError, EarmarkWarning, Jingle, Job, Span, UsageError
from earmark.workflows.segment.explanations import keep_explanation, recall_explanation
from earmark.workflows.segment.plan import Plan
from earmark.workflows.segment.segment import explain_segments
from earmark.workflows.segment.voices import other_voice, pack_voice, unpack_voice
from tests.speakers.talk import (
    NAMES,
    SCRIPT,
    conversation,
    demo,
    label_at,
    labels_of,
    later_conversation,
    said,
    segment,
)
from tests.support import RATE, hiss, run_earmark, tune, write

NUMBERED = [f"Speaker {number}" for number in (1, 2, 3, 1, 3, 2)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "talk.wav"


@pytest.fixture
def truth(path):
    return conversation(path)


def test_one_click_finds_the_speakers_and_numbers_them_as_they_come(path, truth):
    turns = segment(path)
    assert labels_of(truth, turns) == NUMBERED
    assert earmark.evaluate(truth, turns).der < 0.05
    assert {(turn.tier, turn.origin) for turn in turns} == {
        ("Speakers", "adapted, no examples, without detector")
    }
    assert all(0 <= turn.score <= 1 for turn in turns)


@pytest.mark.parametrize("count", [1, 2, 4])
def test_the_number_of_speakers_can_be_given(path, truth, count):
    assert len({turn.label for turn in segment(path, speakers=count)}) == count


def test_examples_name_the_voices_and_one_without_is_unknown(path, truth):
    assert labels_of(truth, segment(path, examples=truth[:3])) == NAMES
    assert labels_of(truth, segment(path, examples=truth[:2])) == [
        n.replace("Forecaster", "unknown") for n in NAMES
    ]


def test_a_cut_from_one_voice_to_the_next_is_placed_within_a_syllable(path):
    truth = conversation(path, gap=0)
    turns = segment(path, examples=truth[:3])
    for true in truth[4:]:
        assert min(abs(turn.start - true.start) for turn in turns if turn.label == true.label) < 0.2


def test_edges_follow_the_sound_frame_by_frame(tmp_path):
    word, edges = said("Reporter")[2 * RATE : 5 * RATE], []
    for frames in range(4):
        samples = np.pad(word, (RATE + 160 * frames, RATE))
        (turn,) = segment(
            write(tmp_path / f"{frames}.wav", samples + hiss(len(samples) / RATE)[: len(samples)] / 300)
        )
        edges.append((turn.start - frames / 100, turn.end - frames / 100))
    assert np.ptp(edges, axis=0).max() < 0.011
    assert edges[0] == pytest.approx((1, 4), abs=0.06)


def test_voices_down_one_telephone_line_are_told_apart(path, truth):
    samples = signal.oaconvolve(
        load_clip(path), signal.firwin(129, [300, 3400], pass_zero=False, fs=RATE), "same"
    )
    assert labels_of(truth, segment(write(path.with_stem("call"), samples))) == NUMBERED


def test_music_noise_and_silence_are_nobody(path):
    others = [("tune", tune(1, 6)), ("noise", hiss(5)), ("silence", np.zeros(5 * RATE))]
    truth = conversation(path, [SCRIPT[0], *others, SCRIPT[1]])
    assert labels_of(truth, segment(path)) == ["Speaker 1", None, None, None, "Speaker 2"]


def test_a_sound_with_an_example_is_found_and_other_sounds_are_not(path):
    script = [
        SCRIPT[0],
        ("applause", hiss(3)),
        SCRIPT[1],
        ("tune", tune(1, 4)),
        ("applause", hiss(3, seed=1) / 2),
    ]
    truth = conversation(path, script)
    found = labels_of(truth, segment(path, examples=truth[:3]))
    assert found == ["Presenter", "applause", "Reporter", None, "applause"]


def test_a_sound_that_pauses_for_a_moment_is_one_turn(path):
    truth = conversation(
        path, [SCRIPT[0], ("applause", hiss(3)), ("applause", hiss(3, seed=1)), SCRIPT[1]], gap=0.7
    )
    assert [turn.label for turn in segment(path, examples=truth)].count("applause") == 1


@pytest.mark.parametrize("seconds", [0.01, 0.2, 1, 12])
def test_silence_has_no_turns_and_one_voice_has_one_speaker(tmp_path, seconds):
    assert segment(write(tmp_path / "silence.wav", np.zeros(int(seconds * RATE))), speakers=2) == []
    turns = segment(write(tmp_path / "one.wav", said("Presenter")[: int(seconds * RATE)]))
    assert {turn.label for turn in turns} == {"Speaker 1"} or (seconds < 1 and not turns)
    assert all(turn.end <= seconds for turn in turns)


@pytest.mark.parametrize(
    ("start", "end", "cause"), [(7, 7.4, "too short"), (1, 5, "overlaps another"), (500, 510, "past the end")]
)
def test_an_unusable_example_is_explained_and_left_out(path, truth, start, end, cause):
    bad = replace(truth[1], span=Span.from_seconds(start, end))
    with pytest.warns(EarmarkWarning, match=f"Reporter.*{cause}"):
        turns = segment(path, examples=[truth[0], truth[3], bad])
    assert "Reporter" not in {turn.label for turn in turns}


def test_no_usable_example_is_an_error(path, truth):
    with pytest.raises(EarmarkError, match="too short"):
        segment(path, examples=[replace(truth[0], span=Span.from_seconds(1, 1.3))])
    with pytest.raises(EarmarkError, match="no named stretches"):
        segment(path, examples=[replace(truth[0], label=" ")])


def test_examples_that_partly_overlap_teach_with_the_rest(path, truth):
    greedy = replace(truth[0], span=Span.from_seconds(0, 8))
    assert labels_of(truth, segment(path, examples=[greedy, *truth[1:3]])) == NAMES


@pytest.mark.parametrize(
    "options",
    [
        {"method": "magic"},
        {"method": "hmm"},
        {"features": "lpc"},
        {"dimensions": 0},
        {"method": "adapted", "features": "mfcc"},
        {"speakers": 0},
        {"speakers": 2.5},
        {"speakers": 10_000},
    ],
)
def test_settings_that_make_no_sense_are_refused(path, options):
    with pytest.raises(UsageError):
        segment(write(path, hiss(1)), **options)


def test_voices_are_found_in_other_recordings(tmp_path, path, truth):
    other = later_conversation(tmp_path / "other.wav")
    earmark.write_marks(truth[:2], labels := tmp_path / "examples.csv")
    voice = write(tmp_path / "voices" / "Reporter.flac", said("Reporter")[: 10 * RATE])
    for options in ({"examples": labels}, {"voices": voice.parent}):
        assert labels_of(other, segment(tmp_path / "other.wav", **options)) == ["unknown", "Reporter"]


def test_a_kept_voice_comes_back_as_it_was_and_a_damaged_one_is_named():
    voice = Jingle("Anna", said("Reporter")[:30_000], 22_050)
    packed = pack_voice(voice)
    assert np.allclose(unpack_voice("Anna", packed).samples, voice.samples, atol=1e-4)
    for damaged in (b"", b"not sound", packed[:200]):
        with pytest.raises(EarmarkError, match="Anna"):
            unpack_voice("Anna", damaged)


def test_a_correction_moves_the_other_turns_of_that_voice(path, truth):
    lumped = [replace(turn, label="Reporter" if turn.label == "Reporter" else "Presenter") for turn in truth]
    plan = Plan(examples=[truth[2]], earlier=lumped[:2] + lumped[3:])
    assert labels_of(truth, plan.marks(earmark.open_recording(path), Job())) == NAMES


def test_two_voices_under_one_name_are_told_apart(path, truth):
    spans = [truth[number].span for number in (0, 2, 3, 4)]
    assert other_voice(earmark.open_recording(path), spans, Job()) in ([True, False] * 2, [False, True] * 2)


def test_each_speaker_is_likeliest_in_their_own_turns(path, truth):
    why = explain_segments(path, examples=truth[:3], detector=False).why
    for true in truth:
        means = {
            name: np.nanmean(curve[why.grid.frames(true.span)]) for name, curve in why.likelihoods.items()
        }
        assert max(means, key=means.get) == true.label


@pytest.mark.parametrize("most_groups", [2000, 6])
def test_a_long_recording_keeps_its_speakers_from_block_to_block(path, truth, monkeypatch, most_groups):
    for name, value in (
        ("adapted.LONGEST_CLIP", 0),
        ("pieces.BLOCK", 300),
        ("programmes._AT_ONCE", 2),
        ("programmes._MOST_GROUPS", most_groups),
    ):
        monkeypatch.setattr(f"earmark.analysis.speakers.{name}", value)
    assert labels_of(truth, segment(path)) == NUMBERED


def test_it_works_from_the_index_alone_and_on_a_cluster_worker(path, truth):
    recording = earmark.open_recording(path)
    path.unlink()
    assert labels_of(truth, pickle.loads(pickle.dumps(Plan().marks))(recording, Job())) == NUMBERED


def test_a_runs_likelihoods_are_recalled_by_its_turns_unless_damaged(path, truth):
    one, other = (explain_segments(path, speakers=count, detector=False).why for count in (2, 3))
    recording = earmark.open_recording(path)
    for why in (one, other):
        recalled = recall_explanation(recording, why.signatures)
        assert recalled.turns == why.turns
        np.testing.assert_equal(recalled.likelihoods, why.likelihoods)
    for kept in cache.root().rglob("*.likelihoods"):
        kept.write_bytes(kept.read_bytes()[:-200])
    assert recall_explanation(recording, one.signatures) is None


def test_an_extreme_likelihood_is_recalled_as_a_finite_one(path, truth):
    why, recording = explain_segments(path, detector=False).why, earmark.open_recording(path)
    extreme = dict.fromkeys(why.likelihoods, np.array([1e6, -1e6, 2], np.float32))
    keep_explanation(recording, replace(why, likelihoods=extreme))
    for curve in recall_explanation(recording, why.signatures).likelihoods.values():
        assert curve.tolist() == [65504, -65504, 2]


def test_progress_reaches_its_end_and_cancelling_stops_it(path, truth):
    fractions = []
    segment(path, job=Job(on_progress=lambda fraction, _: fractions.append(fraction)))
    assert fractions == sorted(fractions)
    assert fractions[-1] == pytest.approx(1)
    job = Job(on_progress=lambda _, doing: doing.startswith("Grouping") and job.cancel())
    with pytest.raises(Cancelled):
        segment(path, speakers=2, job=job)


@pytest.mark.parametrize(("features", "dimensions"), [("mfcc", 23), ("pca-asp", 13), ("ica-asp", 7)])
def test_the_published_method_labels_pieces_and_smooths_them(path, features, dimensions):
    truth = conversation(path, [*SCRIPT, ("silence", np.zeros(6 * RATE))])
    result = explain_segments(path, examples=truth[:3], features=features, dimensions=dimensions)
    checked = 6 if features == "mfcc" else 3
    assert labels_of(truth, result.marks)[:checked] == NAMES[:checked]
    assert label_at(result.marks, truth[-1].start + 3) is None
    assert len(result.why.unsmoothed) >= len(result.marks)
    assert result.marks[0].origin == f"hmm, {dimensions} {features}"


def test_the_commands_segment_a_folder_past_a_bad_file_and_score_it(tmp_path, path, truth):
    (tmp_path / "broken.wav").write_text("no sound")
    earmark.write_marks(truth, reference := tmp_path / "truth.csv")
    done = run_earmark("segment", tmp_path, "--no-detector", "-o", out := tmp_path / "turns.rttm")
    assert (done.returncode, "broken.wav" in done.stderr, "3 speakers" in done.stderr) == (1, True, True)
    scored = run_earmark("evaluate", reference, out)
    assert scored.returncode == 0
    assert all(
        word in scored.stdout for word in ("Diarization error", "Recognition rate", "Boundary F", "Reporter")
    )
    refused = run_earmark("segment", path, "--examples", reference, "-o", reference)
    assert (refused.returncode, len(earmark.read_marks(reference))) == (2, len(truth))


@pytest.mark.parametrize("seed", range(12))
def test_any_excerpt_and_examples_give_sound_turns(path, seed):
    rng = np.random.default_rng(seed)
    seconds = rng.choice([0.15, 0.6, 2, 8, 25])
    write(path, demo()[rng.integers(90 * RATE) :][: int(seconds * RATE)])
    spans = [Span.from_seconds(*np.sort(rng.uniform(0, seconds, 2))) for _ in range(rng.integers(4))]
    marks = [Annotation(str(path), span, str(rng.choice(["a", "b", "c"]))) for span in spans]
    plan = Plan(speakers=[None, 1, 3][seed % 3], examples=marks[1:], earlier=marks[:1])
    turns = plan.marks(earmark.open_recording(path), Job())
    assert all(0 <= turn.start < turn.end <= seconds and 0 <= turn.score <= 1 for turn in turns)
    assert not any(a.label == b.label and a.span.overlap(b.span) for a, b in combinations(turns, 2))
