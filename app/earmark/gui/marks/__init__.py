"""Reviewing and editing marks, the same for every kind."""

from typing import TYPE_CHECKING

from earmark.gui.marks.feature import MarksFeature

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


def install(window: "MainWindow") -> None:
    MarksFeature(window)
