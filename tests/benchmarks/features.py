"""Every feature through the window and through the API, on a 10 s clip and on 10 h.

    python -m tests.benchmarks.features [first] [clip] [long]

Each column runs in a new process with an empty cache, so it pays for its imports. `first` is the clip with no
compiled kernels, as after installing. `commands` does the same for the command line.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import soundfile

import earmark
from tests.benchmarks.commands import long_recording, query_file, short_clip, training_folder
from tests.benchmarks.harness import EARMARK, empty_cache, report, seconds_for, use_private_home
from tests.support import ROOT

SIZES = ("first", "clip", "long")


def by_api(size, recording, model, out):
    def timed(what, function, *arguments, **options):
        start = time.perf_counter()
        result = getattr(earmark, function)(*arguments, **options)
        report(f"API, {size}: {what}", time.perf_counter() - start, "s")
        return result

    timed("open", "open_recording", recording)
    hits = timed("find", "find", recording, query_file())
    timed("discover", "discover", recording)
    turns = timed("speakers", "segment", recording)
    timed("compare turns", "evaluate", turns, turns)
    timed("matrix", "similarity", recording)
    timed("more like this", "more_like", turns[0], [*turns, *hits])
    timed("detect sounds", "classify", recording, model, detect=True)
    timed("export", "write_marks", [*hits, *turns], out / "marks.csv")


def by_window(size, recording, model, out):
    from PySide6.QtWidgets import QApplication, QFileDialog

    from earmark.gui.exchange.export_dialog import ExportDialog
    from earmark.gui.launch import prepare_interpreter
    from tests.benchmarks.gui_harness import freezes, new_window
    from tests.gui.gestures import open_file, settle

    use_private_home(out / size)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    _application, _collector = QApplication([]), prepare_interpreter()
    QFileDialog.getSaveFileName = lambda *_: (str(out / f"{size}.csv"), "")
    with new_window() as window:

        def timed(what, *steps):
            def run():
                for step in steps:
                    window.commands.refresh()
                    assert callable(step) or window.commands[step].isEnabled(), step
                    step() if callable(step) else window.commands[step].trigger()
                    settle(window)

            with freezes(f"in the window, {size}: {what}"):
                report(f"Window, {size}: {what}", seconds_for(run, 1), "s")
            errors = [banner.text for banner in window.messages.banners if banner.level == "error"]
            assert not errors, errors

        window.settings.setValue("speakers/detector", "download")
        timed("open", lambda: window.opener.open_paths([recording]))
        jingle = earmark.Jingle("query", *soundfile.read(query_file(), dtype="float32"))
        timed("find", lambda: window.search.find_jingles([jingle]))
        timed("discover", "repeats.discover")
        timed("speakers", "speakers.find")
        timed("compare turns", "speakers.keep_run", "speakers.compare")
        timed("matrix", "similarity.matrix")
        window.marks.select([window.marks.marks(window.view.name, "Speakers")[0].id])
        timed("more like this", "similarity.alike")
        open_file(window, model)
        timed("detect sounds", "sounds.detect")
        timed("export", lambda: ExportDialog(window, "csv").go.click())


def main(*sizes):
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        model = out / "sounds.model"
        subprocess.run([*EARMARK, "train", training_folder(), "-o", model], check=True, capture_output=True)
        for size in sizes or SIZES:
            recording = long_recording(10) if size == "long" else short_clip(out)
            for way in ("by_api", "by_window"):
                with empty_cache() as cache:
                    compiled = {"NUMBA_CACHE_DIR": str(cache / "compiled")} if size == "first" else {}
                    command = [sys.executable, "-m", __spec__.name, way, size, recording, model, out]
                    subprocess.run(command, check=True, cwd=ROOT, env=os.environ | compiled)


if __name__ == "__main__":
    if way := {"by_api": by_api, "by_window": by_window}.get("".join(sys.argv[1:2])):
        way(sys.argv[2], *map(Path, sys.argv[3:]))
    else:
        main(*sys.argv[1:])
