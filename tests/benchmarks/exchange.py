"""Import and export of 100,000 marks: python -m tests.benchmarks.exchange [--cpu]

With --cpu the figures are processor time, which says more on a busy machine.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication, QFileDialog

from earmark.gui.exchange.export_dialog import ExportDialog
from earmark.gui.launch import prepare_interpreter
from earmark.model import Job, Status
from earmark.storage.labels.formats import FORMATS
from earmark.workflows.exchange.export import write_marks
from earmark.workflows.exchange.reading import read_marks
from tests import support
from tests.benchmarks.gui_harness import longest_freeze, private_window
from tests.benchmarks.harness import EARMARK, empty_cache, report
from tests.gui.gestures import open_file, pause, settle
from tests.review.making import many_hits

COUNT = 100_000
NAMES = ("csv", "json", "audacity", "textgrid", "eaf", "rttm", "raven", "vtt", "srt", "wav")


def processor_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


clock = processor_time if "--cpu" in sys.argv else time.perf_counter


def timed(what, work, *arguments, at_most=2, **options):
    start = clock()
    result = work(*arguments, **options)
    report(what, clock() - start, "s", at_most=at_most)
    return result


def export_in(window, name, path):
    QFileDialog.getSaveFileName = lambda *_: (str(path), "")
    dialog = ExportDialog(window, name)
    pause(0.01)
    dialog.go.click()
    settle(window)
    assert window.messages.history[-1].startswith(f"Wrote {COUNT:,} marks"), window.messages.history[-1]


def import_in(window, path):
    QFileDialog.getOpenFileNames = lambda *_: ([str(path)], "")
    window.commands["exchange.import"].trigger()
    settle(window)
    assert window.marks.count() == COUNT


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as name, empty_cache():
        folder = Path(name)
        recording = support.write(folder / "a.wav", np.zeros(8000 * 600), 8000)
        marks = many_hits(COUNT, [str(recording)], seconds=36_000)
        marks = [replace(mark, status=Status.PROPOSED) for mark in marks]
        paths = {name: folder / f"{name}{FORMATS[name].suffixes[0]}" for name in NAMES}
        for name, path in paths.items():
            timed(f"{name}: write_marks", write_marks, marks, path, job=Job(on_notice=str))
            assert len(timed(f"{name}: read_marks", read_marks, path)) == COUNT
        del marks
        project = folder / "a.earmark"
        for what, source, out in (("import", paths["csv"], project), ("export", project, folder / "b.csv")):
            command = [*EARMARK, "convert", source, "-o", out]
            timed(
                f"csv: {what} with earmark convert, whole process",
                subprocess.run,
                command,
                check=True,
                capture_output=True,
            )

        _application, _collector = QApplication([]), prepare_interpreter()
        with private_window(folder) as window:
            open_file(window, project)
            freezes = []
            for name, path in paths.items():
                with longest_freeze(freezes):
                    timed(
                        f"{name}: export in the window", export_in, window, name, folder / f"out-{path.name}"
                    )
            report("Longest freeze while exporting", max(freezes), "ms", at_most=100)
            freezes = []
            for name, path in paths.items():
                window.commands["project.new"].trigger()
                open_file(window, path if name == "wav" else recording)
                with longest_freeze(freezes):
                    timed(f"{name}: import in the window, until saved and drawn", import_in, window, path)
            report("Longest freeze while importing", max(freezes), "ms", at_most=100)


if __name__ == "__main__":
    main()
