"""What a helper process does: one task after another, until its parent goes or long has none for it."""

import gc
import os
import pickle
import sys
import threading
import time
from functools import lru_cache
from importlib import import_module

from earmark.analysis import memory, threads
from earmark.analysis.search.learned import learned
from earmark.model import Job

# The parent hears of progress this often, and only then can it give up on a cancelled task.
_REPORT_SECONDS = 0.05
_IDLE_SECONDS = 900
# Work builds tables as it goes, so it is kept from one task to the next, until a lull.
_unpickled = lru_cache(maxsize=1)(pickle.loads)


class _Server:
    def __init__(self) -> None:
        self._out, sys.stdout = sys.stdout.buffer, sys.stderr
        self._lock = threading.Lock()
        self._busy = threading.Event()
        self._progress = (0.0, "")
        self._pickled = b""

    def serve(self) -> None:
        """Any error ends the process. The parent then does the task itself, and meets the error there."""
        threading.Thread(target=self._report, daemon=True).start()
        self._send(True, None)
        while True:
            os.environ["EARMARK_CACHE"], pickled, arguments = pickle.load(sys.stdin.buffer)
            self._progress = (0.0, "")
            self._busy.set()
            self._pickled = pickled or self._pickled
            self._send(True, _unpickled(self._pickled)(*arguments, Job(on_progress=self._note)))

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
            _unpickled.cache_clear()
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
