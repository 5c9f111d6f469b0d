"""From the paths that a user gives to the recordings that they mean."""

import mimetypes
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from earmark.audio.container import list_tracks
from earmark.model import AudioError, EarmarkError, Source
from earmark.model.paths import Paths, listed
from earmark.model.sound import is_media

Order = Callable[[Iterable[str]], list[str]]


def _is_recording(path: Path) -> bool:
    """A known extension counts even if the file is broken, so that the user hears of it."""
    if is_media(path.name):
        return True
    if (mimetypes.guess_type(path.name)[0] or "").startswith(("text/", "image/")):
        return False
    try:
        return bool(list_tracks(path))
    except EarmarkError:
        return False


def recordings_in(folder: Path, order: Order = sorted) -> Iterator[Path]:
    """To any depth, by name, through links, leaving out what is hidden. Unreadable folders come out too."""
    visited = set()
    unreadable: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unreadable.append, followlinks=True):
        real = Path(parent).resolve()
        if real in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = order(name for name in folders if not name.startswith("."))
        yield from filter(_is_recording, (Path(parent, n) for n in order(names) if not n.startswith(".")))
    yield from (Path(error.filename) for error in unreadable)


def find_sources(
    paths: Paths, *, track: int = 1, channel: int | None = None, order: Order = sorted
) -> list[Source]:
    """Each file once. A file that is named is always included: opening it says what is wrong with it."""
    given = listed(paths)
    found: list[Path] = []
    for path in given:
        found += recordings_in(path, order) if os.path.isdir(path) else [path]
    if given and not found:
        raise AudioError(f"There are no recordings in {', '.join(map(str, given))}.")
    return [Source(path, track, channel) for path in dict.fromkeys(found)]
