from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import options
from earmark.cli.report import say, terminal_job
from earmark.cli.results import print_marks

_WHAT, _HOW = "What to compare", "How to compare"


def command(
    paths: options.Paths,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            metavar="OUT",
            help="A .png, .npy or .csv file. Without it, each row's best match is printed.",
        ),
    ] = None,
    against: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Take the columns from here.", rich_help_panel=_WHAT),
    ] = None,
    marks: Annotated[
        Path | None,
        typer.Option(
            metavar="LABELS",
            help="Compare the marks in this label file or project. With --step, label the steps by them.",
            rich_help_panel=_WHAT,
        ),
    ] = None,
    tier: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only the marks on this tier.", rich_help_panel=_WHAT)
    ] = None,
    clips: Annotated[
        bool, typer.Option("--clips", help="Compare files whole, however few.", rich_help_panel=_WHAT)
    ] = False,
    step: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="Compare steps of this length. Unless set, it suits the length.",
            rich_help_panel=_WHAT,
        ),
    ] = None,
    span: Annotated[
        options.Times, options.span_option("Only this part of PATH", rich_help_panel=_WHAT)
    ] = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="bic, mutual (N-best vectors) or lsi.", rich_help_panel=_HOW)
    ] = "bic",
    order: Annotated[
        str, typer.Option(metavar="NAME", help="time, label or cluster.", rich_help_panel=_HOW)
    ] = "time",
    n_best: Annotated[
        int, typer.Option(metavar="N", help="Neighbours kept, from 1 to 10.", rich_help_panel=_HOW)
    ] = 3,
    factors: Annotated[
        int | None,
        typer.Option(metavar="K", help="LSI factors. Unless set, they suit the set.", rich_help_panel=_HOW),
    ] = None,
    weight: Annotated[
        float | None,
        typer.Option(metavar="LAMBDA", help="ΔBIC's λ. Unless set, it suits the set.", rich_help_panel=_HOW),
    ] = None,
    track: options.Track = 1,
    channel: options.Channel = None,
) -> None:
    """Compute a matrix of how alike all pairs of steps, clips or marks are.

    One recording is compared with itself in equal steps, and two with each other. More are compared whole.
    """
    from earmark.workflows.similarity.similarity import similarity

    with terminal_job() as job:
        matrix = similarity(
            paths,
            against=against,
            marks=marks,
            tier=tier,
            clips=clips,
            step=step,
            span=options.span_seconds(span),
            method=method,
            order=order,
            n_best=n_best,
            factors=factors,
            weight=weight,
            out=out,
            track=track,
            channel=channel,
            job=job,
        )
        if out is None:
            print_marks(matrix.nearest())
        say(f"{matrix.quantity} of {matrix.description}" + (f", written to {out}." if out else "."))
