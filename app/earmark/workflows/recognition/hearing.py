"""Turns whole files, and spans of indexed recordings, into the clips that recognisers take."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from earmark.analysis.features import indexed, published
from earmark.analysis.recognition.clip import SHORTEST_SECONDS, SILENCE_DB, Clip, piece_spans
from earmark.audio.clips import load_clip
from earmark.audio.files import find_sources
from earmark.audio.recording import Recording
from earmark.audio.resampling import resample
from earmark.model import Annotation, EarmarkError, Job, Source, Span
from earmark.model.paths import Paths
from earmark.model.recognition import Method
from earmark.model.timecode import format_time
from earmark.workflows.exchange.choosing import Marks, on_sources

# Five minutes of one clip say enough about it.
MOST_PIECES_OF_CLIP = 60


class Inaudible(EarmarkError):
    """A clip is silent, or too short to judge."""


def whole_file(source: Source, method: Method, job: Job) -> tuple[Span, Clip]:
    """Decodes without an index, which a short clip does not need."""
    rate = published.RATE if method.is_hmm else indexed.RATE
    samples = load_clip(source, rate, job=job)
    clip = Clip.from_samples(resample(samples, rate, indexed.RATE))
    if method.is_hmm:
        clip = replace(clip, published=published.published_frames(samples, method.features))
    return Span.from_samples(0, len(samples), rate), clip


def stretches(recording: Recording, spans: Iterable[Span], method: Method) -> Iterator[Clip]:
    """From the index alone, but for the HMMs, which need the original."""
    whole = Clip(recording.mfcc, recording.mel)
    with recording.reader() if method.is_hmm else nullcontext() as reader:
        for span in spans:
            clip = whole.cut(span)
            if reader:
                samples = reader.read_mono(span.crop(recording.span), published.RATE)
                clip = replace(clip, published=published.published_frames(samples, method.features))
            yield clip


def file_pieces(clip: Clip, source: Source, *, most: int = MOST_PIECES_OF_CLIP) -> list[Clip]:
    return _audible(map(clip.cut, piece_spans(clip.span, most=most)), str(source.path))


def mark_pieces(
    recording: Recording, mark: Annotation, method: Method, *, most: int = MOST_PIECES_OF_CLIP
) -> list[Clip]:
    name = f"{recording.path} from {format_time(mark.span.start)} to {format_time(mark.span.end)}"
    if mark.span.start >= recording.span.end:
        raise Inaudible(f"{name} lies after the recording's end.")
    return _audible(
        stretches(recording, piece_spans(mark.span.crop(recording.span), most=most), method), name
    )


def _audible(clips: Iterable[Clip], name: str) -> list[Clip]:
    pieces = list(clips)
    if pieces[0].span.length_seconds < SHORTEST_SECONDS + 0.01:
        raise Inaudible(f"{name} is too short: a clip must last more than {SHORTEST_SECONDS} s.")
    if heard := [clip for clip in pieces if clip.peak > SILENCE_DB]:
        return heard
    raise Inaudible(f"{name} is silent.")


def marks_by_source(
    marks: Marks, paths: Paths, *, tier: str | None, track: int, channel: int | None, job: Job
) -> dict[Source, list[Annotation]]:
    """All but the rejected marks, on the recordings in `paths` or, with no paths, on any that they name."""
    found: dict[Source, list[Annotation]] = defaultdict(list)
    sources = find_sources(paths, track=track, channel=channel)
    for mark in on_sources(marks, tier, sources, job):
        found[Source(Path(mark.recording), track, channel)].append(mark)
    return {source: found[source] for source in sources or found if source in found}
