import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from earmark.cli import options
from earmark.cli.report import WRONG_USAGE, fail, say, terminal_job
from earmark.cli.results import print_marks
from earmark.model.paths import PathLike, resource

_NO_SCREEN = "There is no screen (neither DISPLAY nor WAYLAND_DISPLAY is set)"


def _has_screen() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, names))


def _search_demo() -> None:
    from earmark.workflows.exchange.reading import read_marks
    from earmark.workflows.search.find import find

    demo = resource("demo.ogg")
    first = read_marks(resource("demo.csv"))[0]
    say(f"{_NO_SCREEN}, so the demo search runs here instead of in the window.")
    say(f"The query is the jingle from {first.start:.2f} to {first.end:.2f} s.")
    with terminal_job() as job:
        print_marks(find(demo, demo, span=(first.start, first.end), job=job))


def check_present(path: PathLike) -> None:
    if not os.path.exists(path):
        say(f"earmark: {path} is neither a file nor a command. See: earmark --help")
        sys.exit(WRONG_USAGE)


def command(
    paths: Annotated[list[Path] | None, typer.Argument(metavar="[RECORDING | FOLDER | PROJECT]...")] = None,
    demo: Annotated[bool, typer.Option("--demo", help="Open the demo programme.")] = False,
    track: options.Track = 1,
    channel: options.Channel = None,
) -> None:
    """Open the window. The word "open" may be left out."""
    for path in paths or []:
        check_present(path)
    if not _has_screen():
        if not demo:
            fail(f"{_NO_SCREEN}, so the window cannot open. For the commands, see: earmark --help")
        _search_demo()
        return
    from earmark.gui.launch import launch

    raise typer.Exit(launch(paths or [], demo=demo, track=track, channel=channel))
