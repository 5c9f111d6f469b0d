"""The form beside the matrix: what to compare, how, and in which order."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from earmark.gui.similarity.state import Choice, MatrixState, Subject
from earmark.gui.widgets import Advanced, choice, described, label, row
from earmark.model import Source, ticks
from earmark.model.paths import absolute
from earmark.model.similarity import MOST_FACTORS, MOST_N_BEST, ORDERS, MatrixSettings
from earmark.model.tiers import NOTES_TIER

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

MEASURE_NAMES = {"ΔBIC": "bic", "Mutual similarity": "mutual", "LSI space": "lsi"}
_STEP_SECONDS = (0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 300)
_WIDTH = 258
_BROWSE = ""


class Controls(QWidget):
    def __init__(self, window: "MainWindow", state: MatrixState) -> None:
        super().__init__()
        self._window, self._state = window, state
        self.subject = choice("Compare", "What the rows and columns are.", {s.value: s.name for s in Subject})
        self.other = choice("With", "The recording along the columns, or the folder of clips.", {})
        self.tier = choice(
            "Tier",
            "The marks to compare. For steps and clips, where their labels come from and new ones go.",
            {},
        )
        steps = {"Automatic": 0.0} | {f"{step:g} s": float(step) for step in _STEP_SECONDS}
        self.step = choice("Step", "How long each piece is. Automatic suits the recording's length.", steps)
        self.measure = choice(
            "Measure",
            "ΔBIC itself, the neighbours that two members share, or their cosine in LSI space.",
            MEASURE_NAMES,
        )
        self.n_best = described(
            QSpinBox(minimum=1, maximum=MOST_N_BEST, prefix="N "),
            "N-best",
            "How many neighbours describe a member.",
        )
        self.order = choice(
            "Order", "How rows and columns are sorted.", {f"By {order}": order for order in ORDERS}
        )
        self.factors = QSpinBox(maximum=MOST_FACTORS)
        self.weight = QDoubleSpinBox(maximum=1000, singleStep=0.1)
        for automatic in (self.factors, self.weight):
            automatic.setSpecialValueText("Automatic")
        self.advanced = Advanced()
        self.advanced.add_row("LSI factors", self.factors, "Fewer factors give broader groups.")
        self.advanced.add_row(
            "λ", self.weight, "The weight of ΔBIC's penalty. A larger one calls more pairs alike."
        )

        self._form = form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(4)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._tier_caption = label(wrap=False)
        form.addRow("Compare", self.subject)
        form.addRow("With", self.other)
        form.addRow(self._tier_caption, self.tier)
        form.addRow("Step", self.step)
        measure = row(self.measure, self.n_best)
        measure.setStretch(0, 1)
        form.addRow("Measure", measure)
        form.addRow("Order", self.order)
        form.addRow(self.advanced)
        self.setFixedWidth(_WIDTH)

        self.subject.currentIndexChanged.connect(self._change_subject)
        self.other.activated.connect(self._change_other)
        for box in (self.tier, self.step, self.measure, self.order):
            box.currentIndexChanged.connect(self._change)
        for spin in (self.n_best, self.factors, self.weight):
            spin.setKeyboardTracking(False)
            spin.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            spin.valueChanged.connect(self._change)
        for signal in (state.choice_changed, window.marks.tiers_changed, window.marks.recordings_changed):
            signal.connect(self._show_choice)
        state.choose(self._with_likely_tier(state.choice))

    def _show_choice(self) -> None:
        chosen = self._state.choice
        subject, settings = chosen.subject, chosen.settings
        tiers = dict.fromkeys([*(tier.name for tier in self._window.marks.tiers()), NOTES_TIER, chosen.tier])
        _select(self.tier, chosen.tier, {name: name for name in tiers})
        others = (
            [entry.name for entry in self._window.marks.recordings()] if subject is Subject.AGAINST else []
        )
        current = [str(chosen.other.path)] if chosen.other else []
        _select(
            self.other,
            (current or [_BROWSE])[0],
            {n: self._window.marks.caption(n) for n in others + current} | {_BROWSE: "Choose…"},
        )
        _select(self.subject, subject.name)
        _select(self.measure, settings.measure)
        _select(self.order, settings.order)
        for spin, value in ((self.n_best, settings.n_best), (self.factors, settings.factors or 0)):
            with QSignalBlocker(spin):
                spin.setValue(value)
        self._tier_caption.setText("Tier" if subject.kind == "marks" else "Labels")
        self._form.setRowVisible(self.other, subject in (Subject.AGAINST, Subject.FOLDER))
        self._form.setRowVisible(self.step, subject.kind == "steps")
        self.n_best.setVisible(settings.measure != "bic")
        self.factors.setEnabled(settings.measure == "lsi")

    def _change(self) -> None:
        settings = MatrixSettings(
            self.measure.currentData(),
            self.order.currentData(),
            self.n_best.value(),
            self.factors.value() or None,
            self.weight.value() or None,
        )
        step = ticks(self.step.currentData()) or None
        before = self._state.choice
        chosen = replace(before, tier=self.tier.currentData(), step=step, settings=settings)
        reordered = settings.order != before.settings.order
        self._state.choose(self._with_likely_tier(chosen) if reordered else chosen)

    def _change_subject(self) -> None:
        subject, before = Subject[self.subject.currentData()], self._state.choice
        chosen = replace(before, subject=subject, other=None)
        if subject is Subject.AGAINST:
            entries = [
                entry for entry in self._window.marks.recordings() if entry.name != self._window.view.name
            ]
            chosen = replace(chosen, other=entries[0].source if entries else None)
        self._state.choose(self._with_likely_tier(chosen))

    def _with_likely_tier(self, chosen: Choice) -> Choice:
        """Where marks are needed and the chosen tier lacks them, the fullest; a hidden one comes last."""
        store, subject = self._window.marks, chosen.subject
        if subject.kind != "marks" and (subject.kind != "steps" or chosen.settings.order != "label"):
            return chosen
        where = None if subject is Subject.COLLECTION else self._window.view.name
        least = 2 if subject.kind == "marks" else 1
        ranks = {
            tier.name: (not tier.hidden, count)
            for tier in store.tiers()
            if (count := store.count(where, tier.name, rejected=False)) >= least
        }
        if chosen.tier in ranks or not ranks:
            return chosen
        return replace(chosen, tier=max(ranks, key=ranks.__getitem__))

    def _change_other(self) -> None:
        chooser, chosen = self._window.chooser, self._state.choice
        if self.other.currentData() != _BROWSE:
            path: Path | None = Path(self.other.currentData())
        elif chosen.subject is Subject.FOLDER:
            path = chooser.choose_folder("Folder of Clips")
        else:
            path = next(iter(chooser.choose_files("The Other Recording", "All files (*)")), None)
        if path:
            entry = self._window.marks.recording(str(absolute(path)))
            chosen = replace(chosen, other=entry.source if entry else Source(absolute(path)))
        if path and chosen == self._state.choice:  # Its files may have changed.
            self._state.restart()
        self._state.choose(chosen)


def _select(box: QComboBox, value: str, texts: dict[str, str] | None = None) -> None:
    """`texts` replaces the options: it maps each value to what is shown for it."""
    with QSignalBlocker(box):
        if texts is not None and list(texts) != [box.itemData(number) for number in range(box.count())]:
            box.clear()
            for data, text in texts.items():
                box.addItem(text, data)
        box.setCurrentIndex(box.findData(value))
