"""The Classify view."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy, QTabWidget

from spdda_engine.project.readiness import why_not_classify
from spdda_gui.state.session import Session
from spdda_gui.views.classify.accuracy import Accuracy
from spdda_gui.views.classify.areas import MappedAreas
from spdda_gui.views.classify.cleaning import Cleaning
from spdda_gui.views.classify.comparison import Comparison
from spdda_gui.views.classify.confusion import Confusion
from spdda_gui.views.classify.corrections import Corrections
from spdda_gui.views.classify.display import MapDisplay
from spdda_gui.views.classify.exporting import Exporter
from spdda_gui.views.classify.mapper import Mapper
from spdda_gui.views.classify.sampling import Sampling
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.views.view import View
from spdda_gui.widgets.layout import side_panel
from spdda_gui.widgets.map.scene_map import SceneMap

TABS_HEIGHT = 250


class ClassifyView(View):
    """Each part takes `shown`, and goes into the side panel or onto a tab under the map."""

    title, icon = "Classify", "map-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.map = SceneMap(session)
        self.shown = shown = ShownMap(self.map)
        self.mapper, self.accuracy, self.corrections = Mapper(shown), Accuracy(shown), Corrections(shown)
        self.display, self.confusion = MapDisplay(shown, self.accuracy), Confusion(shown, self.accuracy)
        self.comparison, self.cleaning = Comparison(shown), Cleaning(session)
        self.areas, self.sampling = MappedAreas(shown), Sampling(shown)
        self.exporter = Exporter(shown, self.comparison)
        self.tabs = QTabWidget()
        for title, tab in {
            "Scores": self.accuracy,
            "By class": self.accuracy.classes,
            "Confusion": self.confusion,
            "Compare": self.comparison,
            "Clean-up": self.cleaning,
            "Areas": self.areas,
            "Sample": self.sampling,
        }.items():
            self.tabs.addTab(tab, title)
        self.tabs.currentChanged.connect(self._focus_map)
        self.display.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        side = side_panel(self.mapper, self.display, self.corrections, self.exporter)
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

    def _focus_map(self) -> None:
        """Or a tab's first field would take the keys that are meant for the map."""
        if not self.tabs.tabBar().hasFocus():
            self.map.canvas.setFocus()

    def refresh(self) -> None:
        if entry := self.session.current_scene:
            self._last_scene_id = entry.id
        self.shown.refresh()
        self.accuracy.refresh()
