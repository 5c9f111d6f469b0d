"""Paths as callers give them, and the files that ship with Earmark."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def absolute(path: PathLike) -> Path:
    """The one spelling of a path that marks and projects use. Links keep the name that the user knows."""
    return Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100


def resource(name: str) -> Path:
    """A file from `resources`, which a wheel holds inside the package and a checkout at its top."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "resources"
    return (installed if installed.is_dir() else package.parents[1] / "resources") / name


def listed(paths: Paths) -> list[Path]:
    """One path or several, each made `absolute`."""
    return list(map(absolute, [paths] if isinstance(paths, str | os.PathLike) else paths))


def beginning(path: Path, count: int) -> bytes:
    """A file's first bytes, to tell its kind by. Empty if it cannot be read, or is a pipe."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(count)
    return b""
