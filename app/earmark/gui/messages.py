"""What the window tells the user: never modal, and always plain text."""

from collections.abc import Callable
from contextlib import suppress

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QMessageBox, QPushButton, QWidget

from earmark.gui.errors import log
from earmark.gui.widgets import column, described, icon_button, label, row, tooltip
from earmark.model import EarmarkError, UsageError
from earmark.model.wording import counted

_MOST_BANNERS = 3
_SLIP_MS = 12_000
_MOST_REMEMBERED = 200
_LONGEST_BANNER = 360


class Banner(QFrame):
    dismissed = Signal(object)

    def __init__(self, text: str, level: str, button: str, run: Callable[[], object] | None) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.text = text
        self.level = level
        self.tied = self.sequel = False
        self._run = run
        self.setProperty("level", level)
        self.setAccessibleName(level.capitalize())
        words = label(text if len(text) <= _LONGEST_BANNER else f"{text[:_LONGEST_BANNER]}…")
        words.setToolTip(tooltip(text[: 10 * _LONGEST_BANNER]))
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        words.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # A long path has nowhere to wrap, and must not widen the window.
        words.setMinimumWidth(100)
        self.button = described(QPushButton(button), button or "Act", button or "Act on this message.")
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.button.clicked.connect(self._act)
        close = icon_button("mdi6.close", "Dismiss", "Dismiss this message.  (Esc)")
        close.clicked.connect(self.dismiss)
        self.setLayout(layout := row(words, self.button, close))
        self.button.setVisible(run is not None)
        layout.setStretch(0, 1)
        layout.setContentsMargins(10, 5, 6, 5)

    def dismiss(self) -> None:
        self.dismissed.emit(self)

    def _act(self) -> None:
        self.dismiss()
        if self._run:
            self._run()


class Messages(QObject):
    """`area` holds the banners. Passing remarks go out through `remarked`, to the status bar."""

    remarked = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history: list[str] = []
        self.banners: list[Banner] = []
        self.area = QWidget()
        self._stack = column()
        self._stack.setSpacing(1)
        self.area.setLayout(self._stack)

    def info(self, text: str) -> None:
        self._remember(text)
        self.remarked.emit(text)

    def warn(self, text: str) -> None:
        self._show(text, "warning")

    def error(self, text: str) -> None:
        self._show(text, "error")

    def offer(
        self, text: str, button: str, run: Callable[[], object], *, tied: bool = False, lasting: bool = False
    ) -> None:
        """An offer is a sequel to the last edit, and an undo withdraws it, unless it is `lasting` or `tied`.

        A `tied` one is about the open recording, and is withdrawn when another opens.
        """
        self._show(text, "offer", button, run)
        self.banners[-1].tied = tied
        self.banners[-1].sequel = not (tied or lasting)

    def report(self, error: BaseException) -> None:
        """Show an error. One that Earmark does not expect is also logged, with its traceback."""
        if isinstance(error, EarmarkError):
            self.error(str(error))
            if isinstance(error, UsageError):  # A slip, which the user's next move puts right.
                QTimer.singleShot(_SLIP_MS, self.banners[-1], self.banners[-1].dismiss)
        else:
            with suppress(OSError):  # A disk that is full or read-only must not hide the message.
                log.error("Unexpected error", exc_info=error)
            self.error(
                f"Something unexpected went wrong ({type(error).__name__}: {error}). "
                "Your marks are saved. Help ▸ Show Log has the details."
            )

    def report_skipped(self, errors: list[EarmarkError]) -> None:
        if len(errors) == 1:
            self.warn(str(errors[0]))
        else:
            summary = f"{counted(len(errors), 'file')} could not be used."
            details = "\n".join(map(str, errors))
            self._show(f"{summary} {errors[0]}", "warning", "List them", lambda: self._list(summary, details))

    def withdraw(self, text: str) -> None:
        """Take down the banner that says this, if there is one."""
        self._withdraw(lambda banner: banner.text == text)

    def withdraw_tied(self) -> None:
        self._withdraw(lambda banner: banner.tied)

    def withdraw_sequels(self) -> None:
        self._withdraw(lambda banner: banner.sequel)

    def withdraw_all(self) -> None:
        self._withdraw(lambda _: True)

    def dismiss_newest(self) -> None:
        if self.banners:
            self._remove(self.banners[-1])

    def _withdraw(self, stale: Callable[[Banner], bool]) -> None:
        for banner in list(filter(stale, self.banners)):
            self._remove(banner)

    def _list(self, summary: str, details: str) -> None:
        box = QMessageBox(QMessageBox.Icon.Warning, "Files left out", summary, parent=self.area.window())
        box.setDetailedText(details)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def _remember(self, text: str) -> None:
        self.history.append(text)
        del self.history[:-_MOST_REMEMBERED]

    def _show(self, text: str, level: str, button: str = "", run: Callable[[], object] | None = None) -> None:
        self._remember(text)
        self.withdraw(text)
        if len(self.banners) == _MOST_BANNERS:
            # An offer may be the way back to unsaved work, so plain messages go first.
            self._remove(min(self.banners, key=lambda banner: banner.level == "offer"))
        banner = Banner(text, level, button, run)
        banner.dismissed.connect(self._remove)
        self.banners.append(banner)
        self._stack.addWidget(banner)

    def _remove(self, banner: Banner) -> None:
        if banner in self.banners:
            self.banners.remove(banner)
            banner.hide()
            banner.deleteLater()
