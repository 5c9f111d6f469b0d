"""Earmark's JSON: the one label format that holds everything about a mark."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from earmark.model.wording import quoted
from earmark.storage.labels.earmark_csv import parse_status
from earmark.storage.labels.headings import COMMENT, END, LABEL, LENGTH, RECORDING, START, TO
from earmark.storage.labels.table import key
from earmark.storage.labels.text import Malformed, line_at
from earmark.storage.labels.times import clock_seconds, seconds_of, ticks_of
from earmark.storage.project.schema import format_details
from earmark.storage.sheet import Sheet, each_distinct

VERSION = 1
_FIELDS = {"recording", "start", "end", "label", "tier", "score", "status", "origin", "comment", "details"}
_PLAIN = {float, str, int}
_encode = json.JSONEncoder(ensure_ascii=False, default=float).encode


def recognises(text: str) -> bool:
    return re.match(r"\s*(\{\s*[\"'}]|\[\s*[{\]])", text) is not None


def read(text: str) -> Sheet:
    try:
        # The hook only gives other threads their turn.
        document = json.loads(text, object_hook=lambda fields: fields)
    except json.JSONDecodeError as error:
        raise Malformed(f"this is not valid JSON ({error.msg})", error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise Malformed("it is nested too deeply, or holds too long a number") from error
    if isinstance(document, dict):
        document = {name.casefold(): value for name, value in document.items()}
        if (version := document.get("version", VERSION)) not in (VERSION, str(VERSION)):
            raise Malformed(f"it has format version {quoted(version)}, which needs a newer Earmark")
        document = document.get("marks")
    if not isinstance(document, list):
        raise Malformed("it has no list called “marks”", 1)
    return _sheet(document, partial(_line_of_mark, text))


def _sheet(marks: list[Any], line_of: Callable[[int], int | None]) -> Sheet:
    def each(convert: Callable[..., Any], *columns: Any) -> list[Any]:
        done: list[Any] = []
        try:
            done.extend(map(convert, *columns))
        except Malformed as error:
            raise Malformed(f"in mark {len(done) + 1}, {error}", line_of(len(done))) from error
        return done

    def column(name: str, convert: Callable[[Any, str], Any], plain: type) -> list[Any]:
        """Where all the values are of the `plain` type, none needs to be looked at."""
        values = list(map(dict.get, marks, repeat(name)))
        if set(map(type, values)) == {plain} and (plain is not float or math.isfinite(sum(values))):  # type: ignore[arg-type]
            return values
        return each(convert, values, repeat(name))

    marks = each(_fields, marks)
    starts, ends = (np.array(column(name, _number, float), float) for name in ("start", "end"))
    if len(wrong := np.flatnonzero(~(starts >= 0))):
        raise Malformed(f"in mark {wrong[0] + 1}, the start is missing or negative", line_of(wrong[0]))
    return Sheet.filled(
        *ticks_of(starts, np.where(np.isnan(ends), starts, ends), line_of),
        **{name: column(name, _text, str) for name in ("recording", "label", "tier", "origin", "comment")},
        score=column("score", _number, float),
        status=each(parse_status, map(str.strip, column("status", _text, str))),
        details=each(_details, map(dict.get, marks, repeat("details"))),
    )


def _fields(mark: Any) -> dict[str, Any]:
    if not isinstance(mark, dict):
        raise Malformed(f"{quoted(mark)} is not an object with a start and an end")
    return mark if _FIELDS.issuperset(mark) else _renamed({key(name): value for name, value in mark.items()})


def _renamed(given: dict[str, Any]) -> dict[str, Any]:
    """Another program's mark, whose fields are named as the columns of a table may be."""

    def take(headings: Sequence[str]) -> Any:
        return next((given.pop(name) for name in headings if name in given), None)

    start, end = _number(take(START), "start"), take(END)
    if end is None and start is not None:
        length = _number(take(LENGTH), "duration")
        end = take(TO) if length is None else start + length
    texts = {"label": take(LABEL), "comment": take(COMMENT), "recording": take(RECORDING)}
    return given | texts | {"start": start, "end": end}


def _details(value: Any) -> dict[str, float | str]:
    if value and not (isinstance(value, dict) and _PLAIN.issuperset(map(type, value.values()))):
        raise Malformed("the details are not names with numbers or text")
    return value or {}


def _text(value: Any, name: str) -> str:
    if isinstance(value, list | dict):
        raise Malformed(f"the {name} is not text")
    return "" if value is None else str(value)


def _number(value: Any, name: str) -> float | None:
    if value is None or value == "":
        return None
    try:
        number = clock_seconds(value) if isinstance(value, str) and ":" in value else float(value)
    except (TypeError, ValueError, OverflowError):
        number = None
    if number is None or isinstance(value, bool) or not math.isfinite(number):
        raise Malformed(f"the {name} {quoted(value)} is not a number")
    return number


def _line_of_mark(text: str, index: int) -> int | None:
    if not (opening := re.search(r'^\s*\[\s*|"marks"\s*:\s*\[\s*', text, re.IGNORECASE)):
        return None
    position, decoder, comma = opening.end(), json.JSONDecoder(), re.compile(r"\s*,\s*")
    for _ in range(index):
        if not (following := comma.match(text, decoder.raw_decode(text, position)[1])):
            return None
        position = following.end()
    return line_at(text, position)


def write(marks: Sheet) -> str:
    """One mark a line."""
    texts = marks.recording, marks.label, marks.tier, marks.origin, marks.comment
    columns = (
        seconds_of(marks.start),
        seconds_of(marks.end),
        ["null" if score is None or not math.isfinite(score) else float(score) for score in marks.score],
        marks.status,
        _objects(marks.details),
        *(each_distinct(_encode, column) for column in texts),
    )
    body = ",\n".join(
        f'{{"recording": {recording}, "start": {start}, "end": {end}, "label": {label}, "tier": {tier}, '
        f'"score": {score}, "status": "{status!s}", "origin": {origin}, "comment": {comment}, '
        f'"details": {details}}}'
        for start, end, score, status, details, recording, label, tier, origin, comment in zip(
            *columns, strict=True
        )
    )
    return f'{{"format": "earmark-marks", "version": {VERSION}, "marks": [\n{body}\n]}}\n'


def _objects(details: Sequence[Mapping[str, float | str]]) -> list[str]:
    """JSON has no word for a number that is not finite."""
    texts = format_details(details)
    for row, text in enumerate(texts):
        if "NaN" in text or "Infinity" in text or "\\u" in text:
            kept = {
                name: each
                for name, each in details[row].items()
                if isinstance(each, str) or math.isfinite(each)
            }
            texts[row] = _encode(kept)
    return texts
