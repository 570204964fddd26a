"""A prediction that follows each stroke."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from spdda_engine.explaining import explain
from spdda_engine.labels.classes import LabelClass
from spdda_engine.mapping.preview import Preview
from spdda_engine.scene.picture import Painter
from spdda_gui.actions import Action
from spdda_gui.state.watch import Watch
from spdda_gui.views.labels.training_samples import Sources
from spdda_gui.widgets.map.layers import Layer
from spdda_gui.widgets.map.scene_map import SceneMap
from spdda_gui.workers.lane import Lane

NAME, OPACITY = "Preview", 0.6
CAPTION = "Preview: a quick guess from single spectra, not a trained model"
WAITING = "Preview: label two classes for training, on this scene or one with like bands."


class LivePreview(QObject):
    def __init__(self, scene_map: SceneMap) -> None:
        super().__init__(scene_map)
        self.on, self._opacity = False, OPACITY
        self._map, self._session = scene_map, scene_map.session
        self._preview: Preview | None = None
        self._scenes, self._inputs, self._lane = Watch(), Watch(), Lane(self)
        tip = "Predict the visible area after each stroke."
        self.switch = Action(
            scene_map, "Live preview", self._toggle, key="L", icon="flash", tip=tip, checked=self._is_on
        )
        scene_map.cleared.connect(self._start_afresh)

    def refresh(self) -> None:
        session = self._session
        if not (self.on and (scene := session.scene(session.current_scene))):
            return
        sources, shown = Sources.of(session), session.shown(session.project.classes)
        if self._scenes.differs(scenes := list(dict.fromkeys([scene, *sources.scenes]))):
            self._preview = Preview(scenes)
        if self._preview and self._inputs.differs(self._preview, sources, shown):
            self._lane.request(partial(_fit, self._preview, sources, shown), self._show, self._fail)

    def set_opacity(self, opacity: float) -> None:
        self._opacity = OPACITY * opacity
        if layer := self._map.canvas.layer(NAME):
            self._map.canvas.set_layer(NAME, replace(layer, opacity=self._opacity))

    def _is_on(self) -> bool:
        return self.on

    def _toggle(self) -> None:
        self.on = not self.on
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._lane.cancel()
        self._scenes, self._preview = Watch(), None
        self._map.canvas.set_layer(NAME, None)
        self._map.set_caption("")
        self.refresh()

    def _show(self, paint: Painter | None) -> None:
        self._map.canvas.set_layer(NAME, Layer(paint, opacity=self._opacity) if paint else None)
        self._map.set_caption(CAPTION if paint else WAITING)

    def _fail(self, error: BaseException) -> None:
        self._show(None)
        self._map.set_caption(explain(error))


def _fit(preview: Preview, sources: Sources, shown: Sequence[LabelClass]) -> Painter | None:
    samples = sources.samples(preview.features)
    return preview.painter(samples, shown) if len(samples) >= 2 else None
