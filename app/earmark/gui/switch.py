"""An on-or-off preference that outlasts the window."""

from collections.abc import Callable

from PySide6.QtCore import QSettings


class Switch:
    """True while it is on. `changed` is called after each flip."""

    def __init__(self, settings: QSettings, key: str, default: bool, changed: Callable[[], object]) -> None:
        self._settings, self._key, self._changed = settings, key, changed
        self._on = bool(settings.value(key, default, bool))

    def __bool__(self) -> bool:
        return self._on

    def flip(self) -> None:
        self._on = not self._on
        self._settings.setValue(self._key, self._on)
        self._changed()
