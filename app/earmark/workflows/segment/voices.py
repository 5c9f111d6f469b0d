"""Voices as clips, to be found in other recordings; and telling two apart within one speaker."""

import io
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import soundfile

from earmark.analysis.features.indexed import MEL_GRID
from earmark.analysis.features.published import RATE
from earmark.analysis.speakers.counting import split_in_two
from earmark.analysis.speakers.network import hear
from earmark.audio.clips import load_clip
from earmark.audio.recording import Recording
from earmark.audio.resampling import resample
from earmark.model import SECOND, EarmarkError, Jingle, Job, LimitError, Source, Span
from earmark.model.paths import absolute
from earmark.model.speakers import KEPT, MOST_SPEAKERS, SHORTEST_EXAMPLE
from earmark.model.wording import quoted
from earmark.storage.project import Project, is_project
from earmark.workflows.search.queries import Queries, gather

# More of a voice than this adds time and no accuracy.
LONGEST = 120 * SECOND


def cut_voice(recording: Recording, spans: Sequence[Span], name: str) -> Jingle:
    """These stretches as one clip, the longest first if they are too much. It needs the original."""
    parts, left = [], LONGEST
    with recording.reader() as reader:
        for span in sorted(spans, key=lambda span: -span.length):
            if left > 0:
                parts.append(reader.read_mono(span.crop(Span(span.start, span.start + left)), RATE))
                left -= span.length
    return _long_enough(name, parts)


def _long_enough(name: str, parts: Sequence[np.ndarray]) -> Jingle:
    if sum(map(len, parts)) + len(parts) < SHORTEST_EXAMPLE / SECOND * RATE:
        raise EarmarkError(f"There is too little of {quoted(name)}: 1 s is the least, and 10 s is good.")
    return Jingle(name, np.concatenate(parts)[: LONGEST // SECOND * RATE], RATE)


def pack_voice(voice: Jingle) -> bytes:
    """As a project keeps it: a FLAC file, which any later release can learn from afresh."""
    packed, peak = io.BytesIO(), np.abs(voice.samples).max()
    soundfile.write(packed, voice.samples / max(1, peak), voice.rate, format="FLAC")
    return packed.getvalue()


def unpack_voice(name: str, packed: bytes) -> Jingle:
    try:
        with soundfile.SoundFile(io.BytesIO(packed)) as file:
            if (file.format, file.samplerate, file.channels) == ("FLAC", RATE, 1):
                return _long_enough(name, [file.read(LONGEST // SECOND * RATE, "float32")])
    except soundfile.SoundFileError:
        pass
    raise EarmarkError(f"The kept voice {quoted(name)} is damaged. Keep it again.")


def read_voices(voices: Queries, sources: Sequence[Source], job: Job) -> list[Jingle]:
    """From sound files named after their voices, folders, projects or clips. Those of one name are joined."""
    clips: dict[str, list[np.ndarray]] = defaultdict(list)
    for voice in _each_voice(voices, sources, job):
        clips[voice.name].append(resample(voice.samples, voice.rate, RATE))
        if len(clips) > MOST_SPEAKERS:
            raise LimitError(f"There are too many voices to look for. The limit is {MOST_SPEAKERS}.")
    return [_long_enough(name, parts) for name, parts in clips.items()]


def _each_voice(voices: Queries, sources: Sequence[Source], job: Job) -> Iterator[Jingle]:
    for place in [voices] if isinstance(voices, str | os.PathLike | Jingle) else voices:
        if not isinstance(place, Jingle) and is_project(absolute(place)):
            with Project(absolute(place)) as project:
                kept = [row for row in project.contents.kept.values() if row.kind == KEPT]
            if not kept:
                raise EarmarkError(f"{place} has no kept voices.")
            yield from (unpack_voice(row.name, row.data) for row in kept)
            continue
        for voice in gather(place, sources):
            if isinstance(voice, Source):
                yield Jingle(voice.path.stem, load_clip(voice, RATE, Span(0, LONGEST), job=job), RATE)
            else:
                yield voice


def other_voice(recording: Recording, turns: Sequence[Span], job: Job) -> list[bool]:
    """Of two or more turns that have been given to one speaker, those that sound most like someone else."""
    vectors, weights = [], []
    for done, span in enumerate(turns):
        job.progress(done / len(turns), "Comparing the turns")
        hearing = hear(
            recording.mel[MEL_GRID.frames(span)][:1000], job.part(done / len(turns), done / len(turns))
        )
        vectors.append(hearing.voice.sum(axis=0, dtype=np.float32))
        weights.append(len(hearing.voice) + 1)
    return list(split_in_two(np.array(vectors), np.array(weights, np.float32))[0].tolist())
