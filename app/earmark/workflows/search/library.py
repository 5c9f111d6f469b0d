"""Jingle libraries: made from sound files, saved, and read again."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from earmark.model import EarmarkError, Jingle, Job, Source, UsageError
from earmark.model.paths import PathLike, absolute
from earmark.model.sound import RATES
from earmark.storage import library
from earmark.storage.labels.names import unused
from earmark.workflows.targets import check_target


def is_library(path: PathLike) -> bool:
    return library.is_library(absolute(path))


def read_library(path: PathLike) -> list[Jingle]:
    return library.read_library(absolute(path))


def write_library(jingles: Iterable[Jingle], path: PathLike) -> None:
    """Save jingles with their sound, as one file that `find` takes as a query."""
    jingles, target = list(map(as_mono, jingles)), absolute(path)
    names = {jingle.name for jingle in jingles}
    if len(names) < len(jingles) or not all(name.strip() for name in names):
        raise UsageError("Each jingle in a library needs a name of its own.")
    check_target(target, *[library.SIGNATURE] * library.is_library(target), text=False)
    library.write_library(jingles, target)


def as_mono(jingle: Jingle) -> Jingle:
    """A script's jingle, whose samples may be as a sound library gave them: integers, or several channels."""
    from earmark.audio.mix import Mixer

    samples = np.asarray(jingle.samples)
    if samples.dtype.kind == "i":
        samples = samples / -np.iinfo(samples.dtype).min
    if samples.dtype.kind != "f" or not samples.size or not np.isfinite(samples).all():
        raise UsageError(f"The jingle “{jingle.name}” has no samples, or some that are not numbers.")
    if samples.ndim not in (1, 2) or samples.size > len(samples) ** 2 or jingle.rate not in RATES:
        raise UsageError(
            f"The jingle “{jingle.name}” needs (samples,) or (samples, channels) and a rate in hertz, "
            f"not {samples.shape} and {jingle.rate}."
        )
    if samples.ndim == 2:
        samples = samples @ Mixer(samples.shape[1]).weights(samples)
    return Jingle(jingle.name, np.asarray(samples, np.float32), int(jingle.rate))


def load_jingles(paths: Iterable[Path], job: Job) -> list[Jingle]:
    """From libraries, sound files and folders of them. A file that is no use as a query is skipped."""
    from earmark.audio.files import find_sources

    jingles: list[Jingle] = []
    for path in paths:
        if is_library(path):
            jingles += read_library(path)
            continue
        sources = find_sources(path)
        for done, source in enumerate(sources):
            job.progress(done / len(sources), f"Reading {source.path.name}")
            try:
                jingles.append(checked(_from_file(source, job)))
            except EarmarkError as error:
                job.on_skip(error)
    return jingles


def _from_file(source: Source, job: Job) -> Jingle:
    from earmark.analysis.features.indexed import RATE
    from earmark.analysis.search.clip import LONGEST_SECONDS
    from earmark.audio.clips import load_clip

    samples = load_clip(source, RATE, longest=LONGEST_SECONDS, job=Job(cancelled=job.cancelled))
    return Jingle(source.path.stem.strip() or source.path.name, samples, RATE)


def checked(jingle: Jingle) -> Jingle:
    """Raises now what a search for this jingle, at the index's rate, would raise later."""
    from earmark.analysis.search.clip import clip_from_samples

    clip_from_samples(jingle.name, jingle.samples)
    return jingle


def additions(new: Iterable[Jingle], held: Iterable[Jingle]) -> list[Jingle]:
    """What to add to a library so that it has no sound twice. Other sound under a taken name is numbered."""
    by_name, added = {jingle.name: jingle for jingle in held}, []
    for jingle in new:
        if not any(
            each.rate == jingle.rate and np.array_equal(each.samples, jingle.samples)
            for each in by_name.values()
        ):
            added.append(replace(jingle, name=unused(jingle.name, by_name)))
            by_name[added[-1].name] = added[-1]
    return added
