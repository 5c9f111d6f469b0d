"""Errors whose text is meant for the user: each names what failed, and why."""

from collections.abc import Collection

from earmark.model.wording import quoted


class EarmarkError(Exception):
    """The base of every error that Earmark expects."""


class AudioError(EarmarkError):
    """A recording cannot be read."""


class LimitError(EarmarkError):
    """An input is past a stated limit."""


class UsageError(EarmarkError, ValueError):
    """An argument makes no sense, such as an unknown method."""


class Cancelled(Exception):
    """The job was cancelled. It is no failure, so it is no EarmarkError."""


class EarmarkWarning(UserWarning):
    """Something that a script's author should know, such as a file that a batch left out."""


def check_choice(what: str, name: str, choices: Collection[str]) -> None:
    if name not in choices:
        raise UsageError(f"There is no {what} {quoted(name)}. Choose from {', '.join(choices)}.")
