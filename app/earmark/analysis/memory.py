"""Keeps a long session's memory flat. glibc would hold on to what every past job's thread has freed."""

import ctypes
import sys

# Memory goes back to the system only in a lull, since the next job would have to fault it in again.
LULL_SECONDS = 2
_M_ARENA_MAX = -8
_libc = ctypes.CDLL(None) if sys.platform == "linux" else None
_glibc = _libc if hasattr(_libc, "malloc_trim") else None


def share_heaps() -> None:
    """Call before any job starts. By default there are up to eight heaps a core, each at its own peak."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def give_back() -> None:
    """Return freed memory to the system."""
    if _glibc:
        _glibc.malloc_trim(0)
