"""The cells of a table of marks, and the numbers and times that they hold."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from earmark.model.wording import quoted
from earmark.storage.labels.formulas import unguard
from earmark.storage.labels.text import MOST_MARKS, TOO_MANY, Malformed
from earmark.storage.labels.times import Times, clock_seconds, ticks_of
from earmark.storage.sheet import chunks

ROWS_AT_ONCE = 500
_NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
_WORD = re.compile(r"^[^\W\d]", re.MULTILINE)
_UNIT = re.compile(r"(?<=\d)\s?(?:s|secs?|seconds?)$", re.IGNORECASE)
# Thousands are grouped with one mark and the decimals follow another.
_GROUPED = re.compile(r"-?\d{1,3}([.,'’ ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
# Either a thousand and something, or one and something.
_EITHER = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")


def key(heading: str) -> str:
    """A heading without what people vary: `Begin Time (s)` gives `begintime`."""
    return re.sub(r"[(\[_ ](s|secs?|seconds)[)\]]?$|[\s_\-.:*]", "", _plain(heading).strip().casefold())


class Table:
    """Cells by column. `lines` holds the line of the file on which each row begins."""

    def __init__(self, names: Sequence[str], separator: str) -> None:
        self.names = list(names)
        self.lines: list[int] = []
        self._separator = separator
        self._columns: list[list[str]] = [[] for _ in names]

    def add(self, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> None:
        self.lines += lines
        if len(self.lines) > MOST_MARKS:
            raise Malformed(TOO_MANY)
        # A few rows at a time, which stay in the processor's cache.
        for chunk in chunks(len(rows), ROWS_AT_ONCE):
            for column, cells in zip(self._columns, zip(*rows[chunk], strict=True), strict=True):
                alike = cells[0] == cells[-1] and cells.count(cells[0]) == len(cells)
                column += [cells[0].strip()] * len(cells) if alike else map(str.strip, cells)

    def drop_if(self, row: int, pattern: re.Pattern[str]) -> None:
        """Unless it is the only row."""
        if len(self.lines) > 1 and pattern.fullmatch(" ".join(column[row] for column in self._columns)):
            del self.lines[row]
            for column in self._columns:
                del column[row]

    def find(self, keys: Sequence[str], *, besides: int | None = None) -> int | None:
        """The column with the first of these headings that the table has."""
        present = [None if column == besides else key(name) for column, name in enumerate(self.names)]
        return next((present.index(each) for each in keys if each in present), None)

    def first_of_words(self, used: Collection[int | None]) -> int | None:
        """The first of the other columns that holds more than numbers and times."""
        others = (column for column in range(len(self.names)) if column not in used)
        return next((column for column in others if _WORD.search("\n".join(self.cells(column)))), None)

    def cells(self, column: int | None) -> list[str]:
        return [""] * len(self.lines) if column is None else self._columns[column]

    def texts(self, column: int | None) -> list[str]:
        cells = self.cells(column)
        return list(map(unguard, cells)) if "'" in "".join(cells) else cells

    def numbers(self, column: int | None, what: str) -> Sequence[float | None]:
        """The column's numbers, with None for empty cells."""
        cells = plain = self.cells(column)
        if self._decimal_marks == {","}:
            # The marks are swapped, so that a point here fails as a comma does elsewhere.
            plain = [cell.replace(".", "?").replace(",", ".") for cell in cells]
        with suppress(ValueError):
            numbers = (
                list(map(float, plain)) if all(plain) else [float(cell) if cell else None for cell in plain]
            )
            if math.isfinite(sum(filter(None, numbers))):
                return numbers
        return self.each(lambda cell: self._number(cell, what) if cell else None, cells)

    def times(self, starts: Sequence[float | None], ends: Sequence[float | None]) -> Times:
        """A missing end makes a point."""
        start, end = np.array(starts, float), np.array(ends, float)
        if len(missing := np.flatnonzero(np.isnan(start))):
            raise Malformed("the start is missing", self.lines[missing[0]])
        return ticks_of(start, np.where(np.isnan(end), start, end), self.lines.__getitem__)

    def lasting(self, starts: Sequence[float | None], lengths: Sequence[float | None]) -> Times:
        return self.times(starts, [(a or 0) + (b or 0) for a, b in zip(starts, lengths, strict=True)])

    def details(self, used: Collection[int | None]) -> list[dict[str, float | str]]:
        """Each row's other cells by heading: numbers where the whole column is, else text."""
        rows: list[dict[str, Any]] = [{} for _ in self.lines]
        for column, name in enumerate(map(unguard, self.names)):
            if column not in used and name and any(cells := self.cells(column)):
                for row, value in compress(zip(rows, self._values(column), strict=True), cells):
                    row[name] = value
        return rows

    def each(self, convert: Callable, *columns: Sequence) -> list:
        """Converts row by row, and tells on which line that fails."""
        done: list = []
        try:
            done.extend(map(convert, *columns))
        except Malformed as error:
            error.line = self.lines[len(done)]
            raise
        return done

    def _values(self, column: int) -> Sequence[float | str | None]:
        # Clock times and catalogue numbers such as 007 would change by becoming numbers.
        cells = "\n".join(["", *self._columns[column]])
        if ":" not in cells and "_" not in cells and not re.search(r"\n0\d", cells):
            with suppress(Malformed):
                return self.numbers(column, "")
        return self.texts(column)

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that some number in the table uses in a way that cannot be a grouping of thousands."""
        marks = set()
        for column in self._columns:
            if re.fullmatch(r"[-\d:.,' ]+", next(filter(None, column), "")):
                cells = "\n".join(["", *column, ""])
                marks |= {
                    mark
                    for mark in ".,"
                    if mark in cells
                    and re.search(rf"\n-?(?![1-9]\d{{0,2}}[.,]\d{{3}}\n)[\d:]+[{mark}]\d+\n", cells)
                }
        return marks

    def _number(self, cell: str, what: str) -> float:
        if ":" in cell and (seconds := clock_seconds(_plain(cell))) is not None:
            return seconds
        text = _UNIT.sub("", _plain(cell).removeprefix("'"))
        if _EITHER.fullmatch(text):
            self._check_decimal_mark(text, what)
        elif grouped := _GROUPED.fullmatch(text):
            text = self._ungroup(text, grouped[1], what)
        if _NUMBER.fullmatch(text) and math.isfinite(number := float(text.replace(",", "."))):
            return number
        if re.fullmatch(r"\d+:\d\d:\d\d[:;]\d\d", text):
            raise Malformed(f"the {what} {quoted(cell)} counts frames at an unknown rate; write h:mm:ss.mmm")
        raise Malformed(f"the {what} {quoted(cell)} is not a number or a time such as 1:02:03.450")

    def _check_decimal_mark(self, text: str, what: str) -> None:
        mark = text[-4]
        expected = self._decimal_marks or ({".", ","} if self._separator == ";" else {"."})
        if mark not in expected:
            raise Malformed(
                f"the {what} {quoted(text)} could be {text.replace(mark, '')} or about {text[:-4]}; "
                "use one decimal mark throughout, and no thousands separator"
            )

    @staticmethod
    def _ungroup(text: str, grouping: str, what: str) -> str:
        if grouping in ".," and text.count(grouping) > 1 and text.replace(grouping, "").lstrip("-").isdigit():
            raise Malformed(
                f"the {what} {quoted(text)} has lost its decimal mark, "
                "as when a spreadsheet opens the file in another language"
            )
        # 0.123 is no thousand.
        return text if text.lstrip("-").startswith("0") else text.replace(grouping, "")
