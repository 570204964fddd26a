"""The choice of what lies over the scene."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal

from spdda_engine.explaining import explain
from spdda_engine.labels.classes import LabelClass
from spdda_engine.project import overlays
from spdda_engine.project.overlays import Overlay
from spdda_engine.project.work import probabilities_of
from spdda_engine.scene.scene import Scene
from spdda_gui.actions import Action
from spdda_gui.state.watch import Watch
from spdda_gui.views.classify.accuracy import Accuracy
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, combo_box
from spdda_gui.widgets.notes import Notes
from spdda_gui.workers.lane import Lane

CLASSES, RAW, CONFIDENCE, UNKNOWN, PROBABILITY, ERRORS = LAYERS = (
    "Classes",
    "Classes before clean-up",
    "Confidence",
    "Unknown ground",
    "Probability of the chosen class",
    "Errors",
)
Probabilities = tuple[Sequence[LabelClass], Scene]


class LayerChooser(Follower):
    """`overlay` is None for the two layers of classes, and while another is being made."""

    changed = Signal()

    def __init__(self, shown: ShownMap, accuracy: Accuracy) -> None:
        super().__init__(shown.session)
        self.overlay: Overlay | None = None
        self._shown, self._accuracy = shown, accuracy
        self._probabilities: Probabilities | None = None
        self._inputs, self._model = Watch(), Watch()
        self._lane, self._loading, self._reading = Lane(self), Lane(self), Lane(self)
        self.box, self.note = combo_box(), Notes("hint")
        self.box.addItems(LAYERS)
        self.box.setToolTip("What lies over the scene (L)")
        self.box.currentIndexChanged.connect(self._refresh_if_visible)
        Action(self, "Next layer", self._next, key="L")
        self.setLayout(column(self.box, self.note))
        shown.changed.connect(self._refresh_if_visible)
        accuracy.scored.connect(self._refresh_if_visible)
        shown.scene_map.canvas.hovered.connect(self._read)

    @property
    def layer(self) -> str:
        return self.box.currentText()

    def refresh(self) -> None:
        session, shown, layer = self.session, self._shown.map, self.layer
        run, scene = session.current_run, session.scene(session.current_scene)
        if self._model.differs(layer == PROBABILITY and shown is not None, run, scene, session.project.classes):
            self._loading.cancel()
            self._probabilities = None
            if layer == PROBABILITY and shown and run and scene:
                self._loading.request(partial(probabilities_of, session.project, run, scene), self._take, self._fail)
        assessment = self._accuracy.assessment if layer == ERRORS else None
        chosen = session.current_class if layer == PROBABILITY else None
        if not self._inputs.differs(layer, shown and shown.stored, assessment, self._probabilities, chosen):
            return
        make: Callable[[], Overlay | None] | None = None
        if shown and layer in (CONFIDENCE, UNKNOWN):
            make = partial(
                overlays.confidence_overlay if layer == CONFIDENCE else overlays.unknown_overlay, shown.stored
            )
        elif shown and assessment:
            make = partial(overlays.errors_overlay, assessment)
        elif self._probabilities and chosen:
            make = partial(overlays.probability_overlay, *self._probabilities, chosen.id)
        self._lane.cancel()
        if make:
            self._lane.request(make, self._show, self._fail)
        else:
            self._show(None)

    def _take(self, probabilities: Probabilities) -> None:
        self._probabilities = probabilities
        self._refresh_if_visible()

    def _show(self, overlay: Overlay | None) -> None:
        self.overlay, stored, note = overlay, self._shown.stored, None
        if self.layer == ERRORS:
            note = self._shown.why_no_reference()
        elif self._probabilities and not overlay:
            note = "The model does not know this class."
        elif self._probabilities and stored and stored.uncorrected:
            note = "Without the corrections."
        self.note.show_notes([note])
        self.changed.emit()

    def _fail(self, error: BaseException) -> None:
        self._show(None)
        self.note.show_notes([explain(error)])

    def _read(self, pixel: tuple[int, int] | None) -> None:
        shown, scene_map = self._shown.map, self._shown.scene_map
        if not (pixel and shown and shown.confidence[pixel]) or self._shown.blind:
            return
        if self._probabilities:
            read = partial(overlays.likeliest_classes, *self._probabilities, *pixel)
            self._reading.request(read, partial(scene_map.add_reading, pixel), self._fail)
        else:
            scene_map.add_reading(pixel, f"Confidence {shown.confidence[pixel]}%")

    def _next(self) -> None:
        self.box.setCurrentIndex((self.box.currentIndex() + 1) % len(LAYERS))
