from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtWidgets import QToolTip

from earmark.gui.similarity.axes import row_label_width
from earmark.gui.similarity.feature import Similarity
from earmark.gui.similarity.state import JOB, Subject
from earmark.model import SECOND, Annotation, Span, Tier
from earmark.model.timecode import TimeFormat
from tests.gui.gestures import (
    click,
    click_button,
    drag,
    enter_text,
    mouse,
    open_file,
    point,
    press,
    run_command,
    settle,
    wait_until,
)
from tests.similarity.panel import talk, turns_of
from tests.support import voice, write

SPEAKERS = [1, 2, 4, 2, 1, 4]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("talk")
    return write(folder / "panel.wav", talk(SPEAKERS)), write(folder / "short.wav", voice(1, 3, take=50))


@pytest.fixture
def feature(window, files):
    open_file(window, files[0])
    return window.findChild(Similarity)


@pytest.fixture
def canvas(window, feature):
    press(window, "Ctrl+Shift+M")
    settle(window)
    return feature.panel.canvas


def add_turns(window):
    return window.marks.add(turns_of(SPEAKERS, window.view.name))


def choose(window, box, text):
    box.setCurrentIndex(box.findText(text))
    settle(window)


def centre(canvas, row, column):
    return canvas.place_of(QRect(column, row, 1, 1)).center()


def sweep(canvas, first, last):
    mouse(canvas, QEvent.Type.MouseButtonPress, centre(canvas, *first))
    mouse(canvas, QEvent.Type.MouseMove, centre(canvas, *last))
    mouse(canvas, QEvent.Type.MouseButtonRelease, centre(canvas, *last))


def enter_label(window, text):
    enter_text(window, text)
    settle(window)


def pair_starts(feature):
    return [mark.start for mark in feature.link.pair]


def test_each_cell_is_drawn_where_hovering_names_it(canvas):
    shades, image = canvas.matrix.picture.levels[0], canvas.grab().toImage()
    for shade, colour in ((0, "#440154"), (255, "#fde725")):
        row, column = np.argwhere(shades == shade)[2].tolist()
        assert image.pixelColor(centre(canvas, row, column).toPoint()).name() == colour
    mouse(canvas, QEvent.Type.MouseMove, centre(canvas, 2, 17), Qt.MouseButton.NoButton)
    assert (
        f"{canvas.matrix.values[2, 17]:,.1f}\n1  0:00:02.000 – 0:00:03.000\n2  0:00:17.000" in QToolTip.text()
    )


def test_a_click_marks_both_spans_and_plays_one_after_the_other(window, feature, canvas):
    before = window.timeline.waveform.grab().toImage()
    heard = {}
    window.player.moved.connect(lambda: heard.setdefault(*window.player.position))
    sweep(canvas, (2, 17), (2, 17))
    after = window.timeline.waveform.grab().toImage()
    places = [point(window.timeline.waveform, seconds, 2).toPoint() for seconds in (2.5, 10, 17.5)]
    assert [before.pixel(place) != after.pixel(place) for place in places] == [True, False, True]
    wait_until(lambda: 2 in heard)
    assert Span.from_seconds(2, 3).overlap(Span(heard[0], heard[0] + 1))
    assert Span.from_seconds(17, 18).overlap(Span(heard[2] - 1, heard[2] + 1))


def test_dragging_over_a_block_labels_its_rows_and_columns_in_one_undo(window, canvas):
    sweep(canvas, (0, 16), (3, 19))
    enter_label(window, "Host")
    assert [(m.start, m.end, m.label) for m in window.marks.marks(tier="Notes")] == [
        (0, 4, "Host"),
        (16, 20, "Host"),
    ]
    assert [mark.label for mark in canvas.matrix.rows[2:6]] == ["Host", "Host", "", ""]
    window.marks.undo()
    assert not window.marks.marks()


@pytest.mark.parametrize(("tier", "left"), [("Notes", (1, 9)), ("Speakers", (6, 9))])
def test_a_block_replaces_earlier_blocks_and_turns_but_no_typed_note(window, feature, canvas, tier, left):
    window.marks.add([Annotation(window.view.name, Span.from_seconds(1, 9), "Mine", tier)])
    feature.state.choose(replace(feature.state.choice, tier=tier))
    for first, last, text in (0, 5, "Ann"), (0, 5, "Bob"), (2, 3, "Cy"):
        settle(window)
        sweep(canvas, (first, first), (last, last))
        enter_label(window, text)
    assert sorted((m.label, m.start, m.end) for m in window.marks.marks()) == [
        ("Bob", 0, 2),
        ("Bob", 4, 6),
        ("Cy", 2, 4),
        ("Mine", *left),
    ]


def test_rows_have_room_for_a_speakers_name_and_a_time(window, feature, canvas):
    window.marks.add([replace(turn, label="Speaker 12") for turn in turns_of(SPEAKERS, window.view.name)])
    choose(window, feature.panel.controls.subject, Subject.TIER.value)
    metrics = canvas.fontMetrics()
    width = row_label_width(canvas.matrix.row_axis, metrics, canvas.write_time)
    assert width > metrics.horizontalAdvance("Speaker 12 0:00:00")


def test_the_likely_tier_has_marks_and_is_not_hidden(window, feature, canvas):
    turns = turns_of(SPEAKERS, window.view.name)
    window.marks.add_tier(Tier("Old run", hidden=True))
    window.marks.add([replace(turn, tier="Old run") for turn in turns])
    window.marks.add([replace(turn, tier="Speakers") for turn in turns[1:]])
    choose(window, feature.panel.controls.order, "By label")
    assert feature.state.choice.tier == "Speakers"


def test_a_cluster_of_marks_is_relabelled_by_keyboard(window, feature, canvas):
    add_turns(window)
    choose(window, feature.panel.controls.subject, Subject.TIER.value)
    choose(window, feature.panel.controls.order, "By cluster")
    speaker = canvas.matrix.rows[0].label
    press(window, "Down", "Shift+Down", "Shift+Right", "Return")
    enter_label(window, "Guest")
    expected = ["Guest" if f"S{s}" == speaker else f"S{s}" for s in SPEAKERS]
    assert [mark.label for mark in window.marks.marks()] == expected
    press(window, "Down", "Return")
    assert len(feature.link.pair) == 2


def test_another_measure_needs_no_new_comparison_and_is_remembered(
    window, feature, canvas, new_window, monkeypatch
):
    monkeypatch.setattr("earmark.analysis.bic.all_pairs", None)
    press(window, "+")
    choose(window, feature.panel.controls.measure, "LSI space")
    assert canvas.matrix.values.max() == pytest.approx(1)
    assert canvas.cells.width() == 12
    window.close()
    assert new_window().findChild(Similarity).state.choice.settings.measure == "lsi"


def test_the_matrix_follows_the_recording_the_selection_and_the_marks(window, feature, canvas, files):
    controls = feature.panel.controls
    choose(window, controls.subject, Subject.SELECTION.value)
    assert canvas.matrix is None
    window.view.select(Span.from_seconds(4, 8))
    wait_until(lambda: feature.state.ready)
    assert (canvas.matrix.rows[0].start, canvas.matrix.rows[-1].end) == (4, 8)
    ids = add_turns(window)
    choose(window, controls.subject, Subject.COLLECTION.value)
    window.marks.remove(ids[:2])
    wait_until(lambda: feature.state.ready and len(canvas.matrix.rows) == 4)
    choose(window, controls.subject, Subject.RECORDING.value)
    open_file(window, files[1])
    assert {mark.recording for mark in canvas.matrix.rows} == {str(files[1])}
    choose(window, controls.subject, Subject.AGAINST.value)
    assert canvas.matrix.values.shape == (12, 96)
    window.opener.close_recording()
    assert canvas.matrix is None


def test_a_folder_is_compared_and_exported(window, feature, canvas, files, tmp_path, monkeypatch):
    controls = feature.panel.controls
    monkeypatch.setattr(window.chooser, "choose_folder", lambda _: files[0].parent)
    monkeypatch.setattr(window.chooser, "choose_target", lambda *_: tmp_path / "m.npy")
    choose(window, controls.subject, Subject.FOLDER.value)
    controls.other.activated.emit(0)
    settle(window)
    run_command(window, "similarity.export")
    assert np.load(tmp_path / "m.npy").shape == (2, 2)


def test_a_cancelled_or_failed_job_leaves_no_matrix(window, feature, canvas):
    feature.panel.controls.measure.setCurrentIndex(1)
    window.jobs.cancel(JOB)
    assert canvas.matrix is None
    assert not window.commands["similarity.export"].isEnabled()
    press(window, "Ctrl+Shift+M")
    settle(window)
    assert canvas.matrix.settings.measure == "mutual"
    choose(window, feature.panel.controls.step, "300 s")
    assert canvas.matrix is None
    assert "only one" in feature.state.message


def test_the_lane_shares_the_time_axis_and_sharpens_on_zoom(window, feature, files):
    window.commands["similarity.lane"].trigger()
    lane = feature.lane
    assert window.timeline.lanes[window.timeline.lanes.index(window.timeline.spectrogram) + 1] is lane
    wait_until(lambda: lane.whole)
    click(lane, 18, y=lane.height() * 2 / 24)
    assert pair_starts(feature) == pytest.approx([1.6, 17.6], abs=0.2)
    window.player.stop()
    drag(lane, 5, 9)
    assert window.view.selection.length_seconds == pytest.approx(4, abs=0.1)
    assert not window.player.playing
    window.view.show(Span.from_seconds(6, 10))
    wait_until(lambda: lane.close_up.span == Span.from_seconds(6, 10) and window.jobs.idle)
    assert (len(lane.whole.matrix.rows), len(lane.close_up.matrix.rows)) == (300, 400)
    open_file(window, files[1])
    wait_until(lambda: lane.whole)
    assert lane.close_up.matrix.rows[0].recording == str(files[1])
    window.commands["similarity.lane"].trigger()
    assert lane not in window.timeline.lanes


def test_more_like_this_ranks_the_collection_and_leads_to_each_mark(window, feature, files):
    ids = add_turns(window)
    [elsewhere] = window.marks.add([Annotation(str(files[1]), Span.from_seconds(0, 3), "S1", "Notes")])
    window.marks.select(ids[:1])
    press(window, "Ctrl+Shift+L")
    settle(window)
    ranked = [mark.id for mark in feature.alike.ranking.ranked]
    assert (set(ranked[:2]), len(ranked)) == ({ids[4], elsewhere}, 6)
    feature.alike.table.selectRow(ranked.index(elsewhere))
    settle(window)
    assert (window.view.name, window.marks.selected) == (str(files[1]), [elsewhere])
    window.marks.remove([elsewhere])
    assert feature.alike.ranking.mark(ranked.index(elsewhere)) is None


def test_the_axes_follow_the_time_format(window, canvas):
    before = canvas.grab().toImage()
    window.marks.set_clock_start(window.view.name, 9 * 3600 * SECOND)
    window.marks.set_time_format(TimeFormat.CLOCK)
    assert canvas.matrix.row_axis.labels(5, 6, 1, canvas.write_time) == [(5, "09:00:05")]
    assert canvas.grab().toImage() != before


def test_a_narrow_panel_shows_the_matrix_or_its_settings(window, feature, canvas):
    panel = feature.panel
    assert canvas.isVisible() and panel.controls.isVisible()
    panel.setFixedWidth(450)
    assert canvas.isVisible() and not panel.controls.isVisible()
    click_button(panel, "Settings")
    assert panel.controls.isVisible() and not canvas.isVisible()
