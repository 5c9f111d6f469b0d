"""Labelling stretches anew, in the place of what they were labelled before."""

from collections.abc import Iterable

from earmark.model import Annotation, Span
from earmark.storage.project.contents import Filter
from earmark.storage.project.draft import Draft
from earmark.storage.project.edits.marks import add
from earmark.storage.project.edits.rerun import Rule, cut_around
from earmark.storage.project.mark_rows import MarkRows


def overwrite(draft: Draft, marks: Iterable[Annotation]) -> None:
    """Add marks, and cut around them those of the same origin or, on a tier of turns, all."""
    contents = draft.contents
    for new in contents.rows_of(add(draft, marks)):
        recording, tier = contents.recordings[new.recording].path, contents.tiers[new.tier].name
        under = contents.select(Filter(recording, tier, within=Span(new.start, new.end), rejected=False))
        turns, comments = Rule.for_tier(tier) is Rule.TURNS, []
        for old in contents.rows(contents.in_order(under)):
            if old.id == new.id or old.start == old.end or not (turns or old.origin == new.origin):
                continue
            if parts := cut_around(old, [new]):
                ids = [old.id, *draft.new_ids(len(parts) - 1)]
                draft.put_marks(MarkRows.of(parts).having(id=ids))
            else:
                draft.drop_marks(MarkRows.of([old]))
                comments.append(old.comment)
        if comment := "; ".join(dict.fromkeys(filter(None, comments))):
            draft.put_marks(MarkRows.of([new._replace(comment=comment, edited=1)]))
