"""What the next training will be for, and what to know before it starts."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from spdda_engine.explaining import explain
from spdda_engine.project.plan import plan_training
from spdda_engine.project.project import Project
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.scene.scene import Scene
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.views.train.band_chart import BandChart, Uses
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, combo_box, form
from spdda_gui.widgets.notes import Notes
from spdda_gui.workers.lane import Lane

PURPOSES = ("This project’s scenes", "Any sensor")
TIP = """This project’s scenes: use the bands that they all have, which suits them best.
Any sensor: use all of the source’s bands, for scenes that you do not have yet.
The pixels and labels of the other scenes never train."""


class _Outlook(NamedTuple):
    uses: Uses
    has_wavelengths: bool
    notes: tuple[str, ...]


class Planning(Follower):
    """It also fills `chart`, which the view places."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.chart, self.purpose, self.notes = BandChart(), combo_box(), Notes()
        self.purpose.addItems(PURPOSES)
        self.purpose.setToolTip(TIP)
        self.purpose.activated.connect(self._choose)
        self._inputs, self._lane = Watch(), Lane(self)
        self.setLayout(column(form(("Train for", self.purpose)), self.notes))

    def refresh(self) -> None:
        project = self.session.project
        self.purpose.setCurrentIndex(project.any_sensor)
        opened = {entry: self.session.scene(entry) for entry in project.scenes}
        if self._inputs.differs(opened, project.any_sensor):
            self._lane.request(partial(_look_ahead, project, opened), self._show, self._fail)

    def _choose(self, index: int) -> None:
        self.session.update(replace(self.session.project, any_sensor=bool(index)))

    def _show(self, outlook: _Outlook) -> None:
        self.chart.show_uses(outlook.uses, outlook.has_wavelengths)
        self.notes.show_notes(outlook.notes)

    def _fail(self, error: BaseException) -> None:
        self._show(_Outlook({}, True, (explain(error),)))


def _look_ahead(project: Project, opened: Mapping[SceneEntry, Scene | None]) -> _Outlook:
    plan = plan_training(project, opened)
    return _Outlook(plan.band_uses(), plan.bands.has_wavelengths, plan.notes)
