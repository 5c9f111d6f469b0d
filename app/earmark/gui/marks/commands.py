"""The menu entries and keys for reviewing and editing marks."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from earmark.gui.actions import Action
from earmark.gui.marks.editing import Editing
from earmark.gui.marks.navigation import Navigation
from earmark.gui.marks.tiers import show_manager
from earmark.model import Status

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

CONTEXT_MENU = (
    *("marks.play", "marks.accept", "marks.reject", "marks.reopen", ""),
    *("marks.relabel", "marks.comment", "marks.to_tier", "marks.select_time", ""),
    *("marks.split", "marks.merge", "marks.delete"),
)

# Each row: id, text, keys, icon, tooltip, what it runs, and when it may.
_Row = tuple[str, str, tuple[str, ...], str, str, Callable[[], object], Callable[[], object] | None]


def actions(window: "MainWindow", navigation: Navigation, editing: Editing) -> Iterator[Action]:
    groups = {
        ("Edit", "undo"): _history(window, navigation),
        ("Marks", "review"): _review(window, navigation),
        ("Marks", "edit"): _edit(window, editing),
        ("Marks/Nudge", "edit"): _nudges(window, editing),
        ("Marks/Give to Lane", "edit"): _lanes(window, editing),
        ("Marks", "select"): _select(window, editing),
        ("Marks", "tiers"): _tiers(window),
    }
    for (menu, group), rows in groups.items():
        for name, text, keys, icon, tip, run, enabled in rows:
            yield Action(
                id=f"marks.{name}",
                text=text,
                run=run,
                menu=menu,
                tip=tip,
                keys=keys,
                icon=icon and f"mdi6.{icon}",
                group=group,
                enabled=enabled,
            )


def _history(window: "MainWindow", navigation: Navigation) -> list[_Row]:
    store = window.marks
    return [
        ("undo", "&Undo", ("Ctrl+Z",), "undo", "Take back the last edit.",
         partial(navigation.reverse, store.undo), lambda: store.undo_text),
        ("redo", "&Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), "redo", "Make the undone edit again.",
         partial(navigation.reverse, store.redo), lambda: store.redo_text),
    ]  # fmt: skip


def _review(window: "MainWindow", navigation: Navigation) -> list[_Row]:
    store = window.marks
    any_marks, selected = (lambda: store.contents.marks), (lambda: store.selected)
    return [
        ("next", "&Next Mark", ("Tab",), "skip-next", "Play the next mark in context.",
         partial(navigation.step, 1), any_marks),
        ("previous", "&Previous Mark", ("Shift+Tab",), "skip-previous", "Play the previous mark in context.",
         partial(navigation.step, -1), any_marks),
        ("play", "Pla&y Mark", ("Return", "Enter"), "play", "Play the selected mark in context.",
         navigation.play, selected),
        ("accept", "&Accept", ("A",), "check", "Accept the selected marks, and play the next to review.",
         partial(navigation.decide, Status.ACCEPTED), any_marks),
        ("reject", "&Reject", ("R",), "close", "Reject the selected marks, and play the next to review.",
         partial(navigation.decide, Status.REJECTED), any_marks),
        ("reopen", "&Undecide", ("U",), "", "Put the selected marks back among those to review.",
         lambda: store.set_status(store.selected, Status.PROPOSED), selected),
        ("accept_above", "Accept A&bove a Score…", ("Shift+A",), "check-all",
         "Accept all listed marks that reach a score.", navigation.accept_above, any_marks),
    ]  # fmt: skip


def _edit(window: "MainWindow", editing: Editing) -> list[_Row]:
    store, view = window.marks, window.view
    selected = lambda: store.selected  # noqa: E731
    return [
        ("label", "&Label Selection", ("Ctrl+B",), "tag-plus-outline",
         "Mark the selection, or a point at the playhead, and type its label.",
         editing.label_selection, lambda: view.name),
        ("relabel", "R&elabel…", ("F2",), "rename-box", "Type a label for the selected marks.",
         editing.relabel, selected),
        ("comment", "&Comment…", ("N",), "comment-outline", "Type a note on the selected marks.",
         editing.comment, selected),
        ("to_tier", "Move to T&ier…", (), "", "Move the selected marks to another tier, or to a new one.",
         editing.move_to_tier, selected),
        ("fit", "&Fit Mark to Selection", ("Ctrl+Shift+B",), "", "Give the mark the selection's two ends.",
         editing.fit_to_selection, lambda: store.selected and view.selection),
        ("split", "&Split at Playhead", ("Shift+Return", "Shift+Enter"), "arrow-split-vertical",
         "Cut the marks in two at the playhead.", editing.split, lambda: view.name and store.contents.marks),
        ("merge", "&Merge", ("M",), "arrow-collapse-horizontal",
         "Join the selected marks, or join the one to the next.", editing.merge, selected),
        ("delete", "&Delete", ("Delete", "Backspace"), "delete-outline", "Delete the selected marks.",
         lambda: store.remove(store.selected), selected),
    ]  # fmt: skip


def _nudges(window: "MainWindow", editing: Editing) -> list[_Row]:
    parts = (("Start", "", 1, 0), ("End", "Shift+", 0, 1), ("Mark", "Alt+", 1, 1))
    return [
        (f"{part.lower()}_{way}", f"{part} {way.title()}", (f"{held}{key}",), "",
         f"Move the {part.lower()} {way} by 10 ms, or by a frame.",
         partial(editing.nudge, sign * start, sign * end), lambda: window.marks.selected)
        for part, held, start, end in parts
        for way, key, sign in (("earlier", "Left", -1), ("later", "Right", 1))
    ]  # fmt: skip


def _lanes(window: "MainWindow", editing: Editing) -> list[_Row]:
    return [
        (f"give_{number}", f"Lane &{number}", (str(number),), "",
         f"Give the selected marks to speaker, or label, number {number} of their tier.",
         partial(editing.give_to, number), lambda: window.marks.selected)
        for number in range(1, 10)
    ]  # fmt: skip


def _select(window: "MainWindow", editing: Editing) -> list[_Row]:
    store, view = window.marks, window.view
    return [
        ("select", "Select Mar&ks in Selection", ("Shift+M",), "",
         "Select the marks in the selection, or all in this recording.",
         editing.select_marks, lambda: view.name),
        ("select_time", "Select t&he Mark's Time", ("Shift+T",), "",
         "Make the selection cover the selected marks.", editing.select_time, lambda: store.selected),
    ]  # fmt: skip


def _tiers(window: "MainWindow") -> list[_Row]:
    store = window.marks
    return [
        ("tiers", "&Tiers…", (), "layers-outline", "Create, rename, recolour, reorder, hide and lock tiers.",
         partial(show_manager, store, window), None),
        ("forget_deleted", "Let Deleted Results Return", (), "",
         "Allow the next run to propose again what you deleted or moved.",
         store.forget_deleted, lambda: store.contents.dismissed),
    ]  # fmt: skip
