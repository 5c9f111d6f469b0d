"""ELAN's annotation format."""

import mimetypes
import re
from dataclasses import replace
from datetime import UTC, datetime
from html import escape
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote, unquote
from xml.parsers import expat

import numpy as np

from earmark.model.wording import quoted
from earmark.storage.labels.lanes import lanes, moved
from earmark.storage.labels.text import Malformed, line_at
from earmark.storage.labels.times import milliseconds, ticks_of
from earmark.storage.sheet import Sheet, each_distinct

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_Slots = dict[str | None, float | None]


class _Document:
    """What matters of a file, gathered as it is parsed: a tree of it would take twice as long.

    The lists have an item for each annotation. One that depends on another has a parent, and no slots.
    """

    def __init__(self, text: str) -> None:
        self.recording, self.origin = "", 0.0
        self.slots: _Slots = {}
        self.names: list[str | None] = []
        self.firsts: list[str | None] = []
        self.lasts: list[str | None] = []
        self.parents: dict[int, str | None] = {}
        self.labels: list[str] = []
        self.tiers: list[str] = []
        self.lines: list[int] = []
        self.dependent_tiers: set[str] = set()
        self._tier, self._media_rank = "", 0
        body = text.lstrip()
        self._lines_before = text.count("\n", 0, len(text) - len(body))
        self._parser = parser = expat.ParserCreate(intern=None)
        parser.buffer_text, parser.StartElementHandler = True, self._start
        try:
            parser.Parse(body, True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            raise Malformed(f"this is not valid XML ({cause})", error.lineno + self._lines_before) from error
        finally:
            del self._parser

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "TIME_SLOT":
            time = attributes.get("TIME_VALUE", "")
            self.slots[attributes.get("TIME_SLOT_ID")] = float(time) if time.isdecimal() else self._time(time)
        elif tag == "ANNOTATION":
            pass
        elif tag == "ANNOTATION_VALUE" and self.labels:
            self._parser.CharacterDataHandler, self._parser.EndElementHandler = self._text, self._end_value
        elif tag in ("ALIGNABLE_ANNOTATION", "REF_ANNOTATION"):
            if tag == "REF_ANNOTATION":
                self.parents[len(self.names)] = attributes.get("ANNOTATION_REF")
            self.names.append(attributes.get("ANNOTATION_ID"))
            self.firsts.append(attributes.get("TIME_SLOT_REF1"))
            self.lasts.append(attributes.get("TIME_SLOT_REF2"))
            self.labels.append("")
            self.tiers.append(self._tier)
            self.lines.append(self._line())
        elif tag == "TIER":
            self._tier = attributes.get("TIER_ID", "")
            if "PARENT_REF" in attributes:
                self.dependent_tiers.add(self._tier)
        elif tag == "HEADER":
            if (units := attributes.get("TIME_UNITS", "milliseconds")).casefold() != "milliseconds":
                raise Malformed(f"times in {quoted(units)} cannot be converted", self._line())
            self.recording = attributes.get("MEDIA_FILE", "")
        elif tag == "MEDIA_DESCRIPTOR":
            self._take_media(attributes)

    def _text(self, text: str) -> None:
        self.labels[-1] += text

    def _end_value(self, _: str) -> None:
        self._parser.CharacterDataHandler = self._parser.EndElementHandler = None

    def _take_media(self, attributes: dict[str, str]) -> None:
        """The first sound file counts, or else the first file. `origin` is its time at ELAN's zero."""
        rank = 2 if attributes.get("MIME_TYPE", "").startswith("audio") else 1
        if rank > self._media_rank:
            url = attributes.get("MEDIA_URL") or attributes.get("RELATIVE_MEDIA_URL", "")
            path = re.sub(r"^file:(//(?=/))?(/(?=[A-Za-z]:))?", "", url)
            self.recording, self._media_rank = unquote(path, errors="surrogateescape"), rank
            self.origin = self._time(attributes.get("TIME_ORIGIN")) or 0

    def _time(self, value: str | None) -> float | None:
        try:
            return float(value) if value else None
        except ValueError:
            raise Malformed(f"{quoted(value)} is no time in milliseconds", self._line()) from None

    def _line(self) -> int:
        return self._parser.CurrentLineNumber + self._lines_before


def recognises(text: str) -> bool:
    return re.match(r"\s*<[?!A]", text) is not None and "<ANNOTATION_DOCUMENT" in text[:100_000]


def read(text: str) -> Sheet:
    # Entities can only be declared in a document type, and ELAN writes none.
    if (position := text.find("<!DOCTYPE")) >= 0:
        raise Malformed("ELAN files have no DOCTYPE, and one is not followed", line_at(text, position))
    document = _Document(text)
    if None in document.slots.values():
        _interpolate(document)
    sources = _aligned_ancestors(document)
    starts, ends = (
        np.array([document.slots.get(slot) for slot in each], float)
        for each in (document.firsts, document.lasts)
    )
    times = (np.array([starts, ends])[:, sources] + document.origin) / 1000
    if len(missing := sources[np.isnan(times).any(axis=0)]):
        raise Malformed("this annotation's time slot is missing, or has no time", document.lines[missing[0]])
    return Sheet.filled(
        *ticks_of(times[0], times[1], lambda row: document.lines[sources[row]]),
        recording=[document.recording] * len(sources),
        label=list(map(str.strip, document.labels)),
        tier=document.tiers,
    )


def _aligned_ancestors(document: _Document) -> np.ndarray:
    """For each annotation, the one whose times it takes: itself, or the end of its chain of parents."""
    names, parents = document.names, dict(document.parents)
    rows = dict(zip(names, range(len(names)), strict=True))
    if len(rows) < len(names):
        name = next(name for row, name in enumerate(names) if rows[name] != row)
        raise Malformed(f"two annotations are called {quoted(name)}", document.lines[rows[name]])
    sources = np.arange(len(names))
    for child in document.parents:
        chain = [child]
        while chain[-1] in parents and (parent := parents.pop(chain[-1])) in rows:
            chain.append(rows[parent])
        if sources[chain[-1]] in document.parents:
            raise Malformed("this annotation's parent is missing", document.lines[child])
        sources[chain] = sources[chain[-1]]
    return sources


def _interpolate(document: _Document) -> None:
    """Spreads slots that have no time evenly: along each tier's chain of annotations, else in their order."""
    slots = document.slots
    links: dict[str, dict[str | None, str | None]] = {tier: {} for tier in document.tiers}
    for tier, first, last in zip(document.tiers, document.firsts, document.lasts, strict=True):
        links[tier][first] = last
    for following in map(links.__getitem__, sorted(links, key=document.dependent_tiers.__contains__)):
        for first in [slot for slot in following if slots.get(slot) is not None]:
            chain = [first, following.pop(first)]
            while slots.get(chain[-1]) is None and chain[-1] in following:
                chain.append(following.pop(chain[-1]))
            _spread(slots, chain)
    order = list(slots)
    for start, end in pairwise([index for index, slot in enumerate(order) if slots[slot] is not None]):
        _spread(slots, order[start : end + 1])


def _spread(slots: _Slots, chain: list[str | None]) -> None:
    start, end = slots.get(chain[0]), slots.get(chain[-1])
    if start is not None and end is not None:
        for step, slot in enumerate(chain[1:-1], 1):
            slots[slot] = start + (end - start) * step / (len(chain) - 1)


def write(marks: Sheet) -> str:
    marks = replace(marks, label=each_distinct(_escaped, marks.label))
    tiers = lanes(marks, milliseconds(marks)) or {"Marks": []}
    times = [time for intervals in tiers.values() for interval in intervals for time in interval[:2]]
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        f'<ANNOTATION_DOCUMENT AUTHOR="" DATE="{datetime.now(UTC).isoformat(timespec="seconds")}" '
        'FORMAT="3.0" VERSION="3.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" '
        'xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">\n'
        ' <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">\n',
        _media_descriptor(marks.recording[0]) if any(marks.recording[:1]) else "",
        f'  <PROPERTY NAME="lastUsedAnnotationId">{len(marks)}</PROPERTY>\n </HEADER>\n <TIME_ORDER>\n',
        *(
            f'  <TIME_SLOT TIME_SLOT_ID="ts{slot + 1}" TIME_VALUE="{times[slot]}"/>\n'
            for slot in np.argsort(times, kind="stable").tolist()
        ),
        " </TIME_ORDER>\n",
    ]
    number = 0
    for name, intervals in tiers.items():
        lines.append(f' <TIER LINGUISTIC_TYPE_REF="default-lt" TIER_ID="{_escaped(name)}">\n')
        for _, _, label in intervals:
            number += 1
            lines.append(
                f'  <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{number}" '
                f'TIME_SLOT_REF1="ts{2 * number - 1}" TIME_SLOT_REF2="ts{2 * number}">'
                f"<ANNOTATION_VALUE>{label}</ANNOTATION_VALUE>"
                "</ALIGNABLE_ANNOTATION></ANNOTATION>\n"
            )
        lines.append(" </TIER>\n")
    lines.append(
        ' <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="default-lt" TIME_ALIGNABLE="true"/>\n</ANNOTATION_DOCUMENT>\n'
    )
    return "".join(lines)


def changes(marks: Sheet) -> list[str]:
    return moved(marks, milliseconds(marks))


def _escaped(text: str) -> str:
    return escape(_NOT_XML.sub(" ", text))


def _media_descriptor(recording: str) -> str:
    path = Path(recording)
    # ELAN takes a file's address letter for letter, so only the sign that begins an escape is escaped.
    address = _escaped(path.as_posix().replace("%", quote("%")))
    url = f"file:///{address.lstrip('/')}" if path.is_absolute() else address
    kind = "audio/x-wav" if path.suffix.lower() == ".wav" else mimetypes.guess_type(path.name)[0] or "audio/*"
    return f'  <MEDIA_DESCRIPTOR MEDIA_URL="{url}" MIME_TYPE="{kind}"/>\n'
