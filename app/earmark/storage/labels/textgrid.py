"""Praat TextGrids, in the long and the short form."""

import re
from collections.abc import Iterator
from itertools import compress, islice
from operator import itemgetter

import numpy as np

from earmark.model import SECOND
from earmark.model.wording import quoted
from earmark.storage.labels.lanes import Interval, lanes, moved
from earmark.storage.labels.text import MOST_MARKS, TOO_MANY, Malformed, line_at
from earmark.storage.labels.times import Times, ticks_of
from earmark.storage.sheet import CHUNK, Sheet

# Blank intervals are the gaps between marks, so a mark needs some text.
UNLABELLED = "(no label)"
# Both forms are one series of strings and free-standing numbers. Praat passes over all else, such as
# `xmin =`, `[1]:` and remarks after `!`.
_VALUE = re.compile(r'(?:[^"!0-9\[.+-]++|![^\n]*+|\[[^\]\n]{0,20}\])*+("(?:[^"]++|"")*+"|\S++|\Z)')


def recognises(text: str) -> bool:
    return re.search(r'^\s*(File type = )?"ooTextFile', text[:1000], re.IGNORECASE | re.MULTILINE) is not None


class _Values:
    """`at` is the place of the next value to read."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._values: list[str] = []
        found = filter(None, map(itemgetter(1), _VALUE.finditer(text)))
        while some := list(islice(found, CHUNK)):
            self._values += some
        self.at = next((at for at, value in enumerate(self._values, 1) if "ootextfile" in value.lower()), 0)

    def at_end(self) -> bool:
        return self.at >= len(self._values)

    def take(self, kinds: str, rows: int = 1) -> list[list]:
        """Columns of numbers (`n`) and strings (`s`), which stand in the file row after row."""
        first, self.at = self.at, self.at + len(kinds) * rows
        columns, faults = [], []
        for place, kind in enumerate(kinds, first):
            try:
                columns.append(
                    (self._numbers if kind == "n" else self._strings)(range(place, self.at, len(kinds)))
                )
            except Malformed as fault:
                faults.append(fault)
        if faults:
            # One missing value puts all the columns out of step.
            raise min(faults, key=lambda fault: fault.line or 0)
        if self.at > len(self._values):
            raise Malformed("the file ends in the middle of a tier", self.line(len(self._values) - 1))
        return columns

    def string(self) -> str:
        return self.take("s")[0][0]

    def count(self) -> int:
        count = self.take("n")[0][0]
        if not count.is_integer() or count < 0:
            raise self.error(f"{count:g} is no count")
        if count > 2 * MOST_MARKS + 1:
            raise self.error(TOO_MANY)
        return int(count)

    def error(self, cause: str) -> Malformed:
        """On the line of the value that was read last."""
        return Malformed(cause, self.line(self.at - 1))

    def line(self, place: int) -> int:
        found = next(islice(_VALUE.finditer(self._text), max(0, place), None))
        return line_at(self._text, found.start(1))

    def _numbers(self, places: range) -> list[float]:
        numbers: list[float] = []
        try:
            numbers.extend(float(value.replace(",", ".")) for value in self._at(places))
        except ValueError:
            raise self._unexpected(places[len(numbers)], "a number") from None
        return numbers

    def _strings(self, places: range) -> list[str]:
        values = self._at(places)
        for place, value in zip(places, values, strict=False):
            if len(value) < 2 or value[0] != '"' or value[-1] != '"':
                raise self._unexpected(place, "text in quotation marks")
        return [value[1:-1].replace('""', '"') for value in values]

    def _at(self, places: range) -> list[str]:
        return self._values[places.start : places.stop : places.step]

    def _unexpected(self, place: int, wanted: str) -> Malformed:
        return Malformed(f"{wanted} should stand here, not {quoted(self._values[place])}", self.line(place))


def read(text: str) -> Sheet:
    values = _Values(text)
    if (kind := values.string()).casefold() != "textgrid":
        raise values.error(f"this Praat file is a {quoted(kind)}, not a TextGrid")
    values.take("nn")
    tiers: list[Sheet] = []
    uses: dict[str, int] = {}
    for _ in range(0 if "<absent>" in text[:1000] and values.at_end() else values.count()):
        if (kind := values.string()).casefold() not in ("intervaltier", "texttier"):
            raise values.error(f"a tier should begin here, but {quoted(kind)} does")
        name = values.string()
        uses[name] = uses.get(name, 0) + 1
        tier = name if uses[name] == 1 else f"{name} ({uses[name]})"
        values.take("nn")
        tiers.append(_read_tier(values, tier, points=kind.casefold() == "texttier"))
    if not values.at_end():
        raise Malformed("there is more here than the stated sizes allow for", values.line(values.at))
    return Sheet.joined(tiers)


def _read_tier(values: _Values, tier: str, *, points: bool) -> Sheet:
    kinds, count, first = "ns" if points else "nns", values.count(), values.at
    *times, texts = values.take(kinds, count)
    texts = list(map(str.strip, texts))
    rows = list(range(count) if points else compress(range(count), texts))
    starts, ends = (list(map(column.__getitem__, rows)) for column in (times[0], times[-1]))
    return Sheet.filled(
        *ticks_of(starts, ends, lambda row: values.line(first + (rows[row] + 1) * len(kinds) - 2)),
        label=["" if texts[row] == UNLABELLED else texts[row] for row in rows],
        tier=[tier] * len(rows),
    )


def _microseconds(marks: Sheet) -> Times:
    start, end = np.rint(np.maximum([marks.start, marks.end], 0) * 1e6 / SECOND).astype(np.int64).tolist()
    return start, end


def write(marks: Sheet) -> str:
    tiers = lanes(marks, _microseconds(marks)) or {"Marks": []}
    length = max((tier[-1][1] for tier in tiers.values() if tier), default=0) or 1_000_000
    lines = [
        f'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0\nxmax = {length / 1e6:.6f}\n'
        f"tiers? <exists>\nsize = {len(tiers)}\nitem []:\n"
    ]
    for number, (name, intervals) in enumerate(tiers.items(), 1):
        points = bool(intervals) and intervals[0][0] == intervals[0][1]
        lines.append(
            f'    item [{number}]:\n        class = "{"TextTier" if points else "IntervalTier"}"\n'
            f"        name = {_string(name)}\n        xmin = 0\n        xmax = {length / 1e6:.6f}\n"
        )
        lines += _points(intervals) if points else _intervals(_abutting(intervals, length))
    return "".join(lines)


def changes(marks: Sheet) -> list[str]:
    blank = any(marks.start[row] < marks.end[row] for row, text in enumerate(marks.label) if not text.strip())
    return (
        moved(marks, _microseconds(marks))
        + [f"Blank intervals are gaps, so unlabelled marks read {UNLABELLED}."] * blank
    )


def _points(points: list[Interval]) -> Iterator[str]:
    yield f"        points: size = {len(points)}\n"
    for number, (time, _, label) in enumerate(points, 1):
        yield (
            f"        points [{number}]:\n            number = {time / 1e6:.6f}\n"
            f"            mark = {_string(label)}\n"
        )


def _intervals(intervals: list[Interval]) -> Iterator[str]:
    yield f"        intervals: size = {len(intervals)}\n"
    for number, (start, end, label) in enumerate(intervals, 1):
        yield (
            f"        intervals [{number}]:\n            xmin = {start / 1e6:.6f}\n"
            f"            xmax = {end / 1e6:.6f}\n            text = {_string(label)}\n"
        )


def _abutting(intervals: list[Interval], length: int) -> list[Interval]:
    filled, reached = [], 0
    for start, end, label in intervals:
        if start > reached:
            filled.append((reached, start, ""))
        filled.append((start, end, label.strip() or UNLABELLED))
        reached = end
    return filled if reached == length else [*filled, (reached, length, "")]


def _string(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
