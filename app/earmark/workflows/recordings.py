"""Opens a recording: from the cache if it has a sound index there, and otherwise by indexing it."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import av

from earmark.analysis.features import indexed
from earmark.audio import cache, identity
from earmark.audio.container import file_status
from earmark.audio.index_file import IndexWriter, load_index
from earmark.audio.recording import Recording
from earmark.audio.timeline import open_timeline
from earmark.model import AudioError, EarmarkError, Job, Source
from earmark.model.paths import PathLike, absolute
from earmark.workflows.cache import keep_within_cap
from earmark.workflows.indexing import build_index

# Raise it whenever the timeline or the index's own layout changes.
_LAYOUT_VERSION = 3
# The seek table names packets, and another FFmpeg may cut a file into other ones.
_VERSIONS = f"{_LAYOUT_VERSION}-{indexed.VERSION}-{'.'.join(map(str, av.library_versions['libavformat']))}"


def cache_path(source: Source, key: str, suffix: str) -> Path:
    """Where the cache keeps something that was made from this content, track and channel."""
    name = f"{key}-{source.track}-{source.channel or 0}-{_VERSIONS}.{suffix}"
    return cache.entry(identity.glance_of(key)) / name


def indexed_as(source: Source, key: str | None) -> Recording | None:
    """The recording with this content, if the cache has a sound index of it."""
    if not key or not (loaded := load_index(cache_path(source, key, "index"))):
        return None
    cache.mark_used(identity.glance_of(key))
    return Recording(source, key, *loaded)


def current_key(source: Source) -> str | None:
    """The key without reading the file. An original that is offline keeps the key that it last had."""
    return identity.known_key(source.path) if os.path.exists(source.path) else identity.last_key(source.path)


def cached_recording(source: Source) -> Recording | None:
    """The recording if it opens at once, with no need to read the original."""
    return indexed_as(source, current_key(source))


def file_clocks(sources: Iterable[Source], job: Job) -> dict[str, int]:
    """By path, the ticks since midnight at which those start that are indexed and have a clock."""
    clocks = {}
    for source in sources:
        job.check()
        with suppress(EarmarkError, OSError, ValueError):
            recording = cached_recording(source) if source.path.is_absolute() else None
            if recording and recording.clock_start is not None:
                clocks[str(source.path)] = recording.clock_start
    return clocks


def open_recording(source: Source | PathLike, job: Job | None = None) -> Recording:
    """The indexed recording. While it is being indexed, `job.on_partial` gets it as far as it has come."""
    job = job or Job()
    source = (
        replace(source, path=absolute(source.path))
        if isinstance(source, Source)
        else Source(absolute(source))
    )
    job.check()
    if recording := cached_recording(source):
        return recording
    status = file_status(source.path)
    key = identity.known_key(source.path)
    if not key and cache.entry(identity.glance(source.path, status.st_size)).exists():
        job.progress(0, f"Recognising {source.path.name}")
        key = identity.hash_file(source.path, status, job)
        if recording := indexed_as(source, key):
            return recording
    try:
        return _index(source, status, key, job)
    except OSError as error:
        raise EarmarkError(
            f"Cannot keep the index of {source.path} in {cache.root()}: {error.strerror or error}. "
            "Make room there, or set EARMARK_CACHE to another folder."
        ) from error


def _index(source: Source, status: os.stat_result, key: str | None, job: Job) -> Recording:
    hashing = Job()
    with (
        open_timeline(source, job, size=status.st_size) as timeline,
        IndexWriter() as writer,
        ThreadPoolExecutor(1) as beside,
    ):
        hashed = beside.submit(lambda: key or identity.hash_file(source.path, status, hashing))
        try:
            facts = build_index(timeline, writer, job)
            key = hashed.result()
        finally:
            hashing.cancel()
        now = file_status(source.path)
        if now.st_size <= status.st_size and now.st_mtime_ns != status.st_mtime_ns:
            raise AudioError(f"{source.path} changed while it was being read. Open it again.")
        writer.save(cache_path(source, key, "index"), facts)
        # Another process may clear the cache at any moment.
        recording = indexed_as(source, key) or Recording(source, key, facts, writer.arrays())
    keep_within_cap(recording.index_bytes)
    return recording
