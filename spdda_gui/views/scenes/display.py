"""Which bands make the picture, and how they are stretched."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox

from spdda_engine.project import edits
from spdda_engine.scene.picture import Picture, default_bands, presets
from spdda_engine.scene.scene import Scene
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, combo_box, form, row
from spdda_gui.widgets.plot import Curve, Plot
from spdda_gui.workers.lane import Lane

ANY_THREE, ONE_BAND = "Any three bands", "One band"
CHANNELS = {"Red": "#e5534b", "Green": "#2da44e", "Blue": "#3b8eea"}


class Display(Follower):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed, self._counted, self._lane = Watch(), Watch(), Lane(self)
        self._presets: dict[str, tuple[int, ...]] = {}
        self.preset = combo_box()
        self.preset.activated.connect(self._choose_preset)
        self.channels = [combo_box() for _ in CHANNELS]
        for box in self.channels:
            box.setStyleSheet("combobox-popup: 0")  # a list that scrolls, not one as tall as the screen
            box.setMaxVisibleItems(20)
            box.activated.connect(self._choose_bands)
        self.cut = [QDoubleSpinBox(decimals=1, singleStep=0.5, suffix=" %") for _ in "lh"]
        for spin, (least, most), shade in zip(self.cut, ((0, 49.5), (50.5, 100)), ("black", "white"), strict=True):
            spin.setKeyboardTracking(False)
            spin.setRange(least, most)
            spin.setToolTip(f"The percentile of each band that is shown as {shade}")
            spin.valueChanged.connect(self._stretch)
        self.histogram = Plot("Histogram", "Value")
        self.histogram.item.hideAxis("left")
        self.histogram.setMinimumHeight(130)
        self._form = form(
            ("Show", self.preset), *zip(CHANNELS, self.channels, strict=True), ("Stretch", row(*self.cut))
        )
        self.setLayout(column(self._form, self.histogram))
        self.setContentsMargins(0, 10, 0, 0)

    def refresh(self) -> None:
        entry = self.session.current_scene
        scene = self.session.scene(entry)
        self.setEnabled(scene is not None)
        if entry is None or scene is None:
            return
        if self._listed.differs(scene):
            self._list(scene)
        look = self.session.project.look(entry.id)
        bands = look.bands or default_bands(scene)
        named = (name for name, preset in self._presets.items() if preset == bands)
        self.preset.setCurrentText(ONE_BAND if len(bands) == 1 else next(named, ANY_THREE))
        for position, box in enumerate(self.channels):
            self._form.setRowVisible(box, position < len(bands))
            box.setCurrentIndex(bands[position % len(bands)])
        self._form.labelForField(self.channels[0]).setProperty("text", "Band" if len(bands) == 1 else "Red")
        for spin, percent in zip(self.cut, look.cut, strict=True):
            with QSignalBlocker(spin):
                spin.setValue(percent)
        if self._counted.differs(scene, look):
            self._lane.request(
                partial(_histograms, Picture(scene, look)), self.histogram.show_curves, lambda error: None
            )

    def _list(self, scene: Scene) -> None:
        self._presets, wavelengths = presets(scene), scene.bands.wavelengths
        self.preset.clear()
        self.preset.addItems([*self._presets, ANY_THREE, ONE_BAND])
        numbers = range(1, len(scene.bands) + 1)
        titles = [f"{n}" if wavelengths is None else f"{n}:  {wavelengths[n - 1]:.0f} nm" for n in numbers]
        for box in self.channels:
            box.clear()
            box.addItems(titles)

    def _choose_preset(self) -> None:
        name, chosen = self.preset.currentText(), tuple(box.currentIndex() for box in self.channels)
        self._change(bands=chosen[:1] if name == ONE_BAND else self._presets.get(name, chosen))
        self.preset.setCurrentText(name)

    def _choose_bands(self) -> None:
        self._change(bands=tuple(box.currentIndex() for box in self.channels if box.isVisible()))

    def _stretch(self) -> None:
        self._change(cut=(self.cut[0].value(), self.cut[1].value()))

    def _change(self, **changes: Any) -> None:
        if entry := self.session.current_scene:
            project = self.session.project
            self.session.update(edits.set_look(project, entry.id, replace(project.look(entry.id), **changes)))


def _histograms(picture: Picture) -> list[Curve]:
    """Each band's histogram, filled between its limits."""
    values, counts, stretched = picture.histograms()
    colours = list(CHANNELS.values()) if len(counts) > 1 else [None]
    return [
        Curve("", values, y, colour, (0 * y, filled))
        for y, filled, colour in zip(counts, stretched, colours, strict=True)
    ]
