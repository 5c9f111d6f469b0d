from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import options
from earmark.cli.report import say, terminal_job
from earmark.cli.results import check_out, print_marks


def command(
    labels: Annotated[
        list[Path],
        typer.Argument(
            metavar="LABELS...", help="Label files of any format, WAV files with markers, or projects."
        ),
    ],
    out: options.Out = None,
    format: options.Format = None,
    recording: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH", help="The recording that the marks belong to, or a folder to find it in."
        ),
    ] = None,
    tier: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only the marks on this tier.")
    ] = None,
) -> None:
    """Convert marks to another format, or export them from a project.

    Formats: csv, excel, json, audacity, textgrid, eaf, rttm, raven, vtt, srt, wav (a copy with markers),
    log (airings by jingle and recording), chapters, ffmetadata, clips (a folder of audio) and project.
    """
    from earmark.workflows.exchange.convert import convert, gather

    with terminal_job() as job:
        if out is None:
            check_out(out, format)
            print_marks(gather(labels, recordings=recording or (), tiers=tier or (), job=job))
        else:
            say(convert(labels, out, format=format, recordings=recording or (), tiers=tier or (), job=job))
