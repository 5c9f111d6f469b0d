"""Saves a widget from painting again what has not changed."""

from collections.abc import Callable

from PySide6.QtGui import QColor, QPainter, QPixmap
from PySide6.QtWidgets import QWidget


class KeptPicture:
    """What a widget paints, kept until `spoil` is called or the widget's size changes."""

    def __init__(self, widget: QWidget, paint: Callable[[QPainter], None]) -> None:
        self._widget, self._paint = widget, paint
        self._picture = QPixmap()
        self._spoilt = True

    def spoil(self) -> None:
        self._spoilt = True
        self._widget.update()

    def current(self, background: QColor) -> QPixmap:
        ratio = self._widget.devicePixelRatioF()
        if self._picture.size() != (size := self._widget.size() * ratio):
            self._picture, self._spoilt = QPixmap(size), True
        if self._spoilt:
            # First, so that painting which fails reports its error once and not at every repaint.
            self._spoilt = False
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(background)
            with QPainter(self._picture) as painter:
                painter.setFont(self._widget.font())
                self._paint(painter)
        return self._picture
