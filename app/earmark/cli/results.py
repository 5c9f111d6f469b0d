"""A command's results: tables on standard output, or a file."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import typer

from earmark.cli.report import bar, printable, say
from earmark.model import Annotation, EarmarkError, Job, Source
from earmark.model.timecode import format_time


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Plain aligned columns, never wrapped or cut, so that they can be piped."""
    bar.hide()
    lines = [list(header), *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    typer.echo("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


def _cell(value: float | str | None) -> str:
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def print_marks(marks: Sequence[Annotation]) -> None:
    details = list(dict.fromkeys(name for mark in marks for name in mark.details))
    here = f"{Path.cwd()}{os.sep}"
    print_table(
        ["recording", "start", "end", "label", "score", *details],
        (
            [
                mark.recording.removeprefix(here),
                format_time(mark.span.start),
                format_time(mark.span.end),
                mark.label,
                *map(_cell, [mark.score, *map(mark.details.get, details)]),
            ]
            for mark in marks
        ),
    )


def check_out(out: Path | None, format: str | None, *inputs: Path | None) -> None:
    """Call it before a long job."""
    from earmark.workflows.exchange.export import check_output

    if out:
        check_output(out, format, inputs)
    elif format:
        say("--format is for the file that -o names. Without one, a table is printed.")


def deliver(marks: Sequence[Annotation], out: Path | None, format: str | None = None, **about: Any) -> None:
    """Print the marks, or pass them and `about` to `write_marks`. Call it inside `terminal_job`."""
    if out is None:
        print_marks(marks)
        return
    from earmark.workflows.exchange.export import write_marks

    say(write_marks(marks, out, format, job=Job(on_notice=say), **about))


def covered(
    sources: Sequence[Source], marks: Iterable[Annotation], skipped: Sequence[EarmarkError]
) -> list[Source]:
    """The recordings whose earlier results a run replaces. One that may have been left out keeps them."""
    marked = {mark.recording for mark in marks}
    return [source for source in sources if not skipped or str(source.path) in marked]
