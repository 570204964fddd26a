"""A zoomable stack of pictures on one grid."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QEnterEvent,
    QFocusEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QWidget

from spdda_engine.scene.grid import Grid
from spdda_engine.scene.picture import metres_per_pixel
from spdda_gui import theme
from spdda_gui.widgets.map.furniture import (
    Key,
    Marker,
    draw_caption,
    draw_key,
    draw_outlined,
    draw_scale_bar,
    with_legend,
)
from spdda_gui.widgets.map.layers import Layer, LayerImages
from spdda_gui.widgets.map.tool import Pointer, Tool
from spdda_gui.widgets.map.viewport import Viewport, Window

ZOOM_STEP = 1.3
MARGIN = 96  # screen pixels that are drawn beyond each edge, ready for panning
ARROWS = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0)}
ARROW_STEP = 60


class MapCanvas(QWidget):
    """Give it a grid with `set_grid`, then layers: `set_layer("scene", Layer(Picture(scene), depth=0))`.

    The wheel zooms. The middle button, Space and the arrows pan, and so does the left button while there is no tool.
    """

    moved = Signal(object)  # the new Viewport
    hovered = Signal(object)  # (row, column), or None outside the grid
    clicked = Signal(object)  # a Pointer inside the grid, while there is no tool
    nudged = Signal(int, int)  # Ctrl and an arrow: down and right

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(160, 120)
        self.grid: Grid | None = None
        self.viewport = Viewport(0, 0, 1, fitted=True)
        self.tool: Tool | None = None
        self.caption = ""
        self.key_title = ""
        self.keys: Sequence[Key] = ()
        self.markers: Sequence[Marker] = ()
        self._layers: dict[str, LayerImages] = {}
        self._space_held = False
        self._pan: tuple[QPointF, QPointF] | None = None  # where it began, and where it is

    def set_grid(self, grid: Grid | None, viewport: Viewport | None = None) -> None:
        """Start afresh, without layers or markers, on the whole grid unless a viewport is given."""
        for name in list(self._layers):
            self.set_layer(name, None)
        self.grid, self.markers, self.keys = grid, (), ()
        self.set_tool(self.tool)
        self.viewport = viewport or Viewport(0, 0, 1, fitted=True)
        self._catch_up()

    def set_layer(self, name: str, layer: Layer | None) -> None:
        """Add, change or remove the layer of this name."""
        images = self._layers.get(name)
        if layer and images:
            images.layer = layer
        elif layer:
            self._layers[name] = LayerImages(layer, self)
            self._layers[name].changed.connect(self.update)
        elif images:
            self._layers.pop(name).deleteLater()
        self._catch_up()

    def layer(self, name: str) -> Layer | None:
        return self._layers[name].layer if name in self._layers else None

    def set_caption(self, caption: str) -> None:
        """Words in the top left corner."""
        self.caption = caption
        self.update()

    def set_keys(self, title: str, keys: Sequence[Key]) -> None:
        """A legend in the bottom right corner."""
        self.key_title, self.keys = title, keys
        self.update()

    def set_markers(self, markers: Sequence[Marker]) -> None:
        self.markers = markers
        self.update()

    def set_tool(self, tool: Tool | None) -> None:
        if self.tool:
            self.tool.abandon()
        self.tool = tool
        self._show_cursor()
        self.update()

    def set_viewport(self, viewport: Viewport) -> None:
        if viewport != self.viewport and not (viewport.fitted and self.viewport.fitted):
            self.viewport = viewport
            self._catch_up()
            self.moved.emit(self.viewport)

    def link(self, other: "MapCanvas") -> None:
        """From now on, both zoom and pan together."""
        self.moved.connect(other.set_viewport)
        other.moved.connect(self.set_viewport)

    def fit(self) -> None:
        self.set_viewport(Viewport(0, 0, 1, fitted=True))

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        if self.grid:
            offset = QPointF() if about is None else about - QRectF(self.rect()).center()
            self.set_viewport(self.viewport.zoomed(factor, offset, self.grid, self.size()))

    @property
    def to_screen(self) -> QTransform:
        return self.viewport.transform(self.size())

    def visible_window(self, margin: float = 0) -> Window:
        assert self.grid is not None
        return self.viewport.window(self.grid, self.size(), self.devicePixelRatioF(), margin)

    def picture(self, legend: Sequence[Key] = (), density: float = 2) -> QImage:
        """What is on show, cut to the grid, on white paper beside its legend."""
        assert self.grid is not None
        image = QImage(self.size() * density, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(density)
        image.fill(Qt.GlobalColor.white)
        shown = self.to_screen.mapRect(QRect(0, 0, self.grid.cols, self.grid.rows)) & self.rect()
        with QPainter(image) as painter:
            self._draw_layers(painter)
        image = image.copy(QTransform.fromScale(density, density).mapRect(shown))
        with QPainter(image) as painter:
            self._draw_furniture(painter, QRect(0, 0, shown.width(), shown.height()))
        return with_legend(image, legend, self.font())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().canvas))
            self._draw_layers(painter)
            if self.tool and self.grid:
                painter.save()
                self.tool.draw(painter, self.to_screen)
                painter.restore()
            self._draw_furniture(painter, self.rect())
            if self.keys:
                draw_key(painter, self.rect(), self.key_title, self.keys)

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._catch_up()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(ZOOM_STEP ** (event.angleDelta().y() / 120), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        if event.button() == Qt.MouseButton.MiddleButton or (left and (self._space_held or not self.tool)):
            self._pan = event.position(), event.position()
        elif self.tool and self.grid and left:
            double = event.type() == QEvent.Type.MouseButtonDblClick
            (self.tool.double_click if double else self.tool.press)(self._pointer(event))
        elif self.tool and event.button() == Qt.MouseButton.RightButton:
            self.tool.finish()
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.grid:
            return
        at = self._pointer(event)
        if self._pan:
            start, last = self._pan
            if last != start or (event.position() - start).manhattanLength() > 3:
                self._pan = start, event.position()
                self.set_viewport(self.viewport.panned(event.position() - last, self.grid))
                self.setCursor(Qt.CursorShape.ClosedHandCursor)
            return
        if self.tool:
            (self.tool.drag if event.buttons() & Qt.MouseButton.LeftButton else self.tool.hover)(at)
            self.update()
        self.hovered.emit(at.pixel if self._holds(at) else None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pan, self._pan, at = self._pan, None, self._pointer(event)
        self._show_cursor()
        if event.button() == Qt.MouseButton.LeftButton and self.grid:
            if self.tool and not pan:
                self.tool.release(at)
            elif not self.tool and pan and pan[0] == pan[1] and self._holds(at):
                self.clicked.emit(at)
        self.update()

    def enterEvent(self, event: QEnterEvent) -> None:
        if not isinstance(QApplication.focusWidget(), QLineEdit | QAbstractSpinBox):
            self.setFocus()  # so that Space and the arrows work without a click first

    def leaveEvent(self, event: QEvent) -> None:
        if self.tool:
            self.tool.hover(None)
            self.update()
        self.hovered.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Space:
            self._hold_space(True)
        elif key in ARROWS and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.nudged.emit(*ARROWS[key])
        elif key in ARROWS and self.grid:
            self.set_viewport(self.viewport.panned(QPointF(*ARROWS[key][::-1]) * -ARROW_STEP, self.grid))
        elif self.tool and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            (self.tool.abandon if key == Qt.Key.Key_Escape else self.tool.finish)()
            self.update()
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._hold_space(False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._hold_space(False)

    def _catch_up(self) -> None:
        if self.grid and self.viewport.fitted:
            self.viewport = Viewport.fitting(self.grid, self.size())
        if self.grid and self.isVisible():
            for images in self._layers.values():
                images.cover(self.visible_window(), self.visible_window(MARGIN))
        self.update()

    def _draw_layers(self, painter: QPainter) -> None:
        for images in sorted(self._layers.values(), key=lambda images: images.layer.depth):
            images.draw(painter, self.to_screen, self.rect())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for row, col, colour in self.markers:
            ring, radius = QPainterPath(), max(6, 0.75 * self.viewport.scale)
            ring.addEllipse(self.to_screen.map(QPointF(col + 0.5, row + 0.5)), radius, radius)
            draw_outlined(painter, ring, colour, 2)

    def _draw_furniture(self, painter: QPainter, area: QRect) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.grid:
            draw_scale_bar(painter, area, self.viewport.scale, metres_per_pixel(self.grid))
        if caption := next((images.failure for images in self._layers.values() if images.failure), self.caption):
            draw_caption(painter, area, caption)

    def _pointer(self, event: QMouseEvent) -> Pointer:
        point = self.to_screen.inverted()[0].map(event.position())
        shift = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        return Pointer(point.x(), point.y(), shift, self.viewport.scale)

    def _holds(self, at: Pointer) -> bool:
        return self.grid is not None and 0 <= at.x < self.grid.cols and 0 <= at.y < self.grid.rows

    def _hold_space(self, held: bool) -> None:
        self._space_held = held
        self._show_cursor()

    def _show_cursor(self) -> None:
        usual = self.tool.cursor if self.tool else Qt.CursorShape.ArrowCursor
        self.setCursor(Qt.CursorShape.OpenHandCursor if self._space_held else usual)
