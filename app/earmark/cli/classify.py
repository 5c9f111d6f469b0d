from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import options
from earmark.cli import recognition_options as shared
from earmark.cli.report import terminal_job
from earmark.cli.results import check_out, covered, deliver
from earmark.model import EarmarkError
from earmark.model.recognition import THRESHOLD
from earmark.model.tiers import SOUNDS_TIER


def command(
    paths: options.Paths,
    model: Annotated[Path, typer.Option("--model", "-m", metavar="MODEL", help="Written by earmark train.")],
    out: options.Out = None,
    format: options.Format = None,
    hint: Annotated[
        str | None, typer.Option(metavar="GROUP", help="Choose only among the classes in this group.")
    ] = None,
    span: Annotated[options.Times, options.span_option("Only this part")] = None,
    marks: Annotated[
        Path | None, typer.Option(metavar="LABELS", help="Classify each mark in this label file or project.")
    ] = None,
    tier: shared.Tier = None,
    closed: Annotated[bool, typer.Option("--closed", help="Always name a class, never unknown.")] = False,
    detect: Annotated[
        bool, typer.Option("--detect", help="Mark the classes wherever they are heard along each recording.")
    ] = False,
    threshold: Annotated[
        float, typer.Option(metavar="SCORE", help="With --detect, the lowest score to mark.")
    ] = THRESHOLD,
    track: options.Track = 1,
    channel: options.Channel = None,
) -> None:
    """Name the sound or speaker in each clip, or find them along recordings."""
    from earmark.audio.files import find_sources
    from earmark.workflows.recognition.classify import classify
    from earmark.workflows.recognition.judge import RUNNER_UP_COLUMNS

    with terminal_job() as job:
        check_out(out, format, marks)
        skipped: list[EarmarkError] = []
        within = options.span_seconds(span)
        found = classify(
            paths,
            model,
            hint=hint,
            span=within,
            marks=marks,
            tier=tier,
            closed=closed,
            detect=detect,
            threshold=threshold,
            track=track,
            channel=channel,
            job=job.noting_skips(skipped),
        )
        sources = covered(find_sources(paths, track=track, channel=channel), found, skipped)
        details = () if detect else RUNNER_UP_COLUMNS
        deliver(
            found,
            out,
            format,
            sources=sources,
            tier=SOUNDS_TIER,
            span=within,
            details=details,
            inputs=[marks],
        )
