"""Pairs the selected hit with its query, and plays them."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from earmark.gui.playback.pieces import Excerpt, Piece
from earmark.model import Annotation, EarmarkError, Jingle

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_PAUSE_SECONDS = 0.4


class HitComparer(QObject):
    """`pieces` are what it last gave the player."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.pieces: list[Piece] = []
        self._window = window
        self.part = window.add_dock("Compare", self._build)

    def pair(self) -> tuple[Annotation, Jingle]:
        """The selected mark and the jingle that it is named after."""
        if not (hit := self._window.marks.current):
            raise EarmarkError("Select a hit to see and hear it beside its query.")
        if not (jingle := self._window.marks.jingle(hit.label)):
            raise EarmarkError(f"The library has no jingle called “{hit.label}” to compare this mark with.")
        return hit, jingle

    def play(self, *, query: bool = True, hit: bool = True) -> None:
        mark, jingle = self.pair()
        pieces: list[Piece] = [jingle, _PAUSE_SECONDS, Excerpt(mark.recording, mark.span)]
        self.part.show()
        pieces = pieces if query and hit else pieces[:1] if query else pieces[2:]
        self._window.player.play(*pieces)
        self.pieces = pieces

    def _build(self) -> QWidget:
        from earmark.gui.compare.panel import ComparePanel

        return ComparePanel(self._window, self)
