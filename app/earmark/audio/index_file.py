"""The index on disk: arrays end to end, a JSON description, its length, and a checksum of all that."""

import json
import mmap
import os
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, Self

import numpy as np
import xxhash

from earmark.audio import cache
from earmark.audio.recording import Facts

_ALIGNMENT = 64
_COPY_BYTES = 2**22
# A mapping holds a file descriptor, of which a folder of short clips would want too many.
_MAP_FROM_BYTES = 2**20
# A failing disk changes bytes without changing the file's times.
_RECHECK_AFTER_SECONDS = 7 * 86_400


def _contents(file: IO[bytes]) -> bytes | mmap.mmap:
    if os.fstat(file.fileno()).st_size >= _MAP_FROM_BYTES:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    file.seek(0)
    return file.read()


class IndexWriter:
    """Gathers rows in nameless files, which vanish if the process dies, until `save` joins them."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._files: dict[str, IO[bytes]] = {}
        self._templates: dict[str, np.ndarray] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def append(self, name: str, rows: np.ndarray) -> None:
        if name not in self._files:
            file = tempfile.TemporaryFile(dir=cache.folder("indexes"))  # noqa: SIM115
            self._files[name] = self._stack.enter_context(file)
            self._templates[name] = rows[:0].copy()
        self._files[name].write(rows.tobytes())

    def arrays(self) -> dict[str, np.ndarray]:
        """The rows so far."""
        arrays = {}
        for name, file in self._files.items():
            file.flush()
            template = self._templates[name]
            arrays[name] = np.frombuffer(_contents(file), template.dtype).reshape(-1, *template.shape[1:])
        return arrays

    def save(self, path: Path, facts: Facts) -> None:
        checksum, layout = xxhash.xxh3_64(), {}
        with cache.writing(path) as out:

            def write(data: bytes) -> None:
                checksum.update(data)
                out.write(data)

            for name, file in self._files.items():
                write(bytes(-out.tell() % _ALIGNMENT))
                template, start = self._templates[name], out.tell()
                file.seek(0)
                while data := file.read(_COPY_BYTES):
                    write(data)
                layout[name] = [
                    np.lib.format.dtype_to_descr(template.dtype),
                    template.shape[1:],
                    start,
                    out.tell(),
                ]
            description = json.dumps({"facts": asdict(facts), "arrays": layout}).encode()
            write(description + len(description).to_bytes(8, "little"))
            out.write(checksum.digest())
            if out.tell() >= _MAP_FROM_BYTES:
                # Or its stamp could outlive a power cut that the bytes did not.
                out.flush()
                os.fsync(out.fileno())


class _Arrays(Mapping[str, np.ndarray]):
    """Views that are made when asked for: a job over many short clips wants one of each clip's many."""

    def __init__(self, contents: memoryview, layout: dict[str, list]) -> None:
        self._contents = contents
        self._layout = layout

    def __getitem__(self, name: str) -> np.ndarray:
        dtype, shape, start, end = self._layout[name]
        return np.frombuffer(self._contents[start:end], np.lib.format.descr_to_dtype(dtype)).reshape(
            -1, *shape
        )

    def __contains__(self, name: object) -> bool:
        return name in self._layout

    def __iter__(self) -> Iterator[str]:
        return iter(self._layout)

    def __len__(self) -> int:
        return len(self._layout)


def _is_whole(contents: memoryview) -> bool:
    return xxhash.xxh3_64_digest(contents[:-8]) == contents[-8:]


def _is_whole_lately(contents: memoryview, path: Path, status: os.stat_result) -> bool:
    """A search reads little of an index and a check reads it all, so one check serves every process."""
    state = str((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    stamp = path.with_name(f"{xxhash.xxh3_64_hexdigest(state.encode())}.checked")
    with suppress(OSError):
        if time.time() - stamp.stat().st_mtime < _RECHECK_AFTER_SECONDS:
            return True
    if not _is_whole(contents):
        return False
    with suppress(OSError):
        stamp.touch()
    return True


def load_index(path: Path) -> tuple[Facts, Mapping[str, np.ndarray]] | None:
    """None if the index is missing or damaged."""
    try:
        with path.open("rb") as file:
            status = os.fstat(file.fileno())
            contents = memoryview(_contents(file))
    except OSError:
        return None
    large = status.st_size >= _MAP_FROM_BYTES
    if not (_is_whole_lately(contents, path, status) if large else _is_whole(contents)):
        return None
    length = int.from_bytes(contents[-16:-8], "little")
    description = json.loads(bytes(contents[-16 - length : -16]))
    facts = description["facts"]
    return Facts(**facts | {"streams": tuple(facts["streams"])}), _Arrays(contents, description["arrays"])
