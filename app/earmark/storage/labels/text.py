"""What the readers share: the limit on marks, and errors that name their line."""

import re
from itertools import islice

from earmark.model import EarmarkError

MOST_MARKS = 1_000_000
TOO_MANY = f"it holds more than {MOST_MARKS:,} marks, which is the limit"


class Malformed(EarmarkError):
    """A label file's content is wrong. Whoever opened the file adds its name."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def head(text: str, lines: int = 50) -> list[str]:
    """The first lines that are not empty."""
    return [found[0] for found in islice(re.finditer(r"[^\n]+", text[:200_000]), lines)]


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1
