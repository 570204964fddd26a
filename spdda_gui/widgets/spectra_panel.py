"""The spectra of a map's pixels and classes."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QTabWidget

from spdda_engine.explaining import explain
from spdda_engine.labels.classes import LabelClass, default_colour
from spdda_engine.labels.regions import rasterise
from spdda_engine.labels.samples import class_spectra
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import Spectrum, mean_spectrum, pixel_spectrum, scene_spectrum
from spdda_gui.actions import Action, refresh_actions
from spdda_gui.state.watch import Watch
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, holder, row, tool_button
from spdda_gui.widgets.map.furniture import Marker
from spdda_gui.widgets.map.scene_map import SceneMap
from spdda_gui.widgets.map.tool import Pointer
from spdda_gui.widgets.plot import Curve
from spdda_gui.widgets.spectrum_plot import SpectrumPlot, spectrum_curve
from spdda_gui.workers.lane import Lane

MOST_MEANS = 24


class Pin(NamedTuple):
    scene_id: str
    marker: Marker


class _Source(NamedTuple):
    """What is to be drawn of one scene."""

    entry: SceneEntry
    scene: Scene
    pins: Sequence[Marker]
    classes: Sequence[LabelClass]
    whole: bool
    other: bool


class SpectraPanel(Follower):
    """Hover to see a pixel, click to pin it, Shift+click to pin more. What comes from other scenes is dashed."""

    def __init__(self, scene_map: SceneMap, *, class_means: bool = False) -> None:
        super().__init__(scene_map.session)
        self.pins: list[Pin] = []
        self.plot = SpectrumPlot()
        self._canvas = scene_map.canvas
        self._steady: Sequence[Curve] = ()
        self._inputs, self._lane, self._hover_lane = Watch(), Lane(self), Lane(self)
        self.means = self._switch("Class means", "Each class's mean, within one standard deviation", class_means)
        self.others = self._switch("Other scenes", "Lay the other scenes' means over this one's, dashed")
        self.evened = self._switch("Same brightness", "Scale each spectrum to a mean of 1, to compare their shapes")
        clear = Action(self, "Remove the pins", self._unpin, icon="pin-off-outline", blocked_by=self._why_no_pins)
        self.options = holder(row(self.means, self.others, self.evened, tool_button(clear), spacing=14))
        self.options.setContentsMargins(0, 0, 4, 2)
        self.setLayout(column(self.plot))
        self._canvas.hovered.connect(self._hover)
        self._canvas.clicked.connect(self._pin)
        self._canvas.nudged.connect(self._nudge)
        scene_map.cleared.connect(self._show_pins)
        self.session.replaced.connect(self._unpin)

    def in_tabs(self) -> QTabWidget:
        """The panel as the first of some tabs, with its options beside them."""
        tabs = QTabWidget()
        tabs.addTab(self, "Spectra")
        tabs.setCornerWidget(self.options)
        tabs.currentChanged.connect(self.options.setHidden)
        return tabs

    def refresh(self) -> None:
        session, current = self.session, self.session.current_scene
        if not (current and (shown := session.scene(current))):
            return
        sources = []
        for entry in session.project.scenes:
            scene, other = session.scene(entry), entry is not current
            if scene and (scene.bands.wavelengths is None) == (shown.bands.wavelengths is None):
                means = self.means.isChecked() and (self.others.isChecked() or not other)
                classes = session.shown(session.project.classes)[:MOST_MEANS] if means and entry.regions else ()
                whole = not classes and (self.others.isChecked() or not (other or self.pins))
                sources.append(_Source(entry, scene, self._markers(entry), classes, whole, other))
        if self._inputs.differs(sources, self.evened.isChecked()):
            work = partial(_steady_curves, sources, self.evened.isChecked())
            self._lane.request(work, self._show_steady, lambda error: self.session.noticed.emit(explain(error)))

    def _switch(self, title: str, tip: str, on: bool = False) -> QCheckBox:
        box = QCheckBox(title)
        box.setToolTip(tip)
        box.setChecked(on)
        box.toggled.connect(self.refresh)
        return box

    def _show_steady(self, curves: Sequence[Curve]) -> None:
        self._steady = curves
        self._show(None)

    def _show(self, hovered: Curve | None) -> None:
        if scene := self.session.scene(self.session.current_scene):
            self.plot.show_spectra(scene.bands, [*self._steady, *filter(None, [hovered])])

    def _hover(self, pixel: tuple[int, int] | None) -> None:
        scene = self.session.scene(self.session.current_scene)
        if pixel and scene and self.isVisible():
            work = partial(_hovered_curve, scene, pixel, self.evened.isChecked())
            self._hover_lane.request(work, self._show, lambda error: None)  # the map says so if the file is gone
        else:
            self._hover_lane.cancel()
            self._show(None)

    def _pin(self, at: Pointer) -> None:
        if entry := self.session.current_scene:
            kept = self.pins if at.shift else []
            self._set_pins([*kept, Pin(entry.id, Marker(*at.pixel, default_colour(len(kept))))])

    def _nudge(self, down: int, right: int) -> None:
        entry = self.session.current_scene
        if entry and self.pins and self.pins[-1].scene_id == entry.id:
            row, col, colour = self.pins[-1].marker
            if 0 <= row + down < entry.shape[0] and 0 <= col + right < entry.shape[1]:
                self._set_pins([*self.pins[:-1], Pin(entry.id, Marker(row + down, col + right, colour))])

    def _unpin(self) -> None:
        self._set_pins([])

    def _set_pins(self, pins: list[Pin]) -> None:
        self.pins = pins
        self._show_pins()
        refresh_actions(self)
        self._refresh_if_visible()

    def _show_pins(self) -> None:
        self._canvas.set_markers(self._markers(self.session.current_scene))

    def _markers(self, entry: SceneEntry | None) -> list[Marker]:
        return [pin.marker for pin in self.pins if entry and pin.scene_id == entry.id]

    def _why_no_pins(self) -> str | None:
        return None if self.pins else "Click the map to pin a spectrum, and Shift+click to pin more."


def _steady_curves(sources: Sequence[_Source], evened: bool) -> list[Curve]:
    curves = []
    for entry, scene, pins, classes, whole, other in sorted(sources, key=lambda source: source.other):
        spectra: list[tuple[str, Spectrum | None, str | None]] = []
        if whole:
            spectra.append(("" if other else "Scene mean", scene_spectrum(scene), "#8b949e"))
        if classes:
            samples = class_spectra(scene, rasterise(entry.regions, entry.shape, ("training", "reference")))
            spectra += (
                (one.title, mean_spectrum(scene, samples[one.id]), one.colour) for one in classes if one.id in samples
            )
        spectra += ((f"Row {row}, column {col}", pixel_spectrum(scene, row, col), colour) for row, col, colour in pins)
        for name, spectrum, colour in spectra:
            if spectrum:
                spectrum = spectrum._replace(spread=None) if other else spectrum
                name = ": ".join(filter(None, (entry.name, name))) if other else name
                curves.append(spectrum_curve(name, spectrum.evened() if evened else spectrum, colour, dashed=other))
    return curves


def _hovered_curve(scene: Scene, pixel: tuple[int, int], evened: bool) -> Curve | None:
    spectrum = pixel_spectrum(scene, *pixel)
    return spectrum_curve("", spectrum.evened() if evened else spectrum) if spectrum else None
