"""Which part of a grid a canvas shows."""

import math
from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QTransform

from spdda_engine.scene.grid import Grid

LARGEST_SCALE = 96
SMALLEST_SHARE = 0.25  # of the scale at which the whole grid fits

Window = tuple[slice, slice]


@dataclass(frozen=True, slots=True)
class Viewport:
    x: float  # the column in the middle of the canvas
    y: float  # the row
    scale: float  # screen pixels to a pixel of the grid
    fitted: bool = False  # the whole grid stays in view when the canvas is resized

    @classmethod
    def fitting(cls, grid: Grid, size: QSize) -> "Viewport":
        scale = 0.96 * min(max(size.width(), 1) / grid.cols, max(size.height(), 1) / grid.rows)
        return cls(grid.cols / 2, grid.rows / 2, min(scale, LARGEST_SCALE), fitted=True)

    def transform(self, size: QSize) -> QTransform:
        """From columns and rows to the screen."""
        left, top = size.width() / 2 - self.x * self.scale, size.height() / 2 - self.y * self.scale
        return QTransform(self.scale, 0, 0, self.scale, left, top)

    def panned(self, by: QPointF, grid: Grid) -> "Viewport":
        x, y = self.x - by.x() / self.scale, self.y - by.y() / self.scale
        return Viewport(min(max(x, 0), grid.cols), min(max(y, 0), grid.rows), self.scale)

    def zoomed(self, factor: float, offset: QPointF, grid: Grid, size: QSize) -> "Viewport":
        """Zoom about the screen point that lies `offset` from the middle."""
        scale = min(max(self.scale * factor, SMALLEST_SHARE * self.fitting(grid, size).scale), LARGEST_SCALE)
        return replace(self, scale=scale).panned(offset * (1 - scale / self.scale), grid)

    def window(self, grid: Grid, size: QSize, density: float, margin: float = 0) -> Window:
        """The visible rows and columns, and `margin` screen pixels more, at the screen's resolution."""
        step = max(1, round(1 / (self.scale * density)))

        def span(middle: float, screen: int, length: int) -> slice:
            reach = (screen / 2 + margin) / self.scale
            start = min(max(0, math.floor(middle - reach)), length - 1) // step * step
            return slice(start, max(start + 1, min(length, math.ceil(middle + reach))), step)

        return span(self.y, size.height(), grid.rows), span(self.x, size.width(), grid.cols)


def extent(window: Window) -> QRectF:
    rows, cols = window
    return QRectF(cols.start, rows.start, cols.stop - cols.start, rows.stop - rows.start)
