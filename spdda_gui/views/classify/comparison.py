"""Two models' maps of one scene, side by side."""

from functools import partial

from PySide6.QtGui import QHideEvent

from spdda_engine.assessment.review import Review
from spdda_engine.assessment.tables import SCORE_COLUMNS, comparison_table
from spdda_engine.explaining import explain
from spdda_engine.project.overlays import Overlay, classes_overlay
from spdda_engine.project.project import Project, Run, StoredMap
from spdda_engine.project.reviews import review_regions
from spdda_engine.project.work import map_scene
from spdda_engine.scene.grid import Grid
from spdda_gui.actions import Action, ActionButton
from spdda_gui.state.watch import Watch
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, combo_box, form, row
from spdda_gui.widgets.results import Results
from spdda_gui.widgets.table import Table
from spdda_gui.workers.lane import Lane


class Comparison(Follower):
    """While it is visible, the map shows which of the two is right."""

    def __init__(self, shown: ShownMap) -> None:
        super().__init__(shown.session)
        self._shown, self._lane = shown, Lane(self)
        self._listed, self._inputs = Watch(), Watch()
        self.box, self.scores, self.classes = combo_box(), Table("Score", "First", "Second"), Results(self.session, 0)
        self.box.setPlaceholderText("Choose a run")
        self.box.activated.connect(self._refresh_if_visible)
        self.scores.setSelectionMode(Table.SelectionMode.NoSelection)
        self.scores.setMinimumWidth(290)
        self._make = Action(self, "Classify with it", self._classify, blocked_by=self._why_not_classify)
        left = column(form(("Second", row(self.box, ActionButton(self._make)))), self.scores, spacing=4)
        layout = row(left, self.classes, margin=6, spacing=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        shown.changed.connect(self._refresh_if_visible)

    @property
    def other(self) -> StoredMap | None:
        """The second run's map of the current scene."""
        entry, run = self.session.current_scene, self._run
        return self.session.project.map(entry.id, run.id) if entry and run else None

    def refresh(self) -> None:
        project, entry, shown = self.session.project, self.session.current_scene, self._shown.current
        others = {run.id: run.name for run in project.runs if run is not self.session.current_run}
        if self._listed.differs(others):
            chosen = self.box.currentData()
            self.box.clear()
            for run_id, name in others.items():
                self.box.addItem(name, run_id)
            self.box.setCurrentIndex(self.box.findData(chosen) if chosen in others else len(others) - 1)
        self._make.refresh()
        if not self._inputs.differs(shown and shown.class_map, self.other, entry and entry.regions, others):
            return
        self._lane.cancel()
        if shown and self.other and not self._shown.why_no_reference():
            work = partial(_compare, project, shown.stored, self.other, shown.class_map.grid)
            self._lane.request(work, self._show, self._fail)
        else:
            wanted = "The second run has not classified this scene yet." if others else "Train a second model first."
            self._clear(self._shown.why_no_reference() or wanted)

    def hideEvent(self, event: QHideEvent) -> None:
        self._lane.cancel()
        self._inputs = Watch()
        self._shown.set_spotlight(self, None)

    @property
    def _run(self) -> Run | None:
        run = self.session.project.run(self.box.currentData())
        return None if run is self.session.current_run else run

    def _show(self, outcome: tuple[Review, Overlay]) -> None:
        found, overlay = outcome
        assert found.comparison is not None
        sides = found.comparison.first, found.comparison.second
        figures = zip(SCORE_COLUMNS, *(side.scores.model_dump().values() for side in sides), strict=True)
        self.scores.fill([(title, format(one, style), format(two, style)) for (title, style), one, two in figures])
        self.classes.show_table(comparison_table(found.comparison))
        self._shown.set_spotlight(self, overlay)

    def _clear(self, reason: str) -> None:
        self.scores.fill([])
        self.classes.show_table(None, reason)
        self._shown.set_spotlight(self, None)

    def _fail(self, error: BaseException) -> None:
        self._clear(explain(error))

    def _classify(self) -> None:
        session, entry, run = self.session, self.session.current_scene, self._run
        if entry and run and (scene := session.scene(entry)):
            session.jobs.start("Classifying", partial(map_scene, session.project, run, entry, scene), self._shown.keep)

    def _why_not_classify(self) -> str | None:
        entry, other = self.session.current_scene, self.other
        if not self._run or (entry and other and other.fingerprint == entry.mapping_fingerprint):
            return "It has classified this scene." if self._run else "There is no second run."
        return self.session.why_current_not_open() or self.session.jobs.why_busy()


def _compare(project: Project, first: StoredMap, second: StoredMap, grid: Grid) -> tuple[Review, Overlay]:
    found = review_regions(project, first, grid, second)
    assert found.comparison is not None
    return found, classes_overlay("Which map is right", found.comparison.verdicts)
