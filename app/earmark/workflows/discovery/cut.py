"""Cuts recordings into parts at the airings of a jingle."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from earmark.model import SECOND, Annotation, Job, Source, Span
from earmark.model.tiers import CHAPTERS_TIER
from earmark.workflows.batch.each import each_source
from earmark.workflows.discovery.families import Airings
from earmark.workflows.recordings import open_recording

_SHORTEST_PART = SECOND // 2


def cut_at(
    airings: Iterable[Annotation], *, sources: Mapping[str, Source] | None = None, job: Job | None = None
) -> list[Annotation]:
    """Marks for the stretches before, between and after the airings, in each recording that has one.

    Rejected airings do not cut. `sources` gives a recording's track, where that is not its first.
    """
    by_recording = Airings(airings).by_recording

    def cut(source: Source, job: Job) -> list[Annotation]:
        return _parts(by_recording[names[source]], open_recording(source, job).span)

    names = {(sources or {}).get(name) or Source(Path(name)): name for name in by_recording}
    return [mark for marks in each_source(list(names), cut, job=job) for mark in marks]


def cut_origin(labels: Iterable[str]) -> str:
    return f"cut at {', '.join(sorted(set(labels)))}"


def _parts(airings: list[Annotation], extent: Span) -> list[Annotation]:
    spans, start = [], extent.start
    for span in [*sorted(mark.span.crop(extent) for mark in airings), Span(extent.end, extent.end)]:
        if span.start - start >= _SHORTEST_PART:
            spans.append(Span(start, span.start))
        start = max(start, span.end)
    origin = cut_origin(mark.label for mark in airings)
    return [
        Annotation(airings[0].recording, span, f"Part {number}", CHAPTERS_TIER, origin=origin)
        for number, span in enumerate(spans, 1)
    ]
