"""Keeps an airing from being both a jingle's hit and an unnamed repeat."""

from collections.abc import Iterable

from earmark.gui.store.marks import MarkStore
from earmark.model.tiers import JINGLES_TIER, REPEATS_TIER
from earmark.storage.project.edits import marks as mark_edits
from earmark.workflows.discovery.families import Airings


def retire_repeats(store: MarkStore, names: Iterable[str], run: object = None) -> None:
    """Drop the untouched repeats that have turned out to be airings of these jingles."""
    tier = store.tier(REPEATS_TIER)
    if tier and not tier.locked and (repeats := store.marks(tier=REPEATS_TIER, decided=False)):
        hits = Airings(mark for name in names for mark in store.marks(tier=JINGLES_TIER, label=name))
        known = [mark.id for mark in repeats if hits.like(mark)]
        store.edit("Find", lambda draft: mark_edits.remove(draft, known, remember=False), run, wait=False)
