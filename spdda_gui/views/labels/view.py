"""The Labels view."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QSlider

from spdda_engine.labels.regions import Role
from spdda_engine.project.readiness import why_not_label
from spdda_gui.actions import Action, ActionButton
from spdda_gui.importing.labels import LabelImporter
from spdda_gui.painting.bar import PaintingBar
from spdda_gui.painting.class_table import ClassTable
from spdda_gui.state.session import Session
from spdda_gui.views.labels.exporting import LabelExporter
from spdda_gui.views.labels.live_preview import LivePreview
from spdda_gui.views.labels.region_panel import RegionPanel
from spdda_gui.views.labels.separability import Separability
from spdda_gui.views.view import View
from spdda_gui.widgets.layout import column, form, holder, row, side_panel
from spdda_gui.widgets.map.furniture import Key
from spdda_gui.widgets.map.scene_map import SceneMap
from spdda_gui.widgets.spectra_panel import SpectraPanel

ROLES: tuple[Role, ...] = ("training", "reference", "left out")


class LabelsView(View):
    title, icon = "Labels", "draw"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.map = SceneMap(session)
        self.map.legend = self._keys
        self.tools = PaintingBar(self.map, ROLES)
        self.classes = ClassTable(session, self.tools.overlay, "training", "reference")
        self.regions = RegionPanel(self.tools)
        self.preview, self.separability = LivePreview(self.map), Separability(session)
        self.spectra = SpectraPanel(self.map, class_means=True)
        self.tabs = self.spectra.in_tabs()
        self.tabs.addTab(self.separability.table, "Separability")

        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setMaximum(100)
        self.opacity.setValue(100)
        self.opacity.setToolTip("How much the regions and the preview cover the scene. O switches them off and on.")
        self.opacity.valueChanged.connect(self._fade)
        Action(self, "Show or hide the overlays", self._switch_overlays, key="O")

        importer, exporter = LabelImporter(session, self), LabelExporter(session, self)
        closed = session.why_current_not_open
        bring = Action(
            self, "Import labels…", importer.ask, key="Ctrl+I", icon="import", menu="Labels", blocked_by=closed
        )
        send = Action(self, "Export labels…", exporter.ask, icon="export", menu="Labels", blocked_by=exporter.why_not)
        overlays = holder(column(ActionButton(self.preview.switch), form(("Overlays", self.opacity))))
        side = side_panel(
            self.classes, self.separability, self.regions, overlays, row(*map(ActionButton, (bring, send)))
        )
        self.classes.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self.arrange(self.map, side, self.tabs)

    def why_not_ready(self) -> str | None:
        return why_not_label(self.session.project)

    def refresh(self) -> None:
        self.preview.refresh()

    def _keys(self) -> list[Key]:
        return [Key(entry.colour, entry.title) for entry in self.session.shown(self.session.project.classes)]

    def _fade(self, percent: int) -> None:
        self.tools.overlay.set_opacity(percent / 100)
        self.preview.set_opacity(percent / 100)

    def _switch_overlays(self) -> None:
        self.opacity.setValue(0 if self.opacity.value() else 100)
