"""The open project's recordings, jingles and kept data."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from earmark.gui.store.session import Session
from earmark.model import Jingle, Source
from earmark.storage.project import Entry, Filter
from earmark.storage.project.contents import as_entry, as_jingle
from earmark.storage.project.edits import kept as kept_edits
from earmark.storage.project.edits import recordings as recording_edits
from earmark.workflows.whereabouts import Condition, Content, identify, keys_agree

if TYPE_CHECKING:
    from earmark.audio.recording import Recording


def _captions(names: list[str]) -> dict[str, str]:
    """Files of the same name are told apart by as many of their folders as it takes."""
    captions, unclear, depth = dict.fromkeys(names, ""), names, 0
    while unclear:
        depth += 1
        for name in unclear:
            captions[name] = "/".join(name.rsplit(os.sep, depth)[-depth:])
        uses = Counter(map(captions.__getitem__, unclear))
        unclear = [name for name in unclear if uses[captions[name]] > 1 and name.count(os.sep) >= depth]
    return captions


class Collection(Session):
    """A recording is named by its path, as in `Annotation.recording`."""

    jingle_renamed = Signal(str, str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._conditions: dict[str, Condition] = {}
        self._file_clocks: dict[str, int | None] = {}
        self._captions: dict[str, str] = {}
        self.recordings_changed.connect(self._renew_captions)

    @property
    def captions(self) -> Mapping[str, str]:
        """Each recording's short name, which no other has. It is replaced, never changed."""
        return self._captions

    def caption(self, name: str) -> str:
        return self._captions.get(name) or name.rpartition(os.sep)[2]

    def recordings(self) -> list[Entry]:
        return self.contents.entries()

    def recording(self, name: str) -> Entry | None:
        row = self.contents.recording(name)
        return as_entry(row) if row else None

    def add_recordings(self, sources: Iterable[Source]) -> bool:
        """One that is there already takes the source's track and channel."""
        return bool(self.edit("Add Recordings", lambda draft: recording_edits.add_recordings(draft, sources)))

    def remove_recordings(self, names: Iterable[str]) -> bool:
        return bool(
            self.edit("Remove Recordings", lambda draft: recording_edits.remove_recordings(draft, names))
        )

    def relink(self, paths: Mapping[str, str]) -> bool:
        for name in paths.values():
            self._conditions.pop(name, None)
        return bool(self.edit("Relink", lambda draft: recording_edits.relink(draft, paths)))

    def condition(self, name: str) -> Condition:
        return self._conditions.get(name, Condition.OK)

    def troubled(self, condition: Condition) -> list[str]:
        """The recordings that were last found missing, or changed."""
        return [name for name, found in self._conditions.items() if found is condition]

    def note_conditions(self, conditions: Mapping[str, Condition]) -> None:
        news = {name: found for name, found in conditions.items() if found != self.condition(name)}
        if news:
            self._conditions.update(news)
            self.recordings_changed.emit()

    def note_contents(self, contents: Mapping[str, Content]) -> None:
        """Take these as the files that the marks belong to."""
        fields = {name: content._asdict() for name, content in contents.items()}
        if fields and self.edit(None, lambda draft: recording_edits.change_recordings(draft, fields)):
            self.note_conditions(dict.fromkeys(contents, Condition.OK))

    def has(self, source: Source) -> bool:
        """Whether a job's recording is still in the project, with that track and channel."""
        return bool((entry := self.recording(str(source.path))) and entry.source == source)

    def note_indexed(self, recording: "Recording") -> None:
        """Keep a recording's content key and clock, and flag it if its marks were made on other content."""
        name = str(recording.path)
        row = self.contents.recording(name)
        self.note_clocks({name: recording.clock_start})
        if row is None or not recording.key:
            return
        if not keys_agree(row.key, recording.key) and len(self.contents.select(Filter(name))):
            self.note_conditions({name: Condition.CHANGED})
        elif row.key != recording.key and (found := identify(name)) and keys_agree(found.key, recording.key):
            self.note_contents({name: found._replace(key=recording.key)})
        elif row.key == recording.key and recording.online:
            self.note_conditions({name: Condition.OK})

    def note_clocks(self, clocks: Mapping[str, int | None]) -> None:
        """Those that the files themselves have."""
        if any(self._file_clocks.get(name) != clock for name, clock in clocks.items()):
            self._file_clocks |= clocks
            self.display_changed.emit()

    def clock_start(self, name: str) -> int | None:
        """Ticks since midnight: the user's, else the file's."""
        row = self.contents.recording(name)
        return self._file_clocks.get(name) if row is None or row.clock_start is None else row.clock_start

    def set_clock_start(self, name: str, ticks: int | None) -> bool:
        change = {name: {"clock_start": ticks}}
        return bool(
            self.edit("Set Start Time", lambda draft: recording_edits.change_recordings(draft, change))
        )

    def jingles(self) -> list[Jingle]:
        return [as_jingle(row) for _, row in sorted(self.contents.jingles.items())]

    def jingle(self, name: str) -> Jingle | None:
        return next((as_jingle(row) for row in self.contents.jingles.values() if row.name == name), None)

    def put_jingles(self, jingles: Iterable[Jingle]) -> bool:
        """Each takes the place of any with its name."""
        return bool(self.edit("Add Jingles", lambda draft: kept_edits.put_jingles(draft, jingles)))

    def rename_jingle(self, old: str, new: str) -> bool:
        """Its hits are relabelled too."""
        if done := bool(self.edit("Rename Jingle", lambda draft: kept_edits.rename_jingle(draft, old, new))):
            self.jingle_renamed.emit(old, new)
        return done

    def remove_jingles(self, names: Iterable[str]) -> bool:
        return bool(self.edit("Remove Jingles", lambda draft: kept_edits.remove_jingles(draft, names)))

    def kept(self, kind: str) -> dict[str, bytes]:
        return {row.name: row.data for _, row in sorted(self.contents.kept.items()) if row.kind == kind}

    def keep(self, kind: str, name: str, data: bytes) -> bool:
        return bool(self.edit(f"Keep {kind.title()}", lambda draft: kept_edits.keep(draft, kind, name, data)))

    def forget(self, kind: str, name: str) -> bool:
        return bool(
            self.edit(f"Forget {kind.title()}", lambda draft: kept_edits.keep(draft, kind, name, None))
        )

    def _renew_captions(self) -> None:
        names = [row.path for _, row in sorted(self.contents.recordings.items())]
        if names != list(self._captions):
            self._captions = _captions(names)

    def _opening(self) -> None:
        self._conditions.clear()
        self._file_clocks.clear()
