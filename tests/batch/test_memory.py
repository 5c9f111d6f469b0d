import weakref

import numpy as np

from earmark.analysis import memory


def test_a_table_is_made_once_and_freed_in_a_lull(monkeypatch):
    monkeypatch.setattr(memory, "_forgetters", [])
    table = memory.kept_until_lull(2)(np.zeros)
    first = weakref.ref(table(5))
    assert table(5) is first()
    memory.give_back()
    assert first() is None
