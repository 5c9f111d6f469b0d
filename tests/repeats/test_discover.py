from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soxr

import earmark
from earmark.model import Annotation, Cancelled, Job, LimitError, Span, Status
from earmark.model.paths import resource
from earmark.workflows.discovery import discover as workflow
from earmark.workflows.discovery.cut import cut_at
from earmark.workflows.discovery.families import IN_MUSIC, families
from tests.support import RATE, csv_rows, encode, invoke, programme, run_earmark, tune, voice, write


def recordings(folder, *schedules, seconds=30):
    """One file for each list of (start, samples), with other talk in each."""
    return [
        write(folder / f"{n}.wav", programme(seconds, airings, seed=n)) for n, airings in enumerate(schedules)
    ]


def families_by_time(folder):
    return sorted(families(earmark.discover(folder)), key=lambda family: family.airings[0].start)


def assert_airings(family, length, *places, within=0.06):
    assert [Path(mark.recording).stem for mark in family.airings] == [str(name) for name, _ in places]
    assert [mark.start for mark in family.airings] == pytest.approx([at for _, at in places], abs=within)
    assert [mark.end - length for mark in family.airings] == pytest.approx(
        [at for _, at in places], abs=within
    )


def song(seed):
    verse, chorus = tune(seed, 2), tune(seed + 1, 2)
    return np.concatenate([tune(seed + 2, 2), verse, verse, chorus, verse, chorus, tune(seed + 3, 2)])


def test_the_demo_gives_its_two_jingles_and_nothing_else():
    truth = csv_rows(resource("demo.csv"))
    found = families(earmark.discover(resource("demo.ogg")))
    assert [family.name for family in found] == ["Repeat 1", "Repeat 2"]
    for family, name in zip(found, ["Station ident", "Weather sting"], strict=True):
        wanted = [float(row[edge]) for row in truth if row["label"] == name for edge in ("start", "end")]
        assert [time for mark in family.airings for time in (mark.start, mark.end)] == pytest.approx(
            wanted, abs=0.05
        )


def test_what_recurs_most_comes_first_also_at_the_very_start_and_end(tmp_path):
    often, spoken = tune(1, 1.0), voice(50, 1.5)
    recordings(
        tmp_path, [(0, often), (12.3, spoken)], [(7.77, often / 5), (29, often)], [(3, spoken), (20, often)]
    )
    first, second = families(earmark.discover(tmp_path))
    assert_airings(first, 1.0, (0, 0), (1, 7.77), (1, 29), (2, 20))
    assert_airings(second, 1.5, (0, 12.3), (2, 3))
    assert {mark.details["rank"] for mark in second.airings} == {2}


def test_airings_at_other_speeds_or_cut_short_stay_in_one_family(tmp_path):
    jingle = tune(3, 2)
    fast = soxr.resample(jingle, RATE * 1.035, RATE)
    recordings(tmp_path, *[[(3, jingle), (12, fast), (22, jingle[: int(1.4 * RATE)])]] * 3)
    (family,) = families(earmark.discover(tmp_path))
    assert [mark.start for mark in family.airings] == pytest.approx([3, 12, 22] * 3, abs=0.08)
    assert family.clearest.span.length_seconds == pytest.approx(2, abs=0.06)


def test_a_tail_in_the_bass_and_a_last_word_after_a_pause_are_inside_the_edges(tmp_path):
    time = np.arange(RATE // 2) / RATE
    boom = np.r_[tune(9, 1.2), 0.05 * np.sin(2 * np.pi * 90 * time) * np.exp(-2 * time)]
    ident = np.r_[voice(52, 2), np.zeros(RATE), tune(11, 0.25)]
    recordings(tmp_path, *[[(3 + n / 7, boom), (15 + n / 9, ident)] for n in range(3)])
    one, other = families_by_time(tmp_path)
    assert_airings(one, 1.7, *[(n, 3 + n / 7) for n in range(3)])
    assert_airings(other, 3.25, *[(n, 15 + n / 9) for n in range(3)])


def test_one_tune_under_other_words_is_another_family(tmp_path):
    news, sport = (tune(12, 3) + voice(speaker, 3) for speaker in (53, 54))
    recordings(tmp_path, *[[(4, news), (18, sport)]] * 4)
    one, other = families_by_time(tmp_path)
    assert_airings(one, 3, *[(n, 4) for n in range(4)])
    assert_airings(other, 3, *[(n, 18) for n in range(4)])


def test_jingles_that_open_alike_are_two_families(tmp_path):
    news, sport = (np.r_[tune(4, 1.5), tune(seed, 1.5)] for seed in (5, 6))
    recordings(tmp_path, *[[(4, news), (18, sport)]] * 3)
    one, other = families_by_time(tmp_path)
    assert_airings(one, 3, (0, 4), (1, 4), (2, 4))
    assert_airings(other, 3, (0, 18), (1, 18), (2, 18))


def test_a_report_of_minutes_is_one_family_apart_from_the_jingle_that_leads_into_it(tmp_path):
    jingle, report = tune(7), voice(60, 125)
    write(tmp_path / "0.wav", programme(150, [(3, jingle), (10, jingle), (11.5, report)]))
    later = programme(150, [(5, jingle), (6.5, report), (140, jingle)], seed=1)
    encode(tmp_path / "1.mp3", later, RATE, "mp3", bit_rate=24_000)
    short, long = sorted(families(earmark.discover(tmp_path)), key=lambda family: family.clearest.span.length)
    assert_airings(short, 1.5, (0, 3), (0, 10), (1, 5), (1, 140), within=0.1)
    assert_airings(long, 125, (0, 11.5), (1, 6.5), within=0.1)


def test_adverts_that_sometimes_run_in_turn_stay_apart(tmp_path):
    one, other = voice(70, 10), voice(71, 8)
    together = [(2, one), (12, other)]
    recordings(tmp_path, together, together, [(1, other), (15, one)], [(3, other), (19, one)])
    first, second = families(earmark.discover(tmp_path))
    assert_airings(first, 10, (0, 2), (1, 2), (2, 15), (3, 19), within=0.1)
    assert_airings(second, 8, (0, 12), (1, 12), (2, 1), (3, 3), within=0.1)


def test_an_advert_and_its_shorter_version_are_one_family(tmp_path):
    advert = voice(72, 20)
    recordings(tmp_path, *[[(2, advert)]] * 3, *[[(5, advert[: 12 * RATE])]] * 2)
    (family,) = families(earmark.discover(tmp_path))
    assert [mark.span.length_seconds for mark in family.airings] == pytest.approx(
        [20, 20, 20, 12, 12], abs=0.15
    )


def test_bars_of_one_piece_come_last_and_once(tmp_path):
    recordings(tmp_path, [(1, song(10)), (25, tune(20))], [(5, tune(20))])
    jingle, bars = families(earmark.discover(tmp_path))
    assert_airings(jingle, 1.5, (0, 25), (1, 5))
    assert bars.clearest.comment == IN_MUSIC


def test_a_song_played_twice_is_listed_without_its_bars(tmp_path):
    recordings(tmp_path, [(1, song(10))], [(9, song(10))])
    (family,) = families(earmark.discover(tmp_path))
    assert_airings(family, 14, (0, 1), (1, 9))


def test_a_jingle_of_one_bar_played_four_times_has_one_mark_an_airing(tmp_path):
    jingle = np.tile(tune(30, 0.9), 4)
    recordings(tmp_path, [(2, jingle), (20, jingle)], [(11, jingle)])
    (family,) = families(earmark.discover(tmp_path))
    assert_airings(family, 3.6, (0, 2), (0, 20), (1, 11))


def test_airings_back_to_back_are_marked_singly(tmp_path):
    jingle = tune(31, 2)
    recordings(tmp_path, [(2, jingle), (4, jingle), (20, jingle)], [(11, jingle)])
    (family,) = families(earmark.discover(tmp_path))
    assert_airings(family, 2, (0, 2), (0, 4), (0, 20), (1, 11))


def test_jingles_between_songs_are_no_bars(tmp_path):
    jingles = [tune(40), tune(41)]
    chords = [soxr.resample(tune(n, 3 + n / 7), RATE / 3, RATE * (1 - n / 22))[: 9 * RATE] for n in range(5)]
    write(
        tmp_path / "0.wav",
        np.concatenate([x for n in range(4) for x in (chords[n], jingles[n % 2])] + chords[4:]),
    )
    one, other = families_by_time(tmp_path)
    assert_airings(one, 1.5, (0, 9), (0, 30), within=0.1)
    assert_airings(other, 1.5, (0, 19.5), (0, 40.5), within=0.2)


def test_a_copied_programme_does_not_hide_its_jingle(tmp_path):
    sound = programme(50, [(at, tune(8)) for at in (3, 20, 41)])
    for name in "01":
        write(tmp_path / f"{name}.wav", sound)
    jingle, whole = families(earmark.discover(tmp_path))
    assert_airings(jingle, 1.5, *[(name, at) for name in "01" for at in (3, 20, 41)])
    assert_airings(whole, 50, (0, 0), (1, 0), within=0.1)


def test_silence_hum_looped_hiss_and_scraps_are_no_repeats(tmp_path):
    time = np.arange(6 * RATE) / RATE
    hum = sum(np.sin(2 * np.pi * 59.9 * k * time) / k for k in range(1, 20)) * 0.03
    hiss = np.random.default_rng(0).standard_normal(6 * RATE) * 0.001
    recordings(tmp_path, *[[(1, hum), (11, 0 * hum), (22, hiss)]] * 2)
    write(tmp_path / "scrap.wav", tune(1, 0.2))
    write(tmp_path / "sample.wav", np.ones(1) / 2)
    assert earmark.discover(tmp_path) == []


def test_a_bad_file_is_left_out_and_an_offline_one_still_counts(tmp_path):
    paths = recordings(tmp_path, [(3, tune(1))], [(9, tune(1))], seconds=15)
    earmark.index(paths)
    paths[0].unlink()
    (tmp_path / "bad.wav").write_text("no sound")
    skipped = []
    sources = [earmark.Source(path) for path in [*paths, tmp_path / "bad.wav"]]
    (family,) = families(workflow.discover_sources(sources, job=Job(on_skip=skipped.append)))
    assert_airings(family, 1.5, (0, 3), (1, 9))
    assert len(skipped) == 1


def test_known_marks_lend_their_names_and_keep_them_from_other_sounds(tmp_path):
    path, _ = recordings(
        tmp_path, [(3, tune(1)), (12, tune(2)), (22, tune(1))], [(9, tune(1)), (20, tune(2))]
    )
    known = [Annotation(str(path), Span.from_seconds(12, 13.4), "Repeat 1")]
    assert [family.name for family in families(earmark.discover(tmp_path, known=known))] == [
        "Repeat 2",
        "Repeat 1",
    ]


def test_progress_rises_and_cancelling_stops_it():
    fractions = []
    earmark.discover(
        resource("demo.ogg"), job=Job(on_progress=lambda fraction, _: fractions.append(fraction))
    )
    assert fractions == sorted(fractions) and fractions[-1] == pytest.approx(1)
    job = Job(on_progress=lambda _, doing: doing.startswith("Looking") and job.cancel())
    with pytest.raises(Cancelled):
        earmark.discover(resource("demo.ogg"), job=job)


def test_limits(monkeypatch):
    notices = []
    monkeypatch.setattr(workflow, "MOST_FAMILIES", 1)
    assert len(families(earmark.discover(resource("demo.ogg"), job=Job(on_notice=notices.append)))) == 1
    assert notices == ["2 sounds recur. The best 1 are listed."]
    monkeypatch.setattr(workflow, "MOST_HOURS", 0.01)
    with pytest.raises(LimitError, match="hours at a time"):
        earmark.discover(resource("demo.ogg"))


def test_cutting_marks_the_stretches_between_airings(tmp_path):
    path = write(tmp_path / "a.wav", np.zeros(30 * RATE))
    airings = [Annotation(str(path), Span.from_seconds(at, at + 2), "Sting") for at in (20, 0.1, 8, 10, 15)]
    airings[-1] = replace(airings[-1], status=Status.REJECTED)
    parts = [(mark.label, mark.tier, mark.start, mark.end) for mark in cut_at(airings)]
    assert parts == [
        ("Part 1", "Chapters", 2.1, 8),
        ("Part 2", "Chapters", 12, 20),
        ("Part 3", "Chapters", 22, 30),
    ]
    assert cut_at([]) == []


def test_the_command_prints_families_and_writes_airings(tmp_path):
    printed = run_earmark("discover", resource("demo.ogg"))
    assert [line.split()[:2] + line.split()[4:5] for line in printed.stdout.splitlines()[1:]] == [
        ["Repeat", "1", "5"],
        ["Repeat", "2", "4"],
    ]
    assert run_earmark("discover", resource("demo.ogg"), "-o", tmp_path / "out.csv").returncode == 0
    assert [row["label"] for row in csv_rows(tmp_path / "out.csv")] == ["Repeat 1"] * 5 + ["Repeat 2"] * 4


def test_a_run_that_finds_nothing_leaves_no_earlier_proposals(tmp_path):
    folder, project = tmp_path / "archive", tmp_path / "work.earmark"
    changed, _ = recordings(folder, *[[(3, tune(1))]] * 2, seconds=15)
    assert invoke("discover", folder, "-o", project).exit_code == 0 and earmark.read_marks(project)
    write(changed, programme(15, [], seed=5))
    assert invoke("discover", folder, "-o", project).exit_code == 0 and not earmark.read_marks(project)


def test_a_file_that_the_command_leaves_out_keeps_its_proposals_in_a_project(tmp_path):
    folder, project = tmp_path / "archive", tmp_path / "work.earmark"
    lost, changed, _ = recordings(folder, *[[(3, tune(1))]] * 3, seconds=15)
    assert invoke("discover", folder, "-o", project).exit_code == 0
    lost.write_text("no sound")
    write(changed, programme(15, [(9, tune(1))], seed=1))
    assert invoke("discover", folder, "-o", project).exit_code == 1
    (family,) = families(earmark.read_marks(project))
    assert_airings(family, 1.5, (0, 3), (1, 9), (2, 3))
