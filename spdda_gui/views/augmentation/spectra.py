"""Source, augmented and target spectra of a pixel or a class."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from itertools import cycle

import numpy as np
from PySide6.QtWidgets import QCheckBox

from spdda_engine.errors import SpddaError
from spdda_engine.explaining import explain
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.regions import rasterise
from spdda_engine.mapping.inspection import Inspection, Spot, class_spots, less, pixel_spots
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import Spectrum
from spdda_gui.state.watch import Watch
from spdda_gui.views.augmentation.comparison import Comparison
from spdda_gui.views.augmentation.mask import masked_bands
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, combo_box, form, swatch
from spdda_gui.widgets.map.furniture import Marker
from spdda_gui.widgets.map.tool import Pointer
from spdda_gui.widgets.notes import Notes
from spdda_gui.widgets.plot import INKS, Curve
from spdda_gui.widgets.spectrum_plot import SpectrumPlot, spectrum_curve
from spdda_gui.workers.lane import Lane

Pixel = tuple[int, int]
TIP = "Or click a pixel on the map.\nA target is shown by its own labels of the class, else by its most alike pixels."
Y_LABELS = "At unit length", "Difference"


class SpectraChoice(Follower):
    """Chooses whose spectra `plot`, which the view places, shows."""

    def __init__(self, maps: Comparison) -> None:
        super().__init__(maps.session)
        self.plot, self.box, self.notes = SpectrumPlot("Augmented spectra", Y_LABELS[0]), combo_box(), Notes()
        self._maps, self._inputs, self._listed, self._lane = maps, Watch(), Watch(), Lane(self)
        self._inspection: Inspection | None = None
        self._pixel: Pixel | None = None
        self.difference = QCheckBox("As differences from the source")
        self.difference.toggled.connect(self.refresh)
        self.box.setToolTip(TIP)
        self.box.activated.connect(self._choose_class)
        maps.canvas.clicked.connect(self._choose_pixel)
        maps.cleared.connect(self._forget_pixel)
        self.setLayout(column(form(("Class or pixel", self.box)), self.difference, self.notes))

    def show_inspection(self, inspection: Inspection | None) -> None:
        self._inspection = inspection
        self.refresh()

    def refresh(self) -> None:
        session, entry = self.session, self.session.current_scene
        labelled = entry.class_ids("training") | entry.class_ids("reference") if entry else set()
        classes = [one for one in session.project.classes if one.id in labelled]
        chosen = self._pixel or (
            session.current_class if session.current_class in classes else next(iter(classes), None)
        )
        if self._listed.differs(classes):
            self.box.clear()
            for one in classes:
                self.box.addItem(swatch(one.colour), one.title, one.id)
        self.box.setPlaceholderText("Row {}, column {}".format(*self._pixel) if self._pixel else "No labels here")
        self.box.setCurrentIndex(classes.index(chosen) if isinstance(chosen, LabelClass) else -1)
        for canvas in (self._maps.canvas, self._maps.other):
            canvas.set_markers([Marker(*self._pixel, "#ffffff")] if self._pixel else [])
        targets = {one: scene for one in session.project.targets if one is not entry and (scene := session.scene(one))}
        if not self._inputs.differs(self._inspection, entry, chosen, targets, self.difference.isChecked()):
            return
        if self._inspection and entry and chosen:
            work = partial(_curves, self._inspection, entry, chosen, targets, self.difference.isChecked())
            self._lane.request(work, self._show, self._fail)
        else:
            self._lane.cancel()
            self.plot.show_curves([])

    def _choose_class(self) -> None:
        self._pixel = None
        self.session.choose_class(self.box.currentData())

    def _choose_pixel(self, at: Pointer) -> None:
        self._pixel = at.pixel
        self.refresh()

    def _forget_pixel(self) -> None:
        self._pixel = None

    def _show(self, curves: list[Curve]) -> None:
        if self._inspection:
            self.plot.set_labels("", Y_LABELS[self.difference.isChecked()])
            self.plot.show_spectra(self._inspection.bands, curves)
            self.notes.show_notes([] if curves else ["The scene has no data there."])

    def _fail(self, error: BaseException) -> None:
        self.plot.show_curves([])
        self.notes.show_notes([explain(error)])


def _curves(
    inspection: Inspection,
    entry: SceneEntry,
    chosen: LabelClass | Pixel,
    targets: Mapping[SceneEntry, Scene],
    as_difference: bool,
) -> list[Curve]:
    def labelled(entry: SceneEntry) -> list[Spot]:
        if isinstance(chosen, LabelClass):
            return class_spots(rasterise(entry.regions, entry.shape, ("training", "reference")), chosen.id)
        return []

    spectra = inspection.spectra(labelled(entry) if isinstance(chosen, LabelClass) else pixel_spots(*chosen))
    if spectra is None:
        return []

    def curve(name: str, spectrum: Spectrum, ink: str, dashed: bool = False) -> Curve:
        return spectrum_curve(name, less(spectrum, spectra.source) if as_difference else spectrum, ink, dashed=dashed)

    curves = [
        curve("Source", spectra.source, INKS[0]),
        curve("Augmented, this draw", spectra.drawn, INKS[4]),
        curve(f"Augmented, {len(inspection.draws)} draws", spectra.reach, INKS[1], dashed=True),
    ]
    for (target, scene), ink in zip(targets.items(), cycle(INKS[2:4])):
        with suppress(SpddaError):  # the Train and Classify views say why a target does not fit
            if spectrum := inspection.target_spectrum(scene, labelled(target), spectra.source):
                curves.append(curve(f"Target: {target.name}", spectrum, ink))
    edges = np.concatenate([edge for one in curves for edge in one.spread or ()])
    return [*curves, masked_bands(inspection, np.nanmin(edges), np.nanmax(edges))]
