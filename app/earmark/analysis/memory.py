"""Keeps a long session's memory flat. glibc would hold on to what every past job's thread has freed."""

import ctypes
import sys
from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

Table = TypeVar("Table")

# Memory goes back to the system only in a lull, since the next job would have to fault it in again.
LULL_SECONDS = 2
_M_ARENA_MAX = -8
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None
_glibc = _libc if hasattr(_libc, "malloc_trim") else None
_forgetters: list[Callable[[], None]] = []


def kept_until_lull(most: int) -> Callable[[Callable[..., Table]], Callable[..., Table]]:
    """Caches so many tables that depend on a sound's length, of which a session meets ever new ones."""

    def keep(make: Callable[..., Table]) -> Callable[..., Table]:
        kept = lru_cache(most)(make)
        _forgetters.append(kept.cache_clear)
        return kept

    return keep


def share_heaps() -> None:
    """Call before any job starts. By default there are up to eight heaps a core, each at its own peak."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def give_back() -> None:
    """Drop the kept tables, and return freed memory to the system."""
    for forget in _forgetters:
        forget()
    if _glibc:
        _glibc.malloc_trim(0)
