"""The slider that shows or hides near misses, under a histogram of their scores."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QSlider, QWidget

from earmark.gui.store.marks import MarkStore
from earmark.gui.theme import Theme
from earmark.gui.widgets import column, described, label, named, row
from earmark.model.search import THRESHOLD
from earmark.model.tiers import JINGLES_TIER

_BINS = 50
# Half of the slider's handle, so that a bar stands above the position that hides it.
_INSET = 6


def current_floor(store: MarkStore) -> float:
    """Hits that came with the project, and not from a search in the window, are all shown at first."""
    floor = store.floor(JINGLES_TIER)
    return (
        float(np.floor(100 * store.scores(tier=JINGLES_TIER).min(initial=THRESHOLD)) / 100)
        if floor is None
        else floor
    )


def shift_floor(store: MarkStore, by: float) -> None:
    store.set_floor(JINGLES_TIER, min(max(round(current_floor(store) + by, 2), 0.0), 1.0))


class Histogram(QWidget):
    def __init__(self, theme: Theme, slider: QSlider) -> None:
        super().__init__()
        self.counts = np.zeros(_BINS, np.int64)
        self._theme, self._slider = theme, slider
        self.setFixedHeight(34)
        described(self, "Histogram of scores", "How many matches have each score. Grey ones are hidden.")
        slider.valueChanged.connect(lambda: self.update())

    def set_scores(self, scores: np.ndarray) -> None:
        self.counts = np.histogram(np.clip(scores, 0, 1), _BINS, (0, 1))[0]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, span = self._theme.colours, self.width() - 2 * _INSET
        # A single doubtful match must show beside thousands of sure ones.
        heights = np.log1p(self.counts) / np.log1p(max(3, self.counts.max())) * self.height()
        with QPainter(self) as painter:
            for number in np.flatnonzero(self.counts).tolist():
                left, right = (round(_INSET + edge * span / _BINS) for edge in (number, number + 1))
                shown = (number + 1) * 100 / _BINS > self._slider.value() or number == _BINS - 1
                bar = QRectF(left, self.height() - heights[number], right - left - 1, heights[number])
                painter.fillRect(bar, QColor(colours.accent if shown else colours.disabled))
            x = round(_INSET + self._slider.value() / 100 * span)
            painter.fillRect(x - 1, 0, 1, self.height(), QColor(colours.muted))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._slider.setValue(round(100 * (event.position().x() - _INSET) / (self.width() - 2 * _INSET)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)


class Sensitivity(QWidget):
    """Moving it searches nothing: the near misses are in the project already."""

    def __init__(self, store: MarkStore, theme: Theme) -> None:
        super().__init__()
        self._store = store
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "threshold")
        self.slider.setRange(0, 100)
        described(
            self.slider, "Sensitivity", "Drag left to show near misses, or right to keep only sure hits."
        )
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.histogram = Histogram(theme, self.slider)
        self.summary = label(muted=True, wrap=False)
        self.setLayout(
            layout := column(
                row(label("Sensitivity", wrap=False), None, self.summary), self.histogram, self.slider
            )
        )
        layout.setSpacing(0)
        layout.insertSpacing(1, 4)
        self.slider.valueChanged.connect(self._set_floor)
        store.marks_changed.connect(self._follow)
        store.display_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _set_floor(self, value: int) -> None:
        if value != round(100 * current_floor(self._store)):
            self._store.set_floor(JINGLES_TIER, value / 100)

    def _follow(self) -> None:
        if not self.isVisible():
            return
        store, floor = self._store, current_floor(self._store)
        self.slider.setValue(round(100 * floor))
        self.histogram.set_scores(store.scores(tier=JINGLES_TIER, shown=False))
        hidden = store.count(tier=JINGLES_TIER, shown=False) - store.count(tier=JINGLES_TIER)
        misses = (
            f"{hidden:,} near {'miss' if hidden == 1 else 'misses'} hidden" if hidden else "nothing hidden"
        )
        self.summary.setText(f"score ≥ {floor:.2f} · {misses}")
