"""The main window, which holds the parts that features build on."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import platformdirs
from PySide6.QtCore import QByteArray, QSettings, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QMenu, QStackedWidget, QWidget

from earmark.gui import features
from earmark.gui.actions import Action, Commands
from earmark.gui.choosing import Chooser
from earmark.gui.jobs import Jobs
from earmark.gui.messages import Messages
from earmark.gui.opening import Opener
from earmark.gui.parts import BOTTOM_SHARE, Part, Parts
from earmark.gui.playback.player import CONTEXT, Player
from earmark.gui.recent import Recent
from earmark.gui.search.finder import Finder
from earmark.gui.status import StatusBar
from earmark.gui.store.marks import MarkStore
from earmark.gui.theme import Theme
from earmark.gui.timeline.timeline import Timeline
from earmark.gui.toolbar import Toolbar
from earmark.gui.view import ViewState
from earmark.gui.welcome import Welcome
from earmark.gui.widgets import column
from earmark.model import Span
from earmark.model.paths import resource

_FIRST_SIZE = (1366, 768)


class MainWindow(QMainWindow):
    closing = Signal()
    cache_shrank = Signal()

    # Set by the search feature, for the features that search through it.
    search: Finder

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        path = Path(platformdirs.user_config_dir("earmark"), "window.ini")
        self.settings = QSettings(str(path), QSettings.Format.IniFormat, self)
        self.theme = Theme(self.settings, self)
        self.view = ViewState(self)
        self.jobs = Jobs(self)
        self.messages = Messages(self)
        self.commands = Commands(self)
        self.marks = MarkStore(self)
        self.chooser = Chooser(self, self.settings, self.marks)
        self.recent = Recent(self.settings)
        self.opener = Opener(self)
        self.player = Player(self.view, self.settings, self.opener.source_of, self)
        self.timeline = Timeline(self.view, self.theme, self.jobs, self.commands)
        self.parts = Parts(self)
        self.toolbar = Toolbar(self)
        self.status = StatusBar(self.view, self.jobs, self.messages)
        self.pages = QStackedWidget()
        self._project_name = ""
        self._fleeting: list[QWidget] = []
        self._closed = False
        self._connect()
        features.install(self)
        self._lay_out()

    def add_panel(self, title: str, build: Callable[[], QWidget], *, order: int) -> Part:
        """A tab of the side panel."""
        part = self.parts.add_panel(title, build, order)
        keys = (f"Ctrl+{order // 10}",) if order in range(10, 100, 10) else ()
        self.commands.add(
            Action(
                id=f"panel.{title}",
                text=title,
                menu="View/Side Panel",
                group="areas",
                order=order,
                keys=keys,
                tip=f"Show the {title} panel.",
                run=part.show,
            )
        )
        return part

    def add_dock(
        self,
        title: str,
        build: Callable[[], QWidget],
        *,
        area: str = "bottom",
        visible: bool = False,
        keys: tuple[str, ...] = (),
        share: float = BOTTOM_SHARE,
        fleeting: bool = False,
    ) -> Part:
        """What a `fleeting` dock shows ends with the window, so the next one starts without it."""
        part = self.parts.add_dock(title, build, area, visible, share)
        dock = self.parts.docks[title]
        if fleeting:
            self._fleeting.append(dock)
        self.commands.add(
            Action(
                id=f"dock.{title}",
                text=title,
                menu="View",
                group="areas",
                keys=keys,
                tip=f"Show or hide the {title} panel.",
                run=lambda: part.show() if dock.isHidden() else dock.hide(),
                checked=lambda: not dock.isHidden(),
            )
        )
        return part

    def go_to(
        self, recording: str, span: Span | None = None, *, select: bool = False, play: bool = False
    ) -> None:
        """Open a recording if need be, and bring a span of it into view."""
        arrive = partial(self._arrive, span, select, play) if span else None
        self.opener.visit(recording, arrive, span.end + CONTEXT if span else 0)

    def set_project_name(self, name: str) -> None:
        self._project_name = name
        self._show_title()

    def focus_timeline(self) -> None:
        if page := self.pages.currentWidget():
            page.setFocus()

    def reset_layout(self) -> None:
        self.restoreState(self._first_layout)
        self.parts.size_docks()

    def _arrive(self, span: Span, select: bool, play: bool) -> None:
        if select:
            self.view.select(span)
        if play:
            self.player.stop()
        self.view.reveal(span)
        self.view.seek(span.start)
        if play:
            self.player.play_in_context(span)

    def _connect(self) -> None:
        self.view.recording_changed.connect(self.jobs.cancel_tied)
        self.view.recording_changed.connect(self.messages.withdraw_tied)
        self.view.recording_changed.connect(self._show_recording)
        self.marks.about_to_close.connect(self.jobs.cancel_all)
        self.marks.about_to_close.connect(self.messages.withdraw_all)
        self.marks.undone.connect(self.messages.withdraw_sequels)
        self.parts.tabs.currentChanged.connect(self._leave_panel)
        self.jobs.noticed.connect(self.messages.warn)
        self.jobs.skipped.connect(self.messages.report_skipped)
        for source in (self.jobs, self.player, self.commands):
            source.failed.connect(self.messages.report)
        view, marks = self.view, self.marks
        for signal in (
            *(view.recording_changed, view.recording_grew, view.selection_changed),
            *(marks.marks_changed, marks.tiers_changed, marks.recordings_changed, marks.jingles_changed),
            *(marks.kept_changed, marks.history_changed, marks.selection_changed, marks.display_changed),
            *(self.jobs.changed, self.player.changed),
        ):
            signal.connect(self.commands.refresh)

    def _lay_out(self) -> None:
        self.pages.addWidget(Welcome(self))
        self.pages.addWidget(self.timeline)
        centre = QWidget()
        centre.setLayout(layout := column(self.messages.area, self.pages))
        layout.setSpacing(0)
        layout.setStretch(1, 1)
        self.setCentralWidget(centre)
        self.toolbar.fill()
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self.setWindowIcon(QIcon(str(resource("icon.svg"))))
        self.resize(*_FIRST_SIZE)
        self.parts.size_docks()
        self._first_layout = self.saveState()
        for key, restore in (("geometry", self.restoreGeometry), ("layout", self.restoreState)):
            if isinstance(saved := self.settings.value(key), QByteArray):
                restore(saved)
        for dock in self._fleeting:
            dock.hide()
        self.parts.put_off_lower_docks()
        self.parts.choose_panel(self.settings.value("panel"))
        self.commands.refresh()
        self._show_recording()

    def _show_recording(self) -> None:
        self.pages.setCurrentIndex(int(self.view.recording is not None))
        if self.view.recording:
            self.parts.resume_lower_docks()
        if not self.parts.hold_focus():
            self.focus_timeline()
        self._show_title()

    def _leave_panel(self) -> None:
        """Qt hands the keyboard to the new panel's first button, which Space would then press."""
        if not self.parts.hold_focus() and not self.parts.tabs.tabBar().hasFocus():
            self.focus_timeline()

    def _show_title(self) -> None:
        names = (self.view.source.path.name if self.view.source else "", self._project_name, "Earmark")
        # Qt takes [*] as a placeholder, unless it is doubled.
        self.setWindowTitle(" – ".join(filter(None, names)).replace("[*]", "[*][*]"))

    def createPopupMenu(self) -> QMenu:
        """Qt's own list of docks would offer to hide the side panel."""
        return self.commands.context_menu(f"dock.{title}" for title in self.parts.docks)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            # Never a move, after which a file manager would delete the original.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.opener.open_paths(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._closed:
            return
        self._closed = True
        self.settings.setValue("geometry", self.saveGeometry())
        self.settings.setValue("layout", self.saveState())
        self.settings.setValue("panel", self.parts.tabs.tabText(self.parts.tabs.currentIndex()))
        self.settings.sync()
        self.hide()
        self.player.close()
        self.closing.emit()
        self.jobs.close()
