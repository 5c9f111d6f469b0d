"""A job in the terminal: progress, messages and errors, all on standard error."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NoReturn

import typer

from earmark.model import Cancelled, EarmarkError, Job, UsageError
from earmark.model.wording import counted

if TYPE_CHECKING:
    from rich.progress import Progress

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130


def printable(text: str) -> str:
    """Labels and file names cannot steer the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)


class _Bar:
    """Shown only on a terminal, and taken down before anything else is printed."""

    def __init__(self) -> None:
        self._progress: Progress | None = None
        self._lock = threading.Lock()

    def show(self, fraction: float, doing: str) -> None:
        if not sys.stderr.isatty():
            return
        with self._lock:
            self._progress = self._progress or self._start()
            task = self._progress.task_ids[0]
            self._progress.update(task, completed=fraction, description=printable(doing)[:40].ljust(40))

    def hide(self) -> None:
        with self._lock:
            if self._progress:
                self._progress.stop()
            self._progress = None

    @staticmethod
    def _start() -> "Progress":
        from rich import console, progress

        shown = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("left"),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        shown.add_task("", total=1)
        shown.start()
        return shown


bar = _Bar()


def say(message: object) -> None:
    """A line on standard error."""
    bar.hide()
    typer.echo("\n".join(map(printable, str(message).splitlines())), err=True)


def fail(message: object, status: int = FAILED) -> NoReturn:
    say(f"earmark: {message}")
    raise typer.Exit(status)


@contextmanager
def _cancel_on_interrupt(job: Job) -> Iterator[None]:
    """The first Ctrl+C stops every thread at its next check. A second does not wait."""

    def interrupt(*_: object) -> None:
        if job.cancelled.is_set():
            os._exit(INTERRUPTED)
        job.cancel()

    before = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@contextmanager
def terminal_job() -> Iterator[Job]:
    """Runs the block as a command: errors become messages, and skipped files are listed at the end."""
    skipped: list[EarmarkError] = []
    job = Job(on_progress=bar.show, on_notice=say, on_skip=skipped.append)
    try:
        with _cancel_on_interrupt(job):
            yield job
    except Cancelled:
        fail("Stopped. Run the same command again to go on from here.", INTERRUPTED)
    except EarmarkError as error:
        fail(error, WRONG_USAGE if isinstance(error, UsageError) else FAILED)
    except BrokenPipeError:
        raise  # Typer ends quietly when a reader such as `head` has had enough.
    except OSError as error:
        fail(error)
    finally:
        bar.hide()
        if skipped:
            say(f"Left out {counted(len(skipped), 'file')}:")
            say("\n".join(f"  {error}" for error in skipped))
    if skipped:
        raise typer.Exit(FAILED)
