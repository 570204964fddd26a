"""The map on the canvas, and its legend."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QTreeWidgetItem

from spdda_engine.mapping.cleanup import Cleanup, clean_window
from spdda_engine.scene.picture import Painter, class_colours
from spdda_gui.actions import Action
from spdda_gui.state.watch import Watch
from spdda_gui.views.classify.accuracy import Accuracy
from spdda_gui.views.classify.layers import CLASSES, RAW, LayerChooser
from spdda_gui.views.classify.shown_map import ShownMap, Unpacked
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, combo_box, form, row
from spdda_gui.widgets.legend import Legend
from spdda_gui.widgets.map.layers import Layer

NAME = "Map"
OVERLAY, LAYER, IMAGE = MODES = "Overlay", "Layer", "Image"
OPACITY = 65


class MapDisplay(Follower):
    """The legend's chosen row is the class that corrections are painted in, and whose probability is shown."""

    def __init__(self, shown: ShownMap, accuracy: Accuracy) -> None:
        super().__init__(shown.session)
        self._shown, self._drawn, self._listed = shown, Watch(), Watch()
        self.legend, self.mode_box = Legend(self.session, "Pixels", "Share"), combo_box(6)
        self.legend.currentItemChanged.connect(self._choose_class)
        self.layers = LayerChooser(shown, accuracy)
        self.mode_box.addItems(MODES)
        self.mode_box.setToolTip("The layer over the image, the layer alone, or the image alone (O)")
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setMaximum(100)
        self.opacity.setValue(OPACITY)
        self.opacity.setToolTip("How much the classes cover the image")
        Action(self, "Switch between overlay, layer and image", self._next_mode, key="O")
        self.setLayout(column(self.legend, form(("Layer", self.layers), ("Show", row(self.mode_box, self.opacity)))))
        for signal in (
            shown.changed,
            self.layers.changed,
            self.mode_box.currentIndexChanged,
            self.opacity.valueChanged,
        ):
            signal.connect(self._refresh_if_visible)

    def refresh(self) -> None:
        self.setEnabled(not self._shown.blind)
        self._draw_classes()
        scene_map, spotlight, opacity = self._shown.scene_map, self._shown.spotlight, self._opacity
        overlay = spotlight or (self.layers.overlay if self.mode_box.currentText() != IMAGE else None)
        scene_map.show_overlay(overlay if self._shown.map and not self._shown.blind else None)
        on_show = self.layers.layer in (CLASSES, RAW) and not spotlight
        self.opacity.setEnabled(on_show and self.mode_box.currentText() == OVERLAY)
        if layer := scene_map.canvas.layer(NAME):
            scene_map.canvas.set_layer(NAME, replace(layer, opacity=opacity * on_show))
        self._list_classes()

    def _draw_classes(self) -> None:
        session, scene_map, raw = self.session, self._shown.scene_map, self.layers.layer == RAW
        shown, cleanup = None if self._shown.blind else self._shown.map, session.project.cleanup
        class_map = shown and (shown.raw if raw else shown.class_map)
        if not self._drawn.differs(class_map, shown and shown.cleanup, cleanup, session.hidden_classes):
            return
        scene_map.show_classes(NAME, class_map)
        if shown and not raw and shown.cleanup != cleanup:
            scene_map.canvas.set_layer(NAME, Layer(self._preview(shown, cleanup)))

    def _preview(self, shown: Unpacked, cleanup: Cleanup) -> Painter:
        """Cleans up just what is visible, while the whole map is being done."""
        colours = class_colours(self.session.shown(cleanup.classes(shown.raw)))
        return lambda rows, cols: colours.take(clean_window(shown.raw, cleanup, (rows, cols), shown.confidence), axis=0)

    def _list_classes(self) -> None:
        session, areas = self.session, self._shown.map and self._shown.map.areas
        if self._listed.differs(areas, session.project.classes):
            figures = dict.fromkeys(session.project.classes, ("", ""))
            for entry, count, share in zip(areas.classes, areas.pixels, areas.shares, strict=True) if areas else ():
                figures[entry] = f"{count:,}", f"{share:.1%}"
            self.legend.show_figures(figures)
        with self.legend.quietly() as items:
            for entry, item in zip(self.legend.classes, items, strict=True):
                if entry == session.current_class:
                    self.legend.setCurrentItem(item)

    @property
    def _opacity(self) -> float:
        return {OVERLAY: self.opacity.value() / 100, LAYER: 1, IMAGE: 0}[self.mode_box.currentText()]

    def _next_mode(self) -> None:
        self.mode_box.setCurrentIndex((self.mode_box.currentIndex() + 1) % len(MODES))

    def _choose_class(self, item: QTreeWidgetItem | None) -> None:
        if item and (entry := self.legend.class_of(item)) in self.session.project.classes:
            self.session.choose_class(entry.id)
