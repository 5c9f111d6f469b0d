"""The line between a running workflow and whoever waits for it."""

import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from earmark.model.errors import Cancelled, EarmarkError, EarmarkWarning


def _ignore(*_: object) -> None:
    pass


def _warn(message: object) -> None:
    warnings.warn(str(message), EarmarkWarning, stacklevel=2)


@dataclass(frozen=True)
class Job:
    """Carries progress, partial results and notices out of a workflow, and cancellation into it.

    The callbacks may be called from any thread. `on_skip` gets the error of each file that a batch leaves
    out. By default that, like a notice, becomes an `EarmarkWarning`.
    """

    on_progress: Callable[[float, str], None] = _ignore
    on_partial: Callable[[Any], None] = _ignore
    on_notice: Callable[[str], None] = _warn
    on_skip: Callable[[EarmarkError], None] = _warn
    cancelled: threading.Event = field(default_factory=threading.Event)

    def cancel(self) -> None:
        self.cancelled.set()

    def check(self) -> None:
        """Raise `Cancelled` if the job was cancelled."""
        if self.cancelled.is_set():
            raise Cancelled

    def progress(self, fraction: float, doing: str = "") -> None:
        """Report how much is done, from 0 to 1, and stop here if cancelled."""
        self.check()
        self.on_progress(fraction, doing)

    def part(self, start: float, end: float) -> "Job":
        """A job for one stage, whose progress fills `start` to `end` of this one's."""
        return replace(
            self,
            on_progress=lambda fraction, doing: self.on_progress(start + fraction * (end - start), doing),
        )

    def without_partials(self) -> "Job":
        """A job for a stage whose partial results are not this job's."""
        return replace(self, on_partial=_ignore)

    def noting_skips(self, skipped: list[EarmarkError]) -> "Job":
        """A job that also adds the error of each file that it leaves out to `skipped`."""

        def note(error: EarmarkError) -> None:
            skipped.append(error)
            self.on_skip(error)

        return replace(self, on_skip=note)

    @property
    def wants_partials(self) -> bool:
        return self.on_partial is not _ignore
