"""Names the class of clips or marks, or finds the classes along recordings."""

from earmark.analysis.recognition.recogniser import Recogniser
from earmark.audio.files import find_sources
from earmark.model import Annotation, Job, Span, UsageError
from earmark.model.paths import PathLike, Paths
from earmark.model.recognition import THRESHOLD
from earmark.model.time import given_span
from earmark.workflows.exchange.choosing import Marks, check_tier
from earmark.workflows.recognition.hearing import marks_by_source
from earmark.workflows.recognition.judge import Judge
from earmark.workflows.recognition.models import load_model


def classify(
    paths: Paths,
    model: Recogniser | PathLike,
    *,
    hint: str | None = None,
    span: tuple[float, float] | None = None,
    marks: Marks | None = None,
    tier: str | None = None,
    closed: bool = False,
    detect: bool = False,
    threshold: float = THRESHOLD,
    track: int = 1,
    channel: int | None = None,
    job: Job | None = None,
) -> list[Annotation]:
    """One mark for each file in `paths`, for its `span` in seconds, or for each of the `marks` on it.

    Its label is the best class, or "unknown" where none fits, unless `closed`. The next two classes are in
    `details`, as `second`, `second_score`, `third` and `third_score`. `hint` names the group to choose from.

    With `detect`, the marks are instead wherever a class is heard with a score of `threshold` or more.
    """
    job = job or Job()
    within = given_span(span)
    _check(within, marks, tier, closed, detect, threshold)
    judge = Judge(model if isinstance(model, Recogniser) else load_model(model), hint, closed)
    if marks is not None:
        return judge.marks(
            marks_by_source(marks, paths, tier=tier, track=track, channel=channel, job=job), job
        )
    sources = find_sources(paths, track=track, channel=channel)
    if detect:
        return [
            mark for _, own in judge.detect(sources, job, within=within, threshold=threshold) for mark in own
        ]
    if within:
        return judge.marks({source: [Annotation(str(source.path), within)] for source in sources}, job)
    return judge.files(sources, job)


def _check(
    span: Span | None,
    marks: Marks | None,
    tier: str | None,
    closed: bool,
    detect: bool,
    threshold: float,
) -> None:
    if marks is not None and (span or detect):
        raise UsageError("Marks are classified whole, so they go with neither a span nor detection.")
    check_tier(tier, marks)
    if closed and detect:
        raise UsageError("Detection cannot be closed: it has to leave out whatever no class fits.")
    if not 0 < threshold <= 1:
        raise UsageError(f"The threshold is above 0 and at most 1, not {threshold}.")
