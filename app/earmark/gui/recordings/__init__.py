"""The list of the collection's recordings, which index in the background."""

from functools import partial
from typing import TYPE_CHECKING

from earmark.gui.actions import Action
from earmark.gui.recordings.indexer import Indexer
from earmark.gui.recordings.panel import RecordingsPanel

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


def install(window: "MainWindow") -> None:
    indexer = Indexer(window)
    part = window.add_dock("Recordings", partial(RecordingsPanel, window, indexer), area="left", visible=True)

    def panel() -> RecordingsPanel:
        widget = part.widget()
        assert isinstance(widget, RecordingsPanel)
        return widget

    entry = partial(Action, menu="File", group="recording", enabled=lambda: window.marks.contents.recordings)
    window.commands.add(
        entry(
            id="recordings.next",
            text="N&ext Recording",
            keys=("Ctrl+PgDown",),
            tip="Open the next recording in the list.",
            run=lambda: panel().step(1),
        ),
        entry(
            id="recordings.previous",
            text="Pre&vious Recording",
            keys=("Ctrl+PgUp",),
            tip="Open the previous recording in the list.",
            run=lambda: panel().step(-1),
        ),
        entry(
            id="recordings.remove",
            text="Re&move from Project",
            icon="mdi6.playlist-remove",
            tip="Take the selected recordings and their marks out of the project. The files stay.",
            run=lambda: panel().remove_selected(),
        ),
        entry(
            id="recordings.index",
            text="Inde&x All Recordings",
            group="cache",
            tip="Index whatever is not indexed yet, so that searches start at once.",
            run=indexer.check_all,
        ),
    )
