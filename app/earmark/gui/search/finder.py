"""Runs searches, and puts their hits in the project as they come."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from earmark.gui.search.names import Names
from earmark.gui.search.retiring import retire_repeats
from earmark.model import Annotation, EarmarkError, Jingle, Job, Source, Span, UsageError
from earmark.model.search import NEAR_MISS, THRESHOLD
from earmark.model.tiers import JINGLES_TIER
from earmark.model.wording import counted

if TYPE_CHECKING:
    from earmark.audio.recording import Recording
    from earmark.gui.window import MainWindow

METHODS = {
    "Scan and verify (most accurate)": "verified",
    "ΔBIC as published": "bic",
    "ΔBIC, variable window": "bic-variable",
}
# Each batch of hits is one transaction and one redraw. A search that ends within this time has only one.
_BATCH_MS = 300
_BACKLOG_MS = 30
_LARGEST_BATCH = 600


@dataclass(eq=False)
class _Run:
    labels: list[str]
    sources: dict[str, Source]
    query: Jingle | Span | None
    # The recording and span that were selected.
    origin: tuple[str, Span] | None
    # The labels that have been renamed since it began.
    renamed: dict[str, str] = field(default_factory=dict)
    arrived: deque[list[Annotation]] = field(default_factory=deque)
    with_hits: set[str] = field(default_factory=set)
    # Set at the end: the errors of the files that were left out.
    skipped: list[str] | None = None


def _search_selection(
    recording: "Recording", span: Span, name: str, sources: list[Source], method: str, job: Job
) -> None:
    from earmark.workflows.recordings import open_recording
    from earmark.workflows.search.find import search_selection
    from earmark.workflows.search.queries import cut_jingle

    if not recording.complete:
        recording = open_recording(recording.source, job.without_partials().part(0, 0.5))
    if recording.online:
        jingle = cut_jingle(recording, span, name)
        job.on_partial(jingle)
        _search_jingles([jingle], sources, method, job)
    else:
        job.on_partial(span)
        search_selection(recording, span, name, sources, method=method, threshold=NEAR_MISS, job=job)


def _search_jingles(jingles: Sequence[Jingle], sources: list[Source], method: str, job: Job) -> None:
    from earmark.workflows.search.find import search

    search(sources, jingles, method=method, threshold=NEAR_MISS, job=job)


def _noting_skips(search: Callable[[Job], None], job: Job) -> list[str]:
    skipped: list[EarmarkError] = []
    search(job.noting_skips(skipped))
    return list(map(str, skipped))


class Finder(QObject):
    """Searches for different jingles run side by side. A new one for the same jingle replaces the old."""

    started = Signal()
    # With the label, and the query: a jingle, or a span of the open recording if that is offline.
    found = Signal(str, object)

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._store, self._view = window, window.marks, window.view
        saved = window.settings.value("search/method")
        self.method = str(saved) if saved in METHODS.values() else "verified"
        self._runs: dict[str, _Run] = {}
        self.names = Names(window, lambda: (label for run in self._runs.values() for label in run.labels))
        self._batches = QTimer(self, singleShot=True)
        self._batches.timeout.connect(self._store_batch)
        self._store.about_to_close.connect(self._forget)
        self._store.jingle_renamed.connect(self._follow_name)

    def set_method(self, method: str) -> None:
        self.method = method
        self._window.settings.setValue("search/method", method)

    def find_selection(self, *, everywhere: bool) -> None:
        recording, span = self._view.recording, self._view.selection
        if not recording or not span:
            raise UsageError("Drag across a jingle first, in the waveform or the spectrogram.")
        sources = self._all_sources() if everywhere else [recording.source]

        def start(name: str) -> None:
            search = partial(_search_selection, recording, span, name, sources, self.method)
            self._start([name], sources, search, origin=(str(recording.path), span))

        self.names.settle(recording.source, span, start)

    def find_jingles(self, jingles: Sequence[Jingle]) -> None:
        """Search the whole collection for them, in one pass."""
        if not (sources := self._all_sources()):
            raise UsageError("There are no recordings to search. Open some first.")
        search = partial(_search_jingles, jingles, sources, self.method)
        self._start([jingle.name for jingle in jingles], sources, search, query=jingles[0])

    def _all_sources(self) -> list[Source]:
        """The open recording first, so that its hits show at once."""
        entries = sorted(self._store.recordings(), key=lambda entry: entry.name != self._view.name)
        return [entry.source for entry in entries]

    def _start(
        self,
        labels: list[str],
        sources: list[Source],
        search: Callable[[Job], None],
        *,
        query: Jingle | None = None,
        origin: tuple[str, Span] | None = None,
    ) -> None:
        if (tier := self._store.tier(JINGLES_TIER)) and tier.locked:
            raise UsageError(f"The tier “{JINGLES_TIER}” is locked, so there is nowhere to put the hits.")
        for key in [key for key, run in self._runs.items() if set(run.labels) & set(labels)]:
            del self._runs[key]
            self._window.jobs.cancel(key)
        if self._store.floor(JINGLES_TIER) is None:
            self._store.set_floor(JINGLES_TIER, THRESHOLD)
        if (current := self._store.current) and current.label not in labels:
            # The keys that review the new hits would act on it.
            self._store.select([])
        key, by_name = f"search {labels[0]}", {str(source.path): source for source in sources}
        run = self._runs[key] = _Run(labels, by_name, query, origin)
        if len(self._runs) == 1:
            self._batches.start(_BATCH_MS)
        self._window.jobs.start(
            key,
            f"Finding {_subject(labels)}",
            partial(_noting_skips, search),
            on_partial=partial(self._take, run),
            on_done=partial(setattr, run, "skipped"),
            on_ended=self._store_batch,
        )
        self.started.emit()

    def _take(self, run: _Run, news: list[Annotation] | Jingle | Span) -> None:
        if not isinstance(news, list):
            run.query = news
            return
        run.arrived.append(news)
        if not self._batches.isActive():
            self._store_batch()

    def _store_run(self, run: _Run) -> None:
        """A first result, even an empty one, shows that the query is usable, so only now is it kept."""
        marks: list[Annotation] = []
        while run.arrived and len(marks) < _LARGEST_BATCH:
            marks += run.arrived.popleft()
        run.with_hits |= (names := {mark.recording for mark in marks})
        name, query, run.query = run.labels[0], run.query, None
        jingles = []
        if run.origin and isinstance(query, Jingle) and self.names.claim(name, query, run.origin):
            jingles.append(query)
        if marks or jingles:
            self._propose(run, marks, names, jingles)
            self._batches.start(_BACKLOG_MS if run.arrived else _BATCH_MS)
        if query and (isinstance(query, Jingle) or (run.origin and run.origin[0] == self._view.name)):
            self.found.emit(name, query)

    def _store_batch(self) -> None:
        for key, run in list(self._runs.items()):
            if run.arrived:
                self._store_run(run)
            ended = not run.arrived and not self._window.jobs.running(key)
            if ended and self._runs.get(key) is run:
                del self._runs[key]
                if run.skipped is not None:
                    self._conclude(run, run.skipped)

    def _propose(
        self, run: _Run, marks: list[Annotation], names: set[str], jingles: Sequence[Jingle] = ()
    ) -> None:
        """Leaves out recordings that were removed, or given another track, while the search ran."""
        names = {name for name in names if self._store.has(run.sources[name])}
        marks = [
            replace(mark, label=run.renamed[mark.label]) if mark.label in run.renamed else mark
            for mark in marks
            if mark.recording in names
        ]
        self._store.propose(
            marks,
            tier=JINGLES_TIER,
            recordings=names,
            labels=run.labels,
            what="Find",
            run=run,
            jingles=jingles,
        )

    def _conclude(self, run: _Run, skipped: list[str]) -> None:
        """Earlier proposals go where nothing was found now, but stay in a file that could not be searched."""
        store, errors = self._store, "\n".join(skipped)
        contents = store.contents
        marked = set(contents.columns.recording[store.slots(tier=JINGLES_TIER, shown=False)].tolist())
        others = ({contents.recordings[row].path for row in marked} & run.sources.keys()) - run.with_hits
        self._propose(run, [], {name for name in others if name not in errors})
        retire_repeats(store, run.labels, run)
        only = next(iter(run.sources)) if len(run.sources) == 1 else None
        hits = sum(store.count(only, JINGLES_TIER, label=label, rejected=False) for label in run.labels)
        where = run.sources[only].path.name if only else counted(len(run.sources), "recording")
        self._window.messages.info(
            f"{counted(hits, 'hit') if hits else 'No hits'} for {_subject(run.labels)} in {where}."
        )

    def _follow_name(self, old: str, new: str) -> None:
        for run in self._runs.values():
            run.labels = [new if label == old else label for label in run.labels]
            run.renamed = {old: new} | {was: new if now == old else now for was, now in run.renamed.items()}

    def _forget(self) -> None:
        self._runs.clear()


def _subject(labels: list[str]) -> str:
    return f"“{labels[0]}”" if len(labels) == 1 else counted(len(labels), "jingle")
