"""The pictures that a canvas stacks."""

from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QRect, Qt, Signal
from PySide6.QtGui import QImage, QPainter, QRegion, QTransform

from spdda_engine.explaining import explain
from spdda_engine.scene.picture import Painter
from spdda_engine.scene.picture_tiles import TiledPicture
from spdda_gui.widgets.map.viewport import Window, extent
from spdda_gui.workers.lane import Lane

PATIENCE_S = 0.15  # a slow scene is shown as far as it has come, this often


@dataclass(frozen=True, slots=True)
class Layer:
    """Setting a layer again with the same `paint` draws nothing anew, so the other fields are cheap to change."""

    paint: Painter  # called off the GUI thread, for the visible window only
    depth: int = 1  # higher layers cover lower ones; the scene is 0
    opacity: float = 1.0
    striped: bool = False
    swipe: float = 0.0  # the share of the canvas, from the left, that the layer leaves uncovered
    outlined: bool = False


class _Rendered(NamedTuple):
    paint: Painter
    window: Window
    image: QImage
    whole: bool


class LayerImages(QObject):
    """Keeps a layer's last picture on show until the next is ready, and its widest to fill the edges while panning."""

    changed = Signal()

    def __init__(self, layer: Layer, parent: QObject) -> None:
        super().__init__(parent)
        self.layer = layer
        self.failure = ""
        self.lane = Lane(self)
        self._asked: tuple[Painter, Window] | None = None
        self._latest: _Rendered | None = None
        self._widest: _Rendered | None = None
        self._growing: _Rendered | None = None

    def cover(self, visible: Window, with_margin: Window) -> None:
        paint, asked = self.layer.paint, self._asked
        if not (asked and (asked[0], asked[1][0].step) == (paint, visible[0].step) and _holds(asked[1], visible)):
            self._asked = paint, with_margin
            self.lane.request(partial(_render, *self._asked), self._show, self._fail)

    def draw(self, painter: QPainter, to_screen: QTransform, area: QRect) -> None:
        painter.save()
        painter.setOpacity(self.layer.opacity)
        covered = QRegion(area.adjusted(round(self.layer.swipe * area.width()), 0, 0, 0))
        if self.layer.outlined and self.layer.opacity:
            painter.drawImage(0, 0, self._outline(to_screen, area, covered))
        self._draw_images(
            painter, to_screen, covered & _stripes(area.width(), area.height()) if self.layer.striped else covered
        )
        painter.restore()

    def _draw_images(self, painter: QPainter, to_screen: QTransform, clip: QRegion) -> None:
        sharp = QRegion(to_screen.mapRect(extent(self._latest.window)).toRect()) if self._latest else QRegion()
        for rendered, place in ((self._widest, clip - sharp), (self._latest, clip), (self._growing, clip)):
            if rendered:
                rows, cols = rendered.window
                painter.resetTransform()
                painter.setClipRegion(place & QRegion(to_screen.mapRect(extent(rendered.window)).toRect()))
                painter.setTransform(QTransform(cols.step, 0, 0, rows.step, cols.start, rows.start) * to_screen)
                painter.drawImage(0, 0, rendered.image)

    def _outline(self, to_screen: QTransform, area: QRect, clip: QRegion) -> QImage:
        """A white line around what is not transparent: the shape, shifted each way, without the shape itself."""
        shape = QImage(area.size(), QImage.Format.Format_ARGB32_Premultiplied)
        shape.fill(0)
        with QPainter(shape) as painter:
            self._draw_images(painter, to_screen, clip)
        line = shape.copy()
        with QPainter(line) as painter:
            for x, y in ((-1, 0), (1, 0), (0, -1), (0, 1)):
                painter.drawImage(x, y, shape)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(area, Qt.GlobalColor.white)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationOut)
            painter.drawImage(0, 0, shape)
        return line

    def _show(self, rendered: _Rendered) -> None:
        widest, self.failure = self._widest, ""
        if rendered.whole:
            self._latest, self._growing = rendered, None
            if not widest or widest.paint != rendered.paint or rendered.window[0].step >= widest.window[0].step:
                self._widest = rendered
        else:
            self._growing = rendered
            if not self.lane.busy:
                self.lane.request(partial(_render, rendered.paint, rendered.window), self._show, self._fail)
        self.changed.emit()

    def _fail(self, error: BaseException) -> None:
        self._asked = self._latest = self._widest = self._growing = None
        self.failure = explain(error)
        self.changed.emit()


def _holds(outer: Window, inner: Window) -> bool:
    return extent(outer).contains(extent(inner))


def _render(paint: Painter, window: Window) -> _Rendered:
    rgba, whole = paint.within(PATIENCE_S, *window) if isinstance(paint, TiledPicture) else (paint(*window), True)
    rgba = np.ascontiguousarray(rgba)
    image = QImage(rgba.data, rgba.shape[1], rgba.shape[0], QImage.Format.Format_RGBA8888)
    return _Rendered(paint, window, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied), whole)


@lru_cache(maxsize=1)
def _stripes(width: int, height: int) -> QRegion:
    return reduce(QRegion.united, (QRect(0, top, width, 2) for top in range(0, height, 4)), QRegion())
