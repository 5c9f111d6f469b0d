"""Going through marks in some order, and deciding on them."""

import numpy as np

from earmark.gui.store.marks import MarkStore
from earmark.model import Status
from earmark.storage.project.mark_rows import PROPOSED


def _position(store: MarkStore, order: np.ndarray) -> int | None:
    """Where the current mark is in `order`, which holds slots."""
    rows = (
        np.flatnonzero(store.contents.columns.id[order] == store.selected[-1])
        if store.selected
        else order[:0]
    )
    return int(rows[0]) if len(rows) else None


def _visit(store: MarkStore, mark_id: int) -> None:
    if mark := store.mark(int(mark_id)):
        store.reveal(mark, play=True)


def step(store: MarkStore, order: np.ndarray, direction: int, start: int | None = None) -> None:
    """Play the next or previous mark. With none selected: the one at `start`, or the first or last."""
    position = _position(store, order)
    if position is not None:
        position += direction
    else:
        position = start if start is not None else 0 if direction > 0 else len(order) - 1
    if 0 <= position < len(order):
        _visit(store, store.contents.columns.id[order[position]])
    else:
        store.noticed.emit(f"There is no {'further' if direction > 0 else 'earlier'} mark.")


def decide(store: MarkStore, order: np.ndarray, status: Status) -> None:
    """Accept or reject the selected marks, and play the next that awaits review.

    With none selected it decides nothing, and only plays the first: nobody should decide on a mark unheard.
    """
    columns, position = store.contents.columns, _position(store, order)
    onward = np.roll(order, 0 if position is None else -position)
    waiting = columns.id[onward[columns.status[onward] == PROPOSED]]
    waiting = waiting[~np.isin(waiting, store.selected)]
    if store.selected and not store.set_status(store.selected, status):
        return
    if len(waiting):
        _visit(store, waiting[0])
    else:
        store.noticed.emit("Nothing is left to review here.")
