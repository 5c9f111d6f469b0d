from collections import Counter

import numpy as np
import pytest
from PySide6.QtTest import QTest

from earmark.gui.search import finder
from earmark.gui.search.panel import HitsPanel
from earmark.gui.shell.demo import first_airing
from earmark.model import Annotation, Jingle, Span, Status, seconds
from earmark.workflows.search import find
from tests.gui.gestures import (
    LEFT,
    click,
    drag,
    open_file,
    press,
    run_command,
    settle,
    wait_until,
)
from tests.gui.window.material import AIRINGS, JINGLE, LENGTH, RATE, hit_starts
from tests.support import tune, write


def search(window, key="Ctrl+F", start=AIRINGS[0]):
    click(window.timeline.waveform, 0)
    drag(window.timeline.waveform, start, start + LENGTH)
    press(window, key)
    settle(window)


def bic_lane(window):
    return next(lane for lane in window.timeline.lanes if lane.title == "ΔBIC")


def test_the_window_offers_every_method():
    assert tuple(finder.METHODS.values()) == find.METHODS


@pytest.mark.parametrize("method", find.METHODS)
def test_ctrl_f_gives_the_same_hits_as_the_api(opened, show, method):
    panel = opened.findChild(HitsPanel)
    panel.method.setCurrentIndex(panel.method.findData(method))
    search(opened)
    span = opened.view.selection
    expected = find.find(show, show, span=(span.start_seconds, span.end_seconds), method=method)
    assert [(mark.span, mark.score) for mark in opened.marks.marks()] == [(m.span, m.score) for m in expected]
    assert hit_starts(opened) == pytest.approx(AIRINGS, abs=0.31)
    assert panel.table.model.rowCount() == 3
    assert opened.messages.history[-1] == "3 hits for “Jingle 1” in show.wav."


def test_the_bic_curve_peaks_over_the_hits_and_one_undo_takes_the_search_back(opened):
    search(opened)
    (curve,) = bic_lane(opened).curves
    times = seconds(curve.start + curve.hop * np.arange(len(curve.values)))
    for start in AIRINGS:
        near = np.abs(times - start) < 4
        assert curve.values[near].max() > 0
        assert times[near][curve.values[near].argmax()] == start + LENGTH / 2
    press(opened, "Ctrl+Z")
    assert (opened.marks.marks(shown=False), opened.marks.jingles()) == ([], [])
    assert not bic_lane(opened).isVisible()


def test_searching_again_keeps_the_name_and_the_decisions(opened):
    QTest.keyClicks(opened.findChild(HitsPanel).name, "News <i>")
    search(opened)
    opened.marks.set_status([opened.marks.marks()[2].id], Status.REJECTED)
    search(opened, start=AIRINGS[1])
    assert [(mark.label, mark.status) for mark in opened.marks.marks()] == [
        ("News <i>", status) for status in (Status.PROPOSED, Status.PROPOSED, Status.REJECTED)
    ]


def test_a_selection_never_replaces_a_jingle_that_the_user_keeps(opened):
    opened.marks.put_jingles([Jingle("Ident", JINGLE, RATE)])
    opened.search.find_jingles(opened.marks.jingles())
    settle(opened)
    search(opened)
    assert [(jingle.name, jingle.rate) for jingle in opened.marks.jingles()] == [("Ident", RATE)]
    assert opened.marks.labels() == ["Ident"]


def test_a_search_of_the_collection_goes_past_a_bad_file_and_a_hit_opens_there(
    window, show, other_show, tmp_path
):
    (bad := tmp_path / "bad.wav").write_bytes(b"\0\1" * 500)
    open_file(window, show, bad, other_show)
    earlier = Annotation(str(bad), Span(0, 9), "Ident", "Jingles", 0.9, origin="find")
    stale = Annotation(str(other_show), Span(0, 9), "Ident", "Jingles", 0.9, origin="find")
    selected = Annotation(str(show), Span.from_seconds(3, 3 + LENGTH), "Ident", "Jingles", 0.9, origin="find")
    window.marks.propose([earlier, stale, selected], tier="Jingles", recordings=[])
    panel = window.findChild(HitsPanel)
    search(window, "Ctrl+Shift+F")
    assert [hit_starts(window, path) for path in (show, bad, other_show)] == [list(AIRINGS), [0], [7]]
    assert str(bad) in window.messages.banners[-1].text
    row = list(panel.table.model.listing.ids).index(window.marks.marks(str(other_show))[0].id)
    cell = panel.table.view.visualRect(panel.table.model.index(row, 1))
    QTest.mouseClick(panel.table.view.viewport(), LEFT, pos=cell.center())
    settle(window)
    assert window.view.source.path == other_show
    assert seconds(window.view.playhead) == pytest.approx(7, abs=0.02)


def search_as(window, name, start, end):
    window.view.select(Span.from_seconds(start, end))
    window.findChild(HitsPanel).name.setText(name)
    run_command(window, "search.here")
    return Counter(mark.label for mark in window.marks.marks())


def test_another_sound_under_a_known_name_is_numbered_and_a_corrected_selection_is_not(opened):
    assert search_as(opened, "Ident", 3, 3.6) == {"Ident": 3}
    assert search_as(opened, "Ident", 3, 3 + LENGTH) == {"Ident": 3}
    assert opened.marks.jingle("Ident").length_seconds == pytest.approx(LENGTH)
    found = search_as(opened, "Ident", 17, 19)
    assert (found["Ident"], found["Ident 2"] > 0) == (3, True)


def test_an_airing_that_is_not_marked_yet_keeps_the_known_name(opened, other_show):
    search_as(opened, "Ident", 3, 3 + LENGTH)
    open_file(opened, other_show)
    assert search_as(opened, "Ident", 7, 7 + LENGTH) == {"Ident": 4}


def test_hits_follow_a_jingle_that_is_renamed_during_their_search(opened):
    opened.marks.put_jingles([jingle := Jingle("A", JINGLE, RATE)])
    opened.search.find_jingles([jingle])
    opened.marks.rename_jingle("A", "News")
    settle(opened)
    assert opened.marks.labels() == ["News"]


def test_deleting_all_the_hits_that_show_starts_afresh(opened, show):
    search_as(opened, "Ident", 3, 3 + LENGTH)
    miss = Annotation(str(show), Span.from_seconds(18, 19), "Other", "Jingles", 0.1, origin="find")
    opened.marks.propose([miss], tier="Jingles", recordings=[], labels=[])
    opened.marks.remove([mark.id for mark in opened.marks.marks()])
    assert search_as(opened, "Ident", 3, 3 + LENGTH) == {"Ident": 3}


def test_after_a_search_no_key_decides_on_another_jingle(opened, show):
    other = Annotation(str(show), Span.from_seconds(18, 19), "Other", "Jingles", 0.9, origin="find")
    opened.marks.propose([other], tier="Jingles", recordings=[])
    opened.view.select(Span.from_seconds(3, 3 + LENGTH))
    opened.marks.select([opened.marks.marks()[0].id])
    run_command(opened, "search.here")
    press(opened, "R")
    assert not opened.marks.count(status=Status.REJECTED)


def test_hits_appear_as_they_are_found_and_stay_after_cancelling(opened, monkeypatch):
    def one_then_wait(sources, jingles, *, job, **_):
        job.on_partial([Annotation(str(sources[0].path), Span.from_seconds(9, 10), jingles[0].name, score=1)])
        job.cancelled.wait(60)
        job.on_partial(
            [Annotation(str(sources[0].path), Span.from_seconds(20, 21), jingles[0].name, score=1)]
        )

    monkeypatch.setattr(find, "search", one_then_wait)
    drag(opened.timeline.waveform, 3, 4)
    press(opened, "Ctrl+F")
    wait_until(opened.marks.count)
    press(opened, "Ctrl+.")
    settle(opened)
    assert hit_starts(opened) == [9]


def test_an_unusable_query_says_why_and_leaves_nothing(window, tmp_path):
    open_file(window, write(tmp_path / "quiet.wav", np.concatenate([np.zeros(6 * 16_000), tune(2, 4)])))
    press(window, "Ctrl+F")
    assert "Drag across a jingle" in window.messages.history[-1]
    search(window, start=1)
    assert "silen" in window.messages.banners[-1].text
    assert (window.marks.jingles(), window.marks.count(shown=False)) == ([], 0)


def test_the_slider_shows_near_misses_without_searching(opened, show):
    scores = (0.1, 0.35, 0.6, 0.95)
    marks = [Annotation(str(show), Span.from_seconds(n, n + 1), "a", score=s) for n, s in enumerate(scores)]
    opened.marks.propose(marks, tier="Jingles", recordings=[])
    settle(opened)
    panel = opened.findChild(HitsPanel)
    assert panel.table.model.rowCount() == 4
    for value, rows in ((50, 2), (35, 3), (90, 1), (0, 4), (50, 2)):
        panel.sensitivity.slider.setValue(value)
        assert panel.table.model.rowCount() == rows
        assert opened.jobs.idle
    assert panel.sensitivity.summary.text() == "score ≥ 0.50 · 2 near misses hidden"
    assert list(np.flatnonzero(panel.sensitivity.histogram.counts)) in ([5, 17, 30, 47], [5, 17, 29, 47])
    press(opened, *["Ctrl+["] * 3)
    assert panel.table.model.rowCount() == 3


def test_the_preview_follows_the_selection_and_marks_nothing(opened):
    note = opened.findChild(HitsPanel).note
    drag(opened.timeline.waveform, 3, 4.5)
    settle(opened)
    assert note.text() == "Preview: 2 other matches"
    drag(opened.timeline.waveform, 7, 9)
    assert note.text() != "Preview: 2 other matches"
    settle(opened)
    assert note.text() == "Preview: no other matches"
    click(opened.timeline.waveform, 1)
    assert (note.text(), opened.marks.count(shown=False)) == ("", 0)


def test_the_demo_says_what_to_drag_and_that_finds_its_airings(window):
    run_command(window, "help.demo")
    assert "Drag across" in window.messages.banners[-1].text
    drag(window.timeline.waveform, first_airing().start_seconds, first_airing().end_seconds)
    press(window, "Ctrl+F")
    settle(window)
    assert len(hit_starts(window)) == 5
    assert not window.messages.banners
    assert window.view.viewport == window.view.extent
