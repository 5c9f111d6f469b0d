"""The default search: scan the index, then verify each candidate by ΔBIC and by its waveform."""

import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise

import numpy as np

from earmark.analysis.search.choosing import Verdict, settle_rivals
from earmark.analysis.search.clip import Clip
from earmark.analysis.search.placing import place
from earmark.analysis.search.scan import Scanner
from earmark.analysis.search.values import Hit, Placement, ReadSound, Searched
from earmark.analysis.search.verifier import Verifier
from earmark.analysis.threads import serial_blas, spread
from earmark.model import Job

_SCANNING_SHARE = 0.4

OpenSound = Callable[[], AbstractContextManager[ReadSound]]


class _Turn:
    """A lock that pickles. One thread verifies at a time, while the others scan.

    Verifying is many short NumPy calls, and two threads lose more in passing the GIL than they gain.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _Turn, ()


class VerifiedSearch:
    """Searches any number of recordings for all of the clips in one pass. Safe to share between threads."""

    def __init__(self, clips: Sequence[Clip]) -> None:
        self.verifiers = spread(Verifier, clips)
        anchors = spread(lambda verifier: verifier.query.anchors, self.verifiers)
        self._turn = _Turn()
        self._bounds = np.cumsum([0, *map(len, anchors)])
        self._scanner = Scanner([anchor for own in anchors for anchor in own])

    def scan(self, searched: Searched, job: Job) -> list[list[np.ndarray]]:
        """For each clip and each of its anchors, the coarse frames at which it may begin."""
        starts = self._scanner.scan(searched.coarse, job.check)
        return [starts[first:stop] for first, stop in pairwise(self._bounds)]

    def hits(self, searched: Searched, open_sound: OpenSound | None, job: Job) -> list[list[Hit]]:
        """Each clip's hits and near misses, in order of time. With no `open_sound`, from the index alone."""
        starts = self.scan(searched, job)

        def placed(number: int) -> list[Placement]:
            job.check()
            return place(self.verifiers[number].query, starts[number], searched)

        placements = spread(placed, range(len(self.verifiers)))
        found: list[list[Verdict]] = []
        with serial_blas(), open_sound() if open_sound else nullcontext() as read:
            for verifier, own in zip(self.verifiers, placements, strict=True):
                job.progress(
                    _SCANNING_SHARE + (1 - _SCANNING_SHARE) * len(found) / len(placements), "Verifying"
                )
                with self._turn if own else nullcontext():
                    found.append(verifier.verdicts(own, searched, read, job.check))
        return settle_rivals([verifier.query for verifier in self.verifiers], found)
