"""Hands a batch's recordings to a Dask cluster. The work is the same function that runs locally."""

import queue
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from earmark.model import EarmarkError, Job, Source

Outcome = TypeVar("Outcome")

_CONNECT_SECONDS = 10
_CHECK_SECONDS = 0.2


def _on_worker(work: Callable[[Source, Job], Outcome], source: Source) -> tuple[Outcome, list[str]]:
    notices: list[str] = []
    return work(source, Job(on_notice=notices.append)), notices


def run_on_cluster(
    address: str,
    work: Callable[[Source, Job], Outcome],
    sources: Sequence[Source],
    finish: Callable[[int, Outcome | EarmarkError], None],
    job: Job,
) -> None:
    """Call `finish` with each source's number and outcome. Dask gives a dead worker's sources to others."""
    try:
        import dask
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise EarmarkError('A scheduler needs Dask: in the checkout, run pip install ".[dask]".') from error
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise EarmarkError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        if not client.nthreads():
            job.on_notice(f"The scheduler at {address} has no workers yet. Waiting for one.")
        # As a task of its own, the work and its queries travel once, and outlive any worker.
        shared = client.compute(dask.delayed(lambda: work, pure=False)())
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        futures = client.map(_on_worker, [shared] * len(sources), sources, pure=False)
        numbers = {future.key: number for number, future in enumerate(futures)}
        for future in futures:
            future.add_done_callback(finished.put)
        while numbers:
            job.check()
            try:
                future = finished.get(timeout=_CHECK_SECONDS)
            except queue.Empty:
                continue
            number = numbers.pop(future.key)
            if future.cancelled():
                raise EarmarkError(f"Lost the Dask scheduler at {address}. Run the command again to resume.")
            try:
                outcome, notices = future.result()
            except KilledWorker:
                finish(number, EarmarkError(f"Several workers died while on {sources[number].path}."))
                continue
            for notice in notices:
                job.on_notice(notice)
            finish(number, outcome)
