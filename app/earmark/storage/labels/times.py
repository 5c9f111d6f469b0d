"""Times as label files write them."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from earmark.model import SECOND
from earmark.model.time import LATEST_SECONDS, MILLISECOND
from earmark.storage.labels.text import Malformed
from earmark.storage.sheet import Sheet

# Starts and ends.
Times = tuple[list[int], list[int]]
_CLOCK = re.compile(r"(-?)(?:(\d{1,6}):)?(\d{1,9}):([0-5]?\d(?:[.,]\d*)?)")


def clock_seconds(text: str) -> float | None:
    """`m:ss.mmm` or `h:mm:ss.mmm` in seconds, or None if it is neither."""
    if not (found := _CLOCK.fullmatch(text)) or (found[2] and int(found[3]) > 59):
        return None
    seconds = int(found[2] or 0) * 3600 + int(found[3]) * 60 + float(found[4].replace(",", "."))
    return -seconds if found[1] else seconds


def ticks_of(starts: ArrayLike, ends: ArrayLike, line_of: Callable[[int], int | None]) -> Times:
    """From seconds. What lies before the recording is cut off. `line_of` gives the line of a row."""
    start, end = np.asarray(starts, float), np.asarray(ends, float)
    sound = (start >= -LATEST_SECONDS) & (start <= end) & (end <= LATEST_SECONDS)
    if not sound.all():
        row = int(sound.argmin())
        if end[row] < start[row]:
            raise Malformed(f"the end, {end[row]:g} s, is before the start, {start[row]:g} s", line_of(row))
        raise Malformed(f"{start[row]:g} to {end[row]:g} s is no time in a recording", line_of(row))
    first, last = np.rint(np.maximum([start, end], 0) * SECOND).astype(np.int64).tolist()
    return first, last


def seconds_of(ticks: Sequence[int]) -> list[float]:
    return (np.maximum(ticks, 0) / SECOND).tolist()


def decimals(ticks: Sequence[int]) -> list[str]:
    """Seconds, to the microsecond."""
    return [f"{seconds:.6f}" for seconds in seconds_of(ticks)]


def milliseconds(marks: Sheet) -> Times:
    """For formats that count milliseconds and have no points: a mark lasts at least one."""
    start, end = (np.array([marks.start, marks.end], np.int64) + MILLISECOND // 2) // MILLISECOND
    start = np.maximum(start, 0)
    return start.tolist(), np.maximum(end, start + 1).tolist()


def clock(milliseconds: int, decimal_mark: str = ".") -> str:
    seconds = milliseconds // 1000
    return "%02d:%02d:%02d%s%03d" % (  # noqa: UP031 (twice as fast as an f-string)
        seconds // 3600,
        seconds // 60 % 60,
        seconds % 60,
        decimal_mark,
        milliseconds % 1000,
    )
