import pytest

from earmark.gui.store.marks import MarkStore


@pytest.fixture
def store(qapp):
    store = MarkStore()
    store.failures = []
    store.failed.connect(store.failures.append)
    yield store
    store.close()
