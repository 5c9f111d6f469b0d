"""Which colour a tier or a label is drawn in."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from earmark.gui.store.session import Session
from earmark.gui.theme import DARK
from earmark.model.tiers import (
    CHAPTERS_TIER,
    JINGLES_TIER,
    NOTES_TIER,
    REPEATS_TIER,
    SOUNDS_TIER,
    SPEAKERS_TIER,
)
from earmark.storage.project import Filter

# A tier with more labels than this holds free text, such as a transcript, and is drawn in one colour.
MOST_COLOURED = 250
_TURNS = range(len(DARK.categories))
# Named and unnamed families are drawn side by side, so they share one turn through the palette.
_FAMILIES = (JINGLES_TIER, REPEATS_TIER)
_FIRST_COLOURS = {
    JINGLES_TIER: 0,
    SPEAKERS_TIER: 1,
    REPEATS_TIER: 2,
    SOUNDS_TIER: 3,
    CHAPTERS_TIER: 6,
    NOTES_TIER: 7,
}


class Colours:
    """A tier's labels take the palette in turn. Their turns are kept in the project's view."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._turns: dict[str, dict[str, int]] = {}
        self._plain = {NOTES_TIER}

    def number(self, tier: str, label: str | None) -> int:
        if label is not None and tier in _FAMILIES:
            tier = JINGLES_TIER
        # Each tier starts elsewhere in the palette, so that tiers with one label each differ too.
        first = _FIRST_COLOURS.get(tier, 3 * self._session.contents.tier_ids.get(tier, 0))
        if label is None or tier in self._plain:
            return first
        if label not in self._known(tier):
            self._assign(tier, label)
        return first + self._turns[tier].get(label, 0)

    def copy(self, tier: str, other: str) -> None:
        self._keep(other, self._known(tier))

    @contextmanager
    def provisional(self) -> Iterator[None]:
        """Midway through several edits, a new name may stand beside the old one whose colour it is due."""
        before = dict(self._turns)
        try:
            yield
        finally:
            changed = [tier for tier, turns in before.items() if self._turns[tier] != turns]
            for tier in changed:
                self._keep(tier, before[tier])
            if changed:
                self._session.display_changed.emit()

    def _known(self, tier: str) -> dict[str, int]:
        if tier not in self._turns:
            saved = self._session.view(f"colours/{tier}")
            pairs = saved.items() if isinstance(saved, dict) else ()
            self._turns[tier] = {name: turn for name, turn in pairs if type(turn) is int and turn in _TURNS}
        return self._turns[tier]

    def _keep(self, tier: str, turns: dict[str, int]) -> None:
        self._turns[tier] = turns
        self._session.set_view(f"colours/{tier}", turns)

    def _labels(self, tier: str) -> list[str] | None:
        """None if there are too many to colour."""
        contents, labels = self._session.contents, []
        for each in _FAMILIES if tier == JINGLES_TIER else (tier,):
            slots = contents.select(Filter(tier=each))
            if len(contents.label_codes(slots)) > MOST_COLOURED:
                return None
            labels += contents.labels(slots)
        return labels + [row.name for row in contents.jingles.values() if tier == JINGLES_TIER]

    def _assign(self, tier: str, label: str) -> None:
        old, labels = self._turns[tier], self._labels(tier)
        if labels is None:
            self._plain.add(tier)
            self._keep(tier, {})
        elif label in labels:
            self._keep(tier, _dealt(old, labels))
        else:  # No mark has it, so it frees no colour and is not worth saving.
            self._turns[tier] = _dealt(old, [*old, *labels, label])


def _dealt(old: dict[str, int], labels: list[str]) -> dict[str, int]:
    """New labels get the least used turns. Those just freed go first, so a renamed label keeps its own."""
    turns = {name: old[name] for name in labels if name in old}
    freed = [turn for name, turn in old.items() if name not in turns]
    uses = Counter(turns.values())
    for name in labels:
        if name not in turns:
            turns[name] = min([*freed, *_TURNS], key=uses.__getitem__)
            uses[turns[name]] += 1
    return turns
