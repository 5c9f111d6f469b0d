from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import options
from earmark.cli.report import deliver, say, terminal_job
from earmark.model import EarmarkError, Jingle, seconds
from earmark.model.search import THRESHOLD
from earmark.model.timecode import parse_time
from earmark.model.wording import counted

Queries = Annotated[
    list[Path],
    typer.Option(
        "--query",
        "-q",
        metavar="QUERY",
        help="A sound file, a folder of them, or a jingle library. Give it as often as you like.",
    ),
]
QuerySpan = Annotated[
    tuple[str, str] | None,
    typer.Option(metavar="START END", help="Search for this part of the query: seconds, or h:mm:ss."),
]
Method = Annotated[
    str, typer.Option(metavar="NAME", help="verified, or ΔBIC as published: bic or bic-variable.")
]
Threshold = Annotated[
    float, typer.Option(metavar="SCORE", help="The least confidence to report, from 0.02 to 1.")
]


def command(
    paths: options.Paths,
    queries: Queries,
    span: QuerySpan = None,
    method: Method = "verified",
    threshold: Threshold = THRESHOLD,
    out: options.Out = None,
    format: options.Format = None,
    track: options.Track = 1,
    channel: options.Channel = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find every airing of a jingle, an ident or any other sound."""
    from earmark.audio.files import find_sources
    from earmark.workflows.convert import check_output
    from earmark.workflows.find import DETAILS, find
    from earmark.workflows.queries import gather

    with terminal_job() as job:
        if out:
            check_output(out, format)
        skipped: list[EarmarkError] = []
        marks = find(
            paths,
            queries,
            span=(_seconds(span[0]), _seconds(span[1])) if span else None,
            method=method,
            threshold=threshold,
            track=track,
            channel=channel,
            scheduler=scheduler,
            job=replace(job, on_skip=skipped.append),
        )
        for error in skipped:
            job.on_skip(error)
        sources = find_sources(paths, track=track, channel=channel)
        labels = {q.name if isinstance(q, Jingle) else q.path.stem for q in gather(queries, sources)}
        with_hits = {mark.recording for mark in marks}
        if skipped:
            # A project must keep its earlier hits of whatever was not searched.
            sources = [source for source in sources if str(source.path) in with_hits]
            labels = {mark.label for mark in marks}
        say(
            f"Found {counted(len(marks), 'hit')} in {counted(len(with_hits), 'recording')}."
            if marks
            else "No hits."
        )
        if method == "verified" and (unverified := sum(mark.details["verified"] == "no" for mark in marks)):
            say(f"{counted(unverified, 'hit')} could not be verified, as the original is offline.")
        if marks or out:
            deliver(marks, out, format, sources=sources, labels=labels, details=DETAILS)


def _seconds(text: str) -> float:
    return seconds(parse_time(text))
