"""The name under which a selection is searched for. A search replaces the hits of its name."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from earmark.model import Annotation, Jingle, Job, Source, Span, Status
from earmark.model.search import THRESHOLD, unused_name
from earmark.model.tiers import JINGLES_TIER
from earmark.storage.labels.names import unused

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_SURELY_THE_SAME = 0.9


def _lies_on(span: Span, others: Iterable[Span]) -> bool:
    """Also where one is a part of the other, as when a selection is corrected."""
    return any(2 * span.overlap(other) > min(span.length, other.length) for other in others)


def _hits(jingle: Jingle | None, source: Source, job: Job) -> list[Annotation]:
    from earmark.workflows.search.find import search

    return search([source], [jingle], job=job) if jingle else []


class Names:
    """`typed` is what the user has entered, if anything."""

    def __init__(self, window: "MainWindow", being_sought: Callable[[], Iterable[str]]) -> None:
        self._window, self._store, self._being_sought = window, window.marks, being_sought
        self.typed = ""
        # Where each query that this window has put in the library was selected, and a hash of it.
        self._origins: dict[str, tuple[str, Span]] = {}
        self._kept: dict[str, int] = {}
        self._store.about_to_close.connect(self._forget)

    def suggested(self) -> str:
        """That of the jingle that the selection lies on, so that decisions on its hits hold, or a new one."""
        view, store, taken = self._window.view, self._store, self._taken()
        if selection := view.selection:
            middle = (selection.start + selection.end) // 2
            known = [(name, span) for name, (where, span) in self._origins.items() if where == view.name]
            known += [
                (mark.label, mark.span)
                for mark in store.marks(view.name, JINGLES_TIER, within=Span(middle, middle + 1))
                if mark.status is Status.ACCEPTED
                or (mark.status is Status.PROPOSED and (mark.score or 0) >= _SURELY_THE_SAME)
            ]
            for name, span in known:
                if name and name in taken and span.coincides(selection):
                    return name
        return unused_name(taken)

    def settle(self, source: Source, span: Span, use: Callable[[str], object]) -> None:
        """Calls `use` with the typed name or, if another sound has hits under that, with a numbered one."""
        store, suggested = self._store, self.suggested()
        name = self.typed.strip() or suggested
        here = store.marks(str(source.path), JINGLES_TIER, label=name, within=span, rejected=False)
        sure = [
            mark.span for mark in here if mark.status is Status.ACCEPTED or (mark.score or 0) >= THRESHOLD
        ]
        if name == suggested or _lies_on(span, sure) or not store.count(tier=JINGLES_TIER, label=name):
            use(name)
            return

        def decide(hits: list[Annotation]) -> None:
            if _lies_on(span, (hit.span for hit in hits)):
                use(name)
                return
            other = unused(name, {name, *self._taken()}, "{} {}")
            self._window.messages.warn(f"Another sound is called “{name}”, so this one is “{other}”.")
            use(other)

        work = partial(_hits, store.jingle(name), source)
        self._window.jobs.start("search name", f"Comparing with “{name}”", work, on_done=decide)

    def claim(self, name: str, query: Jingle, origin: tuple[str, Span]) -> bool:
        """Whether the library may keep it. A selection never replaces a jingle that the user put there."""
        kept = self._store.jingle(name)
        if kept and self._kept.get(name) != hash(kept.samples.tobytes()):
            return False
        self._origins[name], self._kept[name] = origin, hash(query.samples.tobytes())
        return True

    def _taken(self) -> set[str]:
        kept = (row.name for row in self._store.contents.jingles.values())
        return {*self._store.labels(tier=JINGLES_TIER, shown=False), *kept, *self._being_sought()}

    def _forget(self) -> None:
        self._origins.clear()
        self._kept.clear()
