"""Short ways to lay widgets out, so that all views look alike."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDialog,
    QFormLayout,
    QFrame,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QWidget,
)

Part = QWidget | QLayout | None  # None is a spring
ICON_SIZE = QSize(18, 18)


def label(text: str = "", kind: Literal["", "title", "heading", "hint", "warning"] = "", wrap: bool = True) -> QLabel:
    """A label that never takes its text for HTML."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("kind", kind)
    return made


def swatch(colour: str) -> QIcon:
    pixmap = QPixmap(28, 28)
    pixmap.fill(QColor(colour))
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def tool_button(action: QAction) -> QToolButton:
    button = QToolButton()
    button.setDefaultAction(action)
    button.setIconSize(ICON_SIZE)
    return button


def text_button(action: QAction) -> QToolButton:
    button = tool_button(action)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return button


def menu_button(title: str, *actions: QAction) -> QPushButton:
    button = QPushButton(title)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    menu = QMenu(button, toolTipsVisible=True)
    for action in actions:
        if getattr(action, "starts_group", False):
            menu.addSeparator()
        menu.addAction(action)
    button.setMenu(menu)
    return button


def combo_box(letters: int = 8) -> QComboBox:
    """A combo box that long entries do not widen."""
    box = QComboBox(minimumContentsLength=letters)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return box


def spring() -> QWidget:
    """Pushes what follows it to the end of a toolbar."""
    widget = QWidget()
    widget.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    return widget


def row(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, spacing)


def column(*parts: Part, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, spacing)


def form(*fields: tuple[str, QWidget | QLayout]) -> QFormLayout:
    layout = QFormLayout(horizontalSpacing=10, verticalSpacing=5)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for title, field in fields:
        layout.addRow(label(title, "hint", wrap=False), field)
    return layout


def section(title: str, *parts: Part, actions: tuple[QAction, ...] = ()) -> QWidget:
    """A group of controls under a heading, with a small button for each action beside it."""
    heading = row(label(title, "heading", wrap=False), None, *map(tool_button, actions), spacing=0)
    return holder(column(heading, *parts))


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def side_panel(*parts: Part) -> QScrollArea:
    """The controls of a view, from the top down. It scrolls where the screen is too low."""
    content = holder(column(*parts, margin=12, spacing=14))
    content.setObjectName("side")
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setMinimumWidth(280)
    area.setWidget(content)
    return area


def tool_window(parent: QWidget, title: str, content: QWidget, width: int, height: int) -> Callable[[], None]:
    """Put `content` in a window that leaves the main one usable. Returns the function that opens it."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setLayout(column(content, margin=14))
    dialog.resize(width, height)
    return partial(_bring_up, dialog)


def splitter(name: str, orientation: Qt.Orientation, main: QWidget, other: QWidget, other_size: int) -> QSplitter:
    """`main` takes the spare room. The window remembers the position under `name`."""
    made = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    made.setObjectName(name)
    made.addWidget(main)
    made.addWidget(other)
    made.setStretchFactor(0, 1)
    made.setSizes([1, other_size])
    return made


def _bring_up(dialog: QDialog) -> None:
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()


def _box(direction: QBoxLayout.Direction, parts: tuple[Part, ...], margin: int, spacing: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box
