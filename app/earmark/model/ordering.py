"""The order in which people expect names."""

import re
from collections.abc import Iterable, Sequence
from itertools import repeat


def natural_keys(texts: Sequence[str]) -> list[str]:
    """Keys that ignore case and put "Speaker 2" before "Speaker 10"."""
    joined = "\0".join(texts)
    if joined.count("\0") >= len(texts):
        joined = "\0".join([text.replace("\0", "") for text in texts])
    parts = re.split("([0-9]+)", joined.casefold())
    parts[1::2] = map(str.zfill, parts[1::2], repeat(12))
    return "".join(parts).split("\0")[: len(texts)]


def natural_order(texts: Sequence[str]) -> list[int]:
    return sorted(range(len(texts)), key=natural_keys(texts).__getitem__)


def naturally_sorted(texts: Iterable[str]) -> list[str]:
    given = list(texts)
    return list(map(given.__getitem__, natural_order(given)))
