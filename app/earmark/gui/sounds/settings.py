"""The Sounds panel's advanced settings."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox

from earmark.gui.sounds.state import SoundsState
from earmark.gui.widgets import Advanced, choice
from earmark.model.recognition import DIMENSIONS, FEATURES, METHODS, MOST_FACTORS, Method, groups_of
from earmark.model.similarity import MOST_N_BEST


class Settings(Advanced):
    def __init__(self, state: SoundsState) -> None:
        super().__init__()
        self._state = state
        self.method = choice("Method", "", {text: name for name, text in METHODS.items()})
        self.features = choice("Features", "", {text: name for name, text in FEATURES.items()})
        self.dimensions = choice("Dimensions", "", {str(count): count for count in DIMENSIONS})
        self.dimensions.setCurrentText(str(state.method.dimensions))
        self.n_best = QSpinBox(minimum=1, maximum=MOST_N_BEST, value=state.method.n_best)
        self.factors = QSpinBox(minimum=0, maximum=MOST_FACTORS, singleStep=10)
        self.factors.setSpecialValueText("Automatic")
        self.hint = choice("Hint", "", {})
        self.threshold = QDoubleSpinBox(minimum=0.05, maximum=1, singleStep=0.05, value=state.threshold)
        self.add_row("Method", self.method, "How the next training learns. The first is the most accurate.")
        self.add_row("Features", self.features, "What the HMMs hear.")
        self.add_row("Dimensions", self.dimensions, "How many features each frame has.")
        self.add_row("N-best", self.n_best, "How many ΔBIC values describe a clip, for LSI.")
        self.add_row("Factors", self.factors, "How many factors LSI keeps.")
        self.add_row("Hint", self.hint, "Choose only among the classes of one group.")
        self.add_row("Threshold", self.threshold, "The lowest score that detection proposes.")
        for box in (self.method, self.features, self.dimensions, self.hint):
            box.currentIndexChanged.connect(self._publish)
        for spin in (self.n_best, self.factors, self.threshold):
            spin.valueChanged.connect(self._publish)
        state.changed.connect(self._list_groups)
        self._list_groups()
        self._publish()

    def _list_groups(self) -> None:
        model = self._state.model
        with QSignalBlocker(self.hint):
            self.hint.clear()
            self.hint.addItem("None", None)
            for group in groups_of(model.classes) if model else ():
                self.hint.addItem(group.rstrip("/"), group.rstrip("/"))
            self.hint.setCurrentIndex(max(0, self.hint.findData(self._state.hint)))
        self.hint.setEnabled(self.hint.count() > 1)

    def _publish(self) -> None:
        state = self._state
        state.method = Method(
            self.method.currentData(),
            self.features.currentData(),
            self.dimensions.currentData(),
            self.n_best.value(),
            self.factors.value() or None,
        )
        state.threshold = self.threshold.value()
        if state.hint != self.hint.currentData():
            state.set_hint(self.hint.currentData())
        for widget in (self.features, self.dimensions):
            self._form.setRowVisible(widget, state.method.is_hmm)
        for spin in (self.n_best, self.factors):
            self._form.setRowVisible(spin, state.method.name == "lsi")
