"""What the text formats share: decoding, errors that name their line, and times as they are written."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from earmark.model import SECOND, Annotation, EarmarkError
from earmark.storage.sheet import Sheet

MILLISECOND = SECOND // 1000
MOST_MARKS = 1_000_000
LATEST_SECONDS = 10_000_000
TOO_MANY = f"it holds more than {MOST_MARKS:,} marks, which is the limit"
# The tier of marks from formats that say who speaks.
SPEAKERS = "Speakers"

# Starts and ends.
Times = tuple[list[int], list[int]]

# Unicode, and what Windows saves otherwise. Each further choice makes short files likelier to be misread.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32"),
    *(f"cp{page}" for page in range(1250, 1258)),
    *("cp932", "gb18030", "big5hkscs", "cp949"),
)
_NO_TEXT = "it holds control characters or is in an unknown encoding; save it as plain text in UTF-8"
_FORMULA = re.compile(r"'*[=+\-@]")
_CLOCK = re.compile(r"(-?)(?:(\d{1,6}):)?(\d{1,9}):([0-5]?\d(?:[.,]\d*)?)")


class Malformed(EarmarkError):
    """A label file's content is wrong. Whoever opened the file adds its name."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def encoding_of(data: bytes) -> str:
    """Unicode is certain. Any other encoding is a guess, which is the surer the more text there is."""
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, no_match_encoding=None
    )
    if not found["encoding"]:
        raise Malformed(_NO_TEXT)
    return found["encoding"]


def decode(data: bytes, encoding: str) -> str:
    """With plain newlines."""
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise Malformed(_NO_TEXT, data.count(b"\n", 0, error.start) + 1) from error
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def head(text: str, lines: int = 50) -> list[str]:
    """The first lines that are not empty."""
    return [found[0] for found in islice(re.finditer(r"[^\n]+", text[:200_000]), lines)]


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def quoted(value: object) -> str:
    """A value from a file, short enough for a message."""
    text = one_line(str(value))
    return f"“{text[:40]}…”" if len(text) > 40 else f"“{text}”"


def one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(text.split())


def guard(text: str) -> str:
    """Keeps a spreadsheet from running text as a formula. `unguard` undoes it."""
    text = text.strip().replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if text and text[0] in "'=+-@" and _FORMULA.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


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


def in_time_order(marks: Iterable[Annotation]) -> list[Annotation]:
    return sorted(marks, key=lambda mark: (mark.span.start, mark.span.end))
