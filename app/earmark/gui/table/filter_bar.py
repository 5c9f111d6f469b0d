"""The controls above a table of marks that narrow it by label, status, score and recording."""

from collections.abc import Callable, Iterable
from pathlib import PurePath

from PySide6.QtCore import QRegularExpression, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFocusEvent, QRegularExpressionValidator
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from earmark.gui.store.marks import MarkStore
from earmark.gui.table.model import STATUS_NAMES
from earmark.gui.widgets import choice, described
from earmark.model import Status
from earmark.storage.project import Filter

# No path holds a NUL.
_OPEN_RECORDING = "\0open"


class _Chooser(QComboBox):
    """Lists its options only when it is about to be used, as there may be thousands. Index 0 allows all."""

    def __init__(
        self, everything: str, options: Callable[[], Iterable[str]], caption: Callable[[str], str]
    ) -> None:
        super().__init__()
        self._options, self._caption = options, caption
        # Kept here rather than as item data, which Qt would alter for a file name that is not UTF-8.
        self._values: list[str | None] = [None]
        self.addItem(everything)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(20)
        self.setStyleSheet("combobox-popup: 0")

    @property
    def value(self) -> str | None:
        return self._values[self.currentIndex()]

    def choose(self, value: str | None) -> None:
        if value not in self._values:
            self._values.append(value)
            self.addItem(self._caption(value or ""))
        self.setCurrentIndex(self._values.index(value))

    def showPopup(self) -> None:
        self._fill()
        super().showPopup()

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._fill()
        super().focusInEvent(event)

    def _fill(self) -> None:
        texts: dict[str | None, str] = {
            None: self.itemText(0),
            **{value: self._caption(value) for value in self._options()},
        }
        chosen = self.value
        texts.setdefault(chosen, self.currentText())
        self.blockSignals(True)
        self.clear()
        self._values = list(texts)
        self.addItems(list(texts.values()))
        self.setCurrentIndex(self._values.index(chosen))
        self.blockSignals(False)


class FilterBar(QWidget):
    changed = Signal()

    def __init__(self, store: MarkStore, tier: str | None) -> None:
        super().__init__()
        self._store = store
        self.tier = tier
        self.label = described(
            _Chooser("All labels", self._labels, lambda label: label or "No label"),
            "Label",
            "Show only one label.",
        )
        self.recording = described(
            _Chooser("All recordings", self._recordings, _recording_caption),
            "Recording",
            "Show only one recording's marks.",
        )
        statuses = {"Any status": None} | {name: status.value for status, name in STATUS_NAMES.items()}
        self.status = choice(
            "Status", "Show only the marks to review, or the accepted or rejected.", statuses
        )
        self.score = QLineEdit(placeholderText="Lowest score", clearButtonEnabled=True)
        self.score.setValidator(QRegularExpressionValidator(QRegularExpression(r"-?[0-9]*[.,]?[0-9]*"), self))
        self.score.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        described(self.score, "Lowest score", "Show only the marks that score this or more.")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        for place, control in enumerate((self.label, self.recording, self.status, self.score)):
            grid.addWidget(control, *divmod(place, 2))
            grid.setColumnStretch(place % 2, 1)
        for box in (self.label, self.recording, self.status):
            box.currentIndexChanged.connect(self._announce)
        self.score.textChanged.connect(self._announce)
        store.viewed_changed.connect(self._follow_view)
        store.opened.connect(self.clear)

    def filter(self) -> Filter:
        recording, status = self.recording.value, self.status.currentData()
        score = self.score.text().replace(",", ".")
        return self._store.filter(
            self._store.viewed if recording == _OPEN_RECORDING else recording,
            self.tier,
            label=self.label.value,
            status=Status(status) if status else None,
            # As the table shows them: a mark listed as 0.90 reaches 0.90.
            min_score=float(score) - 0.005 * (len(score.partition(".")[2]) < 3)
            if score.strip("-.")
            else None,
        )

    def clear(self) -> None:
        before = self.filter()
        with QSignalBlocker(self):
            for box in (self.label, self.recording, self.status):
                box.setCurrentIndex(0)
            self.score.clear()
        if self.filter() != before:
            self.changed.emit()

    def _announce(self) -> None:
        self.changed.emit()

    def _follow_view(self) -> None:
        if self.recording.value == _OPEN_RECORDING:
            self.changed.emit()

    def _labels(self) -> list[str]:
        return self._store.usual_labels(self.tier)

    def _recordings(self) -> list[str]:
        marked = self._store.contents.columns.recording[self._store.slots(tier=self.tier)]
        names = [self._store.contents.recordings[row].path for row in sorted(set(marked.tolist()))]
        return [_OPEN_RECORDING, *names]


def _recording_caption(name: str) -> str:
    return "The open recording" if name == _OPEN_RECORDING else PurePath(name).name
