"""Edits of tiers."""

from earmark.model import Tier
from earmark.model.tiers import NOTES_TIER
from earmark.storage.project.contents import COLOUR
from earmark.storage.project.database import ProjectError
from earmark.storage.project.draft import Draft
from earmark.storage.project.edits.shared import check_new_name, check_unlocked, remove_marks_of
from earmark.storage.project.parcel import storable
from earmark.storage.project.rows import TierRow


def tier_id(draft: Draft, name: str) -> int:
    """Adds the tier if it is new."""
    name = storable(name) or NOTES_TIER
    if name not in draft.contents.tier_ids:
        position = max((row.position for row in draft.contents.tiers.values()), default=-1) + 1
        draft.put("tier", [TierRow(draft.new_ids()[0], name, position)])
    return draft.contents.tier_ids[name]


def add_tier(draft: Draft, tier: Tier) -> None:
    check_new_name("tier", tier.name, draft.contents.tier_ids)
    tier_id(draft, tier.name)
    change_tier(draft, storable(tier.name), tier)


def change_tier(draft: Draft, name: str, tier: Tier) -> None:
    row = _tier(draft, name)
    check_new_name("tier", tier.name, draft.contents.tier_ids.keys() - {name})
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
    remove_marks_of(draft, "tier", {row.id})
    draft.drop("tier", [row])


def _tier(draft: Draft, name: str) -> TierRow:
    row = draft.contents.tier(name)
    if row is None:
        raise ProjectError(f"There is no tier “{name}”.")
    return row
