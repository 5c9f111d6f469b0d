"""Light and dark colours, the icons that follow them, and the style of standard widgets."""

from dataclasses import asdict, dataclass
from string import Template

import qtawesome
from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from earmark.model.paths import resource


@dataclass(frozen=True)
class Colours:
    """Each is `#rrggbb`. Colour-blind eyes can tell the `categories` apart."""

    window: str
    panel: str
    canvas: str
    control: str
    hover: str
    border: str
    text: str
    muted: str
    disabled: str
    accent: str
    on_accent: str
    highlight: str
    selection: str
    playhead: str
    bad: str
    warning: str
    waveform: str
    categories: tuple[str, ...]


# The categories began as Okabe and Ito's hues and two of Tol's. They were moved as far apart as they would go
# under simulated protanopia, deuteranopia and tritanopia, with a contrast of 3 against the panel.
DARK = Colours(
    window="#22252b", panel="#1b1e23", canvas="#131519", control="#2e323a", hover="#3a3f49",
    border="#363b44", text="#e4e7ec", muted="#9ba3b0", disabled="#646b77", accent="#56b4e9",
    on_accent="#0b1a24", highlight="#27455c", selection="#8fd3ff", playhead="#ffffff",
    bad="#ff8552", warning="#f0c442", waveform="#7f9dbd",
    categories=("#dea200", "#96dcff", "#24aa80", "#a774a0", "#ffe325", "#d06533", "#938fff", "#d8e6d9"),
)  # fmt: skip
LIGHT = Colours(
    window="#eff1f4", panel="#f9fafb", canvas="#ffffff", control="#ffffff", hover="#dfe3e9",
    border="#d0d5dc", text="#1c2128", muted="#59626f", disabled="#a0a7b1", accent="#0069a8",
    on_accent="#ffffff", highlight="#cde5f6", selection="#0072b2", playhead="#111418",
    bad="#b84a00", warning="#8a6400", waveform="#5b7b9e",
    categories=("#b68900", "#0f97e5", "#307f6d", "#995e98", "#79743e", "#862900", "#5d3196", "#324d55"),
)  # fmt: skip

_INK_ROLES = ("text", "muted", "disabled", "accent", "on_accent", "bad", "warning")
# Icons read these as they paint, so changing them in place recolours every icon of the application.
_INKS = {role: QColor(getattr(DARK, role)) for role in _INK_ROLES}


def translucent(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def icon(name: str, role: str = "text") -> QIcon:
    """An icon in one of the theme's colours."""
    return qtawesome.icon(name, color=_INKS[role], color_disabled=_INKS["disabled"])


class Theme(QObject):
    changed = Signal()

    def __init__(self, settings: QSettings, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._settings = settings
        self.mode = str(settings.value("theme", "system"))
        self.colours = DARK
        self._apply()
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)

    @property
    def dark(self) -> bool:
        return self.colours is DARK

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self._settings.setValue("theme", mode)
        self._apply()

    def category(self, number: int) -> str:
        return self.colours.categories[number % len(self.colours.categories)]

    def _apply(self) -> None:
        system_is_light = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Light
        light = self.mode == "light" or (self.mode != "dark" and system_is_light)
        self.colours = LIGHT if light else DARK
        for role, ink in _INKS.items():
            ink.setRgba(QColor(getattr(self.colours, role)).rgba())
        _style(self._window, self.colours)
        self.changed.emit()


def _style(window: QWidget, colours: Colours) -> None:
    template = Template(resource("style/window.qss").read_text(encoding="utf-8"))
    sheet = template.substitute(asdict(colours), images=resource("style").as_posix())
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("Fusion")
    QApplication.setFont(_font(QApplication.font()))
    QApplication.setPalette(_palette(colours))
    # On the application, a change of sheet takes several times as long.
    window.setStyleSheet(sheet)


def _font(system: QFont) -> QFont:
    font = QFont(system)
    if system.family() == "Sans Serif":  # No desktop has chosen one.
        font.setFamilies(["Inter", "Noto Sans", system.family()])
    # Digits of one width keep running times and columns of figures still.
    font.setFeature(QFont.Tag("tnum"), 1)
    return font


def _palette(colours: Colours) -> QPalette:
    palette = QPalette(QColor(colours.control), QColor(colours.window))
    role = QPalette.ColorRole
    for roles, colour in (
        ((role.Base, role.ToolTipBase), colours.panel),
        ((role.AlternateBase,), colours.window),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText, role.HighlightedText), colours.text),
        ((role.PlaceholderText,), colours.muted),
        ((role.Highlight,), colours.highlight),
        ((role.Accent, role.Link), colours.accent),
        ((role.Mid,), colours.border),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.disabled))
    return palette
