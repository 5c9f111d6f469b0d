"""Side-panel tabs and docks, each built when it is first shown."""

from bisect import bisect
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QDockWidget, QMainWindow, QScrollArea, QTabWidget, QWidget

from earmark.gui.widgets import column, icon_button, label, named, row

PANEL_WIDTH = 340
LEFT_WIDTH = 220
# Of the window's height, for a panel below the timeline.
BOTTOM_SHARE = 0.35
# Room for a recording's name in the tables, which a small window does without.
_WIDER_PANEL, _WIDE_WINDOW = 376, 1300


class _Holder(QWidget):
    """With wrapped text inside, Qt would scroll below a panel's preferred height, and not its least."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._box = column(content)
        self.setLayout(self._box)

    def heightForWidth(self, width: int) -> int:
        return self._box.minimumHeightForWidth(width)


class Part(QScrollArea):
    """Holds a panel. It scrolls, so a tall panel never makes the window outgrow a small screen."""

    visibility_changed = Signal(bool)

    def __init__(self, title: str, build: Callable[[], QWidget], reveal: Callable[["Part"], None]) -> None:
        super().__init__(widgetResizable=True)
        self.title = title
        self._build = build
        self._reveal = reveal
        self._content: QWidget | None = None
        self.setAccessibleName(title)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def widget(self) -> QWidget:
        if self._content is None:
            self._content = self._build()
            self.setWidget(_Holder(self._content))
        return self._content

    def show(self) -> None:
        self.widget()
        self._reveal(self)

    def showEvent(self, event: QShowEvent) -> None:
        self.widget()
        super().showEvent(event)
        self.visibility_changed.emit(True)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.visibility_changed.emit(False)


def _title_bar(dock: QDockWidget) -> QWidget:
    """Dragging it moves the dock, as with Qt's own, whose buttons are too small to see."""
    title = dock.windowTitle()
    detach = icon_button("mdi6.dock-window", f"Detach {title}", "Detach this panel, or put it back.")
    close = icon_button("mdi6.close", f"Hide {title}", "Hide this panel. The View menu brings it back.")
    detach.clicked.connect(lambda: dock.setFloating(not dock.isFloating()))
    close.clicked.connect(dock.close)
    for button in (detach, close):
        button.setIconSize(QSize(14, 14))
    bar = QWidget()
    bar.setLayout(layout := row(label(title, heading=True, wrap=False), None, detach, close))
    layout.setContentsMargins(9, 3, 6, 1)
    layout.setSpacing(0)
    return bar


class Parts:
    """Arranges the parts round a window's centre."""

    def __init__(self, window: QMainWindow) -> None:
        self._window = window
        self._orders: list[int] = []
        self._shares: dict[QDockWidget, float] = {}
        self._put_off: list[QDockWidget] = []
        self.docks: dict[str, QDockWidget] = {}
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setAccessibleName("Panels")
        self.tabs.tabBar().setAccessibleName("Panels")
        self.tabs.tabBar().setExpanding(True)
        self.tabs.setMinimumWidth(PANEL_WIDTH)
        side = self._side = named(QDockWidget("Panels"), "Panels")
        side.setTitleBarWidget(QWidget())
        side.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        side.setWidget(self.tabs)
        window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, side)
        window.setCorner(Qt.Corner.BottomLeftCorner, Qt.DockWidgetArea.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
        window.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)

    def add_panel(self, title: str, build: Callable[[], QWidget], order: int) -> Part:
        part = Part(title, build, self.tabs.setCurrentWidget)
        position = bisect(self._orders, order)
        self._orders.insert(position, order)
        self.tabs.insertTab(position, part, title)
        if not self._window.isVisible():
            self.tabs.setCurrentIndex(0)
        return part

    def add_dock(
        self, title: str, build: Callable[[], QWidget], area: str, visible: bool, share: float
    ) -> Part:
        dock = self.docks[title] = named(QDockWidget(title, self._window), title)
        part = Part(title, build, lambda _: self._raise(dock))
        self._shares[dock] = share
        dock.setWidget(part)
        dock.setTitleBarWidget(_title_bar(dock))
        if area == "left":
            part.setMinimumWidth(LEFT_WIDTH)
            self._window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
        else:
            self._window.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, dock)
        dock.setVisible(visible)
        return part

    def size_docks(self) -> None:
        left = [dock for dock in self.docks.values() if not dock.isHidden() and not self._is_below(dock)]
        room = min(self._window.width(), self._window.screen().availableSize().width())
        widths = [_WIDER_PANEL if room >= _WIDE_WINDOW else PANEL_WIDTH]
        widths += [LEFT_WIDTH] * len(left)
        self._window.resizeDocks([self._side, *left], widths, Qt.Orientation.Horizontal)
        self._window.resizeDocks(left, [360, 280, *[200] * len(left)][: len(left)], Qt.Orientation.Vertical)

    def put_off_lower_docks(self) -> None:
        """They have nothing to show until a recording is open."""
        self._put_off = [dock for dock in self.docks.values() if not dock.isHidden() and self._is_below(dock)]
        for dock in self._put_off:
            dock.hide()

    def resume_lower_docks(self) -> None:
        """Unless the user has opened another since."""
        if self._put_off and not any(
            dock.isVisible() and self._is_below(dock) for dock in self.docks.values()
        ):
            for dock in self._put_off:
                dock.show()
        self._put_off = []

    def choose_panel(self, title: object) -> None:
        for place in range(self.tabs.count()):
            if self.tabs.tabText(place) == title:
                self.tabs.setCurrentIndex(place)

    def hold_focus(self) -> bool:
        """Whether the user is working in a list or a table of one of the parts."""
        focus = self._window.focusWidget()
        return isinstance(focus, QAbstractItemView) and focus.isVisible()

    def _raise(self, dock: QDockWidget) -> None:
        if dock.isHidden() and self._is_below(dock):
            # Below the timeline there is room for one.
            others = [other for other in self.docks.values() if other.isVisible() and self._is_below(other)]
            height = max([round(self._shares[dock] * self._window.height()), *map(QWidget.height, others)])
            for other in others:
                other.hide()
            dock.show()
            self._window.resizeDocks([dock], [height], Qt.Orientation.Vertical)
        dock.show()
        dock.raise_()

    def _is_below(self, dock: QDockWidget) -> bool:
        area = self._window.dockWidgetArea(dock)
        return area == Qt.DockWidgetArea.BottomDockWidgetArea and not dock.isFloating()
