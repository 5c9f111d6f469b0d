"""What must stay as it was, and what must go, across a new name, an undo, another project and a restart."""

from PySide6.QtWidgets import QPushButton

from earmark.gui.project.files import ProjectFiles
from earmark.gui.search.curve import BicCurve
from earmark.gui.speakers.feature import Speakers
from earmark.gui.table.table import MarksTable
from earmark.model import Annotation, Jingle, Span
from tests.gui.gestures import open_file, press, run_command, settle
from tests.support import programme, tune, write


def add(window, tier, *labels, recording="/a.wav"):
    return window.marks.add([Annotation(recording, Span(0, 9), label, tier) for label in labels])


def test_colours_are_saved_with_the_project(sound, new_window, tmp_path):
    first, labels = new_window(), ("Weather", "Sting", "Advert")
    for label in labels:
        add(first, "Jingles", label)
        first.marks.colour("Jingles", label)
    colours = [first.marks.colour("Jingles", label) for label in labels]
    first.findChild(ProjectFiles).save_as(tmp_path / "R&D.earmark")
    first.close()
    second = new_window()
    next(each for each in second.findChildren(QPushButton) if each.text() == "Reopen R&&D.earmark").click()
    settle(second)
    assert [second.marks.colour("Jingles", label) for label in labels] == colours


def test_damaged_colours_are_ignored(window):
    for tier, saved in {"A": [1], "B": {"x": "red", "y": 1e99}, "C": {"x": [], "y": -3}}.items():
        window.marks.set_view(f"colours/{tier}", saved)
        add(window, tier, "x", "y")
        assert window.marks.colour(tier, "x") != window.marks.colour(tier, "y")


def test_a_family_keeps_its_colour_when_named_and_shares_it_with_no_other(window):
    store, names = window.marks, ["Repeat 1", "Repeat 2", "Repeat 3"]
    ids = add(window, "Repeats", *names)
    colours = [store.colour("Repeats", name) for name in names]
    with store.step("Name Family"):
        store.put_jingles([Jingle("Sting", tune(1), 16000)])
        store.remove(ids[1:2])
        add(window, "Jingles", "Sting")
    assert store.colour("Jingles", "Sting") == colours[1]
    store.undo()
    assert [store.colour("Repeats", name) for name in names] == colours
    add(window, "Jingles", "News")
    assert store.colour("Jingles", "News") not in colours


def test_recordings_of_one_name_are_told_apart(window):
    for name in ("/x/1998/news.mp3", "/x/1999/news.mp3", "/y/1999/news.mp3", "/x/talk.wav"):
        add(window, "Jingles", "Sting", recording=name)
    model = next(table.model for table in window.findChildren(MarksTable) if table.isVisible())
    shown = [model.index(row, model.column_of("recording")).data() for row in range(4)]
    assert shown == ["1998/news", "x/1999/news", "y/1999/news", "talk"]


def test_the_next_window_takes_up_the_panels_and_the_speaker_method(sound, new_window, tmp_path):
    first = new_window()
    run_command(first, "panel.Speakers")
    first.findChild(Speakers).panel.method.setCurrentText("HMM as published")
    run_command(first, "dock.Collection Map")
    first.close()
    second = new_window()
    assert second.parts.tabs.currentWidget().title == "Speakers"
    assert second.findChild(Speakers).runs.settings.method == "hmm"
    assert second.parts.docks["Collection Map"].isHidden()
    open_file(second, write(tmp_path / "a.wav", tune(1)))
    assert second.parts.docks["Collection Map"].isVisible()
    run_command(second, "dock.More Like This")
    second.close()
    third = new_window()
    open_file(third, tmp_path / "a.wav")
    assert third.parts.docks["More Like This"].isHidden()


def test_messages_go_with_the_edit_or_the_project_that_they_are_about(window):
    add(window, "Chapters", "Part 1")
    window.messages.offer("Cut.", "Export…", print)
    window.messages.offer("Missing.", "Find…", print, lasting=True)
    window.messages.warn("Broken.")
    press(window, "Ctrl+Z")
    assert [banner.text for banner in window.messages.banners] == ["Missing.", "Broken."]
    press(window, "Ctrl+N")
    assert not window.messages.banners


def test_undoing_a_search_for_a_kept_jingle_takes_its_curve(window, tmp_path):
    open_file(window, write(tmp_path / "a.wav", programme(12, [(4, tune(2))], 16000), 16000))
    window.marks.put_jingles([Jingle("Sting", tune(2), 16000)])
    run_command(window, "library.find_all")
    lane = window.findChild(BicCurve).lane
    assert lane.curves
    run_command(window, "marks.undo")
    assert not lane.curves
