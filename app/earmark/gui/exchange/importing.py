"""Brings marks in from label files, and offers those that a WAV file holds."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject

from earmark.model import EarmarkError, Job
from earmark.model.sound import is_media
from earmark.model.wording import counted
from earmark.storage.project.edits import marks as edits
from earmark.storage.project.edits.imports import take_in
from earmark.storage.project.parcel import Parcel

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_PATTERNS = "*.csv *.tsv *.json *.txt *.TextGrid *.eaf *.rttm *.vtt *.srt *.wav *.earmark"
_FILTER = f"Label files ({_PATTERNS});;All files (*)"


@dataclass(frozen=True)
class _Read:
    """`unplaced` counts the marks of each name that means no known recording. `tier` is the one asked for."""

    path: Path
    marks: Parcel
    unplaced: Counter[str]
    tier: str


def _read(path: Path, known: list[str], viewed: str, tier: str, job: Job) -> _Read:
    from earmark.workflows.exchange.matching import locate
    from earmark.workflows.exchange.reading import read_sheet

    marks = read_sheet(path, job)
    job.check()
    names = Counter(marks.recording)
    found = locate(names, path, known)
    if "" not in found and viewed:
        found[""] = viewed
    unplaced = Counter({name or path.stem: count for name, count in names.items() if name not in found})
    return _Read(path, Parcel.pack(marks.reassigned({"": path.stem} | found, tier)), unplaced, tier)


def _cues(path: Path, _: Job) -> Parcel:
    from earmark.storage.labels.reading import read_cues

    return Parcel.pack(read_cues(path))


def is_label_file(path: Path) -> bool:
    # Opening a recording does not wait for the readers to load.
    if is_media(path.name):
        return False
    from earmark.storage.labels.reading import looks_like_labels

    return looks_like_labels(path)


class Importer(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._store = window, window.marks
        window.view.recording_changed.connect(self._look_for_cues)

    def choose(self, tier: str = "") -> None:
        for path in self._window.chooser.choose_files("Import Marks", _FILTER):
            self.open(path, tier)

    def open(self, path: Path, tier: str = "") -> None:
        """With a `tier`, all the marks go there, in place of those that their recordings have on it."""
        known = [entry.name for entry in self._store.recordings()]
        work = partial(_read, path, known, self._window.view.name, tier)
        self._window.jobs.start(f"import {path}", f"Reading {path.name}", work, on_done=self._place)

    def _place(self, read: _Read) -> None:
        if not read.marks.rows:
            self._window.messages.warn(f"{read.path.name} holds no marks.")
        elif read.unplaced:
            from earmark.gui.exchange.place_dialog import PlaceDialog

            dialog = PlaceDialog(self._window, read.path, read.unplaced)
            dialog.accepted.connect(lambda: self._add_placed(read, dialog.places()))
            self._store.about_to_close.connect(dialog.reject)
            dialog.open()
        else:
            self._add(read.path, read.marks, read.tier)

    def _add_placed(self, read: _Read, places: dict[str, str]) -> None:
        names = read.marks.recordings
        kept = {
            n: places.get(name, name)
            for n, name in names.items()
            if name in places or name not in read.unplaced
        }
        marks = replace(read.marks, recordings=kept).where(np.isin(read.marks.rows.recording, list(kept)))
        self._add(read.path, marks, read.tier)

    def _add(self, path: Path, marks: Parcel, tier: str = "") -> None:
        made = self._store.edit("Import Marks", partial(take_in, parcel=marks, replacing=tier))
        if not made:
            return
        added, names = made[0].added, list(dict.fromkeys(marks.recordings.values()))
        where = Path(names[0]).name if len(names) == 1 else counted(len(names), "recording")
        text = f"Imported {counted(added, 'mark')} from {path.name} into {where}."
        if there := len(marks.rows) - added:
            text += f" {there:,} {'was' if there == 1 else 'were'} there already."
        self._store.when_saved(partial(self._window.messages.info, " ".join([text, *made[0].notes])))
        if (
            added
            and self._window.view.name not in names
            and Path(names[0]).is_absolute()
            and os.path.exists(names[0])
        ):
            self._window.go_to(names[0])

    def _look_for_cues(self) -> None:
        if (source := self._window.view.source) and os.path.isfile(source.path):
            self._window.jobs.start(
                "cues",
                "Reading markers",
                partial(_cues, source.path),
                on_done=partial(self._offer, source.path),
                on_failed=self._warn,
                quiet=True,
                tied=True,
            )

    def _offer(self, path: Path, cues: Parcel) -> None:
        # Once some are in the project, the rest are those that the user has changed or deleted.
        if cues.rows and not edits.already_there(self._store.contents, cues).any():
            text = f"{path.name} holds {counted(len(cues.rows), 'marker')}."
            self._window.messages.offer(text, "Import", partial(self._add, path, cues), tied=True)

    def _warn(self, error: Exception) -> None:
        if not isinstance(error, EarmarkError):
            raise error
        self._window.messages.warn(str(error))
