"""Exports that hold sound: a clip of each mark, and a copy of a recording with its marks as WAV cues."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import numpy as np
import soundfile

from earmark.audio import riff
from earmark.audio.container import list_tracks
from earmark.audio.recording import Recording
from earmark.model import Annotation, EarmarkError, Job, Source
from earmark.model.annotation import by_recording
from earmark.model.paths import beginning
from earmark.model.timecode import format_time
from earmark.model.wording import counted, quoted
from earmark.storage.atomic import replacing
from earmark.storage.labels import wav
from earmark.storage.labels.names import file_name, rewritten, short_names
from earmark.storage.labels.reading import read_labels
from earmark.workflows.recordings import open_recording

_BLOCK = 1 << 18
_LARGEST_WAV = 2**32 - 2**28  # leaves room for markers
# Earmark decodes to float32, which has too few bits for these.
_DEEP = ("PCM_32", "DOUBLE")


def write_clips(
    marks: Sequence[Annotation], folder: Path, sources: Mapping[str, Source], job: Job
) -> tuple[list[Path], list[str]]:
    """The files written, and notes. A recording that cannot be read is skipped, and no file is replaced."""
    names = rewritten(short_names(sources), file_name, fold=True)
    paths: list[Path] = []
    done = empty = 0
    for name, group in by_recording(marks).items():
        part = job.part(done / len(marks), (done + len(group)) / len(marks))
        done += len(group)
        try:
            recording = _open(sources[name], part.part(0, 0.5))
        except EarmarkError as error:
            job.on_skip(error)
            continue
        _make(folder)
        with _Cutter(recording) as cutter:
            for number, mark in enumerate(group):
                part.progress(0.5 + number / len(group) / 2, f"Cutting {recording.path.name}")
                first, stop = mark.span.crop(recording.span).samples(recording.rate)
                if first == stop:
                    empty += 1
                    continue
                time = format_time(max(0, mark.span.start)).zfill(12).replace(":", "-")
                paths.append(_free(folder, f"{names[name]} {time} {file_name(mark.label)}".strip()))
                with replacing(paths[-1]) as draft:
                    cutter.write(first, stop, draft, Job(cancelled=job.cancelled))
    return paths, [
        f"Points and marks past the end have no sound, so {counted(empty, 'mark')} got no clip."
    ] * bool(empty)


def write_marked_copy(marks: Sequence[Annotation], copy: Path, source: Source, job: Job) -> list[str]:
    """A WAV file is copied as it is, and any other is decoded. Returns notes."""
    _check_present(source)
    if riff.is_wav(beginning(source.path, 12)):
        own = {(mark.span, mark.label) for mark in read_labels(source.path)[1]}
        dropped = len(own - {(mark.span, mark.label) for mark in marks})
        wav.copy_with_markers(source.path, copy, marks, job)
        return [f"The copy lacks {counted(dropped, 'marker')} that {source.path.name} has."] * bool(dropped)
    recording = _open(source, job.part(0, 0.4))
    with _Cutter(recording) as cutter:
        cutter.write(0, recording.facts.length, copy, job.part(0.4, 1))
    wav.append_markers(copy, marks)
    return []


def _check_present(source: Source) -> None:
    if not (source.path.is_absolute() and os.path.isfile(source.path)):
        raise EarmarkError(f"Cannot copy sound from {quoted(source.path.name)}: the recording was not found.")


def _open(source: Source, job: Job) -> Recording:
    _check_present(source)
    recording = open_recording(source, job.without_partials())
    # The index of one channel serves for the whole track, and a clip keeps every channel.
    return replace(recording, source=replace(recording.source, channel=None))


def _make(folder: Path) -> None:
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise EarmarkError(f"Cannot make the folder {folder}: {error.strerror or error}.") from error


def _free(folder: Path, stem: str) -> Path:
    numbered = (folder / f"{stem} ({number}).wav" for number in count(2))
    return next(path for path in chain([folder / f"{stem}.wav"], numbered) if not os.path.lexists(path))


class _Cutter:
    """Writes stretches of a recording as WAV files, sample for sample."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._reader = recording.reader()
        self._subtype = _subtype(recording)

    def __enter__(self) -> "_Cutter":
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.close()

    def write(self, first: int, stop: int, path: Path, job: Job) -> None:
        recording = self._recording
        width = {"PCM_16": 2, "PCM_24": 3, "DOUBLE": 8}.get(self._subtype, 4)
        container = "WAV" if (stop - first) * recording.channels * width < _LARGEST_WAV else "RF64"
        with _writing(path, recording, self._subtype, container) as out:
            for start in range(first, stop, _BLOCK):
                job.progress((start - first) / (stop - first), f"Copying {recording.path.name}")
                out.write(self._samples(start, min(stop, start + _BLOCK)))

    def _samples(self, first: int, stop: int) -> np.ndarray:
        if self._subtype in _DEEP:
            kind = "int32" if self._subtype == "PCM_32" else "float64"
            with self._recording.path.open("rb") as file:
                return soundfile.read(file, start=first, stop=stop, dtype=kind, always_2d=True)[0]
        samples = self._reader.read_samples(first, stop)
        if self._subtype == "FLOAT":
            return samples
        # As integers, because libsndfile's own scaling of floats is not the inverse of the decoder's.
        return np.clip(samples.astype(np.float64) * 2**31, -(2**31), 2**31 - 1).astype(np.int32)


def _subtype(recording: Recording) -> str:
    """The original's depth, or floats for lossy sound, which has none and may peak above full scale."""
    try:
        with recording.path.open("rb") as file:
            info = soundfile.info(file)
    except soundfile.SoundFileError:
        codec = list_tracks(recording.path)[recording.source.track - 1].codec
        return {"pcm_s16": "PCM_16", "pcm_s24": "PCM_24"}.get(codec[:7], "FLOAT")
    if info.subtype in _DEEP:
        return info.subtype if info.frames == recording.facts.length else "FLOAT"
    if info.subtype in ("PCM_S8", "PCM_U8", "PCM_16", "ULAW", "ALAW"):
        return "PCM_16"
    return "PCM_24" if info.subtype == "PCM_24" else "FLOAT"


@contextmanager
def _writing(path: Path, recording: Recording, subtype: str, container: str) -> Iterator[soundfile.SoundFile]:
    try:
        with (
            path.open("wb") as file,
            soundfile.SoundFile(
                file.fileno(),
                "w",
                recording.rate,
                recording.channels,
                subtype,
                format=container,
                closefd=False,
            ) as out,
        ):
            yield out
    except (soundfile.SoundFileError, AssertionError) as error:
        # soundfile asserts that all was written.
        raise OSError(str(error) or "the disk may be full") from error
