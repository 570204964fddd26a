"""The source and the extended scene, to compare."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QTransform
from PySide6.QtWidgets import QBoxLayout

from spdda_engine.mapping.inspection import Inspection
from spdda_engine.scene.picture import VIRIDIS
from spdda_engine.scene.spectra import positions
from spdda_gui.actions import Action, refresh_actions
from spdda_gui.state.session import Session
from spdda_gui.widgets.layout import row, text_button
from spdda_gui.widgets.map.canvas import MapCanvas
from spdda_gui.widgets.map.furniture import Key, draw_outlined
from spdda_gui.widgets.map.layers import Layer
from spdda_gui.widgets.map.scene_map import SceneMap
from spdda_gui.widgets.map.tool import Pointer, Tool

SIDE_BY_SIDE, SWIPE, ANGLE = "Side by side", "Swipe", "Spectral angle"
MODES = {SIDE_BY_SIDE: "view-split-vertical", SWIPE: "compare", ANGLE: "angle-acute"}
GAP = 12  # between the two saved pictures


class SwipeTool(Tool):
    """Drags the edge at which the extended scene begins."""

    cursor = Qt.CursorShape.SplitHCursor

    def __init__(self, canvas: MapCanvas) -> None:
        self.canvas, self.share = canvas, 0.5

    def press(self, at: Pointer) -> None:
        self.share = min(max(self.canvas.to_screen.map(QPointF(at.x, at.y)).x() / self.canvas.width(), 0), 1)
        if layer := self.canvas.layer("extended"):
            self.canvas.set_layer("extended", replace(layer, swipe=self.share))

    def drag(self, at: Pointer) -> None:
        self.press(at)

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        x, height = self.share * self.canvas.width(), self.canvas.height()
        edge = QPainterPath(QPointF(x, 0))
        edge.lineTo(x, height)
        edge.addEllipse(QPointF(x, height / 2), 9, 9)
        draw_outlined(painter, edge)


class Comparison(SceneMap):
    """`canvas` has the source, and `other`, which moves with it, the extended scene or the angle between the two."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.mode, self.other = SIDE_BY_SIDE, MapCanvas()
        self._inspection: Inspection | None = None
        self._message = ""
        self._swipe = SwipeTool(self.canvas)
        self.canvas.link(self.other)
        self.other.hovered.connect(self.canvas.hovered)
        self.other.clicked.connect(self.canvas.clicked)
        self.cleared.connect(self._start_afresh)
        self.toolbar.insertSeparator(self.toolbar_end)
        for mode, icon in MODES.items():
            action = Action(self, mode, partial(self._choose_mode, mode), icon=icon, checked=partial(self._is, mode))
            self.toolbar.insertWidget(self.toolbar_end, text_button(action))
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.removeWidget(self.canvas)
        layout.addLayout(row(self.canvas, self.other, spacing=2), stretch=1)

    def show_inspection(self, inspection: Inspection | None, message: str = "") -> None:
        """The message stands in the place of an inspection."""
        self._inspection, self._message = inspection, message
        swiping = inspection is not None and self._is(SWIPE)
        self.other.setVisible(not swiping)
        self.canvas.set_tool(self._swipe if swiping else None)
        source = extended = beside = None
        captions = "Source", message
        if inspection:
            source, beside = Layer(inspection.painters.source), Layer(inspection.painters.extended, depth=2)
            captions = f"Source{_shown_bands(inspection)}", "Extended domain"
            if swiping:
                extended, beside = replace(beside, swipe=self._swipe.share), None
                captions = "Source on the left, extended domain on the right", ""
            elif self._is(ANGLE):
                beside = Layer(inspection.painters.angle)
                captions = captions[0], f"Spectral angle: 0 (dark) to {inspection.widest_angle:.3f} rad (yellow)"
        self.canvas.set_layer("source", source)
        self.canvas.set_layer("extended", extended)
        self.other.set_layer("beside", beside)
        self.set_caption(captions[0])
        self.other.set_caption(captions[1])

    def snapshot(self) -> QImage:
        if not (self._inspection and self.other.isVisible()):
            return self.canvas.picture()
        angles = (self._inspection.widest_angle * number / (len(VIRIDIS) - 1) for number in range(len(VIRIDIS)))
        keys = [Key(colour, f"{angle:.3f} rad") for colour, angle in zip(VIRIDIS, angles, strict=True)]
        left, right = self.canvas.picture(density=2), self.other.picture(keys if self._is(ANGLE) else (), density=2)
        both = QImage(left.width() + GAP + right.width(), max(left.height(), right.height()), left.format())
        both.fill(Qt.GlobalColor.white)
        with QPainter(both) as painter:
            painter.drawImage(left.rect(), left)
            painter.drawImage(right.rect().translated(left.width() + GAP, 0), right)
        return both

    def _is(self, mode: str) -> bool:
        return self.mode == mode

    def _choose_mode(self, mode: str) -> None:
        self.mode = mode
        self.show_inspection(self._inspection, self._message)
        refresh_actions(self)

    def _start_afresh(self) -> None:
        self.other.set_grid(self.canvas.grid, self.canvas.viewport)
        self.show_inspection(None)


def _shown_bands(inspection: Inspection) -> str:
    picture = inspection.source_picture
    if picture.scene.bands.wavelengths is None:
        return ""
    return f" at {', '.join(f'{positions(picture.scene.bands)[band]:.0f}' for band in picture.bands)} nm"
