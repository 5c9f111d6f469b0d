"""The dialog that cross-validates methods on the user's examples, and plays what they confuse."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QHeaderView,
    QListWidget,
    QPushButton,
    QSpinBox,
    QSplitter,
    QTableView,
    QTreeWidget,
    QTreeWidgetItem,
)

from earmark.gui.playback.pieces import Excerpt, Piece
from earmark.gui.sounds.confusion import ConfusionModel
from earmark.gui.sounds.state import SoundsState
from earmark.gui.widgets import column, described, icon_button, label, panel, row
from earmark.model import Annotation, Job, Span, ticks
from earmark.model.recognition import DIMENSIONS, FEATURES, FOLDS, METHODS, MOST_FOLDS, Method

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow
    from earmark.workflows.recognition.examples import Examples
    from earmark.workflows.recognition.validate import Validation

_KEY = "sounds.validate"
_LONGEST_PLAYED = ticks(10)
_MOST_PLAYED = 100
_PAUSE_SECONDS = 0.4
_BUSY = "Cross-validating"
_IDLE = "Tick the methods to compare on the Sounds panel's examples, and press Run."


def _validate(
    find_examples: Callable[[Job], "Examples"], methods: list[Method], folds: int, hints: bool, job: Job
) -> None:
    from earmark.workflows.recognition.validate import compare_methods

    compare_methods(find_examples(job), methods, job, folds=folds, hints=hints)


def _export(marks: list[Annotation], path: Path, job: Job) -> object:
    from earmark.workflows.exchange.export import write_marks

    return write_marks(marks, path, job=job)


def _caption(method: Method) -> str:
    name = METHODS[method.name]
    if method.is_hmm:
        return f"{name}: {FEATURES[method.features]} {method.dimensions}"
    return name + str(method).removeprefix(method.name)


class ValidationDialog(QDialog):
    def __init__(self, window: "MainWindow", state: SoundsState) -> None:
        super().__init__(window)
        self.setWindowTitle("Cross-Validation")
        self.resize(min(1080, window.width()), 460)
        self._window, self._state = window, state
        self._rows: list[tuple[QTreeWidgetItem, Method]] = []
        self._results: dict[str, Validation] = {}
        self._about = self._failure = ""
        self.methods = self._make_methods()
        self.folds = described(
            QSpinBox(minimum=2, maximum=MOST_FOLDS, value=FOLDS, suffix=" folds"),
            "Folds",
            "Each class is cut into this many parts, and each part is classified by a model of the others.",
        )
        self.hints = described(QCheckBox("Hints"), "Hints", "Tell each clip the group that its class is in.")
        self.run_button = described(
            QPushButton("Run"), "Run", "Cross-validate the ticked methods, or cancel that."
        )
        self.run_button.setAutoDefault(False)
        self.stop_button = icon_button("mdi6.stop", "Stop", "Stop playing.")
        self.export_button = icon_button("mdi6.export", "Export", "Save what each method made of each clip.")
        self.caption = label(_IDLE, muted=True)
        self.confusion = ConfusionModel(window.theme, self)
        self.matrix = self._make_matrix()
        self.clips = described(
            QListWidget(), "Clips", "The chosen cell's clips. Click one or press Enter to hear it."
        )

        parts = QSplitter(childrenCollapsible=False, handleWidth=1)
        parts.addWidget(
            panel(self.methods, row(self.folds, self.hints, None, self.run_button, self.export_button))
        )
        parts.addWidget(panel(heading := row(self.caption, self.stop_button), self.matrix))
        parts.addWidget(panel(label("The cell's clips", muted=True), self.clips))
        heading.setStretch(0, 1)
        parts.setStretchFactor(1, 1)
        parts.setSizes([410, 490, 170])
        self.setLayout(column(parts))

        self.run_button.clicked.connect(self._run_or_cancel)
        self.stop_button.clicked.connect(window.player.stop)
        self.export_button.clicked.connect(self._export)
        self.methods.currentItemChanged.connect(self._show_current)
        self.matrix.selectionModel().currentChanged.connect(self._list_clips)
        for view, play in ((self.matrix, self._play_cell), (self.clips, self._play_clip)):
            view.clicked.connect(play)
            view.activated.connect(play)
        window.marks.opened.connect(self._clear)
        self._clear()

    def run(self) -> None:
        ticked = [
            (item, method) for item, method in self._rows if item.checkState(0) == Qt.CheckState.Checked
        ]
        if not ticked:
            self.caption.setText("Tick at least one method.")
            return
        own = self._state.method
        lsi = Method("lsi", n_best=own.n_best, factors=own.factors)
        methods = [lsi if method.name == "lsi" else method for _, method in ticked]
        folds, hints = self.folds.value(), self.hints.isChecked()
        work = partial(_validate, self._state.example_finder(), methods, folds, hints)
        self._clear()
        self._about = f"{self._state.examples_name}, {folds} folds{', with hints' * hints}"
        for (item, _), method in zip(ticked, methods, strict=True):
            item.setText(0, _caption(method))
        self._window.jobs.start(
            _KEY, _BUSY, work, on_partial=self._take, on_failed=self._fail, on_ended=self._show_current
        )
        self._show_current()

    def hideEvent(self, event: QHideEvent) -> None:
        self._window.player.stop()
        super().hideEvent(event)

    def _run_or_cancel(self) -> None:
        if self._window.jobs.running(_KEY):
            self._window.jobs.cancel(_KEY)
        else:
            self.run()

    def _make_methods(self) -> QTreeWidget:
        methods = described(QTreeWidget(), "Methods", "Tick those to compare. Choose one to see its matrix.")
        methods.setObjectName("methods")
        methods.setHeaderLabels(["Method", "Accuracy"])
        methods.setRootIsDecorated(False)
        methods.header().setAccessibleName("Columns")
        methods.header().setStretchLastSection(False)
        methods.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        methods.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        own = self._state.method
        every = Method.combinations(list(METHODS), list(FEATURES), DIMENSIONS)
        for method in sorted(every, key=lambda method: method.is_hmm):
            self._rows.append((item := QTreeWidgetItem(methods, [_caption(method)]), method))
            wanted = method.name == "texture" or str(method) == str(own) or method.name == own.name == "lsi"
            item.setCheckState(0, Qt.CheckState.Checked if wanted else Qt.CheckState.Unchecked)
        return methods

    def _make_matrix(self) -> QTableView:
        matrix = described(QTableView(), "Confusion matrix", "Click a cell or press Enter to hear its clips.")
        matrix.setModel(self.confusion)
        matrix.setTabKeyNavigation(False)
        matrix.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        height = matrix.fontMetrics().height()
        for header, name, size in (
            (matrix.horizontalHeader(), "Heard as", matrix.fontMetrics().horizontalAdvance("100%") + 8),
            (matrix.verticalHeader(), "Class", height + 10),
        ):
            header.setAccessibleName(name)
            header.setMinimumSectionSize(height)
            header.setDefaultSectionSize(size)
        return matrix

    def _clear(self) -> None:
        self._results.clear()
        self._failure = ""
        for item, _ in self._rows:
            item.setText(1, "")
        self._show_current()

    def _take(self, result: "Validation") -> None:
        self._results[_caption(result.method)] = result
        item = next(item for item, _ in self._rows if item.text(0) == _caption(result.method))
        item.setText(1, f"{result.accuracy:.1%}")
        if len(self._results) == 1:
            self.methods.setCurrentItem(item)
        self._show_current()

    def _fail(self, error: Exception) -> None:
        self._failure = str(error)
        self._window.messages.report(error)

    def _show_current(self) -> None:
        item = self.methods.currentItem()
        result = self._results.get(item.text(0)) if item else None
        self.export_button.setEnabled(bool(self._results))
        running = self._window.jobs.running(_KEY)
        self.run_button.setText("Cancel" if running else "Run")
        waiting = f"{_BUSY} {self._about}…" if running else self._failure or _IDLE
        self.caption.setText(
            f"{_caption(result.method)} on {self._about}. Click a cell to hear it." if result else waiting
        )
        if result is not self.confusion.result:
            self.confusion.show(result)
            self.clips.clear()

    def _list_clips(self, index: QModelIndex) -> None:
        self.clips.clear()
        for mark in self.confusion.clips(index):
            start = (
                f" {self._window.marks.format_time(mark.span.start, mark.recording)}"
                if mark.span.start
                else ""
            )
            heard = "" if index.column() else f" → {mark.label.rpartition('/')[2]}"
            self.clips.addItem(f"{Path(mark.recording).name}{start}{heard}")

    def _play_cell(self) -> None:
        self._play(self.confusion.clips(self.matrix.currentIndex())[:_MOST_PLAYED])

    def _play_clip(self) -> None:
        self._play(self.confusion.clips(self.matrix.currentIndex())[self.clips.currentRow() :][:1])

    def _play(self, marks: list[Annotation]) -> None:
        pieces: list[Piece] = []
        for mark in marks:
            beginning = mark.span.crop(Span(0, _LONGEST_PLAYED).shift(mark.span.start))
            pieces += [Excerpt(mark.recording, beginning), _PAUSE_SECONDS]
        if pieces:
            self._window.player.play(*pieces[:-1])
        else:
            self._window.player.stop()

    def _export(self) -> None:
        window = self._window
        if path := window.chooser.choose_target(
            "Export Cross-Validation", "validation.csv", "CSV table (*.csv)"
        ):
            work = partial(
                _export, [mark for result in self._results.values() for mark in result.marks], path
            )
            window.jobs.start(
                f"{_KEY}:{path}",
                f"Writing {path.name}",
                work,
                on_done=lambda done: window.messages.info(str(done)),
            )
