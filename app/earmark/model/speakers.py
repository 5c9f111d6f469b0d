"""The names of methods and of nameless voices. Imports nothing heavy."""

import re
from collections.abc import Container, Iterator
from itertools import count

METHODS = ("adapted", "hmm")
MOST_SPEAKERS = 200
# The kind under which a project keeps voices.
KEPT = "voice"

_UNKNOWN = re.compile(r"unknown([ _]\d+)?", re.IGNORECASE)
_NUMBERED = re.compile(r"Speaker[ _]\d+")


def is_unknown(label: str) -> bool:
    return _UNKNOWN.fullmatch(label) is not None


def is_named(label: str) -> bool:
    """Whether a person chose this name, so that it means the same in every recording."""
    return bool(label) and not is_unknown(label) and not _NUMBERED.fullmatch(label)


def stranger_names(*, taught: bool, taken: Container[str] = ()) -> Iterator[str]:
    """Names for voices without an example: unknown among named ones, and otherwise numbered speakers."""
    for number in count(1):
        name = f"Speaker {number}" if not taught else "unknown" if number == 1 else f"unknown {number}"
        if name not in taken:
            yield name
