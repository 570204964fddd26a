"""Choosing among the project's models."""

from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, combo_box


class RunBox(Follower):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.box, self._listed = combo_box(), Watch()
        self.box.setToolTip("The run whose model is used")
        self.box.setPlaceholderText("In training")
        self.box.activated.connect(self._choose)
        self.setLayout(column(self.box))

    def refresh(self) -> None:
        project, current = self.session.project, self.session.current_run
        titles = {run.id: run.name + " (out of date)" * project.is_out_of_date(run) for run in project.runs}
        if self._listed.differs(titles):
            self.box.clear()
            for run_id, title in titles.items():
                self.box.addItem(title, run_id)
        self.box.setCurrentIndex(self.box.findData(current.id) if current and self.isEnabled() else -1)

    def _choose(self) -> None:
        self.session.choose_run(self.box.currentData())
