from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import options
from earmark.cli.report import say, terminal_job
from earmark.cli.results import check_out, covered, deliver
from earmark.model import EarmarkError, UsageError
from earmark.model.paths import absolute
from earmark.model.tiers import SPEAKERS_TIER
from earmark.model.wording import counted

Examples = Annotated[
    Path | None,
    typer.Option(
        metavar="LABELS", help="A label file or project that names a stretch of each voice or sound."
    ),
]
Voices = Annotated[
    list[Path] | None,
    typer.Option(
        "--voice",
        metavar="SOUND",
        help="A sound file named after its speaker, or a folder of them. Give it as often as you like.",
    ),
]
Speakers = Annotated[int | None, typer.Option(metavar="N", help="How many speakers there are, if you know.")]
Method = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="adapted (the default), or hmm as published, with examples."),
]
Features = Annotated[
    str | None, typer.Option(metavar="NAME", help="For hmm: mfcc (default), pca-asp or ica-asp.")
]
Dimensions = Annotated[int | None, typer.Option(metavar="N", help="For hmm: 7, 13 or 23 (default).")]
DetectorFolder = Annotated[
    Path | None,
    typer.Option(
        metavar="FOLDER",
        help="Take the speech detector and the voiceprint model from here, not from Hugging Face.",
    ),
]
NoDetector = Annotated[
    bool, typer.Option("--no-detector", help="Work without those models, and download nothing.")
]


def command(
    paths: options.Paths,
    examples: Examples = None,
    voices: Voices = None,
    speakers: Speakers = None,
    method: Method = None,
    features: Features = None,
    dimensions: Dimensions = None,
    detector: DetectorFolder = None,
    no_detector: NoDetector = False,
    out: options.Out = None,
    format: options.Format = None,
    track: options.Track = 1,
    channel: options.Channel = None,
    scheduler: options.Scheduler = None,
) -> None:
    """Find who speaks when, with or without examples of each voice."""
    from earmark.audio.files import find_sources
    from earmark.storage.project import is_project
    from earmark.workflows.segment.examples import named_in
    from earmark.workflows.segment.segment import segment

    with terminal_job() as job:
        if detector and no_detector:
            raise UsageError("Give --detector or --no-detector, not both.")
        check_out(out, format, examples)
        sources = find_sources(paths, track=track, channel=channel)
        # Without them, the run would take the names off all the turns that are not yet reviewed.
        named = named_in(absolute(out), sources) if out and not examples and is_project(out) else []
        skipped: list[EarmarkError] = []
        marks = segment(
            paths,
            examples=examples or named or None,
            voices=voices or (),
            speakers=speakers,
            method=method,
            features=features,
            dimensions=dimensions,
            detector=detector or not no_detector,
            track=track,
            channel=channel,
            scheduler=scheduler,
            job=job.noting_skips(skipped),
        )
        found = {(mark.recording, mark.label) for mark in marks}
        spoken = {recording for recording, _ in found}
        if marks:
            who = (
                counted(len(found), "speaker")
                if len(spoken) == 1
                else f"speakers in {len(spoken):,} recordings"
            )
            how = "; ".join(sorted({mark.origin for mark in marks}))
            say(f"Found {counted(len(marks), 'turn')} by {who} ({how}).")
        else:
            say("No speech.")
        sources = covered(sources, marks, skipped)
        if marks or out:
            deliver(marks, out, format, sources=sources, tier=SPEAKERS_TIER, inputs=[examples])
