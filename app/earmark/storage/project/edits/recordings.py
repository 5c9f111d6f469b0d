"""Edits of a project's list of recordings."""

from collections.abc import Iterable, Mapping

from earmark.model import Source
from earmark.model.paths import absolute
from earmark.storage.project.contents import Filter
from earmark.storage.project.draft import Draft
from earmark.storage.project.edits.shared import remove_marks_of
from earmark.storage.project.rows import RecordingRow


def recording_ids(draft: Draft, names: Iterable[str]) -> Mapping[str, int]:
    """Ids by name, with any of `names` that are new added."""
    known = draft.contents.recording_ids
    new = [name for name in dict.fromkeys(names) if name not in known]
    draft.put("recording", list(map(RecordingRow, draft.new_ids(len(new)), new)))
    return known


def add_recordings(draft: Draft, sources: Iterable[Source]) -> None:
    """A recording that is there already takes the source's track and channel."""
    named = {str(absolute(source.path)): source for source in sources}
    new_ids = iter(draft.new_ids(len(named)))
    rows = [draft.contents.recording(name) or RecordingRow(next(new_ids), name) for name in named]
    draft.put(
        "recording",
        [row._replace(track=named[row.path].track, channel=named[row.path].channel) for row in rows],
    )


def change_recordings(draft: Draft, changes: Mapping[str, Mapping[str, object]]) -> None:
    """Set fields of the named recordings' rows."""
    rows = filter(None, map(draft.contents.recording, changes))
    draft.put("recording", [row._replace(**changes[row.path]) for row in rows])  # type: ignore[arg-type]


def remove_recordings(draft: Draft, names: Iterable[str]) -> None:
    rows = list(filter(None, map(draft.contents.recording, dict.fromkeys(names))))
    remove_marks_of(draft, "recording", {row.id for row in rows})
    draft.drop("recording", rows)


def relink(draft: Draft, paths: Mapping[str, str]) -> None:
    """Point recordings at other paths, all at once. One that stays at such a path joins the newcomer."""
    contents = draft.contents
    moves = {old: new for old, new in paths.items() if old != new and contents.recording(old)}
    rows = [contents.recordings[contents.recording_ids[old]]._replace(path=new) for old, new in moves.items()]
    for row in rows:
        if row.path not in moves and (twin := contents.recording(row.path)):
            marks = contents.rows(contents.select(Filter(row.path)))
            draft.put_marks(marks.having(recording=row.id))
            dismissed = [place for place in contents.dismissed.values() if place.recording == twin.id]
            draft.put("dismissed", [place._replace(recording=row.id) for place in dismissed])
            draft.drop("recording", [twin])
    draft.put("recording", rows)
