"""RTTM: who speaks when, in any number of recordings."""

import re

from earmark.model.tiers import SPEAKERS_TIER
from earmark.model.wording import counted, quoted
from earmark.storage.labels.names import short_names, without_spaces
from earmark.storage.labels.table import Table
from earmark.storage.labels.text import Malformed, head
from earmark.storage.labels.times import milliseconds
from earmark.storage.sheet import Sheet

_NONE = "<NA>"
_OTHER_TYPES = "SPKR-INFO|SEGMENT|NOSCORE|NO_RT_METADATA|LEXEME|NON-LEX|NON-SPEECH|FILLER|EDIT|IP|SU|CB|A/P"
_RECORD = re.compile(rf"\s*(SPEAKER\s+\S.*\s\d+\s+\S+\s+\S+|({_OTHER_TYPES})\s.*\s<NA>)", re.IGNORECASE)


def recognises(text: str) -> bool:
    return any(_RECORD.match(line[:1000]) for line in head(text, 10))


def read(text: str) -> Sheet:
    rows: list[tuple[str, ...]] = []
    numbers = []
    for number, line in enumerate(text.split("\n"), 1):
        if not (fields := line.split()) or fields[0][0] in ";#":
            continue
        if fields[0].upper() != "SPEAKER":
            is_title = not rows and len(fields) not in (9, 10)
            if is_title or re.fullmatch(_OTHER_TYPES, fields[0].upper()):
                continue
            raise Malformed(f"{quoted(fields[0])} is no type of RTTM line", number)
        if not 8 <= len(fields) <= 10 or fields[5][0].isdigit():
            raise Malformed(f"this line has {len(fields)} fields, not 10; names cannot hold spaces", number)
        score = fields[8] if len(fields) > 8 and fields[8].upper() != _NONE else ""
        rows.append((fields[1], fields[3], fields[4], fields[7], score))
        numbers.append(number)
    # As in a table with semicolons, a comma here can only be a decimal mark.
    table = Table(["file", "onset", "duration", "name", "confidence"], ";" if "," in text else " ")
    table.add(rows, numbers)
    files, names = (["" if cell == _NONE else cell for cell in table.cells(column)] for column in (0, 3))
    return Sheet.filled(
        *table.lasting(table.numbers(1, "onset"), table.numbers(2, "duration")),
        recording=files,
        label=names,
        tier=[SPEAKERS_TIER] * len(rows),
        score=table.numbers(4, "confidence"),
    )


def write(marks: Sheet) -> str:
    files, names = without_spaces(short_names(dict.fromkeys(marks.recording))), _speaker_names(marks)
    return "".join(
        f"SPEAKER {files[recording] or _NONE} 1 {start / 1000:.3f} {(end - start) / 1000:.3f} "
        f"<NA> <NA> {names[label] or _NONE} <NA> <NA>\n"
        for recording, start, end, label in zip(
            marks.recording, *milliseconds(marks), marks.label, strict=True
        )
    )


def changes(marks: Sheet) -> list[str]:
    changed = [(label, name) for label, name in _speaker_names(marks).items() if name != label]
    if not changed:
        return []
    label, name = changed[0]
    return [
        f"RTTM cannot hold spaces, so {counted(len(changed), 'label')} changed, "
        f"as {quoted(label)} did to {quoted(name)}."
    ]


def _speaker_names(marks: Sheet) -> dict[str, str]:
    return without_spaces(dict(zip(marks.label, marks.label, strict=True)))
