"""The File menu's ways of opening."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from earmark.gui.actions import Action
from earmark.gui.shell.tracks import choose_track, offer_tracks
from earmark.gui.widgets import tooltip

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


def install(window: "MainWindow") -> None:
    file = partial(Action, menu="File", group="open")
    recording = partial(Action, menu="File", group="recording", enabled=lambda: window.view.recording)
    window.commands.add(
        file(
            id="file.open",
            text="&Open…",
            keys=("Ctrl+O",),
            icon="mdi6.folder-open-outline",
            tip="Open recordings, a project or labels.",
            run=lambda: _choose_files(window),
        ),
        file(
            id="file.folder",
            text="Add &Folder…",
            keys=("Ctrl+Shift+O",),
            icon="mdi6.folder-plus-outline",
            tip="Add every recording in a folder, to any depth.",
            run=lambda: _choose_folder(window),
        ),
        recording(
            id="file.track",
            text="&Track and Channel…",
            run=lambda: choose_track(window),
            tip="Choose which track and channel of the open recording to use.",
        ),
        recording(
            id="file.close",
            text="&Close Recording",
            keys=("Ctrl+W",),
            run=window.opener.close_recording,
            tip="Close the view of this recording. It stays in the list, with its marks.",
        ),
        file(
            id="file.quit",
            text="&Quit",
            group="quit",
            keys=("Ctrl+Q",),
            run=window.close,
            tip="Close Earmark. Every edit is already saved.",
        ),
    )
    recent = window.commands.menu("File/Open Recent", "open")
    recent.aboutToShow.connect(partial(_list_recent, window, recent))
    window.opener.opened_file.connect(partial(offer_tracks, window))


def _choose_files(window: "MainWindow") -> None:
    # An input's content decides its format, so no file is filtered out.
    window.opener.open_paths(window.chooser.choose_files("Open", "All files (*)"))


def _choose_folder(window: "MainWindow") -> None:
    if folder := window.chooser.choose_folder("Add a Folder"):
        window.opener.open_paths([folder])


def _list_recent(window: "MainWindow", menu: QMenu) -> None:
    menu.clear()
    for path in window.recent.paths:
        entry = menu.addAction(f"{path.name}  –  {path.parent.name}".replace("&", "&&"))
        entry.setToolTip(tooltip(str(path)))
        entry.triggered.connect(partial(_open_recent, window, path))
    menu.addSeparator()
    clear = menu.addAction("Clear the List", window.recent.clear)
    clear.setToolTip("Forget which files were opened.")
    clear.setEnabled(bool(window.recent.paths))


def _open_recent(window: "MainWindow", path: Path, _checked: bool = False) -> None:
    window.opener.open_paths([path])
