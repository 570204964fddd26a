"""The map on the canvas, and its legend."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QTreeWidgetItem

from spdda_gui.actions import Action
from spdda_gui.state.watch import Watch
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, combo_box, form, row
from spdda_gui.widgets.legend import Legend

NAME = "Map"
OVERLAY, CLASSES, IMAGE = MODES = "Overlay", "Classes", "Image"
OPACITY = 65


class MapDisplay(Follower):
    """The legend's chosen row is the class that corrections are painted in."""

    def __init__(self, shown: ShownMap) -> None:
        super().__init__(shown.session)
        self._shown, self._drawn = shown, Watch()
        self.legend, self.mode_box = Legend(self.session, "Pixels", "Share"), combo_box(6)
        self.legend.currentItemChanged.connect(self._choose_class)
        self.mode_box.addItems(MODES)
        self.mode_box.setToolTip("The classes over the image, the classes alone, or the image alone (O)")
        self.mode_box.currentIndexChanged.connect(self._fade)
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setMaximum(100)
        self.opacity.setValue(OPACITY)
        self.opacity.setToolTip("How much the overlay covers the image")
        self.opacity.valueChanged.connect(self._fade)
        Action(self, "Switch between overlay, classes and image", self._next_mode, key="O")
        self.setLayout(column(self.legend, form(("Show", row(self.mode_box, self.opacity)))))
        shown.changed.connect(self._refresh_if_visible)

    def refresh(self) -> None:
        session, shown = self.session, self._shown.map
        if self._drawn.differs(shown and shown.class_map, session.project.classes, session.hidden_classes):
            self._shown.scene_map.show_classes(NAME, shown.class_map if shown else None, opacity=self._opacity)
            counts = shown.counts if shown else {}
            total = max(sum(counts.values()), 1)
            figures = {entry.id: (f"{count:,}", f"{count / total:.1%}") for entry, count in counts.items()}
            classes = [*session.project.classes, *(one for one in counts if not session.project.label_class(one.id))]
            self.legend.show_figures({entry: figures.get(entry.id, ("", "")) for entry in classes})
        with self.legend.quietly() as items:
            for entry, item in zip(self.legend.classes, items, strict=True):
                if entry == session.current_class:
                    self.legend.setCurrentItem(item)

    @property
    def _opacity(self) -> float:
        return {OVERLAY: self.opacity.value() / 100, CLASSES: 1, IMAGE: 0}[self.mode_box.currentText()]

    def _fade(self) -> None:
        canvas = self._shown.scene_map.canvas
        self.opacity.setEnabled(self.mode_box.currentText() == OVERLAY)
        if layer := canvas.layer(NAME):
            canvas.set_layer(NAME, replace(layer, opacity=self._opacity))

    def _next_mode(self) -> None:
        self.mode_box.setCurrentIndex((self.mode_box.currentIndex() + 1) % len(MODES))

    def _choose_class(self, item: QTreeWidgetItem | None) -> None:
        if item and self.session.project.label_class(class_id := self.legend.class_of(item).id):
            self.session.choose_class(class_id)
