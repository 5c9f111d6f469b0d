"""The jingle library: named queries that are kept in the project with their sound."""

from functools import partial
from typing import TYPE_CHECKING

from earmark.gui.actions import Action
from earmark.gui.library.panel import LibraryPanel
from earmark.gui.library.shelf import Shelf, is_library

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


def install(window: "MainWindow") -> None:
    shelf = Shelf(window, lambda jingles: window.search.find_jingles(jingles))
    window.opener.add_handler(is_library, lambda path: shelf.add_paths([path]))
    window.commands.add(*_actions(window, shelf))
    part = window.add_dock("Jingles", partial(LibraryPanel, window, shelf), area="left", visible=True)

    def edit_name(name: str) -> None:
        part.show()
        panel = part.widget()
        assert isinstance(panel, LibraryPanel)
        panel.edit_name(name)

    shelf.name_wanted.connect(edit_name)


def _actions(window: "MainWindow", shelf: Shelf) -> list[Action]:
    held = window.marks
    adding = partial(Action, menu="Analyse/Jingle Library", group="search")
    chosen = partial(Action, menu="Analyse/Jingle Library", group="chosen", enabled=lambda: shelf.chosen)
    return [
        Action(
            id="library.find_all",
            text="Find All &Jingles",
            menu="Analyse/Jingle Library",
            group="search",
            keys=("Ctrl+Shift+J",),
            icon="mdi6.magnify",
            tip="Search the whole collection for every jingle in the library, in one pass.",
            run=shelf.find_all,
            enabled=lambda: held.contents.jingles and held.contents.recordings,
        ),
        adding(
            id="library.add_selection",
            text="&Keep Selection as Jingle",
            keys=("Ctrl+L",),
            icon="mdi6.music-note-plus",
            tip="Keep the selected sound in the library, under a name.",
            run=shelf.add_selection,
            enabled=lambda: window.view.selection,
        ),
        adding(
            id="library.add_files",
            text="&Add from Files…",
            icon="mdi6.file-music-outline",
            tip="Add jingles from sound files, or from a library that someone has shared.",
            run=shelf.add_files,
        ),
        chosen(
            id="library.play",
            text="&Play Jingle",
            icon="mdi6.play",
            tip="Play the jingles that are selected in the library.",
            run=shelf.play,
        ),
        chosen(
            id="library.find",
            text="&Find Jingle",
            tip="Search the whole collection for the jingles that are selected in the library.",
            run=shelf.find_chosen,
            enabled=lambda: shelf.chosen and held.contents.recordings,
        ),
        chosen(
            id="library.rename", text="Re&name Jingle", tip="Rename a jingle and its hits.", run=shelf.rename
        ),
        chosen(
            id="library.remove",
            text="&Remove Jingle",
            tip="Take the selected jingles out of the library. Their hits stay.",
            run=shelf.remove,
        ),
        Action(
            id="library.share",
            text="&Jingle Library…",
            menu="File/Export",
            group="exchange",
            icon="mdi6.export",
            tip="Save the library as one file, to share or to give to earmark find.",
            run=shelf.share,
            enabled=lambda: held.contents.jingles,
        ),
    ]
