"""Edits of everything but marks: recordings, tiers, jingles and kept data."""

from collections.abc import Iterable, Mapping

import numpy as np

from earmark.model import Jingle, Source, Tier, search
from earmark.model.paths import absolute
from earmark.storage.project.contents import COLOUR, Filter
from earmark.storage.project.database import ProjectError
from earmark.storage.project.draft import Draft
from earmark.storage.project.parcel import storable
from earmark.storage.project.rows import JingleRow, KeptRow, RecordingRow, TierRow

DEFAULT_TIER = "Notes"


def check_unlocked(draft: Draft, tiers: np.ndarray | list[int]) -> None:
    for tier in draft.contents.tiers.values():
        if tier.locked and tier.id in tiers:
            raise ProjectError(f"The tier “{tier.name}” is locked.")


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
    _remove_marks_of(draft, "recording", {row.id for row in rows})
    draft.drop("recording", rows)


def relink(draft: Draft, paths: Mapping[str, str]) -> None:
    """Point recordings at other paths. If the project has such a path already, the two become one."""
    contents = draft.contents
    for old, new in paths.items():
        row, twin = contents.recording(old), contents.recording(new)
        if row is None or old == new:
            continue
        if twin:
            marks = contents.rows(contents.select(Filter(new)))
            draft.put_marks(marks.having(recording=row.id))
            dismissed = [place for place in contents.dismissed.values() if place.recording == twin.id]
            draft.put("dismissed", [place._replace(recording=row.id) for place in dismissed])
            draft.drop("recording", [twin])
        draft.put("recording", [row._replace(path=new)])


def tier_id(draft: Draft, name: str) -> int:
    """Adds the tier if it is new."""
    name = storable(name) or DEFAULT_TIER
    if name not in draft.contents.tier_ids:
        position = max((row.position for row in draft.contents.tiers.values()), default=-1) + 1
        draft.put("tier", [TierRow(draft.new_ids()[0], name, position)])
    return draft.contents.tier_ids[name]


def add_tier(draft: Draft, tier: Tier) -> None:
    _check_new_name("tier", tier.name, draft.contents.tier_ids)
    tier_id(draft, tier.name)
    change_tier(draft, storable(tier.name), tier)


def change_tier(draft: Draft, name: str, tier: Tier) -> None:
    row = _tier(draft, name)
    _check_new_name("tier", tier.name, draft.contents.tier_ids.keys() - {name})
    if not COLOUR.fullmatch(tier.colour):
        raise ProjectError(f"“{tier.colour}” is no colour. Write it like #0072b2.")
    changed = TierRow(
        row.id, storable(tier.name), row.position, tier.colour, int(tier.hidden), int(tier.locked)
    )
    draft.put("tier", [changed])


def move_tier(draft: Draft, name: str, index: int) -> None:
    rows, moved = draft.contents.tier_rows(), _tier(draft, name)
    rows.remove(moved)
    rows.insert(max(0, index), moved)
    draft.put("tier", [row._replace(position=position) for position, row in enumerate(rows)])


def remove_tier(draft: Draft, name: str) -> None:
    row = _tier(draft, name)
    check_unlocked(draft, [row.id])
    _remove_marks_of(draft, "tier", {row.id})
    draft.drop("tier", [row])


def put_jingles(draft: Draft, jingles: Iterable[Jingle]) -> None:
    """Each takes the place of any with its name."""
    for jingle in jingles:
        name = storable(jingle.name)
        _check_new_name("jingle", name, ())
        if jingle.rate < 1:
            raise ProjectError(f"The jingle “{name}” has no sample rate.")
        ids = [row.id for row in draft.contents.jingles.values() if row.name == name] or draft.new_ids()
        samples = np.asarray(jingle.samples, "<f4").tobytes()
        draft.put("jingle", [JingleRow(ids[0], name, int(jingle.rate), samples)])


def rename_jingle(draft: Draft, old: str, new: str) -> None:
    """Its hits follow, so that the decisions on them still hold when it is searched for again."""
    contents, new = draft.contents, storable(new)
    _check_new_name("jingle", new, {row.name for row in contents.jingles.values()} - {old})
    draft.put("jingle", [row._replace(name=new) for row in contents.jingles.values() if row.name == old])
    hits = contents.rows(contents.select(Filter(tier=search.TIER, label=old)))
    check_unlocked(draft, hits.tier)
    draft.put_marks(hits.having(label=new))
    tier = contents.tier_ids.get(search.TIER)
    dismissed = [row for row in contents.dismissed.values() if (row.tier, row.label) == (tier, old)]
    draft.put("dismissed", [row._replace(label=new) for row in dismissed])


def remove_jingles(draft: Draft, names: Iterable[str]) -> None:
    unwanted = set(names)
    draft.drop("jingle", [row for row in draft.contents.jingles.values() if row.name in unwanted])


def keep(draft: Draft, kind: str, name: str, data: bytes | None) -> None:
    """Keep `data` under a name or, for None, forget what is kept there."""
    name = storable(name)
    old = [row for row in draft.contents.kept.values() if (row.kind, row.name) == (kind, name)]
    draft.drop("kept", old)
    if data is not None:
        draft.put("kept", [KeptRow(old[0].id if old else draft.new_ids()[0], kind, name, bytes(data))])


def _tier(draft: Draft, name: str) -> TierRow:
    row = draft.contents.tier(name)
    if row is None:
        raise ProjectError(f"There is no tier “{name}”.")
    return row


def _check_new_name(kind: str, name: str, taken: Iterable[str]) -> None:
    if not name.strip():
        raise ProjectError(f"A {kind} needs a name.")
    if storable(name) in taken:
        raise ProjectError(f"There is already a {kind} “{name}”.")


def _remove_marks_of(draft: Draft, owner: str, ids: set[int]) -> None:
    """`owner` is "recording" or "tier"."""
    contents = draft.contents
    slots = contents.select(Filter())
    marks = contents.rows(slots[np.isin(getattr(contents.columns, owner)[slots], list(ids))])
    check_unlocked(draft, marks.tier)
    draft.drop_marks(marks)
    draft.drop("dismissed", [row for row in contents.dismissed.values() if getattr(row, owner) in ids])
