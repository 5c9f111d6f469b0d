"""Recognition in the window: the Sounds panel, and the dialog that cross-validates methods."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.gui.actions import Action
from earmark.gui.sounds.feature import Sounds

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


def _is_model(path: Path) -> bool:
    from earmark.storage.models import is_model

    return is_model(path)


def install(window: "MainWindow") -> None:
    sounds = Sounds(window)
    state, view, store = sounds.state, window.view, window.marks
    learning = partial(Action, menu="Analyse/Learn Sounds", group="sounds")
    applying = partial(Action, menu="Analyse/Recognise Sounds", group="sounds")
    window.commands.add(
        learning(
            id="sounds.example",
            text="&Add Selection as Example",
            run=sounds.add_example,
            tip="Mark the selection as an example of the class named in the Sounds panel.",
            keys=("Ctrl+Alt+R",),
            icon="mdi6.plus",
            enabled=lambda: view.selection,
        ),
        learning(
            id="sounds.train",
            text="&Train",
            run=sounds.train,
            tip="Learn the classes from the examples chosen in the Sounds panel.",
            icon="mdi6.school-outline",
            enabled=lambda: state.has_examples,
        ),
        learning(
            id="sounds.train_folder",
            text="Train from a &Folder…",
            run=sounds.train_from_folder,
            tip="Learn from a folder that holds a folder of clips for each class.",
            icon="mdi6.folder-music-outline",
        ),
        learning(
            id="sounds.validate",
            text="&Cross-Validate",
            run=sounds.validate,
            tip="See how well each method tells these examples apart, and hear what it confuses.",
            icon="mdi6.table-check",
            enabled=lambda: state.has_examples,
        ),
        learning(
            id="sounds.open",
            text="&Open Model…",
            run=sounds.open_model,
            tip="Use a saved model in this project.",
            icon="mdi6.folder-open-outline",
        ),
        learning(
            id="sounds.save",
            text="&Save Model As…",
            run=state.save_model,
            tip="Save the model as a file, for other projects and the command line.",
            icon="mdi6.content-save-outline",
            enabled=lambda: state.model,
        ),
        applying(
            id="sounds.selection",
            text="Classify the &Selection",
            run=sounds.classify_selection,
            tip="Say which class the selection is, and which come next.",
            keys=("Ctrl+R",),
            icon="mdi6.ear-hearing",
            enabled=lambda: state.model and view.selection,
        ),
        applying(
            id="sounds.tier",
            text="Classify a &Tier…",
            run=sounds.classify_tier,
            tip="Propose a class for each mark on a tier.",
            icon="mdi6.format-list-bulleted",
            enabled=lambda: state.model and store.count(),
        ),
        applying(
            id="sounds.clips",
            text="Classify a Folder of &Clips…",
            run=sounds.classify_clips,
            tip="Add a folder's clips to the project, and propose a class for each.",
            icon="mdi6.folder-search-outline",
            enabled=lambda: state.model,
        ),
        applying(
            id="sounds.detect",
            text="&Detect in This Recording",
            run=lambda: sounds.detect(view.source),
            tip="Propose a mark wherever one of the classes is heard.",
            keys=("Ctrl+Shift+R",),
            icon="mdi6.radar",
            enabled=lambda: state.model and view.recording,
        ),
        applying(
            id="sounds.detect_all",
            text="Detect in &All Recordings",
            run=lambda: sounds.detect(*(entry.source for entry in store.recordings())),
            tip="Propose a mark wherever one of the classes is heard, in every recording of the project.",
            icon="mdi6.playlist-music-outline",
            enabled=lambda: state.model and store.contents.recordings,
        ),
    )
    window.timeline.context_actions.append("sounds.selection")
    window.opener.add_handler(_is_model, sounds.open_model)
