"""Tables as text, the way programs write them and spreadsheets give them back."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from earmark.model.wording import counted
from earmark.storage.labels.table import ROWS_AT_ONCE, Table, key
from earmark.storage.labels.text import MOST_MARKS, TOO_MANY, Malformed, head

MOST_CELLS = 50_000_000
_SEPARATORS = "\t;,|"
_UNITS_ROW = re.compile(r"([-\s()\[\]]|s|secs?|seconds|hz|text)+", re.IGNORECASE)
_TOTAL_ROW = re.compile(r"(grand )?(totals?|sum):?[-\d.,:\s]*", re.IGNORECASE)


class _Misquoted(Malformed):
    pass


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    width: int


def find_header(text: str, *wanted: Collection[str]) -> Header | None:
    """The first line that has a heading from each of `wanted`. Titles may stand above it."""
    for line in head(text):
        for separator in _SEPARATORS:
            keys = {key(name.strip().strip('"')) for name in line.split(separator)}
            if all(not keys.isdisjoint(choices) for choices in wanted):
                return Header(
                    text[:200_000].split("\n").index(line) + 1, separator, line.count(separator) + 1
                )
    return None


def read_table(text: str, header: Header, needed: Collection[str] = ()) -> Table:
    """The rows under a header. Empty rows, remarks and repeats of the header are passed over.

    A row may stop short, but not before a column that is `needed`.
    """
    if (lines := text.count("\n")) > 4 * MOST_MARKS:
        raise Malformed(TOO_MANY)
    if header.width * lines > MOST_CELLS:
        raise Malformed(f"it has more than {MOST_CELLS:,} cells, which is the limit")
    try:
        table = _read(_rows(text, header, csv.QUOTE_MINIMAL), header, needed)
    except _Misquoted:
        # Programs that separate with tabs do not quote, so a quotation mark there is part of a label.
        if header.separator != "\t":
            raise
        table = _read(_rows(text, header, csv.QUOTE_NONE), header, needed)
    table.drop_if(0, _UNITS_ROW)
    table.drop_if(-1, _TOTAL_ROW)
    return table


def _read(rows: Iterator[tuple[list[str], int]], header: Header, needed: Collection[str]) -> Table:
    headings = next(rows)[0]
    if (width := len(headings)) < 2:
        raise Malformed("a quotation mark in the header is misplaced", header.line)
    table = Table([name.strip() for name in headings], header.separator)
    least = max((index + 1 for index, name in enumerate(table.names) if key(name) in needed), default=0)
    unusual = ("", table.names[1])
    while some := list(islice(rows, ROWS_AT_ONCE)):
        kept, lines = [], []
        for row, line in some:
            if len(row) != width or row[1].strip() in unusual:
                filled = "".join(row).strip()
                if row == headings or not filled or (filled[0] == "#" and filled == row[0]):
                    continue
                if len(row) < least or "".join(row[width:]).strip():
                    raise Malformed(
                        f"this row has {counted(len(row), 'cell')}, but the header has {width}", line
                    )
                row[:] = (row + [""] * width)[:width]
            kept.append(row)
            lines.append(line)
        table.add(kept, lines)
    return table


def _rows(text: str, header: Header, quoting: int) -> Iterator[tuple[list[str], int]]:
    """From the header on, each with the line on which it begins."""
    body = io.StringIO(text.split("\n", header.line - 1)[-1])
    reader = csv.reader(body, delimiter=header.separator, quoting=quoting, skipinitialspace=True, strict=True)  # type: ignore[arg-type]
    line = header.line
    try:
        for row in reader:
            yield row, line
            line = header.line + reader.line_num
    except csv.Error as error:
        raise _Misquoted(f"a quotation mark is unclosed or misplaced ({error})", line) from error


def write_table(names: Sequence[str], columns: Sequence[Sequence[str]], separator: str = ",") -> str:
    """Several times as fast as `csv.writer`, as it looks at a whole column for what needs quoting."""
    special = re.compile(f'[{separator}"\r\n]')

    def quoting(cells: Sequence[str]) -> Sequence[str]:
        if not any(map("".join(cells).__contains__, f'{separator}"\r\n')):
            return cells
        return ['"' + cell.replace('"', '""') + '"' if special.search(cell) else cell for cell in cells]

    rows = chain([quoting(names)], zip(*map(quoting, columns), strict=True))
    return "".join(f"{separator.join(row)}\n" for row in rows)
