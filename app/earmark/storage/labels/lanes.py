"""Tiers for Praat and ELAN, in which marks may not overlap."""

import heapq
from collections.abc import Iterable

import numpy as np

from earmark.model.wording import one_line, quoted
from earmark.storage.labels.names import unused
from earmark.storage.labels.times import Times
from earmark.storage.sheet import Sheet

Interval = tuple[int, int, str]


def lanes(marks: Sheet, times: Times) -> dict[str, list[Interval]]:
    """Each tier's intervals in the format's own `times`, with overlaps and points moved to further tiers."""
    tiers = _in_order(marks, times)
    taken = set(tiers)
    result: dict[str, list[Interval]] = {}
    for tier, (rows, start, end) in tiers.items():
        intervals = list(
            zip(start.tolist(), end.tolist(), map(marks.label.__getitem__, rows.tolist()), strict=True)
        )
        layers = _layers(each for each in intervals if each[0] < each[1])
        layers += _layers(each for each in intervals if each[0] == each[1])
        name = one_line(tier).strip() or "Marks"
        for number, layer in enumerate(layers, 1):
            wanted = name if number == 1 else f"{name} ({number})"
            free = wanted if wanted == tier else unused(wanted, taken)
            taken.add(free)
            result[free] = layer
    return result


def _in_order(marks: Sheet, times: Times) -> dict[str, np.ndarray]:
    """Each tier's rows, starts and ends, by time."""
    table = np.array([range(len(marks)), *times], np.int64)
    tiers = {tier: table[:, rows] for tier, rows in marks.rows_by("tier").items()}
    return {tier: own[:, np.lexsort((own[2], own[1]))] for tier, own in tiers.items()}


def _layers(intervals: Iterable[Interval]) -> list[list[Interval]]:
    """Puts each interval in the first layer that has room for it."""
    layers: list[list[Interval]] = []
    busy: list[tuple[int, int]] = []
    free: list[int] = []
    for interval in intervals:
        start, end, _ = interval
        while busy and busy[0][0] <= start:
            heapq.heappush(free, heapq.heappop(busy)[1])
        if not free:
            free.append(len(layers))
            layers.append([])
        layer = heapq.heappop(free)
        layers[layer].append(interval)
        heapq.heappush(busy, (max(end, start + 1), layer))
    return layers


def moved(marks: Sheet, times: Times) -> list[str]:
    """Says which tiers `lanes` has to divide."""
    divided = [
        quoted(tier or "Marks")
        for tier, (_, start, end) in _in_order(marks, times).items()
        if 0 < np.count_nonzero(start == end) < len(start)
        or np.any(start[1:] < np.maximum(end, start + 1)[:-1])
    ]
    return [f"Marks that cannot share {name} went to further tiers, numbered from 2." for name in divided]
