"""The tool that selects, moves and reshapes regions."""

from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from spdda_engine.arrays import Floats
from spdda_engine.labels.regions import Point, Region, moved, outline, polygon_pixels, region_at, reshaped, touching
from spdda_gui.painting.drawing import RegionTool, box, draw_polygon
from spdda_gui.painting.editor import RegionEditor
from spdda_gui.state.watch import Watch
from spdda_gui.widgets.map.canvas import MapCanvas
from spdda_gui.widgets.map.tool import Pointer
from spdda_gui.workers.lane import Lane

SELECTED = "#00f0ff"


class SelectTool(RegionTool):
    """A click selects, and Shift adds. Dragging moves what is selected, or a polygon's corner, or else draws a box."""

    cursor = Qt.CursorShape.ArrowCursor

    def __init__(self, editor: RegionEditor, canvas: MapCanvas) -> None:
        super().__init__(editor)
        self._canvas = canvas
        self._start: Pointer | None = None
        self._corner: int | None = None
        self._moving = False
        self._selection: list[Region] = []
        self._outline = QPainterPath()
        self._outlined, self._lane = Watch(), Lane(editor)

    def follow_selection(self) -> None:
        self._selection = selection = self.editor.selection
        if self._outlined.differs(selection):
            if self._moving or self._corner is not None:
                self._start, self._corner, self._moving = None, None, False  # what was being dragged is gone
            self._lane.cancel()
            self._outline = QPainterPath()
            self._canvas.update()
            if selection:
                self._lane.request(partial(outline, selection, self.editor.shape), self._show_outline)

    def press(self, at: Pointer) -> None:
        self._start = self.at = at
        self._corner = next((number for number, corner in enumerate(self._corners) if at.is_near(*corner)), None)
        self._moving = not at.shift and self._region_under(at) in self._selection

    def release(self, at: Pointer) -> None:
        start, editor = self._start, self.editor
        if start is None:
            return
        self.at, kept = at, self._selection if start.shift else []
        if at.is_near(start.x, start.y, 3):
            editor.select(set(kept) ^ set(filter(None, [self._region_under(start)])))
        elif self._corner is not None:
            corners = self._dragged_corners()
            editor.change("Reshape a region", self._selection, lambda one: reshaped(one, editor.shape, corners))
        elif not self._moving:
            inside = polygon_pixels(box((start.x, start.y), at), editor.shape)
            editor.select([*kept, *touching(editor.regions, editor.shape, inside)])
        elif any(shift := self._shift()):
            editor.change("Move regions", self._selection, lambda one: moved(one, editor.shape, *shift))
        self._start = None

    def abandon(self) -> None:
        self._start = None
        self.editor.select(())

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        if self._start and self.at and self._corner is None:
            if self._moving:
                to_screen = QTransform.fromTranslate(*self._shift()[::-1]) * to_screen
            elif not self.at.is_near(self._start.x, self._start.y, 3):
                draw_polygon(painter, to_screen, box((self._start.x, self._start.y), self.at), "#ffffff")
        if self._corners:
            return draw_polygon(painter, to_screen, self._dragged_corners(), SELECTED)
        # Thin lines without antialiasing, since Qt takes seconds over many thick ones.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for colour, offset in ((QColor("black"), 1), (QColor(SELECTED), 0), (QColor(SELECTED), -1)):
            painter.setTransform(to_screen * QTransform.fromTranslate(offset, offset))
            painter.strokePath(self._outline, QPen(colour, 0))
        return None

    @property
    def _corners(self) -> tuple[Point, ...]:
        return self._selection[0].corners if len(self._selection) == 1 else ()

    def _dragged_corners(self) -> list[Point]:
        corners = list(self._corners)
        if self._start and self.at and self._corner is not None:
            corners[self._corner] = self.at.x, self.at.y
        return corners

    def _shift(self) -> tuple[int, int]:
        assert self._start is not None
        assert self.at is not None
        return round(self.at.y - self._start.y), round(self.at.x - self._start.x)

    def _region_under(self, at: Pointer) -> Region | None:
        rows, cols = shape = self.editor.shape
        return region_at(self.editor.regions, shape, *at.pixel) if 0 <= at.x < cols and 0 <= at.y < rows else None

    def _show_outline(self, lines: Floats) -> None:
        self._outline = pg.arrayToQPath(lines[:, ::2].ravel(), lines[:, 1::2].ravel(), connect="pairs")
        self._canvas.update()
