"""Phrases that the window, the commands and the files' messages share."""

from collections.abc import Container
from itertools import count


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quoted(value: object) -> str:
    """A value from a user or a file, short enough for a message."""
    text = one_line(str(value))
    return f"“{text[:40]}…”" if len(text) > 40 else f"“{text}”"


def one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(text.split())


def first_free(pattern: str, taken: Container[str]) -> str:
    """`pattern` with the lowest number from 1 that gives a name which is not taken."""
    return next(name for number in count(1) if (name := pattern.format(number)) not in taken)
