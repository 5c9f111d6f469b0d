"""Seeing, capping and clearing the cache of indexes."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from earmark.audio import cache
from earmark.model import EarmarkError, UsageError

# Measuring the cache means listing it, so that waits until this share of the cap has been added.
_MEASURE_EVERY = 0.01
_IN_USE_SECONDS = 1.0
_added_since_measured: float = float("inf")


@dataclass(frozen=True)
class CacheUsage:
    """Sizes are in bytes."""

    folder: Path
    size: int
    cap: int
    recordings: int


def cache_usage() -> CacheUsage:
    entries = cache.entries()
    return CacheUsage(cache.root(), sum(size for _, size, _ in entries), cache.cap(), len(entries))


def cap_cache(size: int) -> None:
    """Keep the cache within `size` bytes from now on, for every process that shares it."""
    if size <= 0:
        raise UsageError("The cache's cap must be more than zero.")
    try:
        cache.set_cap(int(size))
    except OSError as error:
        raise EarmarkError(f"Cannot write to {cache.root()}: {error.strerror or error}.") from error
    cache.trim(size)


def clear_cache() -> None:
    """Drop every index and remembered result. Recordings, projects and models are not in the cache."""
    if cache.root().is_dir() and not os.access(cache.root(), os.W_OK):
        raise EarmarkError(f"Cannot clear {cache.root()}: it is read-only.")
    cache.clear()


def keep_within_cap(added: int) -> None:
    """Call with the bytes just added."""
    global _added_since_measured
    _added_since_measured += added
    if _added_since_measured >= _MEASURE_EVERY * cache.cap():
        _added_since_measured = 0
        cache.trim(cache.cap(), spare_since=time.time() - _IN_USE_SECONDS)
