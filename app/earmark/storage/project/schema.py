"""The file format: its tables, and how a row is written and checked. See docs/project-format.md."""

import json
import zlib
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import compress
from types import NoneType
from typing import Any

from earmark.storage.sheet import chunks

APPLICATION_ID = int.from_bytes(b"EARM")
VERSION = 1

# Each table's columns. The first is its key, and a `?` allows NULL.
COLUMNS = {
    "project": "id:INTEGER revision:INTEGER next_id:INTEGER",
    "recording": "id:INTEGER path:BLOB track:INTEGER channel:INTEGER? clock_start:INTEGER? key:TEXT "
    "size:INTEGER modified:INTEGER relative:BLOB",
    "tier": "id:INTEGER name:TEXT position:INTEGER colour:TEXT hidden:INTEGER locked:INTEGER",
    "mark": "id:INTEGER recording:INTEGER tier:INTEGER start:INTEGER end:INTEGER label:TEXT score:REAL? "
    "status:TEXT origin:TEXT edited:INTEGER comment:TEXT details:TEXT",
    "dismissed": "id:INTEGER recording:INTEGER tier:INTEGER start:INTEGER end:INTEGER label:TEXT",
    "jingle": "id:INTEGER name:TEXT rate:INTEGER samples:BLOB",
    "kept": "id:INTEGER kind:TEXT name:TEXT data:BLOB",
    "setting": "key:TEXT value:TEXT",
}
_TYPES = {"INTEGER": int, "REAL": float, "TEXT": str, "BLOB": bytes}

to_json = json.JSONEncoder(separators=(",", ":"), default=float, check_circular=False).encode
_to_lines = json.JSONEncoder(separators=("\n", ":"), default=float, check_circular=False).encode


@cache
def _columns(table: str) -> list[tuple[str, str, bool]]:
    """Each column's name and type, and whether it may be NULL."""
    pairs = (column.split(":") for column in COLUMNS[table].split())
    return [(name, kind.rstrip("?"), kind.endswith("?")) for name, kind in pairs]


def definition(table: str) -> str:
    key, *others = (f'"{name}" {kind}{"" if null else " NOT NULL"}' for name, kind, null in _columns(table))
    suffix = "" if "INTEGER" in key else " WITHOUT ROWID"
    return f"CREATE TABLE {table} ({key} PRIMARY KEY, {', '.join(others)}, checksum INTEGER){suffix}"


def insertion(table: str, rows: int) -> str:
    return f"INSERT OR REPLACE INTO {table} VALUES " + ",".join([f"({'?,' * len(_columns(table))}?)"] * rows)


def checksums(table: str, columns: Sequence[Sequence[Any]]) -> list[int]:
    """SQLite notices broken structure, but not a changed value."""
    if "BLOB" in COLUMNS[table]:
        columns = [[zlib.crc32(each) if type(each) is bytes else each for each in cells] for cells in columns]
    as_text = "\t".join(["%s"] * len(columns)).__mod__
    return list(map(zlib.crc32, map(str.encode, map(as_text, zip(*columns, strict=True)))))


def verified(table: str, stored: Sequence[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """Some rows' columns, without the checksums. Raises ValueError if any is not as it was written."""
    *columns, stated = zip(*stored, strict=True)
    if list(stated) == (found := checksums(table, columns)):
        return columns
    for key, one, other in zip(columns[0], stated, found, strict=True):
        if one not in (None, other):
            raise ValueError(f"row {key} of its table “{table}” fails its checksum")
    unchecked = [checksum is None for checksum in stated]
    for (name, kind, null), values in zip(_columns(table), columns, strict=True):
        if not set(map(type, compress(values, unchecked))) <= {
            _TYPES[kind],
            NoneType if null else _TYPES[kind],
        }:
            raise ValueError(f"the column “{name}” of its table “{table}” holds a wrong type")
    return columns


def format_details(details: Sequence[Mapping[str, float | str]]) -> list[str]:
    texts: list[str] = []
    for chunk in chunks(len(details)):
        some = [each if type(each) is dict else dict(each) for each in details[chunk]]
        # One call for many is twice as fast. JSON escapes control characters in text, so these are all ours.
        lines = _to_lines(some)[1:-1].replace("}\n{", "}\0{").replace("\n", ",").split("\0")
        texts += lines if len(lines) == len(some) else map(to_json, some)
    return texts


def parse_details(texts: Sequence[str]) -> list[dict[str, float | str]]:
    # One call for many is five times as fast.
    return [each for chunk in chunks(len(texts)) for each in json.loads(f"[{','.join(texts[chunk])}]")]
