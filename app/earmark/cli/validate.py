from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli import options
from earmark.cli import recognition_options as shared
from earmark.cli.report import terminal_job
from earmark.cli.results import check_out, deliver, print_table
from earmark.model.recognition import FOLDS, Method

if TYPE_CHECKING:
    from earmark.workflows.recognition.validate import Validation


def command(
    paths: shared.ExamplePaths = None,
    marks: shared.ExampleMarks = None,
    tier: shared.Tier = None,
    method: Annotated[list[str] | None, typer.Option(metavar="NAME", help=shared.METHOD_HELP)] = None,
    features: Annotated[list[str] | None, typer.Option(metavar="NAME", help=shared.FEATURES_HELP)] = None,
    dimensions: Annotated[list[int] | None, typer.Option(metavar="N", help=shared.DIMENSIONS_HELP)] = None,
    n_best: Annotated[list[int] | None, typer.Option(metavar="N", help=shared.N_BEST_HELP)] = None,
    factors: Annotated[list[int] | None, typer.Option(metavar="K", help=shared.FACTORS_HELP)] = None,
    folds: Annotated[int, typer.Option(metavar="N", help="The parts that each class is cut into.")] = FOLDS,
    hints: Annotated[bool, typer.Option("--hints", help="Tell each clip the group of its class.")] = False,
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", metavar="OUT", help="Also write what each method made of each clip."),
    ] = None,
    track: options.Track = 1,
    channel: options.Channel = None,
) -> None:
    """Cross-validate recognition methods on your own examples.

    Repeat --method and its settings to compare every combination of them.
    """
    from earmark.workflows.recognition.validate import validate

    with terminal_job() as job:
        check_out(out, None, marks)
        results = validate(
            paths or (),
            Method.combinations(method or (), features or (), dimensions or (), n_best or (), factors or ()),
            marks=marks,
            tier=tier,
            folds=folds,
            hints=hints,
            track=track,
            channel=channel,
            job=job,
        )
        print_table(["method", "accuracy"], [(one.method, f"{one.accuracy:.1%}") for one in results])
        for result in results:
            _print_confusion(result)
        if out:
            deliver([mark for result in results for mark in result.marks], out, inputs=[marks])


def _print_confusion(result: "Validation") -> None:
    typer.echo(f"\n{result.method}: each row is a class, and each numbered column what it was heard as")
    rows = zip(result.class_accuracy.items(), result.confusion.tolist(), strict=True)
    print_table(
        ["", "class", "accuracy", *map(str, range(1, len(result.classes) + 1))],
        [
            [number, label, f"{share:.1%}", *(count or "." for count in counts)]
            for number, ((label, share), counts) in enumerate(rows, 1)
        ],
    )
