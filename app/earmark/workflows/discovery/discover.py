"""Finds whatever recurs in recordings, with no query, and lists it as families of airings."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice
from threading import Lock

import numpy as np

from earmark.analysis.discovery.collection import PER_SECOND, Collection
from earmark.analysis.discovery.completion import completed, lookalikes
from earmark.analysis.discovery.families import Family
from earmark.analysis.discovery.finder import Finder
from earmark.analysis.discovery.matches import LEAST_MATCH, Hits, Matches, settled
from earmark.analysis.discovery.prints import fingerprints
from earmark.analysis.features.indexed import MEL_GRID
from earmark.audio.files import find_sources
from earmark.model import Annotation, EarmarkError, Jingle, Job, LimitError, Source, Span, UsageError
from earmark.model.paths import Paths
from earmark.model.tiers import REPEATS_TIER
from earmark.workflows.batch.apart import open_in_batch
from earmark.workflows.batch.each import each_source
from earmark.workflows.discovery.families import IN_MUSIC, named_families
from earmark.workflows.recordings import cached_recording, open_recording
from earmark.workflows.search.find import search
from earmark.workflows.search.queries import cut_jingle, jingle_clip

MOST_HOURS = 1000
MOST_FAMILIES = 1000

# Fingerprints miss the airings of a short sound that are sped up or drowned, so the best are searched for.
_MOST_SEARCHED = 20
# Anything shorter may be a single syllable, which a search finds in many other words.
_SHORTEST_SEARCHED, _LONGEST_SEARCHED = 0.8 * PER_SECOND, 15 * PER_SECOND


def discover(
    paths: Paths,
    *,
    known: Iterable[Annotation] = (),
    track: int = 1,
    channel: int | None = None,
    job: Job | None = None,
) -> list[Annotation]:
    """The airings of whatever recurs in these files and folders, family by family, best first.

    A mark's label is its family's name: "Repeat 1", "Repeat 2" and so on, or else the label of the `known`
    marks that lie where the family does. `details["rank"]` is the family's place in the list.
    """
    return discover_sources(find_sources(paths, track=track, channel=channel), known=known, job=job)


def discover_sources(
    sources: Sequence[Source], *, known: Iterable[Annotation] = (), job: Job | None = None
) -> list[Annotation]:
    """As `discover`, for sources that each have their own track and channel."""
    job = (job or Job()).without_partials()
    indexed = [len(recording.mel) for recording in map(cached_recording, sources) if recording]
    _check_size(sum(indexed))
    reading = 0.1 if len(indexed) == len(sources) else 0.7
    archive = _Archive(sources, job.part(0, reading))
    job = job.part(reading, 1)
    finder = Finder(archive.collection, progress=lambda done: job.progress(0.4 * done, "Looking for repeats"))
    families = _completed(finder, finder.families(), archive, job.part(0.4, 1))
    if len(families) > MOST_FAMILIES:
        job.on_notice(f"{len(families):,} sounds recur. The best {MOST_FAMILIES:,} are listed.")
    return named_families([archive.marks(family) for family in families[:MOST_FAMILIES]], known)


class _Archive:
    """The recordings that could be read, and the way between their marks and the collection's frames."""

    def __init__(self, sources: Sequence[Source], job: Job) -> None:
        self._frames = 0
        self._among = len(sources)
        self._lock = Lock()
        read = each_source(sources, self._read, job=job)
        self.sources = [source for source, _, _ in read]
        self._extents = [extent for _, extent, _ in read]
        self._numbers = {str(source.path): number for number, source in enumerate(self.sources)}
        # Each open index holds a file open.
        self.recording = lru_cache(64)(lambda number: open_recording(self.sources[number]))
        self.collection = Collection(
            [prints for _, _, prints in read], lambda number: self.recording(number).mel
        )

    def _read(self, source: Source, job: Job) -> tuple[Source, Span, np.ndarray]:
        recording = open_in_batch(source, job, among=self._among)
        with self._lock:
            self._frames += len(recording.mel)
            _check_size(self._frames)
        return recording.source, recording.span, fingerprints(recording.mel)

    def place(self, frames: np.ndarray) -> tuple[int, Span]:
        number = int(self.collection.recordings(frames))
        return number, MEL_GRID.span(*frames - self.collection.firsts[number]).crop(self._extents[number])

    def frames(self, mark: Annotation) -> list[int]:
        frames, first = MEL_GRID.frames(mark.span), self.collection.firsts[self._numbers[mark.recording]]
        return [first + frames.start, first + frames.stop]

    def query(self, family: Family, name: str) -> Jingle | None:
        """Its clearest airing, unless that is offline or of no use to a search."""
        number, span = self.place(family.spans[0])
        try:
            jingle = cut_jingle(self.recording(number), span, name)
            jingle_clip(jingle)
        except EarmarkError:
            return None
        return jingle

    def marks(self, family: Family) -> list[Annotation]:
        comment = IN_MUSIC if family.occasions == 1 else ""
        marks = []
        for row in np.argsort(family.spans[:, 0]).tolist():
            number, span = self.place(family.spans[row])
            path, score = str(self.sources[number].path), round(float(family.scores[row]), 3)
            marks.append(
                Annotation(path, span, tier=REPEATS_TIER, score=score, origin="discover", comment=comment)
            )
        return marks


class _TooLong(LimitError, UsageError):
    """As a usage error it ends the batch, which would otherwise skip the file and go on."""


def _check_size(frames: int) -> None:
    if frames > MOST_HOURS * 3600 * PER_SECOND:
        raise _TooLong(f"Discovery takes {MOST_HOURS:,} hours at a time. Choose a part of the collection.")


def _completed(finder: Finder, families: list[Family], archive: _Archive, job: Job) -> list[Family]:
    hits = _searched(families, archive, job.part(0, 0.9))
    # Fingerprints can take two jingles for one where the search, which hears the waveform, does not.
    others = list(filter(None, map(finder.regrouped, lookalikes(hits))))
    hits |= _searched(others, archive, job.part(0.9, 1))
    job.progress(1)
    return completed(families + [family for family in others if family in hits], hits, finder.family)


def _searched(families: list[Family], archive: _Archive, job: Job) -> dict[Family, Hits]:
    queries = (
        archive.query(family, str(number))
        for number, family in enumerate(families)
        if family.occasions > 1 and _SHORTEST_SEARCHED <= family.length <= _LONGEST_SEARCHED
    )
    jingles = list(islice(filter(None, queries), _MOST_SEARCHED))
    found = defaultdict(list)
    for match in search(archive.sources, jingles, threshold=LEAST_MATCH, job=job) if jingles else ():
        found[families[int(match.label)]].append((archive.frames(match), match.score, match.details["speed"]))
    matches = {
        family: Matches(*map(np.array, zip(*found[family], strict=True)))
        for family in families
        if family in found
    }
    return settled(archive.collection, matches)
