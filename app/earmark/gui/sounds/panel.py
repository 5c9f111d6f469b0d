"""The Sounds panel: examples, the model, and what it has heard."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from earmark.gui.sounds.applying import Applying
from earmark.gui.sounds.settings import Settings
from earmark.gui.sounds.state import SoundsState
from earmark.gui.sounds.verdict import VerdictView
from earmark.gui.table.model import Detail
from earmark.gui.table.table import MarksTable
from earmark.gui.widgets import choice, column, described, label, row, tooltip
from earmark.model.tiers import SOUNDS_TIER

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_DETAILS = (
    Detail("second", "Runner-up", "{}"),
    Detail("second_score", "Its score", "{:.2f}"),
    Detail("was", "Was", "{}"),
)
_EMPTY = (
    "Teach Earmark your own sounds or voices. Drag over one, name its class and add it: five of each go a "
    "long way. Or choose a folder that has a folder of clips for each class. Then train."
)
_MOST_LISTED = 30


class SoundsPanel(QWidget):
    def __init__(self, window: "MainWindow", state: SoundsState, applying: Applying) -> None:
        super().__init__()
        self._window, self._state, self._applying = window, state, applying
        self._folder: Path | None = None
        self.class_name = described(
            QComboBox(editable=True), "Class", "The class that the selection is an example of."
        )
        self.class_name.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.class_name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        typing = self.class_name.lineEdit()
        assert typing
        typing.setPlaceholderText("Class, such as applause")
        typing.setAccessibleName("Class")
        typing.returnPressed.connect(window.commands["sounds.example"].trigger)
        self.examples = choice("Examples", "Learn from a tier's marks, or from a folder of classes.", {})
        self.examples.activated.connect(self._choose_examples)
        self.summary = label(muted=True)
        self.verdict = VerdictView(applying)
        self.settings = Settings(state)
        self.table = MarksTable(window.marks, SOUNDS_TIER, details=_DETAILS, empty=_EMPTY)
        self.table.view.setColumnWidth(self.table.model.column_of("label"), 148)

        button = window.commands.button
        naming = row(self.class_name, button("sounds.example", "Add Example"))
        learning = row(self.examples, button("sounds.train"), button("sounds.validate", ""))
        self._saving = button("sounds.save", "")
        model = row(self.summary, self._saving, button("sounds.open", ""))
        for line in (naming, learning, model):
            line.setStretch(0, 1)
        model.setSpacing(2)
        using = row(
            button("sounds.selection", "Classify"),
            *(button(f"sounds.{name}", "") for name in ("tier", "clips")),
            None,
            button("sounds.detect", "Detect", primary=True),
            button("sounds.detect_all", ""),
        )
        using.setSpacing(2)
        self._using = QWidget()
        self._using.setLayout(using)
        self.setLayout(layout := column(naming, learning, model, self._using, self.verdict, self.settings))
        layout.addWidget(self.table, 1)
        layout.setContentsMargins(8, 8, 8, 8)

        state.changed.connect(self._follow)
        window.marks.tiers_changed.connect(self._follow)
        self._follow()

    def add_example(self) -> None:
        if not (name := self.class_name.currentText().strip()):
            self._window.messages.info("Name the example's class, then press Enter.")
            self.class_name.setFocus(Qt.FocusReason.OtherFocusReason)
            return
        self._applying.label_selection(name)
        self._state.set_examples(SOUNDS_TIER)
        self._window.focus_timeline()

    def showEvent(self, event: QShowEvent) -> None:
        self._list_classes()
        super().showEvent(event)

    def _follow(self) -> None:
        self._list_examples()
        self._list_classes()
        model = self._state.model
        self.summary.setText(str(model) if model else "No model yet")
        self._using.setVisible(bool(model))
        self._saving.setVisible(bool(model))
        lines = [f"{name}: {count:,}" for name, count in model.examples.items()] if model else []
        lines[_MOST_LISTED:] = ["…"] * (len(lines) > _MOST_LISTED)
        self.summary.setToolTip(tooltip("\n".join(lines)) if model else "")

    def _list_classes(self) -> None:
        typed = self.class_name.currentText()
        self.class_name.clear()
        self.class_name.addItems([name for name in self._window.marks.labels(tier=SOUNDS_TIER) if name])
        self.class_name.setCurrentIndex(-1)
        self.class_name.setEditText(typed)

    def _list_examples(self) -> None:
        chosen = self._state.examples
        self._folder = chosen if isinstance(chosen, Path) else self._folder
        tiers = [SOUNDS_TIER, *(tier.name for tier in self._window.marks.tiers()), chosen]
        self._options: list[Path | str | None] = [
            *dict.fromkeys(name for name in tiers if isinstance(name, str)),
            *([self._folder] if self._folder else []),
            None,
        ]
        with QSignalBlocker(self.examples):
            self.examples.clear()
            self.examples.addItems([_caption(option) for option in self._options])
            self.examples.setCurrentIndex(self._options.index(chosen))

    def _choose_examples(self, place: int) -> None:
        title = "Choose a Folder with a Folder for Each Class"
        chosen = self._options[place] or self._window.chooser.choose_folder(title)
        self._state.set_examples(chosen or self._state.examples)


def _caption(option: Path | str | None) -> str:
    if option is None:
        return "Choose a Folder…"
    return f"Clips in “{option.name}”" if isinstance(option, Path) else f"Marks on “{option}”"
