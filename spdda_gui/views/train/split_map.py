"""Which labels validate, on the map."""

from functools import partial

from PySide6.QtGui import QShowEvent

from spdda_engine.explaining import explain
from spdda_engine.project.overlays import Overlay, classes_overlay, validation_split
from spdda_engine.project.project import Project
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.scene.scene import Scene
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.widgets.layout import label
from spdda_gui.widgets.map.scene_map import SceneMap
from spdda_gui.workers.lane import Lane

SCOPE = "The validation score speaks for the source scene only."


class SplitMap(SceneMap):
    """The split of the next training, which is also that of each run with these labels and this seed."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._inputs, self._lane = Watch(), Lane(self)
        self.scope = label(SCOPE, "hint", wrap=False)
        self.scope.setIndent(10)
        self.toolbar.insertWidget(self.toolbar_end, self.scope)
        self.cleared.connect(self._start_afresh)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.session.choose_a_source()
        super().showEvent(event)

    def refresh(self) -> None:
        super().refresh()
        project, entry = self.session.project, self.session.current_scene
        scene = self.session.scene(entry)
        if not (entry and self._inputs.differs(scene, entry.regions, project.settings.seed)):
            return
        self._lane.cancel()
        self.show_overlay(None)
        self.set_caption("" if entry in project.sources else "This scene has no training labels.")
        if scene and entry in project.sources:
            self._lane.request(partial(_split, project, entry, scene), self.show_overlay, self._fail)

    def _start_afresh(self) -> None:
        self._inputs = Watch()

    def _fail(self, error: BaseException) -> None:
        self.set_caption(explain(error))


def _split(project: Project, entry: SceneEntry, scene: Scene) -> Overlay:
    return classes_overlay("Labelled pixels", validation_split(project, entry, scene))
