"""The one worker class, and the rule that the newest request wins."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from earmark.analysis import memory
from earmark.model import Cancelled, EarmarkError, Job

# Results that arrive in a flood are handed over in slices, so that the window draws between them.
_SLICE_SECONDS = 0.015


@dataclass(frozen=True)
class Request:
    key: str
    title: str
    work: Callable[[Job], Any]
    on_done: Callable[[Any], object] | None
    on_partial: Callable[[Any], object] | None
    on_failed: Callable[[Exception], object] | None
    on_ended: Callable[[], object] | None
    quiet: bool
    tied: bool
    background: bool


class Worker(QThread):
    """Runs one request. What it has to say waits in `mail` for the GUI thread."""

    posted = Signal()

    def __init__(self, request: Request) -> None:
        super().__init__()
        self.request = request
        self.began = time.monotonic()
        self.progress: tuple[float, str] = (0.0, "")
        self.mail: deque[tuple[str, Any]] = deque()
        self.skipped: list[EarmarkError] = []
        self.job = Job(
            on_progress=self._note_progress,
            on_partial=partial(self._post, "partial"),
            on_notice=partial(self._post, "notice"),
            on_skip=self.skipped.append,
        )

    def run(self) -> None:
        try:
            self._post("done", self.request.work(self.job))
        except Cancelled:
            self._post("cancelled", None)
        except Exception as error:
            self._post("failed", error)

    def release(self) -> None:
        """Its job refers back to it, which would keep all that the request holds until a collection."""
        self.wait()
        self.mail.clear()
        self.job = Job()
        self.deleteLater()

    def _note_progress(self, fraction: float, doing: str) -> None:
        self.progress = (fraction, doing)

    def _post(self, kind: str, value: object) -> None:
        self.mail.append((kind, value))
        self.posted.emit()


class Jobs(QObject):
    """Starts workers and calls their callbacks on the GUI thread. A cancelled job is never heard again."""

    changed = Signal()
    noticed = Signal(str)
    skipped = Signal(object)
    failed = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._current: dict[str, Worker] = {}
        # Dropping a running QThread aborts the process, so each is kept until it has finished.
        self._alive: set[Worker] = set()
        self._closed = False
        self._pump = QTimer(self, singleShot=True, interval=0)
        self._pump.timeout.connect(self._deliver)
        self._lull = QTimer(self, singleShot=True, interval=1000 * memory.LULL_SECONDS)
        self._lull.timeout.connect(self._tidy)

    @property
    def idle(self) -> bool:
        return not self._current

    @property
    def shown(self) -> list[Worker]:
        """The jobs that the user is told about, the most pressing last."""
        shown = (worker for worker in self._current.values() if not worker.request.quiet)
        return sorted(shown, key=lambda worker: not worker.request.background)

    def running(self, key: str) -> bool:
        return key in self._current

    def start(
        self,
        key: str,
        title: str,
        work: Callable[[Job], Any],
        *,
        on_done: Callable[[Any], object] | None = None,
        on_partial: Callable[[Any], object] | None = None,
        on_failed: Callable[[Exception], object] | None = None,
        on_ended: Callable[[], object] | None = None,
        quiet: bool = False,
        tied: bool = False,
        background: bool = False,
    ) -> None:
        """Run `work` in a thread, in place of any job with the same key.

        `on_ended` follows success, failure and cancellation, but not replacement. A `quiet` job stays out
        of the status bar, and a `tied` one is cancelled when another recording opens. A `background` one
        is shown only while no other is.
        """
        if self._closed:
            return
        if older := self._current.pop(key, None):
            older.job.cancel()
        worker = Worker(
            Request(key, title, work, on_done, on_partial, on_failed, on_ended, quiet, tied, background)
        )
        worker.posted.connect(self._wake)
        worker.finished.connect(self._wake)
        self._current[key] = worker
        self._alive.add(worker)
        worker.start()
        self.changed.emit()

    def cancel(self, key: str) -> None:
        if worker := self._current.pop(key, None):
            worker.job.cancel()
            self._end(worker)

    def cancel_all(self) -> None:
        for key in list(self._current):
            self.cancel(key)

    def cancel_tied(self) -> None:
        for key in [key for key, worker in self._current.items() if worker.request.tied]:
            self.cancel(key)

    def close(self) -> None:
        """Cancel everything, start nothing more, and wait for the threads."""
        self._closed = True
        self.cancel_all()
        for worker in self._alive:
            worker.wait()
        self._release_finished()

    def _wake(self) -> None:
        if not self._pump.isActive():
            self._pump.start()

    def _deliver(self) -> None:
        deadline = time.monotonic() + _SLICE_SECONDS
        try:
            for key, worker in list(self._current.items()):
                while worker.mail and self._current.get(key) is worker:
                    self._handle(worker, *worker.mail.popleft())
                    if time.monotonic() > deadline:
                        break
        finally:
            self._release_finished()
            if any(worker.mail for worker in self._current.values()):
                self._wake()

    def _handle(self, worker: Worker, kind: str, value: Any) -> None:
        request = worker.request
        if kind == "notice":
            self.noticed.emit(value)
        elif kind == "partial":
            if request.on_partial:
                request.on_partial(value)
        else:
            del self._current[request.key]
            try:
                if kind == "done" and request.on_done:
                    request.on_done(value)
                elif kind == "failed":
                    (request.on_failed or self.failed.emit)(value)
            finally:
                self._end(worker)

    def _end(self, worker: Worker) -> None:
        if worker.skipped:
            self.skipped.emit(list(worker.skipped))
        self._wake()
        if worker.request.on_ended:
            worker.request.on_ended()
        self.changed.emit()

    def _release_finished(self) -> None:
        for worker in [worker for worker in self._alive if worker.isFinished()]:
            if self._current.get(worker.request.key) is not worker:
                worker.release()
                self._alive.remove(worker)
                if not worker.request.quiet:
                    self._lull.start()

    def _tidy(self) -> None:
        if self.idle:
            self.start("tidy", "Freeing memory", lambda _: memory.give_back(), quiet=True)
        else:
            self._lull.start()
