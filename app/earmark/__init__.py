"""Find jingles, speakers and sounds in long recordings, and mark them.

Each name is imported when it is first used, so that importing Earmark is instant.
"""

from importlib import import_module
from typing import Any

__version__ = "0.4.0"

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
    "workflows.discovery.cut": ["cut_at"],
    "workflows.discovery.discover": ["discover"],
    "workflows.discovery.families": ["families"],
    "workflows.evaluate": ["evaluate"],
    "workflows.exchange.convert": ["convert"],
    "workflows.exchange.export": ["write_marks"],
    "workflows.exchange.reading": ["read_marks"],
    "workflows.index": ["index"],
    "workflows.recognition.classify": ["classify"],
    "workflows.recognition.models": ["load_model", "save_model"],
    "workflows.recognition.train": ["train"],
    "workflows.recognition.validate": ["validate"],
    "workflows.recordings": ["open_recording"],
    "workflows.search.find": ["find"],
    "workflows.search.library": ["read_library", "write_library"],
    "workflows.segment.segment": ["explain_segments", "segment"],
    "workflows.similarity.ranking": ["more_like"],
    "workflows.similarity.similarity": ["similarity"],
}
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'earmark' has no attribute {name!r}")
    return getattr(import_module(f"earmark.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
