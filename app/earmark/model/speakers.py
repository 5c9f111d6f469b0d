"""The names of methods and of nameless voices, and which marks are examples. Imports nothing heavy."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import count

from earmark.model.annotation import Annotation, unrejected
from earmark.model.time import SECOND

METHODS = ("adapted", "hmm")
MOST_SPEAKERS = 200
SHORTEST_EXAMPLE = SECOND
# The kind under which a project keeps voices.
KEPT = "voice"

_UNKNOWN = re.compile(r"unknown([ _]\d+)?", re.IGNORECASE)
_NUMBERED = re.compile(r"Speaker[ _]\d+")


def is_unknown(label: str) -> bool:
    return _UNKNOWN.fullmatch(label) is not None


def is_named(label: str) -> bool:
    """Whether a person chose this name, so that it means the same in every recording."""
    return bool(label) and not is_unknown(label) and not _NUMBERED.fullmatch(label)


def examples_among(marks: Iterable[Annotation]) -> list[Annotation]:
    """The stretches with a label. Labels that differ only in letter case get the first one's spelling."""
    marks = [mark for mark in unrejected(marks) if mark.span.length and mark.label.strip()]
    spellings = {mark.label.strip().casefold(): mark.label.strip() for mark in reversed(marks)}
    respelt = (replace(mark, label=spellings[mark.label.strip().casefold()]) for mark in marks)
    return [mark for mark in respelt if not is_unknown(mark.label)]


def teaching(decided: Iterable[Annotation]) -> list[Annotation]:
    """The examples among a project's decided turns. A corrected scrap was never meant as one."""
    examples, lengths = examples_among(decided), Counter[tuple[str, str]]()
    for mark in examples:
        lengths[mark.recording, mark.label] += mark.span.length
    return [mark for mark in examples if lengths[mark.recording, mark.label] >= SHORTEST_EXAMPLE]


def stranger_names(*, taught: bool, taken: Container[str] = ()) -> Iterator[str]:
    """Names for voices without an example: unknown among named ones, and otherwise numbered speakers."""
    for number in count(1):
        name = f"Speaker {number}" if not taught else "unknown" if number == 1 else f"unknown {number}"
        if name not in taken:
            yield name
