"""The table of commands."""

from importlib import import_module
from typing import Annotated

import typer

import earmark
from earmark.cli import window

COMMANDS = [
    "index",
    "find",
    "discover",
    "segment",
    "similarity",
    "train",
    "classify",
    "validate",
    "evaluate",
    "convert",
    "cache",
]

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("open")(window.command)
for name in COMMANDS:
    app.command(name)(import_module(f"earmark.cli.{name}").command)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"earmark {earmark.__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Find jingles, speakers and sounds in long recordings, and mark them.

    With no command, the window opens on the recordings, folders or project that you name.
    To try it, run: earmark --demo
    """


def run(arguments: list[str]) -> None:
    if not arguments or arguments[0] not in [*COMMANDS, "open", "-h", "--help", "--version"]:
        if arguments and not arguments[0].startswith("-"):
            # Before a mistyped command's options are held against the window.
            window.check_present(arguments[0])
        arguments = ["open", *arguments]
    app(arguments, prog_name="earmark")
