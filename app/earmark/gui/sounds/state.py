"""What the Sounds panel works with: the examples, the settings, and the model that the project keeps."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from earmark.model import Annotation, EarmarkError, Job, Source
from earmark.model.annotation import by_recording
from earmark.model.recognition import MODEL_SUFFIX, THRESHOLD, Method
from earmark.model.tiers import SOUNDS_TIER

if TYPE_CHECKING:
    from earmark.analysis.recognition.recogniser import Recogniser
    from earmark.gui.window import MainWindow
    from earmark.workflows.recognition.examples import Examples

MODEL_KEY, APPLY_KEY, SELECTION_KEY = "sounds.model", "sounds.apply", "sounds.selection"
_RESTORE_KEY = "sounds.restore"
_KIND, _NAME = "model", "sounds"
_FILES = f"Earmark models (*{MODEL_SUFFIX});;All files (*)"
# A model, and the bytes that store it.
Stored = tuple["Recogniser", bytes]


def _train(find_examples: Callable[[Job], "Examples"], method: Method, job: Job) -> Stored:
    from earmark.workflows.recognition.models import to_bytes
    from earmark.workflows.recognition.train import learn

    model = learn(find_examples(job), method, job)
    return model, to_bytes(model)


def _open(path: Path, _: Job) -> Stored:
    from earmark.workflows.recognition.models import load_model, to_bytes

    model = load_model(path)
    return model, to_bytes(model)


def _restore(data: bytes, _: Job) -> "Recogniser":
    from earmark.workflows.recognition.models import from_bytes

    return from_bytes(data, "in this project")


def _save(model: "Recogniser", path: Path, _: Job) -> None:
    from earmark.workflows.recognition.models import save_model

    save_model(model, path)


def _in_folder(folder: Path, job: Job) -> "Examples":
    from earmark.workflows.recognition.examples import Examples

    return Examples.in_folder(folder, job=job)


def _marked(marks: dict[Source, list[Annotation]], _: Job) -> "Examples":
    from earmark.workflows.recognition.examples import Examples

    return Examples.marked(marks)


class SoundsState(QObject):
    """`examples` is a folder of classes, or the name of a tier."""

    changed = Signal()

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.model: Recogniser | None = None
        self.examples: Path | str = SOUNDS_TIER
        self.method = Method()
        self.hint: str | None = None
        self.threshold = THRESHOLD
        self._window = window
        self._data: bytes | None = None
        window.marks.kept_changed.connect(self._follow_project)
        window.marks.opened.connect(self._start_afresh)

    @property
    def has_examples(self) -> bool:
        return isinstance(self.examples, Path) or self._window.marks.count(tier=self.examples) > 0

    @property
    def examples_name(self) -> str:
        return self.examples.name if isinstance(self.examples, Path) else f"the marks on “{self.examples}”"

    def set_examples(self, examples: Path | str) -> None:
        self.examples = examples
        self._announce()

    def set_hint(self, group: str | None) -> None:
        self.hint = group
        self._announce()

    def marks_on(self, tier: str) -> dict[Source, list[Annotation]]:
        found = by_recording(self._window.marks.marks(tier=tier, rejected=False))
        return {self._window.opener.source_of(name): marks for name, marks in found.items()}

    def example_finder(self) -> Callable[[Job], "Examples"]:
        """For a job to call: it holds the examples as they are now."""
        if isinstance(self.examples, Path):
            return partial(_in_folder, self.examples)
        if not (marks := self.marks_on(self.examples)):
            raise EarmarkError(f"There are no marks on “{self.examples}” to learn from.")
        return partial(_marked, marks)

    def train(self) -> None:
        work = partial(_train, self.example_finder(), self.method)
        title = f"Learning from {self.examples_name}"
        self._window.jobs.start(MODEL_KEY, title, work, on_done=partial(self._keep, "Train", "Learnt"))

    def choose_model(self) -> None:
        if paths := self._window.chooser.choose_files("Open Model", _FILES):
            self.open_model(paths[0])

    def open_model(self, path: Path) -> None:
        done = partial(self._keep, "Open Model", f"{path.name} has")
        self._window.jobs.start(MODEL_KEY, f"Opening {path.name}", partial(_open, path), on_done=done)

    def save_model(self) -> None:
        window = self._window
        if self.model and (
            path := window.chooser.choose_target("Save Model", f"sounds{MODEL_SUFFIX}", _FILES)
        ):
            window.jobs.start(
                f"sounds.save:{path}",
                f"Writing {path.name}",
                partial(_save, self.model, path),
                on_done=lambda _: window.messages.info(f"Wrote the model to {path}."),
            )

    def _keep(self, step: str, verb: str, stored: Stored) -> None:
        model, self._data = stored
        self._window.jobs.cancel(_RESTORE_KEY)
        self._use(model)
        with self._window.marks.step(step):
            self._window.marks.keep(_KIND, _NAME, self._data)
        self._window.messages.info(f"{verb} {model}.")

    def _start_afresh(self) -> None:
        self._data, self.examples = None, SOUNDS_TIER
        self._use(None)
        self._follow_project()

    def _follow_project(self) -> None:
        """Undo, redo and another window can all change the project's model."""
        data = self._window.marks.kept(_KIND).get(_NAME)
        if data != self._data:
            self._data = data
            self._window.jobs.cancel(_RESTORE_KEY)
            self._use(None)
            if data:
                work = partial(_restore, data)
                self._window.jobs.start(
                    _RESTORE_KEY, "Opening the model", work, on_done=self._use, quiet=True
                )

    def _use(self, model: "Recogniser | None") -> None:
        self.model, self.hint = model, None
        self._window.jobs.cancel(APPLY_KEY)
        self._window.jobs.cancel(SELECTION_KEY)
        self._announce()

    def _announce(self) -> None:
        self.changed.emit()
        self._window.commands.refresh()
