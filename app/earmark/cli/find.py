from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import options
from earmark.cli.report import say, terminal_job
from earmark.cli.results import check_out, covered, deliver
from earmark.model import EarmarkError, Jingle
from earmark.model.search import THRESHOLD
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
QuerySpan = Annotated[options.Times, options.span_option("Search for this part of the query")]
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
    from earmark.workflows.search.find import DETAILS, find
    from earmark.workflows.search.queries import gather

    with terminal_job() as job:
        check_out(out, format)
        skipped: list[EarmarkError] = []
        marks = find(
            paths,
            queries,
            span=options.span_seconds(span),
            method=method,
            threshold=threshold,
            track=track,
            channel=channel,
            scheduler=scheduler,
            job=job.noting_skips(skipped),
        )
        sources = find_sources(paths, track=track, channel=channel)
        labels = {q.name if isinstance(q, Jingle) else q.path.stem for q in gather(queries, sources)}
        with_hits = {mark.recording for mark in marks}
        if skipped:  # It may have been a query, whose earlier hits a project must keep.
            labels = {mark.label for mark in marks}
        say(
            f"Found {counted(len(marks), 'hit')} in {counted(len(with_hits), 'recording')}."
            if marks
            else "No hits."
        )
        if method == "verified" and (unverified := sum(mark.details["verified"] == "no" for mark in marks)):
            say(f"{counted(unverified, 'hit')} could not be verified, as the original is offline.")
        if marks or out:
            deliver(
                marks, out, format, sources=covered(sources, marks, skipped), labels=labels, details=DETAILS
            )
