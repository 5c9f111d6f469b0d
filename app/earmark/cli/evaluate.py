import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from earmark.cli import options
from earmark.cli.report import terminal_job
from earmark.cli.results import print_table

if TYPE_CHECKING:
    from earmark.analysis.metrics.detection import Detection, HitScores
    from earmark.analysis.metrics.diarization import TurnScores

Reference = Annotated[
    Path, typer.Argument(metavar="REFERENCE", help="The true marks: a label file or project.")
]
Result = Annotated[Path, typer.Argument(metavar="RESULT", help="The marks to score.")]
Kind = Annotated[
    str | None, typer.Option(metavar="NAME", help="turns or hits. By default, whichever the marks look like.")
]
Collar = Annotated[
    float, typer.Option(metavar="SECONDS", help="Left unscored on each side of a reference turn's edges.")
]
Tolerance = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS", help="How far off a change of speaker (1) or a hit's start (0.5) may be."
    ),
]
Scored = Annotated[options.Times, options.span_option("Score only this part of each recording")]
Tier = Annotated[str | None, typer.Option(metavar="NAME", help="Use only this tier of it.")]
Json = Annotated[bool, typer.Option("--json", help="Print the figures as JSON, for scripts.")]


def command(
    reference: Reference,
    result: Result,
    kind: Kind = None,
    collar: Collar = 0.25,
    tolerance: Tolerance = None,
    span: Scored = None,
    reference_tier: Tier = None,
    result_tier: Tier = None,
    as_json: Json = False,
) -> None:
    """Score speaker turns or hits against a reference."""
    from earmark.analysis.metrics.detection import HitScores
    from earmark.workflows.evaluate import evaluate

    with terminal_job() as job:
        scores = evaluate(
            reference,
            result,
            kind=kind,
            collar=collar,
            tolerance=tolerance,
            span=options.span_seconds(span),
            reference_tier=reference_tier,
            result_tier=result_tier,
            job=job,
        )
        if as_json:
            typer.echo(json.dumps(scores.figures()))
        elif isinstance(scores, HitScores):
            _print_hits(scores)
        else:
            _print_turns(scores)


def _print_turns(scores: "TurnScores") -> None:
    print_table(["measure", "value"], scores.summary())
    typer.echo("\nConfusion, in seconds: the reference down, the result across")
    rows, columns, cells = scores.table()
    down, across = (["(nobody)" if name is None else name for name in names] for names in (rows, columns))
    print_table(
        ["", *across],
        ([name, *(f"{cell:.1f}" for cell in row)] for name, row in zip(down, cells, strict=True)),
    )


def _print_hits(scores: "HitScores") -> None:
    def row(name: str, counts: "Detection") -> list[object]:
        figures = (f"{figure:.3f}" for figure in (counts.precision, counts.recall, counts.f))
        return [name, counts.wanted, counts.found, counts.correct, *figures]

    rows = [row(label, counts) for label, counts in scores.by_label.items()]
    print_table(
        ["label", "wanted", "found", "correct", "precision", "recall", "F"],
        [*rows, row("(all)", scores.total)],
    )
    if scores.start_error is not None and scores.end_error is not None:
        typer.echo(
            f"\n95% of the correct hits start within {1000 * scores.start_error:.0f} ms of the reference, "
            f"and end within {1000 * scores.end_error:.0f} ms."
        )
