import numpy as np
import pytest
import soundfile
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox

from earmark.gui.exchange import choose_import
from earmark.gui.exchange.place_dialog import LEAVE_OUT
from earmark.model import Source, Status, Tier
from earmark.workflows.exchange.export import write_marks
from earmark.workflows.exchange.reading import read_marks
from tests import support
from tests.exchange.samples import mark, places
from tests.gui.gestures import click_button, open_file, settle


@pytest.fixture
def monday(window, tmp_path):
    open_file(window, support.write(tmp_path / "monday.wav", support.tune(0, 6)))
    return window.view.name


@pytest.fixture
def tuesday(window, tmp_path, monday):
    path = support.write(tmp_path / "tuesday.wav", support.tune(1, 6))
    window.marks.add_recordings([Source(path)])
    return str(path)


def dialog_of(window):
    (dialog,) = [each for each in window.findChildren(QDialog) if each.isVisible()]
    return dialog


def export(window, monkeypatch, target, action="exchange.export", **choices):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(target), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(target))
    window.commands[action].trigger()
    dialog = dialog_of(window)
    for name, value in choices.items():
        box = getattr(dialog, name)
        box.setCurrentIndex(box.findData(value))
    dialog.go.click()
    settle(window)


def test_a_dropped_label_file_goes_to_the_open_recording_once_and_can_be_undone(window, monday, tmp_path):
    (tmp_path / "labels.txt").write_text("1.0000004\t2\tnews\n3\t3\tpoint\n")
    for _ in range(2):
        open_file(window, tmp_path / "labels.txt")
    assert places(window.marks.marks(monday)) == [(1, 2, "news"), (3, 3, "point")]
    assert window.messages.history[-2] == "Imported 2 marks from labels.txt into monday.wav."
    assert "2 were there already" in window.messages.history[-1]
    window.marks.undo()
    assert not window.marks.marks()


def test_names_are_matched_and_the_rest_are_asked_about(window, monday, tuesday, tmp_path, monkeypatch):
    names = ["TUESDAY", "tape1", "tape1", "tape2"]
    write_marks([mark(n, n + 1, "a", name) for n, name in enumerate(names)], tmp_path / "a.rttm")
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(tmp_path / "a.rttm")], ""))
    choose_import(window, "Reference")
    settle(window)
    dialog = dialog_of(window)
    assert not window.marks.marks()
    dialog.boxes["tape1",].setCurrentText("monday")
    dialog.boxes["tape2",].setCurrentIndex(LEAVE_OUT)
    dialog.accept()
    assert window.marks.counts("Reference") == {monday: 2, tuesday: 1}


def test_a_malformed_file_changes_nothing(window, monday, tmp_path):
    (tmp_path / "bad.csv").write_text("start,end,label\n1,2,a\n3,x,b\n")
    open_file(window, tmp_path / "bad.csv")
    assert "line 3" in window.messages.banners[-1].text
    assert not window.marks.marks() and window.view.name == monday


def test_a_wav_file_offers_its_markers_until_they_are_taken(window, monday, tmp_path):
    write_marks([mark(1, 2, "cue", monday)], tmp_path / "marked.wav")
    open_file(window, tmp_path / "marked.wav")
    (offer,) = window.messages.banners
    assert offer.text == "marked.wav holds 1 marker." and not window.marks.marks()
    click_button(offer, "Import")
    assert places(window.marks.marks(window.view.name)) == [(1, 2, "cue")]
    open_file(window, monday)
    open_file(window, tmp_path / "marked.wav")
    assert not window.messages.banners


def test_export_covers_the_collection_but_not_what_is_rejected(
    window, monday, tuesday, tmp_path, monkeypatch
):
    window.marks.add(
        [
            mark(1, 2, "a", monday, tier="Jingles", score=0.9),
            mark(3, 4, "a", monday, tier="Jingles", status=Status.REJECTED),
            mark(1, 2, "b", tuesday, status=Status.PROPOSED),
        ]
    )
    export(window, monkeypatch, tmp_path / "all.csv")
    assert [each.recording for each in read_marks(tmp_path / "all.csv")] == [monday, tuesday]
    assert window.messages.history[-1] == f"Wrote 2 marks to {tmp_path / 'all.csv'}, leaving out 1 rejected."
    export(window, monkeypatch, tmp_path / "sure.srt", format="srt", kind="accepted")
    assert places(read_marks(tmp_path / "sure.monday.srt")) == [(1, 2, "a")]
    assert "cannot hold: tiers, scores" in window.messages.banners[-1].text
    export(window, monkeypatch, tmp_path / "a.log.csv", "exchange.log")
    assert len((tmp_path / "a.log.csv").read_text("utf-8").splitlines()) == 2
    export(window, monkeypatch, tmp_path, "exchange.clips")
    clip = soundfile.read(tmp_path / "monday 00-00-01.000 a.wav")[0]
    assert np.array_equal(clip, soundfile.read(monday)[0][16_000:32_000])


def test_files_that_the_user_did_not_name_are_not_replaced_unasked(
    window, monday, tuesday, tmp_path, monkeypatch
):
    window.marks.add([mark(1, 2, "a", monday)])
    (tmp_path / "x.monday.txt").write_text("mine")
    asked = []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: asked.append(box.text()))
    export(window, monkeypatch, tmp_path / "x.txt", format="audacity")
    assert asked == ["This replaces 1 file, such as x.monday.txt."]
    assert (tmp_path / "x.monday.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("format", "labels"),
    [
        ("rttm", ["Ann"]),
        ("chapters", ["Part"]),
        ("audacity", ["Ann", "Part"]),
        ("json", ["Ann", "Part", "True"]),
    ],
)
def test_an_export_mixes_in_no_tier_that_its_format_would_hide(
    window, monday, tmp_path, monkeypatch, format, labels
):
    window.marks.add_tier(Tier("Speakers (reference)", hidden=True))
    tiers = {"Ann": "Speakers", "Part": "Chapters", "True": "Speakers (reference)"}
    window.marks.add([mark(1, 2, label, monday, tier=tier) for label, tier in tiers.items()])
    export(window, monkeypatch, tmp_path / "out", format=format)
    (written,) = tmp_path.glob("out*")
    assert sorted(each.label for each in read_marks(written)) == labels
