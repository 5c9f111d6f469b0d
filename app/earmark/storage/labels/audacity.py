"""Audacity labels: start, end and text on each line, with no header."""

import csv
import re

from earmark.model.wording import one_line, quoted
from earmark.storage.labels.table import Table
from earmark.storage.labels.text import MOST_MARKS, TOO_MANY, Malformed, head
from earmark.storage.labels.times import decimals
from earmark.storage.sheet import Sheet

FREQUENCIES = ("low_hz", "high_hz")
_TIME = r'"?-?\d[\d:.,]*"?'
# Audacity separates with tabs. Files that were typed, or that passed through a spreadsheet, may not.
_FIRST_LINES = {
    "\t": re.compile(rf"\s*{_TIME} *\t"),
    ";": re.compile(rf"\s*{_TIME} *; *{_TIME} *(;|$)"),
    ",": re.compile(r'\s*(("[-\d:.,]+"|-?\d[\d:.]*) *(, *|$)){2}'),
    " ": re.compile(rf"\s*{_TIME} +(-?\d[\d:.,]*( |$))|\s*\d+:\d\d[\d:.]* "),
}
# After a clock time, a bare number begins a title.
_RANGE = re.compile(
    r"^ *(\d[\d.,]*(:[\d:.,]+)?) *(?:[-–—]|to) *((?(2)\d+:)\d[\d:.,]*?)(?:[,;:]?[ \t]+(?:[-–—] +)?|$)",
    re.M | re.I,
)
_OTHER_UNITS = r"ms|milliseconds|samples?|frames?|dur|duration|length|(?<=[(\[_])(?:min|minutes|h|hours)"
_OTHER_UNIT = re.compile(rf"(?<![a-z])(?:{_OTHER_UNITS})(?![a-z])", re.I)


def _has_ranges(text: str) -> bool:
    """Such as `0:05 - 0:12 Anna`. One among many other lines is more likely a title with two years."""
    lines = head(text)
    return 2 * sum(bool(_RANGE.match(line)) for line in lines) >= max(1, len(lines))


def _beginning(text: str) -> tuple[str, str] | None:
    """The first line that is a label, and its separator. What stands above it must have no time in it."""
    for line in head(text):
        for separator, pattern in _FIRST_LINES.items():
            if pattern.match(line):
                return line, separator
        if re.search(rf"\t{_TIME}(\t|$)", line):
            return line, "\t"
    return None


def recognises(text: str) -> bool:
    return _has_ranges(text) or _beginning(text) is not None


def read(text: str) -> Sheet:
    if text.count("\n") > 4 * MOST_MARKS:
        raise Malformed(TOO_MANY)
    if _has_ranges(text):
        text = _RANGE.sub("\\1\t\\3\t", text)
    beginning = _beginning(text)
    assert beginning
    first, separator = beginning
    lines = text.split("\n")
    skipped = next(number for number, line in enumerate(lines) if line.startswith(first))
    rows: list[list[str]] = []
    numbers: list[int] = []
    if skipped and separator in lines[skipped - 1] and (unit := _OTHER_UNIT.search(lines[skipped - 1])):
        raise Malformed(f"the heading says {quoted(unit[0])}, but start and end must be in seconds", skipped)
    for number, line in enumerate(lines[skipped:], skipped + 1):
        cells = line.split(separator, 2)
        if len(cells) < 3 or not cells[1][-1:].isdigit() or separator == " " or '"' in line:
            cells = _cells(line, separator)
        if cells and cells[0] == "\\":
            if not rows:
                raise Malformed("a frequency range has no label above it", number)
            rows[-1][3:] = cells[1:]
        elif cells:
            rows.append([*cells, "", ""])
            numbers.append(number)

    numbered = re.compile(rf"{_TIME} *{separator}")
    if all(numbered.match(row[2]) and row[1] for row in rows):
        raise Malformed(
            "each line begins with three numbers, so the start and end are in doubt; head the columns",
            numbers[0],
        )

    table = Table(["start", "end", "label", *FREQUENCIES], separator)
    table.add(rows, numbers)
    ticks = table.times(table.numbers(0, "start"), table.numbers(1, "end"))
    return Sheet.filled(*ticks, label=table.cells(2), details=table.details({0, 1, 2}))


def _cells(line: str, separator: str) -> list[str]:
    """Start, end and text of a line that is not quite as Audacity writes it. Empty for a remark."""
    between = separator if separator != " " and separator in line else None
    if not line.strip(" \t;,") or (line.lstrip().startswith("#") and not between):
        return []
    if between and between != "\t" and line.startswith('"'):
        start, end, *words = [*next(csv.reader([line[: csv.field_size_limit()]], delimiter=between)), ""]
        return [start, end, between.join(words[:-1])]
    start, end, text, *_ = [*(cell.strip() for cell in line.split(between, 2)), "", "", ""]
    # In a list of chapters, a title may begin with a number.
    is_title = not between and ":" in start and ":" not in end
    if end and (is_title or not re.fullmatch(_TIME, end)) and not (between and text):
        # One time and a text make a point.
        end, text = "", re.sub("^[-–—] +", "", line.split(between, 1)[1].strip())
    # A spreadsheet quotes text that holds a separator or a quotation mark.
    if re.fullmatch(r'"([^"]|"")+"', text) and (
        start[:1] == '"' or '""' in text or (between or "\t") in text
    ):
        text = text[1:-1].replace('""', '"')
    return [start.strip('"'), end.strip('"'), text]


def write(marks: Sheet) -> str:
    lines, marks = [], marks.in_time_order()
    for start, end, label, details in zip(
        decimals(marks.start), decimals(marks.end), marks.label, marks.details, strict=True
    ):
        lines.append(f"{start}\t{end}\t{one_line(label)}\n")
        low, high = map(details.get, FREQUENCIES)
        if isinstance(low, (float, int)) and isinstance(high, (float, int)):
            lines.append(f"\\\t{low:.6f}\t{high:.6f}\n")
    return "".join(lines)
