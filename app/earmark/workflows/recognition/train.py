"""Trains a recogniser of sounds or speakers."""

from earmark.analysis.recognition.recogniser import FEWEST_PIECES, Recogniser, fit_recogniser
from earmark.model import Job
from earmark.model.paths import PathLike, Paths
from earmark.model.recognition import Method
from earmark.workflows.exchange.choosing import Marks
from earmark.workflows.recognition.examples import Examples
from earmark.workflows.recognition.models import check_model_target, save_model

_READING_SHARE = 0.7


def train(
    paths: Paths = (),
    *,
    marks: Marks | None = None,
    tier: str | None = None,
    method: str | None = None,
    features: str | None = None,
    dimensions: int | None = None,
    n_best: int | None = None,
    factors: int | None = None,
    out: PathLike | None = None,
    track: int = 1,
    channel: int | None = None,
    job: Job | None = None,
) -> Recogniser:
    """Learn classes from examples, and save the model to `out` if that is given.

    `paths` is a folder with a folder of clips for each class; nested folders are a taxonomy. With `marks`
    (annotations, a label file or a project), it is their recordings, and the marks' labels are the classes.

    `method` is "texture" (the default), "hmm" or "hmm-taxonomy" with `features` and `dimensions`, or "lsi"
    with `n_best` and `factors`.
    """
    job = job or Job()
    chosen = Method.chosen(method, features, dimensions, n_best, factors)
    if out is not None:
        check_model_target(out)
    model = learn(Examples.find(paths, marks, tier=tier, track=track, channel=channel, job=job), chosen, job)
    if out is not None:
        save_model(model, out)
    return model


def learn(examples: Examples, method: Method, job: Job) -> Recogniser:
    studied = examples.study(method, job.part(0, _READING_SHARE), fewest=FEWEST_PIECES)
    pieces = [piece for example in studied for piece in example.pieces]
    return fit_recogniser(method, pieces, job.part(_READING_SHARE, 1))
