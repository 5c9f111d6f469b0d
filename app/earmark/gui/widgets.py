"""Small builders that give every panel the same spacing, and keep users' text plain."""

import html
from collections.abc import Mapping
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from earmark.gui.theme import icon

AnyWidget = TypeVar("AnyWidget", bound=QWidget)
AnyBox = TypeVar("AnyBox", bound=QBoxLayout)
Item = QWidget | QLayout | None


def label(text: str = "", *, muted: bool = False, heading: bool = False, wrap: bool = True) -> QLabel:
    result = QLabel(text)
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setWordWrap(wrap)
    result.setProperty("muted", muted)
    result.setProperty("heading", heading)
    return result


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so make it markup that shows `text` as it is."""
    spacing = "pre" if all(len(line) < 70 for line in text.splitlines()) else "pre-wrap"
    return f'<p style="white-space:{spacing}">{html.escape(text)}</p>'


def described(widget: AnyWidget, name: str, tip: str) -> AnyWidget:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(tooltip(tip))
    if isinstance(widget, QLineEdit) and (clear := widget.findChild(QToolButton)):
        described(clear, f"Clear {name}", "Clear this field.")
    return widget


def named(widget: AnyWidget, name: str) -> AnyWidget:
    """Give it the name by which the style sheet and the saved layout know it."""
    widget.setObjectName(name)
    return widget


def _fill(box: AnyBox, items: tuple[Item, ...]) -> AnyBox:
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(6)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box


def row(*items: Item) -> QHBoxLayout:
    """Side by side. None is a stretch."""
    return _fill(QHBoxLayout(), items)


def column(*items: Item) -> QVBoxLayout:
    return _fill(QVBoxLayout(), items)


def panel(*items: Item) -> QWidget:
    result = QWidget()
    result.setLayout(layout := column(*items))
    layout.setContentsMargins(8, 8, 8, 8)
    return result


def choice(name: str, tip: str, options: Mapping[str, object]) -> QComboBox:
    """A drop-down list whose `currentData()` is the chosen value."""
    box = described(QComboBox(), name, tip)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(6)
    for text, value in options.items():
        box.addItem(text, value)
    return box


def icon_button(icon_name: str, name: str, tip: str) -> QToolButton:
    button = described(QToolButton(), name, tip)
    button.setIcon(icon(icon_name, "muted"))
    return button


class Picture(QToolButton):
    """An icon that is only to be looked at. Unlike a label's pixmap, it follows the theme and the screen."""

    def __init__(self, picture: QIcon, size: int) -> None:
        super().__init__()
        self.setIcon(picture)
        self.setIconSize(QSize(size, size))
        self.setAccessibleName("Illustration")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)


def hint(icon_name: str, text: str) -> QWidget:
    """What an empty panel says."""
    words = label(text, muted=True)
    words.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return panel(None, row(None, Picture(icon(icon_name, "disabled"), 40), None), words, None)


class Advanced(QWidget):
    """A form of method settings, folded away until asked for."""

    def __init__(self) -> None:
        super().__init__()
        self.toggle = icon_button("mdi6.chevron-right", "Advanced", "Show or hide the method's settings.")
        self.toggle.setText("Advanced")
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._body = QWidget()
        self._form = QFormLayout(self._body)
        self._form.setContentsMargins(6, 0, 0, 0)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.header = row(self.toggle, None)
        self.setLayout(column(self.header, self._body))
        self._body.hide()
        self.toggle.clicked.connect(self._fold)

    def add_row(self, text: str, widget: QWidget, tip: str) -> None:
        self._form.addRow(text, described(widget, text.replace("&", "") or tip, tip))

    def _fold(self) -> None:
        opening = self._body.isHidden()
        self._body.setVisible(opening)
        self.toggle.setIcon(icon("mdi6.chevron-down" if opening else "mdi6.chevron-right", "muted"))
