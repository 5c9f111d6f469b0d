"""Spreads work that releases the GIL (NumPy, `nogil` kernels, decoding) over the cores."""

import os
import threading
from collections import OrderedDict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# Freeing one large array teaches glibc to reuse memory of up to this size. Otherwise it maps every large
# temporary afresh, and the page faults take a quarter of a job's time.
np.empty(24 * 2**20, np.uint8)

_pool = ThreadPoolExecutor(max(1, CORES - 1), thread_name_prefix="earmark")
_room_in_queue = threading.Semaphore(CORES)
_offers: OrderedDict[Future, Callable[[], object]] = OrderedDict()
_controller = cache(ThreadpoolController)
_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS from starting threads of its own while ours fill the cores."""
    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()


def _offer(work: Callable[[], Result]) -> Future[Result]:
    """To the pool, which may never start it: the caller cancels it and does the work rather than wait.

    The pool would keep a cancelled task until a thread is free, which in a batch can be hours. So offers
    wait outside it, and it queues only a few calls to come and take them.
    """
    future: Future[Result] = Future()
    _offers[future] = work
    future.add_done_callback(lambda ended: _offers.pop(ended, None))
    if _room_in_queue.acquire(blocking=False):
        _pool.submit(_take_offers)
    return future


def _take_offers() -> None:
    _room_in_queue.release()
    with suppress(KeyError):
        while True:
            _fulfil(*_offers.popitem(last=False))


def _fulfil(future: Future[Result], work: Callable[[], Result]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)


def spread(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`work` on each item, in order. The caller works too, so calls can nest and never wait for a thread."""
    queue = list(enumerate(items))[::-1]
    count = len(queue)
    results: dict[int, Result] = {}
    lock = threading.Lock()

    def drain() -> None:
        try:
            while True:
                with lock:
                    if not queue:
                        return
                    number, item = queue.pop()
                results[number] = work(item)
        finally:
            with lock:
                queue.clear()

    with serial_blas():
        helpers = [_offer(drain) for _ in range(min(CORES, count) - 1)]
        try:
            drain()
        finally:
            started = [helper for helper in helpers if not helper.cancel()]
            wait(started)
    for helper in started:
        helper.result()
    return [results[number] for number in range(count)]


def overlap(work: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result, None, None]:
    """`work` on each item, in order, on other cores while the caller makes the next items."""
    pending: deque[tuple[Item, Future[Result]]] = deque()

    def oldest() -> Result:
        # Rather than wait, the caller takes back whatever no thread has started.
        for place, (item, future) in enumerate(list(pending)):
            if pending[0][1].done():
                break
            if future.cancel():
                pending[place] = (item, Future())
                pending[place][1].set_result(work(item))
        return pending.popleft()[1].result()

    with serial_blas():
        try:
            for item in items:
                pending.append((item, _offer(partial(work, item))))
                while pending and (pending[0][1].done() or len(pending) > CORES + 1):
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            wait([future for _, future in pending if not future.cancel()])
