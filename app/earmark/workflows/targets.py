"""Where a file may be written. No output ever takes the place of a recording."""

import os
from collections.abc import Collection
from pathlib import Path

from earmark.model import EarmarkError, UsageError
from earmark.model.paths import PathLike, absolute
from earmark.model.sound import is_media
from earmark.storage.labels.reading import is_text

# The files that a job reads. None stands for one that was not given.
Inputs = Collection[PathLike | None]


def check_target(path: PathLike, *signatures: bytes, text: bool = True, inputs: Inputs = ()) -> Path:
    """Raise unless a file can go at `path`, replacing at most `text` or a file with one of `signatures`.

    It never replaces one of the job's `inputs`.
    """
    path = absolute(path)
    try:
        check_folder(path, path.resolve().parent)
        if not path.exists():
            return path
        if not path.is_file():
            raise UsageError(
                f"Cannot write {path}: it is {'a folder' if path.is_dir() else 'no ordinary file'}."
            )
        if any(each and os.path.exists(each) and path.samefile(each) for each in inputs):
            raise UsageError(f"{path} is also an input. Choose another name, so that nothing is lost.")
        with path.open("rb") as file:
            first = file.read(65_536)
    except (OSError, RuntimeError) as error:
        raise EarmarkError(f"Cannot write {path}: {getattr(error, 'strerror', error)}.") from error
    if is_media(path.name) or not (not first or (text and is_text(first)) or first.startswith(signatures)):
        raise UsageError(
            f"{path} is a recording or another kind of file that Earmark never replaces. Choose another name."
        )
    check_writable(path)
    return path


def check_writable(path: Path) -> None:
    if not os.access(path, os.W_OK):
        raise EarmarkError(f"Cannot write {path}: it is read-only.")


def check_folder(path: Path, folder: Path) -> None:
    if not folder.is_dir():
        raise EarmarkError(f"Cannot write {path}: there is no folder {folder}.")
    if not os.access(folder, os.W_OK):
        raise EarmarkError(f"Cannot write {path}: the folder is read-only.")
