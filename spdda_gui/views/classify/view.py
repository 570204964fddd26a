"""The Classify view."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QTabWidget

from spdda_engine.project.readiness import why_not_classify
from spdda_gui.state.session import Session
from spdda_gui.views.classify.accuracy import Accuracy
from spdda_gui.views.classify.confusion import Confusion
from spdda_gui.views.classify.corrections import Corrections
from spdda_gui.views.classify.display import MapDisplay
from spdda_gui.views.classify.exporting import Exporter
from spdda_gui.views.classify.mapper import Mapper
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.views.view import View
from spdda_gui.widgets.layout import side_panel
from spdda_gui.widgets.map.scene_map import SceneMap

TABS_HEIGHT = 240


class ClassifyView(View):
    """Each part takes `shown`, and goes into the side panel or onto a tab under the map."""

    title, icon = "Classify", "map-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.map = SceneMap(session)
        self.shown = shown = ShownMap(self.map)
        self.mapper, self.display, self.corrections = Mapper(shown), MapDisplay(shown), Corrections(shown)
        self.accuracy = Accuracy(shown)
        self.confusion = Confusion(self.accuracy)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.accuracy, "Scores")
        self.tabs.addTab(self.confusion, "Confusion")
        self.display.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        side = side_panel(self.mapper, self.display, self.corrections, Exporter(shown))
        self.arrange(self.map, side, self.tabs, TABS_HEIGHT)
        shown.changed.connect(self.accuracy.refresh)
        self._last_scene_id: str | None = None

    def why_not_ready(self) -> str | None:
        return why_not_classify(self.session.project)

    def showEvent(self, event: QShowEvent) -> None:
        """Coming from the training scene, the user expects a scene that is to be mapped."""
        project = self.session.project
        if project.targets and self.session.current_scene in project.sources and not event.spontaneous():
            self.session.choose_scene((project.scene(self._last_scene_id) or project.targets[0]).id)
        super().showEvent(event)

    def refresh(self) -> None:
        if entry := self.session.current_scene:
            self._last_scene_id = entry.id
        self.shown.refresh()
        self.accuracy.refresh()
