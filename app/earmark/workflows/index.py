"""Indexes files and folders ahead of their use."""

from earmark.audio.files import find_sources
from earmark.audio.recording import Recording
from earmark.model import Annotation, Job
from earmark.model.paths import Paths
from earmark.workflows.batch.each import mark_each


def _whole(recording: Recording, job: Job) -> list[Annotation]:
    return [Annotation(str(recording.path), recording.span, recording.path.stem)]


def index(
    paths: Paths,
    *,
    track: int = 1,
    channel: int | None = None,
    scheduler: str | None = None,
    job: Job | None = None,
) -> list[Annotation]:
    """Index whatever is new or changed, and give one mark for each recording, spanning all of it."""
    return mark_each(find_sources(paths, track=track, channel=channel), _whole, job=job, scheduler=scheduler)
