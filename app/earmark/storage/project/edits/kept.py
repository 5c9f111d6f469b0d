"""Edits of what a project keeps under a name: jingles, voices and models."""

from collections.abc import Iterable

import numpy as np

from earmark.model import Jingle
from earmark.model.tiers import JINGLES_TIER
from earmark.storage.project.contents import Filter
from earmark.storage.project.database import ProjectError
from earmark.storage.project.draft import Draft
from earmark.storage.project.edits.shared import check_new_name, check_unlocked
from earmark.storage.project.edits.tiers import tier_id
from earmark.storage.project.parcel import storable
from earmark.storage.project.rows import JingleRow, KeptRow


def put_jingles(draft: Draft, jingles: Iterable[Jingle]) -> None:
    """Each takes the place of any with its name."""
    for jingle in jingles:
        name = storable(jingle.name)
        check_new_name("jingle", name, ())
        if jingle.rate < 1:
            raise ProjectError(f"The jingle “{name}” has no sample rate.")
        ids = [row.id for row in draft.contents.jingles.values() if row.name == name] or draft.new_ids()
        samples = np.asarray(jingle.samples, "<f4").tobytes()
        draft.put("jingle", [JingleRow(ids[0], name, int(jingle.rate), samples)])


def rename_jingle(draft: Draft, old: str, new: str) -> None:
    """Its hits follow, so that the decisions on them still hold when it is searched for again."""
    contents, new = draft.contents, storable(new)
    check_new_name("jingle", new, {row.name for row in contents.jingles.values()} - {old})
    draft.put("jingle", [row._replace(name=new) for row in contents.jingles.values() if row.name == old])
    hits = contents.rows(contents.select(Filter(tier=JINGLES_TIER, label=old)))
    check_unlocked(draft, hits.tier)
    draft.put_marks(hits.having(label=new))
    carry_dismissed(draft, (JINGLES_TIER, old), (JINGLES_TIER, new))


def carry_dismissed(draft: Draft, old: tuple[str, str], new: tuple[str, str], recording: str = "") -> None:
    """Results that were deleted under one tier and label stay away under another, in one recording or all."""
    place = draft.contents.tier_ids.get(old[0]), old[1]
    rows = [row for row in draft.contents.dismissed.values() if (row.tier, row.label) == place]
    rows = [
        row for row in rows if not recording or draft.contents.recordings[row.recording].path == recording
    ]
    draft.put(
        "dismissed", [row._replace(tier=tier_id(draft, new[0]), label=storable(new[1])) for row in rows]
    )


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
