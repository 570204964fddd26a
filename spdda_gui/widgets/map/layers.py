"""The pictures that a canvas stacks."""

from dataclasses import dataclass
from functools import lru_cache, partial, reduce
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QRect, Signal
from PySide6.QtGui import QImage, QPainter, QRegion, QTransform

from spdda_engine.scene.picture import Painter
from spdda_gui.dialogs import explain
from spdda_gui.widgets.map.viewport import Window, extent
from spdda_gui.workers.lane import Lane


@dataclass(frozen=True, slots=True)
class Layer:
    """Setting a layer again with the same `paint` draws nothing anew, so the other fields are cheap to change."""

    paint: Painter  # called off the GUI thread, for the visible window only
    depth: int = 1  # higher layers cover lower ones; the scene is 0
    opacity: float = 1.0
    striped: bool = False
    swipe: float = 0.0  # the share of the canvas, from the left, that the layer leaves uncovered


class _Rendered(NamedTuple):
    paint: Painter
    window: Window
    image: QImage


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

    def cover(self, visible: Window, with_margin: Window) -> None:
        paint, asked = self.layer.paint, self._asked
        if asked and (asked[0], asked[1][0].step) == (paint, visible[0].step) and _holds(asked[1], visible):
            return
        self._asked = paint, with_margin
        self.lane.request(partial(_render, paint, with_margin), self._show, self._fail)

    def draw(self, painter: QPainter, to_screen: QTransform, whole: QRect) -> None:
        if not (self._latest and self._widest):
            return
        covered = QRegion(whole.adjusted(round(self.layer.swipe * whole.width()), 0, 0, 0))
        if self.layer.striped:
            covered &= _stripes(whole.width(), whole.height())
        sharp = QRegion(to_screen.mapRect(extent(self._latest.window)).toRect())
        edges = QRegion(to_screen.mapRect(extent(self._widest.window)).toRect()) - sharp
        for (_, (rows, cols), image), clip in ((self._widest, edges), (self._latest, sharp)):
            painter.save()
            painter.setClipRegion(clip & covered)
            painter.setOpacity(self.layer.opacity)
            painter.setTransform(QTransform(cols.step, 0, 0, rows.step, cols.start, rows.start) * to_screen)
            painter.drawImage(0, 0, image)
            painter.restore()

    def _show(self, rendered: _Rendered) -> None:
        widest = self._widest
        if not widest or widest.paint != rendered.paint or rendered.window[0].step >= widest.window[0].step:
            self._widest = rendered
        self._latest, self.failure = rendered, ""
        self.changed.emit()

    def _fail(self, error: BaseException) -> None:
        self._latest, self.failure = None, explain(error)
        self.changed.emit()


def _holds(outer: Window, inner: Window) -> bool:
    return extent(outer).contains(extent(inner))


def _render(paint: Painter, window: Window) -> _Rendered:
    rgba = np.ascontiguousarray(paint(*window))
    image = QImage(rgba.data, rgba.shape[1], rgba.shape[0], QImage.Format.Format_RGBA8888)
    return _Rendered(paint, window, image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied))


@lru_cache(maxsize=1)
def _stripes(width: int, height: int) -> QRegion:
    return reduce(QRegion.united, (QRect(0, top, width, 2) for top in range(0, height, 4)), QRegion())
