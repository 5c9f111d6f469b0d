"""The label at a lane's left: its title, its colour and its axis."""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QToolTip, QWidget

from earmark.gui.timeline.lane import Lane
from earmark.gui.widgets import tooltip

_WIDEST_TITLE = "Spectrogram"
_LINE = 15
_TITLE_HEIGHT = 24


class Header(QWidget):
    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self._lane = lane
        self.setFixedWidth(self.fontMetrics().horizontalAdvance(_WIDEST_TITLE) + 18)
        lane.header_changed.connect(self._repaint)

    def _repaint(self) -> None:
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        lane, colours = self._lane, self._lane.colours
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(colours.border))
            painter.fillRect(self.rect().adjusted(0, 0, -1, -1), QColor(colours.panel))
            if lane.swatch:
                painter.fillRect(0, 0, 3, self.height() - 1, QColor(lane.swatch))
            painter.setPen(QColor(colours.text))
            title = self.fontMetrics().elidedText(lane.title, Qt.TextElideMode.ElideMiddle, self.width() - 11)
            height = self.height() - 1 if self.height() < 1.6 * _TITLE_HEIGHT else _TITLE_HEIGHT
            painter.drawText(QRectF(8, 0, self.width(), height), Qt.AlignmentFlag.AlignVCenter, title)
            if lane.view.recording:
                self._paint_axis(
                    painter, QRectF(8, 5, self.fontMetrics().horizontalAdvance(title) + 4, _LINE)
                )

    def _paint_axis(self, painter: QPainter, title: QRectF) -> None:
        """Earlier labels win where two would collide."""
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.88)
        painter.setFont(font)
        painter.setPen(QColor(self._lane.colours.muted))
        taken = [title]
        for y, text in self._lane.axis():
            width = painter.fontMetrics().horizontalAdvance(text)
            area = QRectF(
                self.width() - 8 - width, min(max(y - _LINE / 2, 0), self.height() - _LINE), width, _LINE
            )
            if not any(area.intersects(other) for other in taken):
                taken.append(area)
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, text)
                painter.fillRect(
                    QRectF(self.width() - 5, round(y), 4, 1), QColor(self._lane.colours.disabled)
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if menu := self._lane.header_menu():
            menu.setParent(self, menu.windowFlags())
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(event.globalPosition().toPoint())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and self._lane.title:
            QToolTip.showText(self.cursor().pos(), tooltip(self._lane.title), self)
            return True
        return super().event(event)


class LaneRow(QWidget):
    """A lane beside its header. Hiding the lane hides both."""

    def __init__(self, lane: Lane, parent: QWidget) -> None:
        super().__init__(parent)
        hidden = lane.isHidden() and lane.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(Header(lane))
        layout.addWidget(lane, 1)
        self.setMaximumHeight(lane.maximumHeight())
        self.setVisible(not hidden)
        lane.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self.setVisible(event.type() == QEvent.Type.ShowToParent)
        return False
