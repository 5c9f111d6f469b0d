"""Adds to a jingle's airings, where a search would replace them."""

from collections.abc import Sequence

from earmark.gui.store.marks import MarkStore
from earmark.model import Annotation
from earmark.model.tiers import JINGLES_TIER, REPEATS_TIER
from earmark.storage.project.edits import marks as mark_edits
from earmark.workflows.discovery import keeping
from earmark.workflows.discovery.families import Airings


def add_airings(store: MarkStore, name: str, airings: Sequence[Annotation], run: object = None) -> None:
    store.take_results(
        "Find", lambda draft: keeping.add_airings(draft, store.project.floors, name, airings), run
    )


def retire_repeats(store: MarkStore, names: Sequence[str], run: object) -> None:
    """Drop the untouched repeats that have turned out to be airings of these jingles."""
    tier = store.tier(REPEATS_TIER)
    if tier and not tier.locked and (repeats := store.marks(tier=REPEATS_TIER, decided=False)):
        hits = Airings(mark for name in names for mark in store.marks(tier=JINGLES_TIER, label=name))
        known = [mark.id for mark in repeats if hits.like(mark)]
        store.edit("Find", lambda draft: mark_edits.remove(draft, known, remember=False), run, wait=False)
