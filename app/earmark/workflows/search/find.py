"""Finds every airing of some queries in one recording or a whole collection."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np
import xxhash

from earmark.analysis.search import published, waveform
from earmark.analysis.search.choosing import Verdict, one_per_airing
from earmark.analysis.search.clip import Clip, UnusableQuery
from earmark.analysis.search.learned import MODEL
from earmark.analysis.search.values import Hit, ReadSound, Searched
from earmark.analysis.search.verified import VerifiedSearch
from earmark.audio.files import find_sources
from earmark.audio.recording import Recording
from earmark.model import Annotation, Jingle, Job, LimitError, Source, Span, UsageError
from earmark.model.errors import check_choice
from earmark.model.paths import Paths
from earmark.model.search import NEAR_MISS, THRESHOLD
from earmark.model.tiers import JINGLES_TIER
from earmark.model.time import given_span
from earmark.workflows.batch.apart import with_helpers
from earmark.workflows.batch.each import mark_each
from earmark.workflows.search.queries import NamedClips, Queries, gather, selection_clip, usable_clips

METHODS = ("verified", *published.WINDOWS)
DETAILS = ("delta_bic", "speed", "verified", "query_start")


def find(
    paths: Paths,
    queries: Queries,
    *,
    span: tuple[float, float] | None = None,
    method: str = "verified",
    threshold: float = THRESHOLD,
    track: int = 1,
    channel: int | None = None,
    scheduler: str | None = None,
    job: Job | None = None,
) -> list[Annotation]:
    """Every airing of each query, by recording and then by time, indexing whatever is new.

    `queries` are audio files, folders of them, jingle libraries or `Jingle`s, and `span` cuts each from one
    second to another. A hit's score is its confidence, and its details are `delta_bic`, `speed`, `verified`
    and `query_start`. Results are kept in the cache, so a second run searches only new or changed files.
    """
    job = job or Job()
    _check_settings(method, threshold)
    within = given_span(span)
    sources = find_sources(paths, track=track, channel=channel)
    clips = usable_clips(gather(queries, sources), within, job)
    remember = _fingerprint(clips, method, threshold)
    return _Finder(clips, method, threshold).in_each(sources, job, scheduler, remember)


def search(
    sources: Iterable[Source],
    jingles: Sequence[Jingle],
    *,
    method: str = "verified",
    threshold: float = THRESHOLD,
    scheduler: str | None = None,
    job: Job | None = None,
) -> list[Annotation]:
    """`find` for sources and jingles that are already at hand. It keeps no results."""
    job = job or Job()
    _check_settings(method, threshold)
    finder = _Finder(usable_clips(jingles, None, job), method, threshold)
    return finder.in_each(list(sources), job, scheduler)


def search_selection(
    recording: Recording,
    span: Span,
    name: str,
    sources: Iterable[Source],
    *,
    method: str = "verified",
    threshold: float = THRESHOLD,
    job: Job | None = None,
) -> list[Annotation]:
    """`search` for a span of `recording`, whose original may be offline."""
    _check_settings(method, threshold)
    finder = _Finder([(name, selection_clip(recording, span, name))], method, threshold)
    return finder.in_each(list(sources), job)


def preview(recording: Recording, span: Span, *, job: Job | None = None) -> list[Annotation]:
    """A selection's airings in its own recording, at once and unverified. None if it is no use as a query."""
    try:
        clip = selection_clip(recording, span, "")
    except (UnusableQuery, LimitError):
        return []
    return _Finder([("", clip)], "verified", THRESHOLD)(recording, job or Job(), listen=False)


class _Finder:
    """The analysis that a batch runs on each recording. It pickles, for helpers and clusters."""

    def __init__(self, clips: NamedClips, method: str, threshold: float) -> None:
        self._names = [name for name, _ in clips]
        self._method, self._threshold = method, threshold
        bare = [clip for _, clip in clips]
        self._search = (
            published.PublishedSearch(bare, published.WINDOWS[method])
            if method in published.WINDOWS
            else VerifiedSearch(bare)
        )

    def in_each(
        self,
        sources: list[Source],
        job: Job | None,
        scheduler: str | None = None,
        remember: str | None = None,
    ) -> list[Annotation]:
        # The published method's kernels release the GIL.
        alone = scheduler or self._method in published.WINDOWS
        analyse = self if alone else with_helpers(self, among=len(sources))
        return mark_each(sources, analyse, job=job, remember=remember, scheduler=scheduler)

    def __call__(self, recording: Recording, job: Job, *, listen: bool = True) -> list[Annotation]:
        searched = index_arrays(recording)
        if isinstance(self._search, VerifiedSearch):
            sound = partial(open_sound, recording) if listen and recording.online else None
            found = self._search.hits(searched, sound, job)
        else:
            found = self._search.hits(searched, self._threshold, job)
        named: dict[str, list[Hit]] = {}
        for name, hits in zip(self._names, found, strict=True):
            if name in named:  # Queries that share a name are versions of one jingle.
                hits = [
                    verdict.hit for verdict in one_per_airing([Verdict(hit) for hit in named[name] + hits])
                ]
            named[name] = hits
        marks = [
            self._mark(recording, name, hit)
            for name, hits in named.items()
            for hit in hits
            if hit.confidence >= self._threshold
        ]
        return sorted(marks, key=lambda mark: mark.span)

    def _mark(self, recording: Recording, name: str, hit: Hit) -> Annotation:
        details: dict[str, float | str] = {
            "delta_bic": round(float(hit.delta_bic), 1),
            "speed": round(float(hit.speed), 3),
            "verified": "yes" if hit.verified else "no",
            "query_start": round(float(hit.query_start), 3),
        }
        span = Span.from_samples(
            round(hit.start * recording.rate), round(hit.end * recording.rate), recording.rate
        )
        score = round(float(hit.confidence), 4)
        return Annotation(
            str(recording.path),
            span,
            name,
            JINGLES_TIER,
            score,
            origin=f"find {self._method}",
            details=details,
        )


def index_arrays(recording: Recording) -> Searched:
    mfcc, mel, coarse = (np.asarray(recording.arrays[name]) for name in ("mfcc", "mel", "coarse"))
    return Searched(mfcc, mel, coarse, recording.span.end_seconds)


@contextmanager
def open_sound(recording: Recording) -> Iterator[ReadSound]:
    with recording.reader() as reader:
        rate = waveform.RATE
        yield lambda first, count: reader.read_mono(Span.from_samples(first, first + count, rate), rate)


def _check_settings(method: str, threshold: float) -> None:
    check_choice("search method", method, METHODS)
    if not NEAR_MISS <= threshold <= 1:
        raise UsageError(f"The threshold must be from {NEAR_MISS} to 1, not {threshold:g}.")


def _fingerprint(clips: Sequence[tuple[str, Clip]], method: str, threshold: float) -> str:
    digest = xxhash.xxh3_128(MODEL.read_bytes())
    for name, clip in clips:
        digest.update(ascii((name, clip.offset, clip.length)).encode())
        digest.update((clip.mel if clip.samples is None else clip.samples).tobytes())
    return f"find {method} {threshold} {digest.hexdigest()}"
