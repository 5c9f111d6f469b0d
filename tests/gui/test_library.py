import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog

from earmark.gui.compare.panel import ComparePanel
from earmark.gui.library.panel import LibraryPanel
from earmark.model import Annotation, Jingle, Span, ticks
from earmark.workflows.search.alignment import query_span
from earmark.workflows.search.library import read_library, write_library
from tests import support
from tests.gui.gestures import (
    enter_text,
    open_file,
    pause,
    press,
    run_command,
    settle,
    wait_until,
)

NEWS, SPORT = Jingle("news", support.tune(1), 16_000), Jingle("sport", support.tune(2), 16_000)


@pytest.fixture
def programme(window, tmp_path):
    sound = support.programme(16, [(2, NEWS.samples), (6, SPORT.samples), (11, NEWS.samples)])
    open_file(window, support.write(tmp_path / "a.wav", sound))
    return window.view.name


def names(window):
    return [jingle.name for jingle in window.marks.jingles()]


def type_name(window, text):
    enter_text(window, text)
    pause(0.02)


def colours_in(strips):
    """Along a line through the query's spectrogram."""
    return len({strips.pixel(x, strips.height() // 3) for x in range(strips.width() // 4, strips.width())})


def test_a_selection_is_kept_named_played_and_removed_from_the_keyboard(window, programme, sound):
    (note,) = window.marks.add([Annotation(programme, Span(0, 1), "note")])
    window.marks.select([note])
    window.view.select(Span.from_seconds(2, 3.5))
    press(window, "Ctrl+L")
    settle(window)
    type_name(window, "<b>News</b> at 8")
    assert names(window) == ["<b>News</b> at 8"] and not window.jobs.shown
    assert np.allclose(window.marks.jingles()[0].samples, NEWS.samples, atol=1e-3)
    press(window, "Space")
    wait_until(lambda: sound.streams and not window.player.playing)
    press(window, "F2")
    type_name(window, "News")
    assert names(window) == ["News"]
    press(window, "Delete")
    assert names(window) == [] and window.marks.count() == 1
    window.marks.undo()
    assert window.findChild(LibraryPanel).list.topLevelItem(0).text(0) == "News"


def test_the_list_puts_2_before_10(window):
    window.marks.put_jingles([Jingle(name, NEWS.samples, NEWS.rate) for name in ("Ident 10", "ident 2")])
    listed = window.findChild(LibraryPanel).list
    assert [listed.topLevelItem(row).text(0) for row in range(2)] == ["ident 2", "Ident 10"]


def test_a_taken_name_is_refused(window):
    window.marks.put_jingles([NEWS, SPORT])
    panel = window.findChild(LibraryPanel)
    panel.edit_name("sport")
    type_name(window, "news")
    assert names(window) == ["news", "sport"] and panel.list.topLevelItem(1).text(0) == "sport"
    assert window.messages.banners


def test_a_shared_library_is_opened_searched_for_and_shared_again(window, programme, tmp_path, monkeypatch):
    write_library([NEWS, SPORT], tmp_path / "theirs.jingles")
    open_file(window, tmp_path / "theirs.jingles")
    run_command(window, "library.find_all")
    hits = [(hit.label, round(hit.start, 1)) for hit in window.marks.marks(tier="Jingles")]
    assert hits == [("news", 2), ("sport", 6), ("news", 11)]
    wait_until(lambda: window.findChild(LibraryPanel).list.topLevelItem(0).text(2) == "2")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "ours"), ""))
    run_command(window, "library.share")
    assert [jingle.name for jingle in read_library(tmp_path / "ours.jingles")] == ["news", "sport"]


def test_the_query_is_placed_by_the_hits_speed_and_cut():
    hit = Annotation("a", Span.from_seconds(10, 10.8), details={"speed": 1.25, "query_start": 0.5})
    assert query_span(hit, NEWS) == Span.from_seconds(9.6, 10.8)
    imported = Annotation("a", hit.span, details={"speed": 0.0, "query_start": "?"})
    assert query_span(imported, NEWS) == Span.from_seconds(10, 11.5)


def test_compare_aligns_query_and_hit_and_plays_one_then_the_other(window, programme, sound):
    window.marks.put_jingles([NEWS])
    cut = Annotation(
        programme, Span.from_seconds(11.5, 12.5), "news", "Jingles", details={"query_start": 0.5}
    )
    hit, other = window.marks.add([cut, Annotation(programme, Span(0, ticks(1)), "unknown")])
    window.marks.select([hit])
    press(window, "C")
    settle(window)
    panel = window.findChild(ComparePanel)
    query, heard = panel.strips.alignment.query, panel.strips.alignment.hit
    first = query.span.shift(-heard.span.start).samples(16_000)[0]
    assert np.allclose(heard.samples[first:][:24_000], query.samples, atol=1e-3)
    drawn = panel.strips.grab().toImage()

    wait_until(lambda: sound.streams and not window.player.playing)
    played, rate = np.asarray(sound.streams[-1].samples)[:, 0], sound.streams[-1].samplerate
    loud = np.flatnonzero(np.abs(played) > 1e-3) / rate
    assert loud[-1] - loud[0] == pytest.approx(1.5 + 0.4 + 1, abs=0.05)

    window.marks.select([other])
    assert panel.strips.alignment is None and "no jingle called “unknown”" in panel.caption.text()
    assert colours_in(drawn) > 10 * colours_in(panel.strips.grab().toImage())
