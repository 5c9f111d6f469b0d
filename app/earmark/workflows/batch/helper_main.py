"""What a helper process does: one task after another, until its parent goes or long has none for it."""

import gc
import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from importlib import import_module

from earmark.analysis import memory, threads
from earmark.analysis.search.learned import learned
from earmark.model import Job

# The parent hears of progress this often, and only then can it give up on a cancelled task.
_REPORT_SECONDS = 0.05
_IDLE_SECONDS = 900


class _Server:
    def __init__(self) -> None:
        self._out, sys.stdout = sys.stdout.buffer, sys.stderr
        self._lock = threading.Lock()
        self._busy = threading.Event()
        self._progress = (0.0, "")
        self._work: Callable[..., object] | None = None

    def serve(self) -> None:
        """Any error ends the process. The parent then does the task itself, and meets the error there."""
        threading.Thread(target=self._report, daemon=True).start()
        self._send(True, None)
        while True:
            self._run(*pickle.load(sys.stdin.buffer))

    def _run(self, cache: str, pickled: bytes | None, arguments: tuple) -> None:
        """Without `pickled` the work is the same as before. The result is None if a lull has dropped that."""
        os.environ["EARMARK_CACHE"] = cache
        self._progress = (0.0, "")
        self._busy.set()
        self._work = work = pickle.loads(pickled) if pickled else self._work
        self._send(True, work and work(*arguments, Job(on_progress=self._note)))

    def _note(self, fraction: float, doing: str) -> None:
        self._progress = (fraction, doing)

    def _report(self) -> None:
        try:
            while self._await_task():
                time.sleep(_REPORT_SECONDS)
                self._send(False, self._progress)
        finally:
            os._exit(0)

    def _await_task(self) -> bool:
        if not self._busy.wait(memory.LULL_SECONDS):
            self._work = None
            gc.collect()
            memory.give_back()
        return self._busy.wait(_IDLE_SECONDS)

    def _send(self, done: bool, value: object) -> None:
        with self._lock:
            if done or self._busy.is_set():
                pickle.dump((done, value), self._out)
                self._out.flush()
            if done:
                self._busy.clear()


def main() -> None:
    threads.CORES = 1  # The other helpers have the other cores.
    # All that the first search would otherwise wait for.
    import_module("earmark.workflows.search.find")
    with threads.serial_blas():
        learned()
    gc.freeze()
    _Server().serve()


if __name__ == "__main__":
    main()
