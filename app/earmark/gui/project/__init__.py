"""Starting, opening, naming and recovering projects, and keeping track of their recordings."""

from typing import TYPE_CHECKING

from earmark.gui.project.files import ProjectFiles
from earmark.gui.project.place import PlaceKeeper
from earmark.gui.project.saving import SaveWatcher
from earmark.gui.project.whereabouts import Whereabouts

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


def install(window: "MainWindow") -> None:
    PlaceKeeper(window)
    SaveWatcher(window)
    Whereabouts(window)
    ProjectFiles(window).start()
