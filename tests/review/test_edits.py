from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.gui.store.marks import MarkStore
from earmark.model import Jingle, Span, Status, Tier, ticks
from earmark.storage.project import Project, Rule
from tests.review.making import A, B, hit, note, places, rows


def find(store, hits, labels=("ident",), **options):
    assert store.propose(hits, tier="Jingles", recordings=[A], labels=labels, **options)


def turns(store, *spans):
    assert store.propose([hit(*span, tier="Speakers") for span in spans], tier="Speakers", recordings=[A])


def test_a_run_replaces_only_its_own_proposals(store):
    store.add([hit(1), hit(10, label="sting"), hit(1, recording=B), note(30, 31, "mine", tier="Jingles")])
    find(store, [hit(20)])
    assert places(store.marks(A)) == [(10, 12, "sting"), (20, 22, "ident"), (30, 31, "mine")]
    assert store.count(B) == 1


def test_no_run_undoes_a_decision_or_an_edit(store):
    results = [hit(start) for start in range(0, 70, 10)]
    find(store, results)
    accepted, rejected, moved, renamed, noted, deleted, _ = store.marks()
    store.set_status([accepted.id], Status.ACCEPTED)
    store.set_status([rejected.id], Status.REJECTED)
    store.change([replace(moved, span=Span.from_seconds(25, 26)), replace(noted, comment="check")], "Edit")
    store.relabel([renamed.id], "sting")
    store.remove([deleted.id])
    before = store.marks()
    find(store, [replace(each, span=each.span.shift(ticks(0.05)), score=0.7) for each in results])
    assert store.marks()[:-1] == before[:-1]
    assert store.marks()[-1].score == 0.7
    find(store, [])
    assert store.marks() == before[:-1]


def test_a_rejected_hit_blocks_neither_another_jingle_nor_the_next_airing(store):
    store.add([hit(10, status=Status.REJECTED)])
    find(store, [hit(10), hit(10, label="sting"), hit(11.9)], labels=["ident", "sting"])
    assert places(store.marks(status=Status.PROPOSED)) == [(10, 12, "sting"), (11.9, 13.9, "ident")]


def test_a_rejection_outlasts_new_names(store):
    store.add([hit(10, status=Status.REJECTED)])
    store.put_jingles([Jingle("ident", np.ones(4, np.float32), 8000)])
    store.rename_jingle("ident", "news")
    store.change_tier("Jingles", Tier("Idents"))
    find(store, [hit(10, label="news")], labels=["news"])
    assert store.count(status=Status.PROPOSED) == 0


def test_a_rejected_repeat_stays_away_under_another_family_name(store):
    store.add([hit(10, label="Repeat 1", status=Status.REJECTED)])
    find(store, [hit(10, label="Repeat 2"), hit(0, 60, "Repeat 3")], labels=None, rule=Rule.PLACE)
    assert places(store.marks(status=Status.PROPOSED)) == [(0, 60, "Repeat 3")]


def test_turns_are_cut_around_decisions(store):
    turns(store, (0, 10, "A"), (10, 20, "B"), (20, 30, "A"))
    _, second, third = store.marks()
    store.set_status([second.id], Status.ACCEPTED)
    store.set_status([third.id], Status.REJECTED)
    turns(store, (0, 25, "A"), (25, 40, "C"))
    assert places(store.marks(status=Status.PROPOSED)) == [(0, 10, "A"), (25, 40, "C")]


def test_deleted_results_return_when_allowed_or_after_a_fresh_start(store, qtbot):
    results = [hit(0), hit(10), hit(20)]
    find(store, results)
    store.remove([store.marks()[0].id])
    with qtbot.waitSignal(store.results_withheld):
        find(store, results)
    assert store.count() == 2
    store.forget_deleted()
    find(store, results)
    assert store.count() == 3
    store.remove([mark.id for mark in store.marks()])
    find(store, results)
    assert store.count() == 3


def test_a_run_in_parts_is_one_step_and_keeps_the_selection(store):
    run = object()
    find(store, [hit(0)], run=run)
    store.select([store.marks()[0].id])
    find(store, [hit(0, score=0.8), hit(10)], run=run)
    assert store.current.score == 0.8
    store.undo()
    assert (store.count(), store.undo_text, store.selected) == (0, "", [])


def test_split_and_merge(store):
    ids = store.add([note(0, 10, "talk"), note(12, 13, "cough"), note(5, 5, "point", tier="Points")])
    store.split(ids, ticks(4))
    assert places(store.marks(tier="Notes")) == [(0, 4, "talk"), (4, 10, "talk"), (12, 13, "cough")]
    store.merge([mark.id for mark in store.marks()])
    assert places(store.marks()) == [(0, 13, "talk"), (5, 5, "point")]


@pytest.mark.parametrize(
    "edit",
    [
        lambda store, ids: store.remove(ids),
        lambda store, ids: store.relabel(ids, "x"),
        lambda store, ids: store.set_status(ids, Status.REJECTED),
        lambda store, ids: store.split(ids, ticks(1)),
        lambda store, ids: store.add([note(0, 1, tier="New"), hit(50)]),
        lambda store, ids: store.propose([hit(50, recording=B)], tier="Jingles", recordings=[A]),
        lambda store, ids: store.remove_tier("Jingles"),
        lambda store, ids: store.remove_recordings([A]),
    ],
)
def test_a_locked_tier_refuses_the_whole_edit(store, edit):
    ids = store.add([hit(0), note(0, 2)])
    store.change_tier("Jingles", Tier("Jingles", locked=True))
    before = rows(store.project)
    assert not edit(store, ids)
    assert rows(store.project) == before
    assert store.failures == ["The tier “Jingles” is locked."]


def test_the_floor_hides_only_untouched_proposals(store):
    store.add([hit(0, score=0.2), hit(10, score=0.2, status=Status.ACCEPTED), hit(20)])
    store.select([mark.id for mark in store.marks()])
    store.set_floor("Jingles", 0.5)
    assert [mark.start for mark in store.selected_marks()] == [10, 20]
    assert (store.counts(), store.count(shown=False)) == ({A: 2}, 3)


def test_labels_keep_distinct_colours_through_a_rename(store):
    ids = store.add([note(number, number + 1, f"Speaker {number}", tier="Speakers") for number in (2, 10, 1)])
    colours = [store.colour("Speakers", label) for label in store.labels()]
    assert store.labels() == ["Speaker 1", "Speaker 2", "Speaker 10"]
    assert len(set(colours)) == 3
    store.relabel([ids[0]], "Host")
    assert [store.colour("Speakers", label) for label in ("Speaker 1", "Host", "Speaker 10")] == colours


EDITS = [
    lambda store, ids, n, text: store.add([note(n, n + n % 3, text, tier=text[:1], recording=(A, B)[n % 2])]),
    lambda store, ids, n, text: store.propose([hit(n), hit(n + 5)], tier="Jingles", recordings=[A]),
    lambda store, ids, n, text: store.propose([hit(n, 30, text)], tier="Speakers", recordings=[A]),
    lambda store, ids, n, text: store.set_status(ids[n % 2 :: 2], list(Status)[n % 3]),
    lambda store, ids, n, text: store.relabel(ids[: n % 4], text),
    lambda store, ids, n, text: store.remove(ids[: n % 4]),
    lambda store, ids, n, text: store.split(ids, ticks(n + 0.5)),
    lambda store, ids, n, text: store.merge(ids[: n % 5]),
    lambda store, ids, n, text: store.change_tier("Jingles", Tier(text, locked=n % 2)),
    lambda store, ids, n, text: store.move_tier("Jingles", n % 3),
    lambda store, ids, n, text: store.remove_tier("Speakers"),
    lambda store, ids, n, text: store.remove_recordings([B]),
    lambda store, ids, n, text: store.relink({A: B}),
    lambda store, ids, n, text: store.put_jingles([Jingle(text, np.arange(n, dtype=np.float32), 8000)]),
    lambda store, ids, n, text: store.keep("voice", text, bytes(n)),
    lambda store, ids, n, text: store.undo(),
    lambda store, ids, n, text: store.redo(),
]


@settings(max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from(EDITS), st.integers(0, 20), st.text(max_size=3)), min_size=10, max_size=30
    )
)
def test_any_edits_are_saved_undone_and_redone(qapp, tmp_path_factory, steps):
    path = tmp_path_factory.mktemp("edits") / "p.earmark"
    store = MarkStore()
    store.adopt(Project(path, create=True))
    start = rows(store.project)
    for edit, number, text in steps:
        edit(store, [mark.id for mark in store.marks()], number, text)
    end, marks, count = rows(store.project), store.marks(), len(store.project.history.done)
    for reverse, expected in ((store.undo, start), (store.redo, end)):
        for _ in range(count):
            reverse()
        with Project(path) as saved:
            assert rows(saved) == rows(store.project) == expected
    assert store.marks() == marks
    store.close()
