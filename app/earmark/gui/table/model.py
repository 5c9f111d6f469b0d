"""The cells of a table of marks, made only for the rows on screen."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import splitext
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QObject,
    Qt,
)

from earmark.gui.lists import LEFT, RIGHT, TOP, Index, Role
from earmark.gui.store.marks import MarkStore
from earmark.gui.table.listing import Listing
from earmark.gui.widgets import tooltip
from earmark.model import Status
from earmark.model.timecode import format_time
from earmark.storage.project.mark_rows import MarkRow

STATUS_NAMES = {Status.PROPOSED: "To review", Status.ACCEPTED: "Accepted", Status.REJECTED: "Rejected"}
WORDS = ("label", "recording", "tier", "comment")
_ANSWERED = {Role.DisplayRole, Role.AccessibleTextRole, Role.ToolTipRole}
_EDITABLE = ("label", "start", "end", "length", "tier", "comment")


@dataclass(frozen=True)
class Detail:
    """A column: an entry of `Annotation.details`, its heading, and the format of its numbers."""

    key: str
    heading: str
    format: str = "{:.3g}"

    @property
    def alignment(self) -> Qt.AlignmentFlag:
        return LEFT if self.key in WORDS else RIGHT


class MarksModel(QAbstractTableModel):
    def __init__(self, store: MarkStore, details: Sequence[Detail], parent: QObject) -> None:
        super().__init__(parent)
        self.store = store
        self.listing = Listing()
        self.columns = [
            Detail("status", ""),
            Detail("label", "Label"),
            Detail("start", "Start"),
            Detail("score", "Score", "{:.2f}"),
            Detail("recording", "Recording"),
            *details,
            *(Detail(key, key.title()) for key in ("length", "end", "tier", "comment")),
        ]
        self._count = 0
        self._last: tuple[int, MarkRow | None] = -1, None
        store.marks_changed.connect(self._forget_last)

    def column_of(self, key: str) -> int:
        return [column.key for column in self.columns].index(key)

    def mark_id(self, row: int) -> int:
        return int(self.listing.ids[row]) if 0 <= row < len(self.listing.ids) else 0

    def mark(self, row: int) -> MarkRow | None:
        """The last one is kept, since cells are painted row by row."""
        if self._last[0] != row:
            self._last = row, self.store.contents.columns.row(self.mark_id(row))
        return self._last[1]

    def show_listing(self) -> None:
        """Tell the view that the listing has changed. Unlike a reset, this keeps its scrolling and editor."""
        self._forget_last()
        count = len(self.listing.ids)
        if count > self._count:
            self.beginInsertRows(TOP, self._count, count - 1)
            self._count = count
            self.endInsertRows()
        elif count < self._count:
            self.beginRemoveRows(TOP, count, self._count - 1)
            self._count = count
            self.endRemoveRows()

    def _forget_last(self) -> None:
        self._last = -1, None

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE_CELL if self.columns[index.column()].key in _EDITABLE else _CELL

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        heading = self.columns[section].heading
        if role == Role.DisplayRole:
            return heading
        if role == Role.TextAlignmentRole:
            return self.columns[section].alignment
        if role == Role.ToolTipRole:
            return tooltip(f"Sort by {heading or 'status'}")
        return heading or "Status" if role == Role.AccessibleTextRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        mark = self.mark(index.row()) if role in _ANSWERED else None
        if mark is None:
            return None
        if role == Role.ToolTipRole:
            return describe(self.store, mark)
        return self.text(mark, self.columns[index.column()])

    def text(self, mark: MarkRow, column: Detail) -> str:
        contents, key = self.store.contents, column.key
        recording = contents.recordings[mark.recording].path
        if key in ("start", "end"):
            return self.store.format_time(getattr(mark, key), recording)
        if key == "length":
            return format_time(mark.end - mark.start, self.store.time_format)
        if key == "recording":
            return splitext(self.store.caption(recording))[0]  # noqa: PTH122
        if key == "tier":
            return contents.tiers[mark.tier].name
        if key == "status":
            return STATUS_NAMES[Status(mark.status)]
        value = (
            getattr(mark, key) if key in ("label", "comment", "score") else json.loads(mark.details).get(key)
        )
        return column.format.format(value) if isinstance(value, int | float) else str(value or "")


_CELL = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemNeverHasChildren
_EDITABLE_CELL = _CELL | Qt.ItemFlag.ItemIsEditable


def describe(store: MarkStore, mark: MarkRow) -> str:
    """All that is known of a mark, as a tooltip."""
    recording = store.contents.recordings[mark.recording].path
    times = dict.fromkeys(store.format_time(time, recording) for time in (mark.start, mark.end))
    figures = {"score": mark.score, **json.loads(mark.details)}
    lines = [
        f"{mark.label or 'No label'}  ({STATUS_NAMES[Status(mark.status)].lower()})",
        f"{' – '.join(times)} in {store.caption(recording)}",
        *(
            f"{key}: {value:.4g}" if isinstance(value, float) else f"{key}: {value}"
            for key, value in figures.items()
            if value is not None
        ),
        mark.origin and f"Proposed by {mark.origin}",
        mark.comment,
    ]
    return tooltip("\n".join(line[:500] for line in lines if line))
