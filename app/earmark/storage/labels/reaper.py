"""Reaper's markers and regions, which are in whatever unit its ruler showed. Read only."""

import re

from earmark.model.wording import quoted
from earmark.storage.labels.delimited import Header, find_header, read_table
from earmark.storage.labels.text import Malformed
from earmark.storage.sheet import Sheet

_ADVICE = "set Reaper's ruler to seconds and export again"
# Reaper writes seconds with decimals. A spreadsheet may drop those that are zero, but not on this scale.
_FEWEST_SAMPLES = 20_000


def _header(text: str) -> Header | None:
    return find_header(text, ["#"], ["name"], ["start"])


def recognises(text: str) -> bool:
    return _header(text) is not None


def read(text: str) -> Sheet:
    header = _header(text)
    assert header
    table = read_table(text, header, needed=("start",))
    start, end = table.find(["start"]), table.find(["end"])
    table.each(_check_unit, table.cells(start))
    starts = table.numbers(start, "start")
    times = table.cells(start) + table.cells(end)
    if "".join(times).isdigit() and (latest := max(time or 0 for time in starts)) >= _FEWEST_SAMPLES:
        raise Malformed(
            f"times in samples or frames cannot be converted; {_ADVICE}", table.lines[starts.index(latest)]
        )
    return Sheet.filled(
        *table.times(starts, table.numbers(end, "end")), label=table.cells(table.find(["name"]))
    )


def _check_unit(time: str) -> None:
    if re.fullmatch(r"-?\d+\.\d+\.\d+", time):
        raise Malformed(f"{quoted(time)} is in bars and beats, which cannot be converted; {_ADVICE}")
