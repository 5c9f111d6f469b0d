"""Starts the application."""

import builtins
import gc
import linecache
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from earmark.analysis import memory
from earmark.gui.errors import reporting_to
from earmark.gui.window import MainWindow
from earmark.model import Job
from earmark.model.paths import PathLike

# The GUI thread waits this long for a busy worker each time that it needs the interpreter.
_SWITCH_SECONDS = 0.0005
_TITLE_BAR = 24
# Freezing also keeps whatever else is alive at that moment, so a few new modules are not worth it.
_MODULES_OF_A_LIBRARY = 50


class _Application(QApplication):
    """macOS sends a file that is double-clicked as an event, where other desktops make it an argument."""

    file_sent = Signal(str)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_sent.emit(event.file())
            return True
        return super().event(event)


class _Collector(GarbageCollector):
    """Libraries stay for good, and going through their objects would stall the window at a collection."""

    def __init__(self) -> None:
        super().__init__(interval=0.5)
        self._freeze()

    def check(self) -> None:
        if len(sys.modules) >= self._modules + _MODULES_OF_A_LIBRARY:
            # Garbage would be kept for good along with them.
            gc.collect()
            self._freeze()
        super().check()

    def _freeze(self) -> None:
        self._modules = len(sys.modules)
        gc.freeze()


def prepare_interpreter() -> GarbageCollector:
    """Collect garbage on the GUI thread only, where Qt's objects can be destroyed. Keep what this returns."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    memory.share_heaps()
    # PySide reads and keeps the source of every module that is imported, to look for `__feature__` in it.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    linecache.clearcache()
    return _Collector()


def warm_up(_: Job) -> None:
    """Load what opening and searching need while the user is still choosing a file."""
    from earmark.analysis.threads import serial_blas

    for workflow in ("recordings", "search.find", "exchange.reading"):
        import_module(f"earmark.workflows.{workflow}")
    # Its first use looks through every library that is loaded.
    with serial_blas():
        pass


def _show(window: MainWindow) -> None:
    room = window.screen().availableSize()
    if window.width() > room.width() or window.height() + _TITLE_BAR > room.height():
        window.resize(window.size().boundedTo(room))
        window.showMaximized()
    else:
        window.show()


def launch(
    paths: Sequence[PathLike], *, demo: bool = False, track: int = 1, channel: int | None = None
) -> int:
    """Show the window until it is closed, and return the exit status."""
    application = _Application(["earmark"])
    application.setApplicationName("Earmark")
    QApplication.setDesktopFileName("earmark")
    collector = prepare_interpreter()
    window = MainWindow()
    application.file_sent.connect(lambda path: window.opener.open_paths([path]))

    def begin() -> None:
        window.opener.open_paths(paths, track=track, channel=channel)
        if demo:
            window.commands["help.demo"].trigger()
        window.jobs.start("warm up", "Loading", warm_up, quiet=True)

    for request in (signal.SIGINT, signal.SIGTERM):
        signal.signal(request, lambda *_: QTimer.singleShot(0, window.close))
    with reporting_to(window.messages.report):
        window.closing.connect(application.quit)
        _show(window)
        QTimer.singleShot(0, begin)
        status = application.exec()
        window.close()
    collector.timer.stop()
    return status
