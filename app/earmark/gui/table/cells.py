"""Drawing and editing the cells of a table of marks."""

from dataclasses import replace

from PySide6.QtCore import QAbstractItemModel, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap, QStaticText
from PySide6.QtWidgets import QLineEdit, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from earmark.gui.entry import complete_labels
from earmark.gui.lists import Index
from earmark.gui.store.marks import MarkStore
from earmark.gui.table.model import WORDS, Detail, MarksModel
from earmark.gui.theme import icon
from earmark.model import Span, Status, UsageError
from earmark.model.timecode import parse_time
from earmark.storage.project.mark_rows import MarkRow

_STATUS_ICONS = {
    Status.PROPOSED: ("mdi6.circle-outline", "muted"),
    Status.ACCEPTED: ("mdi6.check-bold", "accent"),
    Status.REJECTED: ("mdi6.close", "muted"),
}
_ICON = 12
_MARGIN = 5
_MOST_TEXTS = 1000
_SELECTED = QStyle.StateFlag.State_Selected

# With its width and height.
_Text = tuple[QStaticText, int, int]


class Cells(QStyledItemDelegate):
    """An editor holds on to its mark, as the rows may shift under it while a search runs."""

    def __init__(self, model: MarksModel) -> None:
        super().__init__(model)
        self._model = model
        self._icons: dict[tuple[str, float], QPixmap] = {}
        self._texts: dict[tuple[MarkRow, str, int], _Text] = {}

    def forget(self) -> None:
        """Call when a mark may read differently though it has not changed."""
        self._texts.clear()
        self._icons.clear()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """Qt's own painting would call the model eight times a cell, which takes longer than the edit."""
        model, area, palette = self._model, option.rect, option.palette
        mark, column = model.mark(index.row()), model.columns[index.column()]
        if mark is None:
            return
        if _SELECTED in option.state:
            painter.fillRect(area, palette.highlight())
        left, middle, width = area.left() + _MARGIN, area.center().y() + 1, area.width() - 2 * _MARGIN
        if column.key == "status":
            painter.drawPixmap(left, middle - _ICON // 2, self._icon(mark.status, painter))
            return
        if column.key == "label":
            colour = model.store.colour(model.store.contents.tiers[mark.tier].name, mark.label)
            painter.fillRect(left, middle - 6, 4, 12, QColor(colour))
            left, width = left + 9, width - 9
        rejected = mark.status == Status.REJECTED
        ink = (palette.placeholderText() if rejected else palette.text()).color()
        text, across, tall = self._text(mark, column, width, option)
        painter.setPen(ink)
        painter.drawStaticText(
            left if column.key in WORDS else left + width - across, middle - (tall + 1) // 2, text
        )
        if rejected and column.key == "label":
            painter.fillRect(left, middle, across, 1, ink)

    def _icon(self, status: str, painter: QPainter) -> QPixmap:
        look = status, painter.device().devicePixelRatioF()
        if look not in self._icons:
            self._icons[look] = icon(*_STATUS_ICONS[Status(status)]).pixmap(QSize(_ICON, _ICON), look[1])
        return self._icons[look]

    def _text(self, mark: MarkRow, column: Detail, room: int, option: QStyleOptionViewItem) -> _Text:
        """Laid out only once, as most rows that an edit has painted anew have merely shifted."""
        key = mark, column.key, room
        if key not in self._texts:
            if len(self._texts) > _MOST_TEXTS:
                self._texts.clear()
            metrics = option.fontMetrics
            words = " ".join(self._model.text(mark, column)[:300].split())
            # The names of recordings tend to differ at their ends, unless a folder tells them apart.
            by_end = column.key == "recording" and "/" not in words
            cut = Qt.TextElideMode.ElideMiddle if by_end else Qt.TextElideMode.ElideRight
            words = metrics.elidedText(words, cut, room)
            text = QStaticText(words)
            text.setTextFormat(Qt.TextFormat.PlainText)
            self._texts[key] = text, metrics.horizontalAdvance(words), metrics.height()
        return self._texts[key]

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        model, column = self._model, self._model.columns[index.column()]
        editor = QLineEdit(index.data(), parent)
        editor.setAccessibleName(column.heading)
        editor.setProperty("mark", str(model.mark_id(index.row())))
        editor.setProperty("before", editor.text())
        if column.key == "label":
            complete_labels(editor, model.store.usual_labels())
        elif column.key == "tier":
            complete_labels(editor, [tier.name for tier in model.store.tiers()])
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """It was set when the editor was made."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        if editor.text() == editor.property("before"):
            return
        editor.setProperty("before", editor.text())
        store, key = self._model.store, self._model.columns[index.column()].key
        try:
            _enter(store, int(editor.property("mark")), key, editor.text().strip())
        except UsageError as error:
            store.failed.emit(str(error))


def _enter(store: MarkStore, mark_id: int, key: str, text: str) -> None:
    """Words go to all the selected marks; a time only to the one it was typed for."""
    mark = store.mark(mark_id)
    if mark is None:
        return
    if key in WORDS:
        store.set_text(store.selected if mark_id in store.selected else [mark_id], key, text)
        return
    start, end = mark.span.start, mark.span.end
    if key == "length":
        end = start + parse_time(text, store.time_format)
    elif key == "end":
        end = store.parse_time(text, mark.recording)
    else:
        start = store.parse_time(text, mark.recording)
        # A point stays a point, and a start past the end takes the mark along.
        end = start + mark.span.length if start > end or not mark.span.length else end
    if end < start:
        raise UsageError(f"The mark cannot end at {text}, before it starts.")
    store.change([replace(mark, span=Span(start, end))], f"Change {key.title()}")
