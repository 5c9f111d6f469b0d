from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import options
from earmark.cli import recognition_options as shared
from earmark.cli.report import say, terminal_job
from earmark.cli.results import print_table


def command(
    out: Annotated[Path, typer.Option("--out", "-o", metavar="MODEL", help="The model file to write.")],
    paths: shared.ExamplePaths = None,
    marks: shared.ExampleMarks = None,
    tier: shared.Tier = None,
    method: Annotated[str | None, typer.Option(metavar="NAME", help=shared.METHOD_HELP)] = None,
    features: Annotated[str | None, typer.Option(metavar="NAME", help=shared.FEATURES_HELP)] = None,
    dimensions: Annotated[int | None, typer.Option(metavar="N", help=shared.DIMENSIONS_HELP)] = None,
    n_best: Annotated[int | None, typer.Option(metavar="N", help=shared.N_BEST_HELP)] = None,
    factors: Annotated[int | None, typer.Option(metavar="K", help=shared.FACTORS_HELP)] = None,
    track: options.Track = 1,
    channel: options.Channel = None,
) -> None:
    """Learn to recognise sounds or speakers from a few examples of each."""
    from earmark.workflows.recognition.train import train

    with terminal_job() as job:
        model = train(
            paths or (),
            marks=marks,
            tier=tier,
            method=method,
            features=features,
            dimensions=dimensions,
            n_best=n_best,
            factors=factors,
            out=out,
            track=track,
            channel=channel,
            job=job,
        )
        print_table(["class", "examples"], model.examples.items())
        say(f"Learnt {model}, and wrote {out}.")
