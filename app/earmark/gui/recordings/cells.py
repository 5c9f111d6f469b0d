"""Drawing the cells of the recordings list."""

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from earmark.gui.lists import Index
from earmark.gui.recordings.model import ALIGNMENTS, RecordingsModel
from earmark.gui.theme import icon

_ICON = 15
_MARGIN = 5


class Cells(QStyledItemDelegate):
    def __init__(self, model: RecordingsModel) -> None:
        super().__init__(model)
        self._model = model
        self._icons: dict[tuple[str, str, int, float], QPixmap] = {}

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """Qt's own painting would call the model eight times a cell, and draw each icon anew."""
        area, palette, column = option.rect, option.palette, index.column()
        name, ink = self._model.names[index.row()], palette.text().color()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, palette.highlight())
        area = area.adjusted(_MARGIN, 0, -_MARGIN, 0)
        if column == 0:
            picture, colour, _ = self._model.state(name)
            look = picture, colour, ink.rgb(), painter.device().devicePixelRatioF()
            if look not in self._icons:
                self._icons[look] = icon(picture, colour).pixmap(QSize(_ICON, _ICON), look[3])
            place = QRect(area.left(), area.center().y() - _ICON // 2, _ICON, _ICON)
            painter.drawPixmap(place, self._icons[look])
            area.setLeft(area.left() + _ICON + _MARGIN)
        text = self._model.text(name, column)
        painter.setPen(ink)
        painter.drawText(
            area,
            ALIGNMENTS[column],
            option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideMiddle, area.width()),
        )
