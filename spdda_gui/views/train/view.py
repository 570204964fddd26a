"""The Train view."""

from PySide6.QtWidgets import QTabWidget

from spdda_engine.project.readiness import why_not_label, why_not_train
from spdda_gui.actions import Action, ActionButton
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.views.train.curves import CurveBoard, Trace
from spdda_gui.views.train.planning import Planning
from spdda_gui.views.train.runs import RunList
from spdda_gui.views.train.settings_form import SettingsForm
from spdda_gui.views.train.split_map import SplitMap
from spdda_gui.views.train.studies import Studies
from spdda_gui.views.train.trainer import Trainer
from spdda_gui.views.view import View
from spdda_gui.widgets.layout import side_panel, tool_window


class TrainView(View):
    title, icon = "Train", "chart-bell-curve-cumulative"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.settings = SettingsForm(session)
        self.trainer, self.runs = Trainer(session, self.settings.why_unsettled), RunList(session)
        self.board, self.planning, self._drawn = CurveBoard(), Planning(session), Watch()
        self.tabs, self.below = QTabWidget(), QTabWidget()
        self.tabs.addTab(self.runs, "Runs")
        self.tabs.addTab(self.settings, "Advanced")
        self.below.addTab(self.planning.chart, "Bands for the next training")
        self.split, self.above = SplitMap(session), QTabWidget()
        self.above.addTab(self.board, "Curves")
        self.above.addTab(self.split, "Validation split")
        self.studies = Studies(session)
        dialog = tool_window(self, "Studies", self.studies, 1180, 640)
        tip = "Compare with other classifiers, and repeat the paper’s experiments, on this project’s scenes."
        study = Action(self, "Studies…", dialog, icon="flask-outline", menu="Model", tip=tip, blocked_by=self._why_bare)
        side = side_panel(self.trainer, self.planning, self.tabs, ActionButton(study))
        self.arrange(self.above, side, self.below)
        self.trainer.advanced.connect(self._refresh_if_visible)
        self.runs.changed.connect(self._refresh_if_visible)

    def why_not_ready(self) -> str | None:
        project = self.session.project
        if self.trainer.running:
            return None
        return why_not_label(project) if project.runs else why_not_train(project)

    def _why_bare(self) -> str | None:
        return why_not_train(self.session.project)

    def refresh(self) -> None:
        self.runs.load()
        live = self.trainer.latest
        traces = [Trace("In training", live.curves, live.steps)] if live else []
        traces += self.runs.traces(with_chosen=not self.trainer.running)
        if self._drawn.differs(traces):
            self.board.show_traces(traces)
