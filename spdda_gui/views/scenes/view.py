"""The Scenes view."""

from PySide6.QtWidgets import QTabWidget

from spdda_gui.state.session import Session
from spdda_gui.views.scenes.band_table import BandTable
from spdda_gui.views.scenes.details import Details
from spdda_gui.views.scenes.display import Display
from spdda_gui.views.scenes.scene_list import SceneList
from spdda_gui.views.view import View
from spdda_gui.widgets.layout import side_panel
from spdda_gui.widgets.map.scene_map import SceneMap
from spdda_gui.widgets.spectra_panel import SpectraPanel


class ScenesView(View):
    title, icon = "Scenes", "layers-triple-outline"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.map = SceneMap(session)
        self.spectra, self.scenes = SpectraPanel(self.map), SceneList(session)
        self.display, self.bands, self.details = Display(session), BandTable(session), Details(session)
        self.tabs = QTabWidget()
        for title, page in (("Display", self.display), ("Bands", self.bands), ("Details", self.details)):
            self.tabs.addTab(page, title)
        self.arrange(self.map, side_panel(self.scenes, self.tabs), self.spectra.in_tabs())
