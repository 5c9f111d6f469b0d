"""The Help menu: the shortcut sheet, the log, and what Earmark is."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QDialog,
    QHeaderView,
    QLineEdit,
    QMessageBox,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from earmark import __version__
from earmark.gui.actions import MENUS, Action, Commands
from earmark.gui.errors import log_path
from earmark.gui.widgets import column, described

if TYPE_CHECKING:
    from earmark.gui.window import MainWindow

GESTURES = (
    ("Select", "Drag", "In any lane. Drag an edge to adjust it."),
    ("Extend the selection", "Shift+Click", "Move its nearer edge to the pointer."),
    ("Place the playhead", "Click", "Also while playing."),
    ("Zoom", "Wheel", "At the pointer."),
    ("Scroll", "Shift+Wheel", "Or drag with the middle button, or in the overview."),
)


def install(window: "MainWindow") -> None:
    entry = partial(Action, menu="Help", group="help")
    window.commands.add(
        entry(
            id="help.keys",
            text="&Keyboard Shortcuts",
            keys=("F1",),
            icon="mdi6.keyboard-outline",
            tip="List every key and gesture.",
            run=lambda: ShortcutSheet(window, window.commands).show(),
        ),
        entry(
            id="help.log",
            text="Show &Log",
            tip="Open the record of unexpected errors.",
            run=lambda: _show_log(window),
        ),
        entry(
            id="help.about",
            text="&About Earmark",
            tip="Show the version and the licence.",
            run=lambda: _about(window),
        ),
    )


def sections(commands: Commands) -> dict[str, list[tuple[str, str, str]]]:
    """For each menu, the name, keys and purpose of its actions that have keys."""
    rows: dict[str, list[tuple[str, str, str]]] = {name: [] for name in MENUS}
    for action in commands:
        if action.keys:
            menu, _, submenu = action.menu.partition("/")
            name = f"{submenu} ▸ {action.name}" if submenu else action.name
            rows[menu].append((name, " or ".join(action.key_names), action.tip))
    return {"Mouse": list(GESTURES), **rows}


class ShortcutSheet(QDialog):
    def __init__(self, parent: QWidget, commands: Commands) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keyboard Shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.search = described(
            QLineEdit(placeholderText="Filter"), "Filter", "Show only rows with these words."
        )
        self.tree = described(QTreeWidget(), "Shortcuts", "Every key.")
        self.tree.setObjectName("sheet")
        self.tree.setRootIsDecorated(False)
        self.tree.setIndentation(10)
        self.tree.setHeaderLabels(["Action", "Keys", "What it does"])
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        bold = self.font()
        bold.setBold(True)
        for name, rows in sections(commands).items():
            heading = QTreeWidgetItem(self.tree, [name])
            heading.setFont(0, bold)
            heading.addChildren([QTreeWidgetItem(list(row)) for row in rows])
        self.tree.header().setStretchLastSection(False)
        self.tree.expandAll()
        self.search.textChanged.connect(self._filter)
        self.setLayout(layout := column(self.search, self.tree))
        layout.setContentsMargins(10, 10, 10, 10)
        self.resize(QSize(1040, 640).boundedTo(parent.screen().availableSize() * 0.9))

    def _filter(self, text: str) -> None:
        for heading in filter(None, map(self.tree.topLevelItem, range(self.tree.topLevelItemCount()))):
            rows = list(filter(None, map(heading.child, range(heading.childCount()))))
            for row in rows:
                row.setHidden(text.casefold() not in " ".join(map(row.text, range(3))).casefold())
            heading.setHidden(all(row.isHidden() for row in rows))


def _show_log(window: "MainWindow") -> None:
    path = log_path()
    if not path.exists():
        window.messages.info("Nothing has been logged.")
    elif not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
        window.messages.warn(f"The log is in {path}.")


def _about(window: "MainWindow") -> None:
    box = QMessageBox(window, text=f"Earmark {__version__}")
    box.setWindowTitle("About Earmark")
    box.setInformativeText(
        "Finds jingles, speakers and sounds in long recordings.\nFree software, under the MIT licence."
    )
    box.setIconPixmap(window.windowIcon().pixmap(64))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
