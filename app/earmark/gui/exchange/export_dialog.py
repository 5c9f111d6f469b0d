"""Asks what to export and in which format, then where, and starts the job."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QMessageBox

from earmark.gui.widgets import choice, column, label
from earmark.model import EarmarkError, Job, Status
from earmark.model.wording import counted
from earmark.storage.labels.formats import FORMATS, Format
from earmark.workflows.exchange.export import check_output, file_per_recording, write_marks

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

_SETTING = "export/format"
_PURPOSES = {
    "excel": "Everything about each mark, in a table that spreadsheets open with accents intact.",
    "csv": "Everything about each mark, in a plain table for scripts and catalogues.",
    "json": "Everything about each mark, exactly.",
    "wav": "A copy of the recording with the marks inside it. The original is not touched.",
    "log": "A table with a row for each jingle and recording: count, total time and timecodes.",
    "chapters": "A start time and a title on each line, as podcast hosts and players take them.",
    "ffmetadata": "Chapters that FFmpeg can add to an MP3, M4A or MKV file.",
    "clips": "A WAV file for each mark, at the original's rate and depth and with all its channels.",
}
_PARTS = ("points", "tiers", "scores", "statuses", "comments")


class ExportDialog(QDialog):
    def __init__(self, window: "MainWindow", format: str = "", tier: str = "") -> None:
        super().__init__(window)
        self.setWindowTitle("Export")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self._window, self._store, self._remembers = window, window.marks, not format
        formats = {
            each.title: each.name for each in (FORMATS["excel"], *FORMATS.values()) if each.name != "project"
        }
        scopes = {"Whole collection": None} | (
            {"Open recording": window.view.name} if window.view.name else {}
        )
        tiers = {each.name: each.name for each in self._store.tiers()}
        kinds = {"All but rejected": "kept", "Accepted only": "accepted"}
        kinds |= {"Selected": "selected"} if self._store.selected else {}
        self.format = choice("Format", "The kind of file to write.", formats)
        self.scope = choice("Recordings", "Whose marks to export.", scopes)
        self.tier = choice("Tier", "Which tier's marks to export.", tiers)
        self.tier.insertItem(0, "All tiers", None)
        self.kind = choice(
            "Marks", "Rejected marks, and near misses that are hidden, are never exported.", kinds
        )
        self.format.setMaxVisibleItems(len(formats))
        self.format.setCurrentIndex(max(0, self.format.findData(format or window.settings.value(_SETTING))))
        # The one that the caller or the user asked for, with None for all. It is empty if nobody has.
        self._given_tier: str | None = tier
        self._choose_usual_tier()
        self.format.currentIndexChanged.connect(self._choose_usual_tier)
        self.tier.activated.connect(lambda: setattr(self, "_given_tier", self.tier.currentData()))
        self.about, self.amount = label(muted=True), label()
        self.about.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = self.buttons.addButton("Export…", QDialogButtonBox.ButtonRole.AcceptRole)
        self.go.setProperty("primary", True)
        self.go.setDefault(True)
        self.buttons.accepted.connect(self._export)
        self.buttons.rejected.connect(self.reject)
        self._store.about_to_close.connect(self.reject)
        self._store.marks_changed.connect(self._describe)
        self._lay_out()
        self._describe()

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        for text, box in (
            ("&Format", self.format),
            ("&Recordings", self.scope),
            ("&Tier", self.tier),
            ("&Marks", self.kind),
        ):
            form.addRow(text, box)
            box.currentIndexChanged.connect(self._describe)
        self.setLayout(layout := column(form, self.amount, self.about, self.buttons))
        layout.setContentsMargins(14, 14, 14, 14)
        layout.setSpacing(10)

    @property
    def _chosen(self) -> Format:
        return FORMATS[self.format.currentData()]

    def _choose_usual_tier(self) -> None:
        marked = [tier for tier in self._chosen.tiers if self._store.count(tier=tier)]
        tier = self._chosen.usual_tier(marked) if self._given_tier == "" else self._given_tier
        self.tier.setCurrentIndex(max(0, self.tier.findData(tier)))

    def _exported(self, slots: np.ndarray) -> np.ndarray:
        """A hidden tier, such as a reference, is left out where its marks could not be told from the rest."""
        contents = self._store.contents
        if self.tier.currentData() is not None or "tiers" in self._chosen.holds:
            return slots
        hidden = [row.id for row in contents.tiers.values() if row.hidden]
        return slots[~np.isin(contents.columns.tier[slots], hidden)]

    def _slots(self) -> np.ndarray:
        store, kind = self._store, self.kind.currentData()
        status = Status.ACCEPTED if kind == "accepted" else None
        wanted = store.filter(self.scope.currentData(), self.tier.currentData(), status=status)
        return store.contents.select(
            wanted, store.contents.columns.slots(store.selected) if kind == "selected" else None
        )

    def _names(self) -> list[str]:
        return (
            [name]
            if (name := self.scope.currentData())
            else [entry.name for entry in self._store.recordings()]
        )

    def _describe(self) -> None:
        slots = self._slots()
        statuses = self._store.contents.columns.status[self._exported(slots)]
        proposed, accepted, rejected = np.bincount(statuses, minlength=len(Status)).tolist()
        text = counted(proposed + accepted, "mark")
        text += f", {proposed:,} of them not yet reviewed." if proposed else "."
        reasons = {"rejected": rejected, "on hidden tiers": len(slots) - len(statuses)}
        left_out = [f"{count:,} {reason}" for reason, count in reasons.items() if count]
        self.amount.setText(text + (f" Left out: {', '.join(left_out)}." if left_out else ""))
        self.go.setEnabled(bool(proposed + accepted))
        chosen = self._chosen
        lacks = ", ".join(part for part in _PARTS if part not in chosen.holds)
        about = _PURPOSES.get(chosen.name) or f"This format cannot hold: {lacks}."
        if "recordings" not in chosen.holds and len(self._names()) > 1:
            about += " Each recording gets a file of its own, with its name added to the one you choose."
        self.about.setText(about)

    def _export(self) -> None:
        chosen, window, names = self._chosen, self._window, self._names()
        try:
            if not (target := self._choose_target(chosen)):
                return
            check_output(target, chosen.name)
        except EarmarkError as error:
            self.amount.setText(str(error))
            return
        if not self._may_replace(
            [path for path in file_per_recording(target, chosen, names).values() if path.exists()]
        ):
            return
        if self._remembers:
            window.settings.setValue(_SETTING, chosen.name)
        contents = self._store.contents
        marks = contents.parcel(contents.rows(contents.in_order(self._exported(self._slots()))))
        write = partial(
            write_marks,
            path=target,
            format=chosen.name,
            sources=list(map(window.opener.source_of, names)),
            time_format=self._store.time_format,
            clock_starts={
                name: start for name in names if (start := self._store.clock_start(name)) is not None
            },
        )

        def work(job: Job) -> str:
            return str(write(marks.unpack(), job=job))

        window.jobs.start(f"export {target}", f"Exporting {target.name}", work, on_done=window.messages.info)
        self.accept()

    def _choose_target(self, chosen: Format) -> Path | None:
        chooser, names = self._window.chooser, self._names()
        if not chosen.suffixes:
            return chooser.choose_folder("Choose a Folder for the Clips")
        stem = Path(names[0]).stem if len(names) == 1 else "marks"
        stem += " marked" if chosen.name == "wav" and len(names) == 1 else ""
        patterns = " ".join(f"*{suffix}" for suffix in chosen.suffixes)
        return chooser.choose_target(
            f"Export {chosen.title}", stem + chosen.suffixes[0], f"{chosen.title} ({patterns})"
        )

    def _may_replace(self, existing: list[Path]) -> bool:
        """The file dialog has asked only about the name that was typed."""
        if not existing or self._chosen.write is None:
            return True
        box = QMessageBox(QMessageBox.Icon.Question, "Export", "", QMessageBox.StandardButton.Cancel, self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"This replaces {counted(len(existing), 'file')}, such as {existing[0].name}.")
        replace = box.addButton("Replace", QMessageBox.ButtonRole.AcceptRole)
        box.exec()
        return box.clickedButton() is replace
