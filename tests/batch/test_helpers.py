"""Helper processes give the same results as their parent, and their troubles stay their own."""

import os
import time
from operator import attrgetter

import psutil
import pytest

import earmark
from earmark.analysis.memory import LULL_SECONDS
from earmark.analysis.search.verified import VerifiedSearch
from earmark.model import Cancelled, Job
from earmark.workflows.batch import helpers
from earmark.workflows.search import find
from tests.support import RATE, programme, tune, write

pytestmark = pytest.mark.skipif(not helpers.MOST, reason="needs two cores")


class Call:
    """Pickles as a call of a library's function, since a helper cannot import the tests."""

    def __init__(self, function, *arguments):
        self._call = function, arguments

    def __reduce__(self):
        return self._call


def running_helpers():
    children = psutil.Process().children()
    return [each for each in children if "earmark.workflows.batch.helper_main" in each.cmdline()]


@pytest.fixture(autouse=True)
def _hired():
    helpers.hire(wait=True)


@pytest.fixture
def search(tmp_path):
    for number in range(4):
        write(tmp_path / f"{number}.wav", programme(8, [(1 + number, tune(1))], seed=number))
    sources = [earmark.Source(path) for path in sorted(tmp_path.iterdir())]
    return lambda: find.search(sources, [earmark.Jingle("sting", tune(1), RATE)])


def test_helpers_find_the_same_hits_as_their_parent(search, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(helpers, "_idle", [])
        alone = search()
    assert [round(hit.start) for hit in alone] == [1, 2, 3, 4]
    monkeypatch.setattr("earmark.analysis.threads.CORES", 2)
    monkeypatch.setattr(VerifiedSearch, "hits", lambda *_: pytest.fail("Searched here"))
    assert search() == alone


def test_the_parent_does_the_work_of_helpers_that_were_killed_and_hires_others(search):
    before = search()
    for helper in running_helpers():
        helper.kill()
    assert search() == before
    helpers.hire(wait=True)
    assert len(running_helpers()) == helpers.MOST


def test_cancelling_ends_a_helper_in_the_middle_of_its_task():
    job = Job(on_progress=lambda *_: job.cancel())
    with pytest.raises(Cancelled):
        helpers.Task(Call(time.sleep, 600)).run(job=job)
    assert len(running_helpers()) == helpers.MOST - 1


def test_a_task_that_fails_is_left_to_the_parent():
    assert helpers.Task(Call(os.stat, "/no/such/file")).run(job=Job()) is None


def test_work_that_a_helper_dropped_in_a_lull_is_sent_again():
    task = helpers.Task(attrgetter("__class__.__name__"))
    assert task.run(job=Job()) == "Job"
    time.sleep(LULL_SECONDS + 0.5)
    assert "Job" in [task.run(job=Job()), task.run(job=Job())]
