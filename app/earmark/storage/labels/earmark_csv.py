"""Earmark's CSV, and other tables with a start column."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain

from earmark.model import LimitError, Status
from earmark.model.wording import quoted
from earmark.storage.labels.delimited import MOST_CELLS, Header, find_header, read_table, write_table
from earmark.storage.labels.formulas import guard
from earmark.storage.labels.headings import COMMENT, END, LABEL, LENGTH, RECORDING, START, TO
from earmark.storage.labels.table import key
from earmark.storage.labels.text import Malformed
from earmark.storage.labels.times import decimals
from earmark.storage.sheet import Sheet, each_distinct

_OWN = ("recording", "start", "end", "label", "score", "tier", "status", "origin", "comment")
_ROUND_THOUSANDS = re.compile(r"(\d+0 )*\d{3,}0")
_STATUSES = {"": Status.ACCEPTED} | {status.value: status for status in Status}


def _header(text: str) -> Header | None:
    return find_header(text, START, END + LENGTH + TO + LABEL)


def recognises(text: str) -> bool:
    return _header(text) is not None


def read(text: str) -> Sheet:
    header = _header(text)
    assert header
    table = read_table(text, header, needed=(*START, *END, "label"))
    for name in _OWN:
        if sum(key(heading) == name for heading in table.names) > 1:
            raise Malformed(f"two columns are headed {quoted(name)}", header.line)
    start, end, label, recording = map(table.find, (START, END, LABEL, RECORDING))
    comment = table.find(COMMENT, besides=label)
    score, tier, status, origin = (table.find([name]) for name in ("score", "tier", "status", "origin"))
    length = table.find(LENGTH) if end is None else None
    end = table.find(TO) if end is None and length is None else end
    used = {start, end, length, label, recording, comment, score, tier, status, origin}
    if label is None:
        used.add(label := table.first_of_words(used))

    if (
        end is None
        and length is None
        and (odd := [n for n in table.names if key(n).startswith(("end", "dur"))])
    ):
        raise Malformed(
            f"head the column {quoted(odd[0])} “end” or “duration”, and give seconds", header.line
        )

    is_whisper = (header.separator, table.names) == ("\t", ["start", "end", "text"])
    if is_whisper and _ROUND_THOUSANDS.fullmatch(" ".join(table.cells(end))):
        raise Malformed("these times may be Whisper's milliseconds; give its SRT or VTT file", header.line)

    starts = table.numbers(start, "start")
    if (earliest := min(filter(None, starts), default=0)) < 0:
        raise Malformed(f"the start, {earliest:g} s, is negative", table.lines[starts.index(earliest)])
    if end is None:
        times = table.lasting(starts, table.numbers(length, "duration"))
    else:
        times = table.times(starts, table.numbers(end, "end"))
    names: Iterable[str] = table.texts(recording)
    if origin is None:
        # A spreadsheet gives a merged cell only in its first row. Earmark's own tables have no such cells.
        names = accumulate(names, lambda above, name: name or above)
    return Sheet.filled(
        *times,
        recording=list(names),
        label=table.texts(label),
        tier=table.texts(tier),
        score=table.numbers(score, "score"),
        status=table.each(parse_status, table.cells(status)),
        origin=table.texts(origin),
        comment=table.texts(comment),
        details=table.details(used),
    )


def parse_status(text: str) -> Status:
    try:
        return _STATUSES[text.casefold()]
    except KeyError:
        raise Malformed(f"the status {quoted(text)} is not proposed, accepted or rejected") from None


def write(marks: Sheet, details: Sequence[str] = ()) -> str:
    """`details` names columns that are written even if no mark has them."""
    extra = list(dict.fromkeys(chain(details, chain.from_iterable(marks.details))))
    if len(extra) * len(marks) > MOST_CELLS:
        raise LimitError(
            f"These marks would make a table of more than {MOST_CELLS:,} cells. Export them as JSON."
        )
    return write_table(
        [*_OWN[:5], *(guard(f"{name} 2" if key(name) in _OWN else name) for name in extra), *_OWN[5:]],
        [
            each_distinct(guard, marks.recording),
            decimals(marks.start),
            decimals(marks.end),
            each_distinct(guard, marks.label),
            list(map(cell, marks.score)),
            *([cell(each.get(name)) for each in marks.details] for name in extra),
            each_distinct(guard, marks.tier),
            marks.status,
            each_distinct(guard, marks.origin),
            each_distinct(guard, marks.comment),
        ],
    )


def cell(value: float | str | None) -> str:
    if isinstance(value, str):
        return guard(value)
    return "" if value is None or not math.isfinite(value) else f"{value:.9g}"
