import gc
import threading
import weakref

import pytest

from earmark.gui.jobs import Jobs
from earmark.model import EarmarkError
from tests.gui.gestures import pause, press, settle, wait_until


@pytest.fixture
def jobs(qapp):
    yield (jobs := Jobs())
    jobs.close()


def until_cancelled(job):
    job.on_partial("early")
    job.cancelled.wait(60)
    job.on_partial("late")
    return "stale"


def test_callbacks_come_in_order_on_the_gui_thread(jobs):
    heard = []

    def work(job):
        for number in range(3):
            job.on_partial(number)
        return threading.current_thread()

    def hear(value="ended"):
        assert threading.current_thread() is threading.main_thread()
        heard.append(value)

    jobs.start("a", "", work, on_partial=hear, on_done=hear, on_ended=hear)
    wait_until(lambda: jobs.idle)
    assert heard[:3] == [0, 1, 2]
    assert heard[3] is not threading.main_thread()
    assert heard[4:] == ["ended"]


def test_a_finished_job_lets_go_of_its_work_without_a_collection(jobs, request):
    if gc.isenabled():
        gc.disable()
        request.addfinalizer(gc.enable)

    def work(_):
        pass

    held = weakref.ref(work)
    jobs.start("a", "", work)
    del work
    wait_until(lambda: held() is None)
    assert jobs.idle


def test_the_newest_request_wins(jobs):
    heard = []
    jobs.start("a", "", until_cancelled, on_partial=heard.append, on_done=heard.append)
    jobs.start("a", "", lambda _: "fresh", on_done=heard.append)
    wait_until(lambda: jobs.idle)
    jobs.close()
    pause(0.01)
    assert heard == ["fresh"]


def test_a_result_that_is_already_on_its_way_is_dropped_by_cancelling(jobs):
    heard, returned = [], threading.Event()
    jobs.start(
        "a", "", lambda _: returned.set(), on_done=heard.append, on_ended=lambda: heard.append("ended")
    )
    returned.wait()
    jobs.cancel("a")
    pause(0.02)
    assert heard == ["ended"]


def test_the_status_bar_shows_progress_and_cancels(window):
    def work(job):
        job.progress(0.25)
        until_cancelled(job)

    heard = []
    window.jobs.start("a", "<b>Working</b>", work, on_done=heard.append)
    wait_until(lambda: window.status.job.isVisible() and window.status.progress.value() == 250)
    assert window.status.doing.text().startswith("<b>Working</b>")
    press(window, "Ctrl+.")
    settle(window)
    assert not window.status.job.isVisible()
    assert not heard


def test_failures_notices_and_skipped_files_are_shown(window):
    def work(job):
        job.on_notice("Mind this.")
        job.on_skip(EarmarkError("a.wav is empty."))
        job.on_skip(EarmarkError("b.wav is empty."))
        raise EarmarkError("It failed.")

    window.jobs.start("a", "", work)
    settle(window)
    assert [banner.text for banner in window.messages.banners] == [
        "Mind this.",
        "It failed.",
        "2 files could not be used. a.wav is empty.",
    ]


def test_closing_the_window_ends_its_jobs(window):
    heard, ended = [], threading.Event()
    window.jobs.start("a", "", lambda job: (until_cancelled(job), ended.set()), on_done=heard.append)
    window.close()
    assert ended.is_set()
    pause(0.01)
    assert not heard
