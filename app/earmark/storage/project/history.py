"""What can be undone and redone."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from earmark.storage.project.draft import Draft
from earmark.storage.project.rows import Change

# What is learnt about a file's content is no edit, so it outlasts an undo.
_EDITED_IN_RECORDING = 5


class Step(NamedTuple):
    """What one undo takes back. Consecutive edits with the same `run` share a step."""

    what: str
    changes: list[Change]
    run: object = None


@dataclass(frozen=True)
class History:
    """It is a value, so that edits which fail to be saved can be struck from it by going back to an older."""

    done: tuple[Step, ...] = ()
    undone: tuple[Step, ...] = ()

    def next_step(self, *, undoing: bool) -> Step | None:
        steps = self.done if undoing else self.undone
        return steps[-1] if steps else None

    def with_edit(self, what: str, changes: list[Change], run: object) -> Self:
        last = self.next_step(undoing=True)
        if run is not None and last and last.run == run and not self.undone:
            return type(self)((*self.done[:-1], last._replace(changes=last.changes + changes)))
        return type(self)((*self.done, Step(what, changes, run)))

    def after_reversing(self, changes: list[Change] | None, *, undoing: bool) -> Self:
        """`changes` are those that reversed the next step. With None, it is dropped."""
        source, target = (self.done, self.undone) if undoing else (self.undone, self.done)
        if changes is not None:
            target += (Step(source[-1].what, changes),)
        return type(self)(source[:-1], target) if undoing else type(self)(target, source[:-1])


def reverse(step: Step, draft: Draft, *, shared: bool) -> None:
    """Raises ValueError if the project is `shared`, and another process has changed the same rows."""
    for change in map(Change.inverse, reversed(step.changes)):
        if shared:
            _check_fit(change, draft)
        draft.apply(_with_present_content(change, draft) if change.table == "recording" else change)
    if shared:
        draft.contents.check()


def _check_fit(change: Change, draft: Draft) -> None:
    current = draft.contents.tables[change.table]
    edited = slice(_EDITED_IN_RECORDING if change.table == "recording" else None)
    leaving = {row.id for row in change.removed}
    if any(current.get(row.id, ())[edited] != row[edited] for row in change.removed):
        raise ValueError("changed")
    if any(row.id in current and row.id not in leaving for row in change.added):
        raise ValueError("taken")


def _with_present_content(change: Change, draft: Draft) -> Change:
    current, cut = draft.contents.recordings, _EDITED_IN_RECORDING
    added = [row._make(row[:cut] + current.get(row.id, row)[cut:]) for row in change.added]
    return Change(change.table, [current[row.id] for row in change.removed], added)
