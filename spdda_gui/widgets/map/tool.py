"""What the left mouse button does on a canvas."""

import math
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QTransform


class Pointer(NamedTuple):
    """The mouse, on the grid. It may lie outside."""

    x: float
    y: float
    shift: bool = False
    scale: float = 1.0  # screen pixels to a pixel of the grid

    @property
    def pixel(self) -> tuple[int, int]:
        """The row and the column."""
        return math.floor(self.y), math.floor(self.x)

    def is_near(self, x: float, y: float, screen_pixels: float = 7) -> bool:
        return math.hypot(x - self.x, y - self.y) * self.scale <= screen_pixels


class Tool:
    """Override what is needed. The canvas repaints after each call."""

    cursor = Qt.CursorShape.CrossCursor

    def press(self, at: Pointer) -> None: ...

    def drag(self, at: Pointer) -> None: ...

    def release(self, at: Pointer) -> None: ...

    def hover(self, at: Pointer | None) -> None: ...

    def double_click(self, at: Pointer) -> None:
        self.press(at)

    def finish(self) -> None:
        """Enter, or the right button."""

    def abandon(self) -> None:
        """Esc, another tool, or another scene."""

    def draw(self, painter: QPainter, to_screen: QTransform) -> None: ...
