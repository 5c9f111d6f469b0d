"""Import and export of marks, clips, chapters and the airing log."""

from functools import partial
from typing import TYPE_CHECKING

from earmark.gui.actions import Action
from earmark.gui.exchange.importing import Importer, is_label_file
from earmark.model.tiers import JINGLES_TIER

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow


def choose_import(window: "MainWindow", tier: str = "") -> None:
    """Ask for label files and import them, onto `tier` if one is given."""
    importer = window.findChild(Importer)
    assert importer
    importer.choose(tier)


def choose_export(window: "MainWindow", format: str = "", tier: str = "") -> None:
    """Open the export dialog, on this format and tier if they are given."""
    from earmark.gui.exchange.export_dialog import ExportDialog

    ExportDialog(window, format, tier).open()


def _choose_clips(window: "MainWindow") -> None:
    current = window.marks.current
    choose_export(window, "clips", current.tier if current else JINGLES_TIER)


def install(window: "MainWindow") -> None:
    importer = Importer(window)
    window.opener.add_handler(is_label_file, importer.open)
    export = partial(
        Action, menu="File/Export", group="exchange", enabled=lambda: window.marks.contents.marks
    )
    window.commands.add(
        Action(
            id="exchange.import",
            text="&Import Marks…",
            menu="File",
            group="exchange",
            keys=("Ctrl+I",),
            icon="mdi6.import",
            tip="Add the marks of a label file from Audacity, Praat, ELAN, Raven, a spreadsheet and others.",
            run=importer.choose,
        ),
        export(
            id="exchange.export",
            text="&Marks…",
            keys=("Ctrl+E",),
            icon="mdi6.export",
            tip="Export marks as a table, as labels for another tool, or into a copy of the recording.",
            run=partial(choose_export, window),
        ),
        export(
            id="exchange.clips",
            text="Audio &Clips…",
            tip="Export the sound of each mark as a file, at the original quality.",
            run=partial(_choose_clips, window),
        ),
        export(
            id="exchange.log",
            text="Airing &Log…",
            tip="Export how often, for how long and when each jingle airs in each recording.",
            run=partial(choose_export, window, "log"),
        ),
        export(
            id="exchange.chapters",
            text="C&hapters…",
            tip="Export marks as chapters, for players and podcast hosts.",
            run=partial(choose_export, window, "chapters"),
        ),
    )
