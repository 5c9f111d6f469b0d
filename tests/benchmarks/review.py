"""100,000 marks and 10,000 recordings, in the real window: python -m tests.benchmarks.review"""

import os
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from earmark.gui.launch import prepare_interpreter
from earmark.gui.project.files import ProjectFiles
from earmark.gui.table.table import MarksTable
from earmark.model import Span, Status
from earmark.workflows.project import add_results
from tests.benchmarks.gui_harness import longest_freeze, milliseconds, private_window
from tests.benchmarks.harness import empty_cache, report
from tests.gui.gestures import open_file, pause, press, settle, wait_until
from tests.review.making import many_hits

HOUR = 3600


def open_project(window, path):
    window.opener.open_paths([path])
    wait_until(lambda: window.marks.path == path)


def opening(window, path, title, at_most):
    times, freezes = [], []
    for _ in range(3):
        window.commands["project.new"].trigger()
        settle(window)
        with longest_freeze(freezes):
            times.append(milliseconds(lambda: open_project(window, path)))
            settle(window)
    report(f"{title}: open", statistics.median(times) / 1000, "s", at_most=at_most)
    report(f"{title}: longest freeze while opening", statistics.median(freezes), "ms", at_most=100)


def many_marks(window, folder, recording, count):
    """100,000 marks, in the open recording and `count - 1` others."""
    store, title = window.marks, f"100,000 marks in {count} recording{'s' * (count > 1)}"
    marks = many_hits(
        100_000, [recording, *(str(folder / f"{n}.wav") for n in range(1, count))], seconds=HOUR
    )
    if count == 1:
        # As in a transcript, no two labels are alike.
        marks = [replace(mark, label=f"Line {round(mark.score * 1e7)}") for mark in marks]
    add_results(marks, path := folder / f"{count}.earmark")
    window.commands["panel.Marks"].trigger()
    opening(window, path, title, at_most=1)
    (table,) = [table for table in window.findChildren(MarksTable) if table.isVisible()]
    sorts = [
        milliseconds(lambda column=column: table.view.sortByColumn(column, Qt.SortOrder.DescendingOrder))
        for column in reversed(range(table.model.columnCount()))
    ]
    report(f"{title}: slowest sort", max(sorts), "ms", at_most=200)
    table.view.sortByColumn(table.model.column_of("label"), Qt.SortOrder.AscendingOrder)
    filters = [
        lambda: table.filters.status.setCurrentText("To review"),
        lambda: table.filters.score.setText("0.1"),
        lambda: table.filters.recording.choose(recording),
        lambda: table.set_label(marks[0].label),
        table.filters.clear,
    ]
    report(f"{title}: slowest filter", max(map(milliseconds, filters)), "ms", at_most=200)
    edits = [
        lambda mark: store.set_status([mark.id], Status.REJECTED),
        lambda mark: store.relabel([mark.id], f"New {mark.id}"),
        lambda mark: store.change([replace(mark, span=mark.span.shift(99))], "Move"),
        lambda mark: store.add([mark]),
        lambda mark: store.remove([mark.id]),
    ]
    some = store.marks(recording, within=Span.from_seconds(0, 300))[:15]
    times = [[milliseconds(lambda edit=edit, mark=mark: edit(mark)) for mark in some] for edit in edits]
    report(
        f"{title}: edit (median of the slowest kind)", max(map(statistics.median, times)), "ms", at_most=30
    )
    report(f"{title}: undo", statistics.median(milliseconds(store.undo) for _ in range(75)), "ms", at_most=30)
    whole_project(window, title, some[0])


def whole_project(window, title, mark):
    """What concerns all the marks, or all their labels."""
    store, commands = window.marks, window.commands
    store.select([mark.id])
    steps = {
        "ask for a label": commands["marks.relabel"].trigger,
        "type it": lambda: press(window, "L", "Escape", "Escape"),
        "select all": lambda: store.select(store.contents.marks),
        "accept all": lambda: store.set_status(store.selected, Status.ACCEPTED),
        "undo that": store.undo,
        "delete all": commands["marks.delete"].trigger,
        "undo this": store.undo,
        "save as": lambda: window.findChild(ProjectFiles).save_as(
            store.path.with_stem(f"{store.path.stem}b")
        ),
    }
    for what, step in steps.items():
        with longest_freeze(freezes := []):
            QTimer.singleShot(10, step)
            pause(0.02)
            settle(window)
        report(f"{title}: longest freeze to {what}", freezes[0], "ms", at_most=100)


def panning(window, recording):
    window.commands["project.new"].trigger()
    open_file(window, recording)
    marks = many_hits(10_000, [recording], seconds=HOUR)
    window.marks.add(
        [*marks[:6000], *(replace(m, tier="Speakers", label=f"S{m.span.start % 4}") for m in marks[6000:])]
    )
    view, medians = window.view, []
    for seconds in (HOUR * 0.9, 600, 120, 30):
        view.show(Span.from_seconds(0, seconds))
        settle(window)
        medians.append(
            statistics.median(
                milliseconds(lambda: view.scroll(view.viewport.length / 400)) for _ in range(30)
            )
        )
    report("10,000 marks in five lanes: pan (median at the slowest zoom)", max(medians), "ms", at_most=16)


def many_recordings(window, folder, recording):
    names = [folder / "archive" / f"{number // 100}" / f"{number}.wav" for number in range(9_999)]
    for name in names:
        name.parent.mkdir(parents=True, exist_ok=True)
        name.write_text(name.name)
    add_results(many_hits(30_000, [recording, *map(str, names)]), folder / "archive" / "p.earmark")
    opening(window, folder / "archive" / "p.earmark", "10,000 recordings", at_most=2)
    window.commands["project.new"].trigger()
    moved = (folder / "archive").rename(folder / "moved")
    report(
        "10,000 recordings: open after a move",
        milliseconds(lambda: open_project(window, moved / "p.earmark")) / 1000,
        "s",
        at_most=2,
    )
    settle(window)


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application, collector = QApplication([]), prepare_interpreter()
    with tempfile.TemporaryDirectory() as name, empty_cache(), private_window(folder := Path(name)) as window:
        recording = str(folder / "hour.wav")
        soundfile.write(recording, np.random.default_rng(0).uniform(-0.1, 0.1, HOUR * 8000), 8000)
        panning(window, recording)
        for count in (100, 1):
            many_marks(window, folder, recording, count)
        many_recordings(window, folder, recording)
    collector.timer.stop()
    application.quit()


if __name__ == "__main__":
    main()
