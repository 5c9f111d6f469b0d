"""A seeded random walk over the whole window: python -m tests.benchmarks.walk [ACTIONS [SEED]]"""

import os
import statistics
import sys
import tempfile
import time
import traceback
from importlib import import_module
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from earmark.analysis.memory import LULL_SECONDS, give_back
from earmark.gui.errors import reporting_to
from earmark.gui.launch import prepare_interpreter
from earmark.gui.playback import devices
from tests.benchmarks.gui_harness import private_window
from tests.benchmarks.harness import empty_cache, own_memory, report
from tests.gui.gestures import open_file
from tests.gui.random_walk import Walker

ROUND = 1000
# Loaded by the first command that needs them, which would look like growth.
LIBRARIES = ("hmmlearn.hmm", "matplotlib.figure", "numba", "sklearn.decomposition")


def own_threads():
    """Qt's pool is left out: its threads end after 30 s without work, and so come and go."""
    names = (path.read_text(encoding="utf-8") for path in Path("/proc/self/task").glob("*/comm"))
    return sum("pooled" not in name for name in names)


def main(actions=10_000, seed=1):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application, collector = QApplication([]), prepare_interpreter()
    for library in LIBRARIES:
        import_module(library)
    errors, unrestored, rounds = [], 0, []
    with (
        tempfile.TemporaryDirectory() as name,
        empty_cache(),
        pytest.MonkeyPatch.context() as patch,
        private_window(Path(name)) as window,
    ):
        walker = Walker(window, Path(name), seed, patch)

        def note(error):
            errors.append(repr(error))
            print("After:", ", ".join(list(walker.trail)[-8:]), file=sys.stderr)
            traceback.print_exception(error)

        patch.setattr("earmark.gui.messages.log.error", lambda *_, exc_info: note(exc_info))
        with reporting_to(window.messages.report):
            for _ in range(actions // ROUND):
                walker.walk(ROUND)
                try:
                    walker.undo_everything()
                except AssertionError:
                    unrestored += 1
                    traceback.print_exc()
                # The stand-in for the sound card keeps all that it is given.
                devices._load().streams.clear()
                objects = walker.census()
                # The walk opens what it has cut, so each round would have more to work on than the last.
                for clip in walker.output.rglob("*.wav"):
                    if clip.name != "talk.wav":
                        clip.unlink()
                # As the window does in any lull, and the helpers after this long.
                give_back()
                time.sleep(LULL_SECONDS + 0.5)
                rounds.append((own_memory(), own_threads(), objects))
                print(
                    f"{rounds[-1][0]:.0f} MB, {rounds[-1][1]} threads, {objects.total()} Qt objects",
                    flush=True,
                )
                open_file(window, walker.archive)
        missed = [action.id for action in window.commands if not walker.tally.get(("command", action.id))]
    collector.timer.stop()
    application.quit()
    # The first half builds the panels and fills the caches.
    memory, threads, objects = zip(*rounds, strict=True)
    half = len(rounds) // 2
    middle, last = slice(half - 2, half + 1), slice(-3, None)
    growth = statistics.median(memory[last]) / statistics.median(memory[middle]) - 1
    print("Commands never chosen:", ", ".join(missed))
    print("More at the end than half-way:", dict(objects[-1] - objects[half - 1]))
    report(f"{actions:,} actions of {len(walker.tally)} kinds: exceptions", len(errors), at_most=0)
    report("Rounds in which undoing everything did not restore the start", unrestored, at_most=0)
    report("Threads: growth over the second half", max(threads[last]) - max(threads[middle]), at_most=0)
    report("Memory: growth over the second half", 100 * growth, "%", at_most=2)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
