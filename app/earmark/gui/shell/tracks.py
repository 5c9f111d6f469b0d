"""The choice of a recording's track and channel."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QWidget

from earmark.gui.widgets import choice, label
from earmark.model import Job, Source

if TYPE_CHECKING:
    from earmark.audio.container import Track
    from earmark.gui.window import MainWindow


def _tracks(path: Path, job: Job) -> list["Track"]:
    from earmark.audio.container import open_media

    with open_media(path, job) as media:
        return media.tracks


def offer_tracks(window: "MainWindow", path: Path) -> None:
    def offer(tracks: list["Track"]) -> None:
        if len(tracks) > 1 and (source := window.view.source):
            text = f"{path.name} has {len(tracks)} sound tracks. This is track {source.track}."
            window.messages.offer(text, "Choose…", partial(_ask_track, window, tracks), tied=True)

    if path.is_file():
        window.jobs.start(
            "tracks", "Reading tracks", partial(_tracks, path), on_done=offer, quiet=True, tied=True
        )


def choose_track(window: "MainWindow") -> None:
    assert window.view.source is not None
    work = partial(_tracks, window.view.source.path)
    window.jobs.start("tracks", "Reading tracks", work, on_done=partial(_ask_track, window), tied=True)


def _ask_track(window: "MainWindow", tracks: list["Track"]) -> None:
    assert window.view.source is not None
    dialog = TrackDialog(window, window.view.source, tracks)
    dialog.accepted.connect(lambda: window.opener.show(dialog.source))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


class TrackDialog(QDialog):
    def __init__(self, parent: QWidget, source: Source, tracks: list["Track"]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Track and Channel")
        self.setMinimumWidth(420)
        self._path, self._tracks = source.path, tracks
        names = {f"{track.number}: {track.description}": track.number for track in tracks}
        self.track = choice("Track", "Which of the file's sound tracks to use.", names)
        self.channel = choice("Channel", "One channel of the track, or all of them.", {})
        self.track.setCurrentIndex(max(0, self.track.findData(source.track)))
        self._list_channels()
        self.channel.setCurrentIndex(source.channel or 0)
        self.track.currentIndexChanged.connect(self._list_channels)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow(label(source.path.name, heading=True))
        form.addRow("&Track", self.track)
        form.addRow("&Channel", self.channel)
        form.addRow(label("This is what you see, hear and search. The marks stay as they are.", muted=True))
        form.addRow(buttons)

    @property
    def source(self) -> Source:
        return Source(self._path, self.track.currentData(), self.channel.currentIndex() or None)

    def _list_channels(self) -> None:
        count = self._tracks[self.track.currentIndex()].channels
        names = ["1: left", "2: right"] if count == 2 else [str(number + 1) for number in range(count)]
        self.channel.clear()
        self.channel.addItems(["All channels", *(names if count > 1 else [])])
