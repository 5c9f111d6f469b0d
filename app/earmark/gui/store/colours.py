"""Which colour a tier or a label is drawn in."""

from earmark.model.tiers import (
    CHAPTERS_TIER,
    JINGLES_TIER,
    NOTES_TIER,
    REPEATS_TIER,
    SOUNDS_TIER,
    SPEAKERS_TIER,
)
from earmark.storage.project import Filter
from earmark.storage.project.contents import Contents

# A tier with more labels than this holds free text, such as a transcript, and is drawn in one colour.
MOST_COLOURED = 250
_FIRST_COLOURS = {
    JINGLES_TIER: 0,
    SPEAKERS_TIER: 1,
    REPEATS_TIER: 2,
    SOUNDS_TIER: 3,
    CHAPTERS_TIER: 6,
    NOTES_TIER: 7,
}


class Colours:
    """A tier's labels take the palette in turn, and keep their colours while the project is open."""

    def __init__(self) -> None:
        self._turns: dict[str, dict[str, int]] = {}
        self._plain = {NOTES_TIER}

    def number(self, contents: Contents, tier: str, label: str | None) -> int:
        # Each tier starts elsewhere in the palette, so that tiers with one label each differ too.
        first = _FIRST_COLOURS.get(tier, 3 * contents.tier_ids.get(tier, 0))
        return first + (0 if label is None else self._turn(contents, tier, label))

    def _turn(self, contents: Contents, tier: str, label: str) -> int:
        turns = self._turns.setdefault(tier, {})
        if label not in turns and tier not in self._plain:
            slots = contents.select(Filter(tier=tier))
            if len(contents.label_codes(slots)) > MOST_COLOURED:
                self._plain.add(tier)
                turns.clear()
                return 0
            labels = [*contents.labels(slots), label]
            # A label that has gone frees its colour, so a renamed speaker keeps theirs.
            turns = self._turns[tier] = {name: turns[name] for name in labels if name in turns}
            used = set(turns.values())
            free = (turn for turn in range(len(labels)) if turn not in used)
            for name in labels:
                if name not in turns:
                    turns[name] = next(free)
        return turns.get(label, 0)
