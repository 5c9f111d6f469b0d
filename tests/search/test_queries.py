"""The awkward queries and airings that users bring, each in a short file."""

import numpy as np
import pytest
import soxr

import earmark
from earmark.model import EarmarkError, Jingle, Job, LimitError
from earmark.workflows.search.find import find
from tests.benchmarks import make_sets
from tests.support import RATE, at_level, hiss, programme, tune, voice, write
from tests.training.airings import off_air, stretch, vocode

JINGLE = tune(1)
IDENT = voice(7, 2.0, take=1)


@pytest.fixture
def spans(tmp_path):
    """The (start, end) of each hit of `query` in `samples`."""

    def run(samples, query, rate=RATE, **options):
        path = write(tmp_path / f"{len(list(tmp_path.iterdir()))}.wav", samples, rate, **options)
        return np.array([(hit.start, hit.end) for hit in find(path, Jingle("q", query, RATE))]).reshape(-1, 2)

    return run


def assert_spans(found, expected, start=0.02, end=0.1):
    assert len(found) == len(expected), found
    assert (abs(found - expected) <= [start, end]).all(), found


def pips(count=6):
    tone = 0.2 * np.sin(2 * np.pi * 1000 * np.arange(RATE // 2) / RATE)
    pip = np.pad(tone[: RATE // 10], (0, RATE * 9 // 10))
    return np.concatenate([*[pip] * (count - 1), tone]).astype(np.float32)


@pytest.mark.parametrize("query", [JINGLE, IDENT], ids=["tune", "speech"])
@pytest.mark.parametrize(
    "condition", ["level", "cut", "codec", "channel", "noise", "voice", "room", "speed", "mixed", "off-air"]
)
def test_every_condition_of_broadcast(spans, query, condition):
    rng = np.random.default_rng(3)
    changes = make_sets.conditions([voice(9, 21)], rng) | {"off-air": lambda x: off_air(x, rng)}
    aired = changes[condition](query) * 0.4
    assert_spans(spans(programme(20, [(15.003, aired)]), query), [(15.003, 15.003 + len(aired) / RATE)])


@pytest.mark.parametrize("query", [JINGLE, IDENT, voice(7, 9, take=2)], ids=["tune", "speech", "long"])
@pytest.mark.parametrize("change", [stretch, vocode])
@pytest.mark.parametrize("tempo", [0.95, 1.02, 1.05])
def test_a_change_of_tempo_that_keeps_the_pitch(spans, query, change, tempo):
    aired = change(query, tempo)
    assert_spans(spans(programme(20, [(5, aired)]), query), [(5, 5 + len(aired) / RATE)], start=0.05)


@pytest.mark.parametrize("speed", [0.95, 0.9837, 1.0, 1.004, 1.05])
def test_a_hit_states_its_speed(tmp_path, speed):
    path = write(tmp_path / "a.wav", programme(20, [(5, soxr.resample(JINGLE, RATE * speed, RATE))]))
    [hit] = find(path, Jingle("q", JINGLE, RATE))
    assert hit.details["speed"] == pytest.approx(speed, abs=0.0011)
    assert hit.start == pytest.approx(5, abs=0.002)


@pytest.mark.parametrize(("gain", "subtype"), [(3e-3, "PCM_16"), (1e-4, "PCM_24")])
def test_a_very_faint_transfer_as_recording_and_as_query(spans, gain, subtype):
    samples = programme(20, [(15, JINGLE)])
    assert_spans(spans(samples * gain, JINGLE, subtype=subtype), [(15, 16.5)])
    assert_spans(spans(samples, JINGLE * gain), [(15, 16.5)])


@pytest.mark.parametrize("rate", [6000, 8000, 11025, 96000])
def test_any_sample_rate(spans, rate):
    samples = soxr.resample(programme(20, [(15, JINGLE)]), RATE, rate)
    assert_spans(spans(samples, JINGLE, rate), [(15, 16.5)], start=0.002)


def test_other_tunes_on_the_same_instrument_and_other_words_in_the_same_voice(spans):
    others = [(2 * n, tune(n + 2) if n % 2 else voice(7, 2, take=n + 2)) for n in range(25)]
    samples = programme(60, [*others, (51, JINGLE), (55, IDENT)])
    assert_spans(spans(samples, JINGLE), [(51, 52.5)])
    assert_spans(spans(samples, IDENT), [(55, 57)])


@pytest.mark.parametrize("shared", [0.6, 0.9, 1.0])
def test_an_ident_that_only_opens_the_same_way(spans, shared):
    other = np.concatenate([IDENT[: int(shared * RATE)], voice(7, 2 - shared, take=5)])
    assert_spans(spans(programme(20, [(3, other), (9, IDENT)]), IDENT), [(9, 11)])


@pytest.mark.parametrize("sound", [JINGLE, IDENT], ids=["tune", "speech"])
def test_a_query_of_three_tenths_of_a_second(spans, sound):
    assert_spans(spans(programme(20, [(15, sound)]), sound[8000:12800]), [(15.5, 15.8)])


@pytest.mark.parametrize(("seconds", "speed"), [(5, 1), (60, 1), (60, 1.027), (300, 0.988)])
def test_a_long_query(spans, seconds, speed):
    talk, starts = voice(4, 12), np.random.default_rng(0).integers(11 * RATE, size=5 * seconds)
    advert = np.concatenate([talk[start : start + RATE // 5] for start in starts])
    samples = np.concatenate([programme(3), soxr.resample(advert, RATE * speed, RATE), programme(2, seed=1)])
    assert_spans(spans(samples, advert), [(3, 3 + seconds / speed)])


def test_a_long_query_that_is_faded_out_early(spans):
    advert = voice(4, 30, take=3) + 0.3 * tune(8, 30)
    assert_spans(spans(programme(50, [(7, advert[: 17 * RATE])]), advert), [(7, 24)])


@pytest.mark.parametrize("level", [0, 1e-4])
def test_a_query_padded_with_silence(spans, level):
    padded = np.concatenate([hiss(2, level, seed=5), JINGLE, hiss(3, level, seed=5)])
    assert_spans(spans(programme(20, [(0.5, JINGLE), (15, JINGLE)]), padded), [(0.5, 2), (15, 16.5)])


@pytest.mark.parametrize("sound", [JINGLE, IDENT], ids=["tune", "speech"])
@pytest.mark.parametrize(("before", "after"), [(0.3, 0), (0, 0.4), (0.25, 0.25)])
def test_a_selection_with_sloppy_edges(spans, sound, before, after):
    length = len(sound) / RATE
    samples = programme(20, [(4, sound), (15, sound / 2)])
    query = samples[round((4 - before) * RATE) : round((4 + length + after) * RATE)]
    assert_spans(spans(samples, query), [(4 - before, 4 + length + after), (15, 15 + length)], start=0.06)


def test_airings_at_the_very_start_and_end(spans):
    assert_spans(spans(programme(20, [(0, JINGLE), (18.5, JINGLE)]), JINGLE), [(0, 1.5), (18.5, 20)])


def test_a_recording_that_is_the_query(spans):
    assert_spans(spans(JINGLE, JINGLE), [(0, 1.5)])


@pytest.mark.parametrize("sound", [JINGLE, IDENT, voice(7, 12, take=2)], ids=["tune", "speech", "long"])
@pytest.mark.parametrize("share", [0.35, 0.5, 0.8])
def test_airings_that_the_file_cuts_short(spans, sound, share):
    count = round(share * len(sound))
    left = count / RATE
    samples = programme(30, [(0, sound[-count:]), (30 - left, sound)])
    assert_spans(spans(samples, sound), [(0, left), (30 - left, 30)])


def test_airings_back_to_back(spans):
    assert_spans(spans(programme(20, [(5, np.tile(JINGLE, 3))]), JINGLE), [(5, 6.5), (6.5, 8), (8, 9.5)])


@pytest.mark.parametrize("bar", [0.4, 0.5, 2])
@pytest.mark.parametrize("airings", [1, 2, 3])
def test_one_bar_played_four_times(spans, bar, airings):
    jingle = np.tile(tune(6, bar), 4)
    expected = [(3.01 + 4 * bar * n, 3.01 + 4 * bar * (n + 1)) for n in range(airings)]
    assert_spans(spans(programme(30, [(3.01, np.tile(jingle, airings))]), jingle), expected)


def test_time_pips_but_not_a_line_up_tone(spans):
    tone = 0.2 * np.sin(2 * np.pi * 1000 * np.arange(8 * RATE) / RATE)
    samples = programme(40, [(2, tone), (12, pips())])
    samples[25 * RATE :][: len(pips())] += pips() / 2
    assert_spans(spans(samples, pips()), [(12, 17.5), (25, 30.5)])


def test_a_single_pip(spans):
    pip = np.pad(pips()[: RATE // 10], RATE // 5)
    assert_spans(spans(programme(20, [(5, pip), (12, pip / 3)]), pip), [(5.2, 5.3), (12.2, 12.3)])


def mains(seconds, hertz):
    time = np.arange(round(seconds * RATE)) / RATE
    return at_level(sum(np.sin(2 * np.pi * hertz * k * time) / k for k in range(1, 6)), 0.02)


@pytest.mark.parametrize("method", ["verified", "bic"])
@pytest.mark.parametrize(
    ("query", "why"),
    [
        (np.zeros(RATE), "silent"),
        (np.full(RATE, 0.1), "silent"),
        (hiss(1.5, 1e-4, seed=5), "silence or steady noise"),
        (hiss(0.4, 1e-4, seed=5), "silence or steady noise"),
        (mains(2, 50), "hum"),
        (mains(0.5, 50), "hum"),
        (mains(2, 60) + hiss(2, 1e-3, seed=5), "hum"),
        (mains(2, 1000), "hum or tone"),
        (JINGLE[:1600], "0.3 s"),
        (np.zeros(0), "no samples"),
        (np.full(RATE, np.nan), "not numbers"),
    ],
)
def test_a_query_with_nothing_to_find_says_why(tmp_path, method, query, why):
    with pytest.raises(EarmarkError, match=f"“q”.*{why}"):
        find(
            write(tmp_path / "a.wav", programme(1)), Jingle("q", query.astype("float32"), RATE), method=method
        )


def test_a_query_past_the_limit_is_refused(tmp_path):
    with pytest.raises(LimitError, match="300 s"):
        find(write(tmp_path / "a.wav", programme(1)), Jingle("q", np.zeros(301 * RATE, "float32"), RATE))


def test_a_bad_query_among_good_ones_is_skipped(tmp_path):
    skipped = []
    queries = [Jingle("quiet", np.zeros(RATE, "float32"), RATE), Jingle("tune", JINGLE, RATE)]
    hits = find(
        write(tmp_path / "a.wav", programme(9, [(5, JINGLE)])), queries, job=Job(on_skip=skipped.append)
    )
    assert [hit.label for hit in hits] == ["tune"]
    assert ["quiet" in str(error) for error in skipped] == [True]


@pytest.mark.parametrize(
    "samples",
    [programme(20), np.zeros(20 * RATE), mains(20, 50), hiss(20, 0.1, seed=5), tune(40, 20)],
    ids=range(5),
)
@pytest.mark.parametrize("query", [JINGLE, IDENT, pips()], ids=["tune", "speech", "pips"])
def test_a_recording_without_the_jingle(spans, samples, query):
    assert not len(spans(samples, query))


@pytest.mark.parametrize(
    "given", [lambda x: (x * 30_000).astype(np.int16), lambda x: np.stack([x, -x], axis=1).astype(float)]
)
def test_a_scripts_jingle_may_be_integers_or_stereo(tmp_path, given):
    path = write(tmp_path / "a.wav", programme(10, [(4, tune(1))]))
    jingle = earmark.Jingle("sting", given(tune(1)), RATE)
    earmark.write_library([jingle], tmp_path / "a.jingles")
    for query in jingle, tmp_path / "a.jingles":
        assert [hit.start for hit in earmark.find(path, query)] == pytest.approx([4], abs=0.02)
