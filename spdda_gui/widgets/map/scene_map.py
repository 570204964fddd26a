"""The map in the middle of a view."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QToolBar

from spdda_engine.labels.class_map import ClassMap
from spdda_engine.project.overlays import Overlay
from spdda_engine.scene.picture import Picture, class_painter
from spdda_engine.scene.picture_tiles import TiledPicture
from spdda_gui import saving
from spdda_gui.actions import Action
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import ICON_SIZE, column, combo_box, spring
from spdda_gui.widgets.map.canvas import ZOOM_STEP, MapCanvas
from spdda_gui.widgets.map.furniture import Key
from spdda_gui.widgets.map.layers import Layer
from spdda_gui.widgets.map.viewport import Viewport
from spdda_gui.workers.lane import Lane

OVERLAY = "overlay"


class SceneMap(Follower):
    """The current scene on a canvas, under a toolbar to choose the scene, zoom and save the picture.

    All of these show the same part of a scene. A view adds its own layers to `canvas`, and its own controls with
    `toolbar.insertAction(toolbar_end, ...)`. Make it before the widgets that draw on it, so that it refreshes first.
    """

    cleared = Signal()  # the canvas has dropped its layers for another scene: set yours again

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.canvas = MapCanvas()
        self.canvas.moved.connect(self._remember)
        self.canvas.hovered.connect(self._point)
        self.picture: Picture | None = None
        self.caption = ""
        self.legend: Callable[[], Sequence[Key]] = self._class_keys  # for the saved picture
        self._class_maps: dict[str, ClassMap] = {}
        self._listed, self._place, self._pictured = Watch(), Watch(), Watch()
        self._saving = Lane(self)
        self._pixel: tuple[int, int] | None = None

        self.chooser = combo_box(20)
        self.chooser.setToolTip("The scene on show")
        self.chooser.activated.connect(self._choose)
        self.toolbar = QToolBar(iconSize=ICON_SIZE)
        self.toolbar.addWidget(self.chooser)
        self.toolbar_end = self.toolbar.addWidget(spring())
        zoom, blocked = self.canvas.zoom, session.why_current_not_open
        self.toolbar.addActions(
            [
                Action(self, "Zoom in", partial(zoom, ZOOM_STEP), key="Ctrl++; Ctrl+=", icon="magnify-plus-outline"),
                Action(self, "Zoom out", partial(zoom, 1 / ZOOM_STEP), key="Ctrl+-", icon="magnify-minus-outline"),
                Action(self, "Show the whole scene", self.canvas.fit, key="Ctrl+0", icon="fit-to-screen-outline"),
                Action(self, "Save the map as a picture…", self._save, icon="camera-outline", blocked_by=blocked),
            ]
        )
        self.setLayout(column(self.toolbar, self.canvas, spacing=0))

    def show_classes(self, name: str, class_map: ClassMap | None, **style: Any) -> None:
        """Set a layer of the classes that are not hidden. They join the status bar's readout and the saved legend.

        `style` takes the fields of `Layer`.
        """
        self._class_maps.pop(name, None)
        if class_map is None:
            return self.canvas.set_layer(name, None)
        self._class_maps[name] = class_map
        paint = class_painter(class_map.ids, self.session.shown(class_map.classes))
        return self.canvas.set_layer(name, Layer(paint, **style))

    def show_overlay(self, overlay: Overlay | None) -> None:
        """Set the one layer that brings its own legend. It is opaque, so that its colours are the legend's."""
        self.canvas.set_layer(OVERLAY, overlay and Layer(overlay.paint, depth=2))
        self.canvas.set_keys(*((overlay.title, [Key(*key) for key in overlay.keys]) if overlay else ("", ())))

    def add_reading(self, pixel: tuple[int, int], text: str) -> None:
        """More words for the status bar, if the cursor is still on that pixel."""
        if text and pixel == self._pixel:
            self._point(pixel, text)

    def set_caption(self, caption: str) -> None:
        """Words on the map, while the scene has nothing to say for itself."""
        self.caption = caption
        entry = self.session.current_scene
        self.canvas.set_caption((entry and self.session.why_not_open(entry)) or caption)

    def snapshot(self) -> QImage:
        return self.canvas.picture(self.canvas.keys or self.legend())

    def refresh(self) -> None:
        session, entry = self.session, self.session.current_scene
        if self._listed.differs([(one.id, one.name) for one in session.project.scenes]):
            self.chooser.clear()
            for one in session.project.scenes:
                self.chooser.addItem(one.name, one.id)
        self.set_caption(self.caption)
        if entry is None:
            return
        self.chooser.setCurrentIndex(self.chooser.findData(entry.id))
        file, scene = session.opened.as_in_file(entry), session.scene(entry)
        if self._place.differs(entry.id, file):
            self.picture, self._pictured, self._class_maps = None, Watch(), {}
            self.canvas.set_grid(file.grid if file else None, session.viewports.get(entry.id))
            self.cleared.emit()
        elif entry.id in session.viewports:
            self.canvas.set_viewport(session.viewports[entry.id])
        if scene and self._pictured.differs(scene, session.project.look(entry.id)):
            self.picture = Picture(scene, session.project.look(entry.id))
            self.canvas.set_layer("scene", Layer(TiledPicture(self.picture), depth=0))

    def _choose(self) -> None:
        self.session.choose_scene(self.chooser.currentData())

    def _remember(self, viewport: Viewport) -> None:
        if entry := self.session.current_scene:
            self.session.viewports[entry.id] = viewport

    def _point(self, pixel: tuple[int, int] | None, *more: str) -> None:
        grid, self._pixel = self.canvas.grid, pixel
        if pixel is None or grid is None:
            return self.session.pointed.emit("")
        parts = [f"Row {pixel[0]}, column {pixel[1]}"]
        if grid.transform:
            x, y = grid.transform @ (pixel[1] + 0.5, pixel[0] + 0.5)
            decimals = 6 if abs(grid.transform.determinant) < 1e-3 else 1
            parts.append(f"x {x:.{decimals}f}, y {y:.{decimals}f}")
        for name, class_map in self._class_maps.items():
            class_id = int(class_map.ids[pixel])
            parts += (f"{name}: {entry.title}" for entry in class_map.classes if entry.id == class_id)
        return self.session.pointed.emit("   ·   ".join([*parts, *more]))

    def _class_keys(self) -> list[Key]:
        classes = {entry.id: entry for class_map in self._class_maps.values() for entry in class_map.classes}
        return [Key(entry.colour, entry.title) for entry in self.session.shown(classes.values())]

    def _save(self) -> None:
        if path := saving.ask_path(self, "Save the map", self.chooser.currentText(), [("PNG", ["*.png"])]):
            image = self.snapshot()
            self._saving.queue(lambda: saving.write(path, saving.png_bytes(image)), partial(self._saved, path))

    def _saved(self, path: Path, _: None) -> None:
        self.session.noticed.emit(f"Saved {path}")
