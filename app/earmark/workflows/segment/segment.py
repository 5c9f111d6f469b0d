"""Splits recordings by speaker, with or without examples."""

from collections.abc import Sequence
from dataclasses import replace

from earmark.audio.files import find_sources
from earmark.model import Annotation, Job, Source, UsageError
from earmark.model.paths import PathLike, Paths
from earmark.workflows.batch.each import mark_each
from earmark.workflows.exchange.choosing import Marks
from earmark.workflows.recordings import open_recording
from earmark.workflows.search.queries import Queries
from earmark.workflows.segment.detector import choose_detector
from earmark.workflows.segment.examples import read_examples, voices_to_carry
from earmark.workflows.segment.plan import Plan, Result
from earmark.workflows.segment.voices import read_voices


def segment(
    paths: Paths,
    *,
    examples: Marks | None = None,
    voices: Queries = (),
    speakers: int | None = None,
    method: str | None = None,
    features: str | None = None,
    dimensions: int | None = None,
    detector: bool | PathLike = True,
    track: int = 1,
    channel: int | None = None,
    scheduler: str | None = None,
    job: Job | None = None,
) -> list[Annotation]:
    """Who speaks when: a mark for each turn, with its confidence as score and its method as origin.

    `examples` is a label file, a project or marks that name stretches of each voice or sound; they may lie in
    another recording. `voices` are sound files named after their speakers, or folders of them. Among either,
    a voice without an example is "unknown". `speakers` is their number, if known.

    `method` is "adapted", or "hmm" for the published one, which `features` and `dimensions` imply.
    `detector` is True to use the speech and overlap detector and the voiceprint model, fetched if need be;
    False; or their folder.
    """
    job = job or Job()
    sources = find_sources(paths, track=track, channel=channel)
    plan = _plan(sources, examples, voices, speakers, method, features, dimensions, detector, job)
    return mark_each(sources, plan.marks, job=job, remember=plan.fingerprint(), scheduler=scheduler)


def explain_segments(
    path: PathLike,
    *,
    examples: Marks | None = None,
    voices: Queries = (),
    speakers: int | None = None,
    method: str | None = None,
    features: str | None = None,
    dimensions: int | None = None,
    detector: bool | PathLike = True,
    track: int = 1,
    channel: int | None = None,
    job: Job | None = None,
) -> Result:
    """As `segment` for one recording, with each speaker's likelihood and the labels before smoothing."""
    job = job or Job()
    sources = find_sources(path, track=track, channel=channel)
    if len(sources) != 1:
        raise UsageError(f"{path} holds {len(sources)} recordings. Give one.")
    plan = _plan(sources, examples, voices, speakers, method, features, dimensions, detector, job)
    return plan.run(open_recording(sources[0], job.without_partials().part(0, 0.3)), job.part(0.3, 1))


def _plan(
    sources: Sequence[Source],
    examples: Marks | None,
    voices: Queries,
    speakers: int | None,
    method: str | None,
    features: str | None,
    dimensions: int | None,
    detector: bool | PathLike,
    job: Job,
) -> Plan:
    chosen = features is not None or dimensions is not None
    plan = Plan(
        method or ("hmm" if chosen else "adapted"),
        speakers,
        Plan.features if features is None else features,
        Plan.dimensions if dimensions is None else dimensions,
    )
    if chosen and plan.method != "hmm":
        raise UsageError("Features and dimensions belong to the published method, hmm.")
    if plan.method == "hmm" and examples is None and not voices:
        raise UsageError("The published method needs an example of each speaker.")
    before = job.part(0, 0)
    marks = [] if examples is None else read_examples(examples, sources, job)
    return replace(
        plan,
        examples=marks,
        voices=[*voices_to_carry(marks, sources, before), *read_voices(voices, sources, before)],
        detector=choose_detector(detector, job) if plan.method == "adapted" else None,
    )
