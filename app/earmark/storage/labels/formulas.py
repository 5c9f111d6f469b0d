"""Keeps users' text from running as a spreadsheet's formula."""

import re

_FORMULA = re.compile(r"'*[=+\-@]")


def guard(text: str) -> str:
    """`unguard` undoes it."""
    text = text.strip().replace("\r\n", "\n").replace("\r", "\n")
    return f"'{text}" if text and text[0] in "'=+-@" and _FORMULA.match(text) else text


def unguard(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
