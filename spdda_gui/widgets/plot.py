"""Plots that follow the theme, and save as PNG, SVG and CSV."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QResizeEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QGraphicsPathItem, QGraphicsView, QMenu, QToolButton, QWidget

from spdda_engine.arrays import Array
from spdda_engine.tables import csv_bytes
from spdda_gui import dialogs, saving, theme
from spdda_gui.actions import Action
from spdda_gui.widgets.layout import column
from spdda_gui.widgets.plot_legend import PlotLegend

INKS = ("#1f8ad6", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9")  # for curves, in either theme


@dataclass(frozen=True, eq=False)
class Curve:
    """A line, broken wherever `y` is NaN. Its name is plain text; without one it is left out of the legend."""

    name: str
    x: Array
    y: Array
    colour: str | None = None  # the theme's text colour by default
    spread: tuple[Array, Array] | None = None  # the lower and upper edges of an envelope
    dashed: bool = False

    @property
    def has_points(self) -> bool:
        return bool(np.isfinite(self.y).any())

    @property
    def pen(self) -> QPen:
        style = Qt.PenStyle.DashLine if self.dashed else Qt.PenStyle.SolidLine
        return QPen(pg.mkPen(self.colour or theme.current().text, width=1.5, style=style))


class Plot(QWidget):
    """Call `show_curves`. For other marks, add pyqtgraph items to `item`, and override `table` to put them in the CSV.

    Dragging pans and the wheel zooms; the right button, or the button in the corner, opens the menu.
    """

    def __init__(self, name: str, x_label: str = "", y_label: str = "") -> None:
        super().__init__(contextMenuPolicy=Qt.ContextMenuPolicy.ActionsContextMenu)
        self.name = name
        self.curves: Sequence[Curve] = ()
        self._marks: list[pg.GraphicsObject] = []
        self._labels = x_label, y_label
        self.view = pg.GraphicsLayoutWidget()
        self.view.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.view.ci.setContentsMargins(4, 6, 22, 2)
        self.item = self.view.addPlot(enableMenu=False)
        self.item.ctrlMenu.setParent(self, Qt.WindowType.Popup)  # pyqtgraph leaves it without an owner
        self.item.showGrid(x=True, y=True, alpha=0.12)
        for side in ("bottom", "left"):
            self.item.getAxis(side).enableAutoSIPrefix(False)  # once there is data, this call would scale the ticks
        self._legend = PlotLegend()
        self.view.addItem(self._legend)
        self.setLayout(column(self.view))

        Action(self, "Show everything", self.item.enableAutoRange, icon="fit-to-screen-outline")
        for title, pattern, content in (("PNG", "*.png", self._png), ("SVG", "*.svg", self._svg)):
            Action(self, f"Save as {title}…", partial(self._save, title, pattern, content), icon="image-outline")
        Action(self, "Save as CSV…", partial(self._save, "CSV", "*.csv", self._csv), icon="table")
        self._button = QToolButton(self)
        self._button.setToolTip("Save this plot")
        self._button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self._button.setMenu(QMenu(self._button))
        self._button.menu().addActions(self.actions())
        Plot.restyle(self)

    def set_labels(self, x_label: str, y_label: str) -> None:
        self._labels = x_label, y_label
        for side, text in zip(("bottom", "left"), self._labels, strict=True):
            self.item.getAxis(side).setLabel(dialogs.plain(text), color=theme.current().muted)

    def show_curves(self, curves: Sequence[Curve]) -> None:
        """Replace the curves. Those that were already on show are not drawn anew."""
        kept = next((n for n, (a, b) in enumerate(zip(curves, self.curves, strict=False)) if a is not b), None)
        kept = min(len(curves), len(self.curves)) if kept is None else kept
        for mark in self._marks[2 * kept :]:
            self.item.removeItem(mark)
        self.curves, self._marks[2 * kept :] = tuple(curves), [mark for one in curves[kept:] for mark in _marks(one)]
        for mark in self._marks[2 * kept :]:
            self.item.addItem(mark, ignoreBounds=isinstance(mark, QGraphicsPathItem) and mark.path().isEmpty())
        for side in ("bottom", "left"):
            self.item.getAxis(side).setTicks(None if curves else [])
        self._legend.show_lines([(curve.name, curve.pen) for curve in curves if curve.name])

    def table(self) -> Iterable[Sequence[object]]:
        """The rows of the CSV file."""
        yield "curve", self._labels[0] or "x", self._labels[1] or "y", "lower", "upper"
        for curve in self.curves:
            points = np.column_stack([curve.x, curve.y, *(curve.spread or ())])
            yield from ((curve.name, *point) for point in points[np.isfinite(curve.y)].tolist())

    def restyle(self) -> None:
        colours, curves = theme.current(), self.curves
        self.view.setBackground(colours.panel)
        self._button.setIcon(theme.icon("tray-arrow-down", colours.muted))
        for side in ("bottom", "left"):
            self.item.getAxis(side).setPen(colours.faint)
            self.item.getAxis(side).setTextPen(colours.muted)
        self.set_labels(*self._labels)
        self.show_curves(())
        self.show_curves(curves)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._button.resize(self._button.sizeHint())
        self._button.move(self.width() - self._button.width(), 0)

    def _save(self, title: str, pattern: str, content: Callable[[], bytes]) -> None:
        if path := saving.ask_path(self, "Save the plot", self.name, [(title, [pattern])]):
            saving.write(path, content())

    def _png(self) -> bytes:
        image = QImage(self.view.size() * 2, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            self._draw(painter, QRectF(image.rect()))
        return saving.png_bytes(image)

    def _svg(self) -> bytes:
        buffer, drawing = QBuffer(), QSvgGenerator()
        drawing.setOutputDevice(buffer)
        drawing.setResolution(self.logicalDpiX())
        drawing.setViewBox(self.view.rect())
        with QPainter(drawing) as painter:
            self._draw(painter, QRectF(self.view.rect()))
        return bytes(buffer.data().data())

    def _csv(self) -> bytes:
        return csv_bytes(self.table())

    def _draw(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(area, QColor(theme.current().panel))
        self.view.scene().render(painter, area, QRectF(self.view.rect()))


def _marks(curve: Curve) -> tuple[QGraphicsPathItem, pg.PlotCurveItem]:
    pen, colour, path = curve.pen, curve.pen.color(), QPainterPath()
    if curve.spread:
        low, high = curve.spread
        for start, stop in np.flatnonzero(np.diff(np.isfinite(curve.y), prepend=False, append=False)).reshape(-1, 2):
            x, y = curve.x[start:stop], np.r_[low[start:stop], high[start:stop][::-1]]
            path.addPath(pg.arrayToQPath(np.r_[x, x[::-1]], y))
    envelope = QGraphicsPathItem(path)
    colour.setAlpha(40)
    envelope.setBrush(colour)
    envelope.setPen(pg.mkPen(None))
    envelope.setZValue(-1)
    return envelope, pg.PlotCurveItem(
        np.asarray(curve.x), np.asarray(curve.y), pen=pen, connect="finite", antialias=True
    )
