"""Finished results, kept beside each recording's index so that a batch can resume."""

import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import xxhash

import earmark
from earmark.audio.cache import writing
from earmark.model import Annotation, Source, Span, Status
from earmark.workflows.recordings import cache_path


@cache
def _code_fingerprint() -> str:
    """Changes with the analyses, so that an upgrade never serves the older methods' results."""
    package = Path(earmark.__file__).parent
    files = sorted([*package.glob("analysis/**/*.py"), *package.glob("workflows/**/*.py")])
    return earmark.__version__ + xxhash.xxh3_64_hexdigest(b"".join(file.read_bytes() for file in files))


def _path(source: Source, key: str, fingerprint: str) -> Path:
    digest = xxhash.xxh3_128_hexdigest(os.fsencode(_code_fingerprint() + fingerprint))
    return cache_path(source, key, f"{digest}.marks")


def keep(source: Source, key: str, fingerprint: str, marks: list[Annotation]) -> None:
    rows = [
        [
            int(m.span.start),
            int(m.span.end),
            m.label,
            m.tier,
            m.score,
            m.status,
            m.origin,
            m.comment,
            dict(m.details),
        ]
        for m in marks
    ]
    text = json.dumps(rows, default=lambda number: number.item()).encode()
    with suppress(OSError), writing(_path(source, key, fingerprint)) as file:
        file.write(xxhash.xxh3_64_digest(text) + text)


def recall(source: Source, key: str | None, fingerprint: str) -> list[Annotation] | None:
    """The marks, under the path that the recording has now. None if none were kept, or they are damaged."""
    if not key:
        return None
    try:
        data = _path(source, key, fingerprint).read_bytes()
    except OSError:
        return None
    if xxhash.xxh3_64_digest(data[8:]) != data[:8]:
        return None
    return [
        Annotation(str(source.path), Span(start, end), label, tier, score, Status(status), *rest)
        for start, end, label, tier, score, status, *rest in json.loads(data[8:])
    ]
