"""Adobe Audition's markers. Read only."""

import re

from earmark.model.wording import quoted
from earmark.storage.labels.delimited import Header, find_header, read_table
from earmark.storage.labels.text import Malformed
from earmark.storage.labels.times import clock_seconds
from earmark.storage.sheet import Sheet


def _header(text: str) -> Header | None:
    return find_header(text, ["name"], ["start"], ["duration"], ["timeformat"])


def recognises(text: str) -> bool:
    return _header(text) is not None


def read(text: str) -> Sheet:
    header = _header(text)
    assert header
    table = read_table(text, header, needed=("start", "duration", "timeformat"))
    name, start, duration, units, description = (
        table.cells(table.find([heading]))
        for heading in ("name", "start", "duration", "timeformat", "description")
    )
    times = table.lasting(table.each(_seconds, start, units), table.each(_seconds, duration, units))
    return Sheet.filled(*times, label=name, comment=description)


def _seconds(time: str, unit: str) -> float | None:
    if not time:
        return None
    seconds = None
    if unit.casefold() == "decimal":
        seconds = clock_seconds(time if ":" in time else f"0:{time}")
    elif rate := re.fullmatch(r"([1-9]\d{0,6}) ?hz", unit, re.IGNORECASE):
        seconds = int(time) / int(rate[1]) if re.fullmatch(r"\d{1,15}", time) else None
    elif rate := re.fullmatch(r"(24|25|30|50|60|75) ?fps", unit, re.IGNORECASE):
        whole, _, frames = time.rpartition(":")
        if (seconds := clock_seconds(whole)) is not None:
            seconds = seconds + int(frames) / int(rate[1]) if re.fullmatch(r"\d\d?", frames) else None
    else:
        raise Malformed(
            f"times in {quoted(unit)} cannot be converted; export with the time display on Decimal"
        )
    if seconds is None:
        raise Malformed(f"{quoted(time)} is no time in the format {quoted(unit)}")
    return seconds
