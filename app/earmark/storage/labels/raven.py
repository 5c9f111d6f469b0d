"""Raven selection tables."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from earmark.model import SECOND
from earmark.model.wording import one_line
from earmark.storage.labels.audacity import FREQUENCIES
from earmark.storage.labels.delimited import Header, find_header, read_table, write_table
from earmark.storage.labels.earmark_csv import cell
from earmark.storage.labels.formulas import guard
from earmark.storage.labels.names import parts_of
from earmark.storage.labels.table import Table, key
from earmark.storage.labels.text import Malformed
from earmark.storage.labels.times import decimals
from earmark.storage.sheet import Sheet, each_distinct

_LABEL = ("annotation", "label", "species", "commonname", "speciescode", "class", "calltype", "tags", "name")
_RAVENS_OWN = {"selection", "view", "channel", "beginfile", "beginpath", "endfile", "endpath", "fileoffset"}
_BANDS = ("lowfreq(hz)", "highfreq(hz)")
# Raven draws no box for a selection of no height, so marks without a band get this one.
_WHOLE_BAND = (0.0, 8000.0)


def _header(text: str) -> Header | None:
    return find_header(text, ["selection", "view", _BANDS[0]], ["begintime"], ["endtime", "deltatime"])


def recognises(text: str) -> bool:
    return _header(text) is not None


def read(text: str) -> Sheet:
    header = _header(text)
    assert header
    table = read_table(text, header, needed=("begintime", "endtime"))
    begin, end, length, offset, score, tier, comment = (
        table.find(keys)
        for keys in (
            ["begintime"],
            ["endtime"],
            ["deltatime"],
            ["fileoffset"],
            ["score", "confidence"],
            ["tier"],
            ["comment", "notes"],
        )
    )
    starts = table.numbers(begin, "begin time")
    if end is None:
        times = table.lasting(starts, table.numbers(length, "delta time"))
    else:
        times = table.times(starts, table.numbers(end, "end time"))
    recordings = table.texts(table.find(["beginpath", "beginfile"]))
    if offset is not None:
        # Begin and end count through all the files that were open together.
        within = np.array(table.numbers(offset, "file offset"), float)
        if np.any(np.abs(within - (overall := np.array(starts))) > 0):
            within = np.where(np.isnan(within), overall, within)
            times = table.lasting(within.tolist(), (np.subtract(times[1], times[0]) / SECOND).tolist())
    elif len(set(recordings)) > 1:
        raise Malformed("it covers several files, but has no “File Offset (s)” column", header.line)

    used = {begin, end, length, score, tier, comment}
    used |= {column for column, name in enumerate(table.names) if key(name) in _RAVENS_OWN}
    label = _label_column(table, used)
    for band, name in zip(_BANDS, FREQUENCIES, strict=True):
        if (column := table.find([band])) is not None:
            table.names[column] = name
            # As a detail, what is no number would be kept as text.
            table.numbers(column, "frequency")
    marks = Sheet.filled(
        *times,
        recording=recordings,
        label=table.texts(label),
        tier=table.texts(tier),
        score=table.numbers(score, "score"),
        comment=table.texts(comment),
        details=list(map(_without_whole_band, table.details({*used, label}))),
    )
    return _once_each(marks, table.cells(table.find(["selection"])))


def _once_each(marks: Sheet, selections: list[str]) -> Sheet:
    """A selection has a row for each view, and each view adds its own measurements."""
    if len(set(selections)) == len(selections):
        return marks
    firsts: dict[object, int] = {}
    details = list(marks.details)
    for row, (number, recording, start) in enumerate(
        zip(selections, marks.recording, marks.start, strict=True)
    ):
        first = firsts.setdefault((number or row, recording, start), row)
        details[first] = {**details[row], **details[first]}
    return replace(marks, details=details).take(list(firsts.values()))


def _label_column(table: Table, used: set[int | None]) -> int | None:
    """A column with a known heading, or else the first that is no measurement, as those name their unit."""
    if (known := table.find(_LABEL)) is not None:
        return known
    others = [
        column for column, name in enumerate(table.names) if name and "(" not in name and column not in used
    ]
    worded = (column for column in others if any(each[:1].isalpha() for each in table.cells(column)))
    return next(worded, others[0] if others else None)


def _without_whole_band(details: dict[str, float | str]) -> dict[str, float | str]:
    if details.get(FREQUENCIES[0]) == _WHOLE_BAND[0] and details.get(FREQUENCIES[1]) == _WHOLE_BAND[1]:
        del details[FREQUENCIES[0]], details[FREQUENCIES[1]]
    return details


def write(marks: Sheet) -> str:
    starts = decimals(marks.start)
    low, high = (
        [cell(details[name]) if name in details else whole for details in marks.details]
        for name, whole in zip(FREQUENCIES, map(cell, _WHOLE_BAND), strict=True)
    )
    columns: dict[str, Sequence[str]] = {
        "Selection": list(map(str, range(1, len(marks) + 1))),
        "View": ["Spectrogram 1"] * len(marks),
        "Channel": ["1"] * len(marks),
        "Begin Time (s)": starts,
        "End Time (s)": decimals(marks.end),
        "Low Freq (Hz)": low,
        "High Freq (Hz)": high,
        "Begin File": each_distinct(lambda name: _text("".join(parts_of(name)[-1:])), marks.recording),
        "Begin Path": each_distinct(_text, marks.recording),
        "File Offset (s)": starts,
        "Annotation": each_distinct(_text, marks.label),
        "Score": list(map(cell, marks.score)),
        "Tier": each_distinct(_text, marks.tier),
        "Comment": each_distinct(_text, marks.comment),
    }
    return write_table(list(columns), list(columns.values()), "\t")


def _text(text: str) -> str:
    return text and guard(one_line(text))
