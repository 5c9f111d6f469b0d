import threading
import weakref

import numpy as np
import pytest

from earmark.analysis import threads
from earmark.analysis.threads import CORES, overlap, spread


def test_results_come_in_order_also_from_nested_calls():
    def squares(count):
        return sum(overlap(lambda number: sum(spread(abs, [number] * number)), range(count)))

    assert spread(squares, range(30)) == [sum(number**2 for number in range(count)) for count in range(30)]


@pytest.mark.parametrize("share_out", [spread, overlap])
def test_a_failure_on_any_thread_reaches_the_caller(share_out):
    with pytest.raises(ZeroDivisionError):
        list(share_out(lambda number: 1 / (number - 20), range(40)))


def test_nothing_piles_up_while_a_batch_keeps_every_thread_busy():
    all_busy = threading.Barrier(CORES, timeout=60)

    def index_one_recording(_):
        made = []

        def blocks():
            for _ in range(200):
                made.append(weakref.ref(block := np.zeros(10)))
                yield block

        all_busy.wait()
        assert sum(overlap(len, blocks())) == 2000
        left = sum(block() is not None for block in made), threads._pool._work_queue.qsize()
        all_busy.wait()
        return left

    for blocks_held, queued in spread(index_one_recording, range(CORES)):
        assert blocks_held == 0
        assert queued <= CORES


def test_work_offered_behind_many_cancelled_offers_still_gets_a_thread():
    go_on = threading.Event()
    for _ in range(CORES):
        threads._offer(go_on.wait)
    for _ in range(100 * CORES):
        threads._offer(list).cancel()
    late = threads._offer(lambda: "done")
    go_on.set()
    assert late.result(timeout=60) == "done"
