"""Find jingles, speakers and sounds in long recordings, and mark them.

Each name is imported when it is first used, so that importing Earmark is instant.
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

_PUBLIC = {
    "model": [
        "Annotation",
        "AudioError",
        "Cancelled",
        "EarmarkError",
        "EarmarkWarning",
        "Jingle",
        "Job",
        "LimitError",
        "Source",
        "Span",
        "Status",
        "UsageError",
    ],
    "model.recognition": ["Method"],
    "workflows.cache": ["cache_usage", "cap_cache", "clear_cache"],
    "workflows.classify": ["classify"],
    "workflows.convert": ["convert", "read_marks", "write_marks"],
    "workflows.cut": ["cut_at"],
    "workflows.discover": ["discover"],
    "workflows.evaluate": ["evaluate"],
    "workflows.families": ["families"],
    "workflows.find": ["find"],
    "workflows.index": ["index"],
    "workflows.library": ["read_library", "write_library"],
    "workflows.models": ["load_model", "save_model"],
    "workflows.recordings": ["open_recording"],
    "workflows.segment": ["explain_segments", "segment"],
    "workflows.similarity": ["more_like", "similarity"],
    "workflows.train": ["train"],
    "workflows.validate": ["validate"],
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'earmark' has no attribute {name!r}")
    return getattr(import_module(f"earmark.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
