"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

from earmark.model import seconds
from earmark.model.timecode import parse_time

Paths = Annotated[
    list[Path], typer.Argument(metavar="PATH...", help="Recordings, or folders searched to any depth.")
]
Track = Annotated[int, typer.Option(min=1, metavar="N", help="Which sound track, counting from 1.")]
Channel = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="One channel, counting from 1, in place of their mix.")
]
Out = Annotated[
    Path | None,
    typer.Option(
        "--out",
        "-o",
        metavar="OUT",
        help="The file to write, in the format of its extension; .earmark adds to a project. "
        "Without it, a table is printed.",
    ),
]
Format = Annotated[
    str | None,
    typer.Option("--format", metavar="NAME", help="OUT's format, where the extension leaves it open."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler, on a trusted network.")
]


Times = tuple[str, str] | None


def span_option(help: str, **settings: Any) -> Any:
    return typer.Option(metavar="START END", help=f"{help}: seconds, or h:mm:ss.", **settings)


def span_seconds(times: Times) -> tuple[float, float] | None:
    return (seconds(parse_time(times[0])), seconds(parse_time(times[1]))) if times else None
