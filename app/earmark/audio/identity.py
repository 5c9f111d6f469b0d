"""Keys that stand for a file's content: a moved file keeps its key, and a changed file loses it."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path

import xxhash

from earmark.audio import cache
from earmark.audio.container import file_status, unreadable
from earmark.model import Job

_GLANCES = 8
_GLANCE_BYTES = 2**13
_READ_BYTES = 2**20
# File times are coarse: a file this fresh could change again and keep them.
_SETTLED_AFTER_NS = 50_000_000


def glance(path: Path, size: int) -> str:
    """A quick fingerprint, with which a key begins. It can rule out a match, but never prove one."""
    digest = xxhash.xxh3_64(str(size).encode())
    try:
        with path.open("rb", buffering=0) as file:
            for step in range(_GLANCES):
                offset = step * size // _GLANCES
                file.seek(offset)
                digest.update(file.read(min(_GLANCE_BYTES, size - offset)))
    except OSError as error:
        raise unreadable(path, error) from error
    return digest.hexdigest()


def glance_of(key: str) -> str:
    return key.partition("-")[0]


def signature(status: os.stat_result) -> list[int]:
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def _note_path(path: Path) -> Path:
    return cache.root().joinpath("earmark-paths", xxhash.xxh3_128_hexdigest(os.fsencode(path)))


def _note(path: Path) -> tuple[str | None, list[int] | None]:
    try:
        key, seen = json.loads(_note_path(path).read_bytes())
    except (OSError, ValueError, TypeError):
        return None, None
    return (key, seen) if isinstance(key, str) else (None, None)


def last_key(path: Path) -> str | None:
    """The key of whatever was last seen at this path, though it may be gone."""
    return _note(path)[0]


def signature_with(path: Path, key: str) -> list[int] | None:
    """The signature under which the file is known to have this key."""
    noted, seen = _note(path)
    return seen if noted == key else None


def known_key(path: Path) -> str | None:
    """The file's key without reading it: None if it is unseen, gone, or touched since."""
    key, seen = _note(path)
    try:
        return key if seen == signature(path.stat()) else None
    except OSError:
        return None


def hash_file(path: Path, status: os.stat_result, job: Job) -> str:
    """The key of the file as far as it reached at `status`, noted for `known_key`."""
    settled = abs(time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns)) > _SETTLED_AFTER_NS
    digest, left = xxhash.xxh3_128(), status.st_size
    try:
        with path.open("rb", buffering=0) as file:
            while data := file.read(min(left, _READ_BYTES)):
                job.check()
                digest.update(data)
                left -= len(data)
    except OSError as error:
        raise unreadable(path, error) from error
    key = f"{glance(path, status.st_size)}-{digest.hexdigest()}"
    with suppress(OSError), cache.writing(_note_path(path)) as note:
        note.write(json.dumps([key, signature(status) if settled else None]).encode())
    return key


def content_key(path: Path, job: Job | None = None) -> str:
    return known_key(path) or hash_file(path, file_status(path), job or Job())
