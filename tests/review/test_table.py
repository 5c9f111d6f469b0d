import random
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from earmark.gui.store.marks import MarkStore
from earmark.gui.table.accept_above import AcceptAbove
from earmark.gui.table.listing import Listing
from earmark.gui.table.model import Detail
from earmark.gui.table.table import MarksTable
from earmark.model import Status, ticks
from earmark.model.timecode import TimeFormat
from tests.review.making import A, B, hit, many_hits, note


@pytest.fixture
def table(store, qtbot):
    store.add(
        [
            hit(10, label="Jingle 10", score=0.899, details={"speed": 1.02}),
            hit(20, label="jingle 9", score=0.5, details={"speed": "not verified"}),
            hit(5, label="<b>x</b>", score=0.7, recording=B),
            note(0, 1),
        ]
    )
    table = MarksTable(store, "Jingles", details=[Detail("speed", "Speed", "{:.3f}")])
    qtbot.addWidget(table)
    table.resize(700, 300)
    table.show()
    return table


def cells(table, key):
    model = table.model
    return [model.index(row, model.column_of(key)).data() for row in range(model.rowCount())]


def sort(table, key, order=Qt.SortOrder.AscendingOrder):
    table.view.sortByColumn(table.model.column_of(key), order)


def type_into(table, qtbot, row, key, text, meanwhile=None):
    index = table.model.index(row, table.model.column_of(key))
    table.view.edit(index)
    editor = table.view.indexWidget(index)
    assert isinstance(editor, QLineEdit)
    editor.setText(text)
    if meanwhile:
        meanwhile()
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: table.view.state() != table.view.State.EditingState)


def test_sorting(table):
    assert cells(table, "speed") == ["1.020", "not verified", ""]
    sort(table, "label")
    assert cells(table, "label") == ["<b>x</b>", "jingle 9", "Jingle 10"]
    assert "&lt;b&gt;" in table.model.index(0, 1).data(Qt.ItemDataRole.ToolTipRole)
    sort(table, "speed", Qt.SortOrder.DescendingOrder)
    assert cells(table, "speed") == ["not verified", "1.020", ""]


def test_filters_and_the_count_left(table, store):
    assert table.summary.text() == "3 of 3 left"
    table.filters.score.setText("0,9")
    assert cells(table, "score") == ["0.90"]
    table.filters.clear()
    table.filters.recording.choose(B)
    assert cells(table, "recording") == ["b"]
    table.filters.clear()
    table.set_label("jingle 9")
    assert cells(table, "start") == ["0:00:20.000"]
    table.filters.clear()
    store.set_status([store.marks(B)[0].id], Status.REJECTED)
    assert table.summary.text() == "2 of 3 left"
    table.filters.status.setCurrentText("Rejected")
    assert cells(table, "label") == ["<b>x</b>"]


def test_review_follows_the_sorted_and_filtered_order(table, store):
    played = []
    store.reveal_requested.connect(lambda mark, play: play and played.append(mark.score))
    sort(table, "score")
    table.filters.status.setCurrentText("To review")
    for button in ("Accept", "Reject", "Accept", "Accept"):
        table.buttons[button].click()
    assert played == [0.5, 0.7, 0.899]
    assert [mark.score for mark in store.marks(tier="Jingles", status=Status.ACCEPTED)] == [0.899, 0.7]
    assert cells(table, "score") == []


def test_accept_above_leaves_rejections_alone(table, store):
    store.set_status([store.marks(B)[0].id], Status.REJECTED)
    dialog = AcceptAbove(store, table.order(), table)
    dialog.score.setValue(0.6)
    dialog.accept()
    assert [mark.status.value for mark in store.marks(tier="Jingles")] == ["accepted", "proposed", "rejected"]


def test_cells_are_edited_in_the_chosen_time_format(table, store, qtbot):
    store.set_clock_start(A, ticks(8 * 3600))
    store.set_time_format(TimeFormat.CLOCK)
    type_into(table, qtbot, 0, "end", "08:00:15,5")
    assert cells(table, "length")[0] == "0:00:05.500"
    type_into(table, qtbot, 0, "end", "08:00:01")
    assert "before it starts" in store.failures[0]
    table.view.selectAll()
    type_into(table, qtbot, 0, "comment", "checked")
    assert cells(table, "comment") == ["checked"] * 3


def test_scores_are_shown_only_while_there_are_any(table, store):
    score, label = map(table.model.column_of, ("score", "label"))
    width = table.view.columnWidth(label)
    store.change([replace(mark, score=None) for mark in store.marks()], "Edit")
    assert table.view.isColumnHidden(score) and table.view.columnWidth(label) > width
    store.undo()
    assert not table.view.isColumnHidden(score) and table.view.columnWidth(label) == width


def test_an_editor_keeps_to_its_mark_while_results_arrive(table, store, qtbot):
    type_into(table, qtbot, 0, "label", "mine", meanwhile=lambda: store.add([hit(1)]))
    assert cells(table, "label")[:2] == ["ident", "mine"]


def test_an_editor_closes_with_its_project(table, store):
    table.view.edit(table.model.index(0, table.model.column_of("label")))
    other = MarkStore()
    other.add([hit(start) for start in range(5)])
    store.adopt(other.project)
    assert table.view.state() != table.view.State.EditingState


def test_the_selected_row_follows_its_mark(table, store):
    table.view.selectRow(1)
    store.add([hit(1)])
    assert store.current.label == "jingle 9"
    assert [index.row() for index in table.view.selectionModel().selectedRows()] == [2]


@pytest.mark.parametrize(
    "key", ["", "label", "start", "length", "score", "status", "recording", "comment", "speed"]
)
def test_keeping_a_listing_in_order_equals_sorting_it_anew(store, key):
    chance, kept, fresh = random.Random(key), Listing(), Listing()
    store.add(many_hits(60, [A, B], seconds=30))
    for listing in (kept, fresh):
        listing.key, listing.descending, listing.filter = key, len(key) % 2, store.filter(min_score=0.2)
    kept.rebuild(store.contents)
    store.marks_changed.connect(lambda: kept.update(store.contents, store.touched))
    for _ in range(40):
        some, text = chance.sample(store.marks(), 3), f"Jingle {chance.randrange(30)}"
        fields = chance.choice(
            [{"label": text}, {"comment": text}, {"score": chance.random()}, {"span": some[0].span}]
        )
        store.change([replace(mark, status=chance.choice(list(Status)), **fields) for mark in some], "Edit")
        store.remove([some[0].id])
        store.add([replace(some[1], details={})])
        fresh.rebuild(store.contents)
        assert kept.ids.tolist() == fresh.ids.tolist()


def test_an_edit_repaints_the_rows_that_it_changes(table, store, qtbot, monkeypatch):
    qtbot.wait(20)
    painted, mark = set(), table.model.mark
    monkeypatch.setattr(table.model, "mark", lambda row: painted.add(mark(row).label) or mark(row))
    store.relabel([table.model.mark_id(1)], "Renamed")
    qtbot.waitUntil(lambda: "Renamed" in painted)
    sort(table, "label")
    qtbot.wait(20)
    painted.clear()
    store.relabel([table.model.mark_id(2)], "!")
    qtbot.waitUntil(lambda: painted == {"!", "<b>x</b>", "Jingle 10"})
