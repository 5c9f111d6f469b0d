from collections.abc import Sequence

from earmark.cli import options
from earmark.cli.report import say, terminal_job
from earmark.cli.results import check_out, covered, deliver, print_table
from earmark.model import EarmarkError
from earmark.model.tiers import REPEATS_TIER
from earmark.model.timecode import format_time
from earmark.model.wording import counted
from earmark.workflows.discovery.families import Family, families


def command(
    paths: options.Paths,
    out: options.Out = None,
    format: options.Format = None,
    track: options.Track = 1,
    channel: options.Channel = None,
) -> None:
    """Find whatever recurs, with no query: jingles, idents, adverts and repeated reports."""
    from earmark.audio.files import find_sources
    from earmark.storage.project import is_project
    from earmark.workflows.discovery.discover import discover_sources
    from earmark.workflows.project import known_families

    with terminal_job() as job:
        check_out(out, format)
        sources = find_sources(paths, track=track, channel=channel)
        known = known_families(out, sources, job.part(0, 0)) if out and is_project(out) else []
        skipped: list[EarmarkError] = []
        marks = discover_sources(sources, known=known, job=job.noting_skips(skipped))
        found = families(marks)
        say(
            f"Found {counted(len(found), 'repeat')}, with {counted(len(marks), 'airing')}."
            if marks
            else "Nothing recurs."
        )
        if out:
            deliver(
                marks,
                out,
                format,
                sources=covered(sources, marks, skipped),
                tier=REPEATS_TIER,
                details=("rank",),
            )
        elif found:
            _print_families(found)


def _print_families(found: Sequence[Family]) -> None:
    print_table(
        ["family", "length", "airings", "recordings", "clearest at", "in"],
        (
            [
                family.name,
                f"{family.clearest.span.length_seconds:.2f} s",
                len(family.airings),
                len(family.recordings),
                format_time(family.clearest.span.start),
                family.clearest.recording,
            ]
            for family in found
        ),
    )
