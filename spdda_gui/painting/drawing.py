"""The tools that make and erase regions."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from spdda_engine.labels.regions import Point, polygon_pixels, stroke_pixels
from spdda_gui.painting.editor import RegionEditor
from spdda_gui.widgets.map.furniture import draw_outlined
from spdda_gui.widgets.map.tool import Pointer, Tool

HANDLE = 7


class RegionTool(Tool):
    def __init__(self, editor: RegionEditor) -> None:
        self.editor = editor
        self.points: list[Point] = []
        self.at: Pointer | None = None

    def hover(self, at: Pointer | None) -> None:
        self.at = at

    def drag(self, at: Pointer) -> None:
        self.at = at

    def abandon(self) -> None:
        self.points = []


class PolygonTool(RegionTool):
    def press(self, at: Pointer) -> None:
        if len(self.points) >= 3 and at.is_near(*self.points[0]):
            self.finish()
        else:
            self.points.append((at.x, at.y))

    def double_click(self, at: Pointer) -> None:
        self.finish()

    def finish(self) -> None:
        if len(self.points) >= 3:
            corners, self.points = self.points, []
            self.editor.add("Draw a polygon", polygon_pixels(corners, self.editor.shape), corners)

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        if self.points:
            draw_polygon(painter, to_screen, [*self.points, *([self.at[:2]] if self.at else [])], self.editor.colour)


class RectangleTool(RegionTool):
    def press(self, at: Pointer) -> None:
        self.points, self.at = [(at.x, at.y)], at

    def release(self, at: Pointer) -> None:
        if self.points:
            corners, self.points = box(self.points[0], at), []
            self.editor.add("Draw a rectangle", polygon_pixels(corners, self.editor.shape), corners)

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        if self.points and self.at:
            draw_polygon(painter, to_screen, box(self.points[0], self.at), self.editor.colour)


class BrushTool(RegionTool):
    def __init__(self, editor: RegionEditor, *, erases: bool = False) -> None:
        super().__init__(editor)
        self.erases = erases

    def press(self, at: Pointer) -> None:
        self.points, self.at = [_centre(at)], at

    def drag(self, at: Pointer) -> None:
        self.at = at
        if self.points and self.points[-1] != _centre(at):
            self.points.append(_centre(at))

    def release(self, at: Pointer) -> None:
        path, self.points = self.points, []
        if path:
            pixels = stroke_pixels(path, self.editor.brush_width, self.editor.shape)
            self.editor.erase(pixels) if self.erases else self.editor.add("Paint", pixels)

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        width, colour = (
            self.editor.brush_width * to_screen.m11(),
            QColor("white" if self.erases else self.editor.colour),
        )
        if self.points:
            colour.setAlpha(170)
            painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
            line = [to_screen.map(QPointF(*point)) for point in self.points]
            painter.drawPolyline([*line, line[-1] + QPointF(0.01, 0)])
        if self.at:
            ring = QPainterPath()
            ring.addEllipse(to_screen.map(QPointF(*_centre(self.at))), width / 2, width / 2)
            draw_outlined(painter, ring, colour.name(), 1)


class WandTool(RegionTool):
    def press(self, at: Pointer) -> None:
        self.editor.grow_from(*at.pixel)

    def double_click(self, at: Pointer) -> None:
        pass


def box(start: Point, end: Pointer) -> list[Point]:
    """The corners of the smallest box of whole pixels that holds both."""
    (left, right), (top, bottom) = sorted((start[0] // 1, end.x // 1)), sorted((start[1] // 1, end.y // 1))
    return [(left, top), (right + 1, top), (right + 1, bottom + 1), (left, bottom + 1)]


def draw_polygon(painter: QPainter, to_screen: QTransform, corners: Sequence[Point], colour: str) -> None:
    """An outline with a handle on each corner."""
    points, path = [to_screen.map(QPointF(*corner)) for corner in corners], QPainterPath()
    path.addPolygon(QPolygonF(points))
    path.closeSubpath()
    draw_outlined(painter, path, colour)
    painter.setPen(Qt.GlobalColor.black)
    painter.setBrush(Qt.GlobalColor.white)
    painter.drawRects([QRectF(point.x() - HANDLE / 2, point.y() - HANDLE / 2, HANDLE, HANDLE) for point in points])


def _centre(at: Pointer) -> Point:
    return at.x // 1 + 0.5, at.y // 1 + 0.5
