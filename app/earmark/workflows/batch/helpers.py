"""Helper processes, for work that holds the GIL and so gains nothing from threads.

They only ever save time: whatever one cannot do, its caller does itself. Unlike `multiprocessing`'s, they
do not import the caller's script, can be killed one by one, and are used only once they have started.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import earmark
from earmark.analysis.threads import CORES
from earmark.audio import cache
from earmark.model import Job

Result = TypeVar("Result")

# Each takes about 60 MB.
MOST = min(CORES, 8) if CORES > 1 else 0

_lock = threading.Lock()
# Each with the thread that waits for it to start.
_hired: dict["_Helper", threading.Thread] = {}
_idle: list["_Helper"] = []
_can_start = True


class _Helper:
    def __init__(self) -> None:
        places = filter(None, [str(Path(earmark.__file__).parents[1]), os.environ.get("PYTHONPATH")])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "earmark.workflows.batch.helper_main"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(places), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl+C is for the parent.
        )
        self._holds: object = None

    def receive(self) -> Any:
        assert self._process.stdout
        return pickle.load(self._process.stdout)

    def run(self, task: "Task[Result]", arguments: tuple, job: Job) -> Result:
        assert self._process.stdin
        work, self._holds = None if self._holds is task.identity else task.pickled, task.identity
        pickle.dump((str(cache.root().absolute()), work, arguments), self._process.stdin)
        self._process.stdin.flush()
        while True:
            done, value = self.receive()
            if done:
                if value is None:
                    self._holds = None
                return value
            job.progress(*value)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def dismiss(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


class Task(Generic[Result]):
    """A picklable `work(*arguments, job)`, which travels to each helper once."""

    def __init__(self, work: Callable[..., Result]) -> None:
        self.identity = object()
        self._work = work

    @cached_property
    def pickled(self) -> bytes:
        return pickle.dumps(self._work, pickle.HIGHEST_PROTOCOL)

    def run(self, *arguments: object, job: Job) -> Result | None:
        """None if no helper is free, if it failed, or if it has dropped the work after a long wait."""
        with _lock:
            if not _idle:
                return None
            helper = _idle.pop()
        finished = False
        try:
            result = helper.run(self, arguments, job)
            finished = True
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        finally:
            _take_back(helper, sound=finished)
        return result


def hire(cores: int = CORES, *, wait: bool = False) -> None:
    """Start as many as are lacking for these cores, and perhaps wait until they have started."""
    with _lock, suppress(OSError):
        for helper in [helper for helper in _idle if not helper.alive]:
            helper.dismiss()
            _idle.remove(helper)
            del _hired[helper]
        while _can_start and len(_hired) < min(cores, MOST):
            helper = _Helper()
            _hired[helper] = threading.Thread(target=_await, args=[helper], name="earmark hire", daemon=True)
            _hired[helper].start()
    for starting in list(_hired.values()) if wait else ():
        starting.join()


def _await(helper: _Helper) -> None:
    global _can_start
    try:
        helper.receive()
    except (OSError, EOFError, pickle.UnpicklingError):
        _can_start = False
    _take_back(helper, sound=_can_start)


def _take_back(helper: _Helper, *, sound: bool) -> None:
    if not sound:
        helper.dismiss()
    with _lock:
        if sound:
            _idle.append(helper)
        else:
            del _hired[helper]


@atexit.register
def _dismiss_idle() -> None:
    with _lock:
        for helper in _idle:
            helper.dismiss()


def _forget() -> None:
    """A forked process must not talk to its parent's helpers."""
    global _lock
    _lock = threading.Lock()
    _idle.clear()
    _hired.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)
