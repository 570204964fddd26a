"""A random sample of the map, and the accuracy and areas that it gives."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QSpinBox, QStackedLayout

from spdda_engine.assessment.review import Review
from spdda_engine.assessment.sample import MOST_POINTS, POINTS
from spdda_engine.assessment.tables import estimates_table
from spdda_engine.explaining import explain
from spdda_engine.project import edits
from spdda_engine.project.points import Points
from spdda_engine.project.reviews import draw_points, review_points
from spdda_gui import dialogs
from spdda_gui.actions import Action, ActionButton
from spdda_gui.state.watch import Watch
from spdda_gui.views.classify.point_labeller import PointLabeller
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, holder, label, row
from spdda_gui.widgets.results import Results
from spdda_gui.workers.lane import Lane

PURPOSE = "Label random points, and get accuracy and areas with 95% intervals."
ADVICE = "Finish the corrections and the clean-up first: a sample speaks only for the map that it was drawn from."
LEFT_WIDTH = 240


class Sampling(Follower):
    def __init__(self, shown: ShownMap) -> None:
        super().__init__(shown.session)
        self._shown, self._inputs, self._lane = shown, Watch(), Lane(self)
        self.count = QSpinBox(minimum=2, maximum=MOST_POINTS, singleStep=50, suffix=" points", value=POINTS)
        self.state, self.estimates = label(kind="hint"), Results(self.session, 0)
        self.labeller = PointLabeller(shown)
        draw = Action(self, "Draw a sample", self._draw, blocked_by=self._why_not_draw)
        start = Action(self, "Label the points", self.labeller.begin, icon="crosshairs", blocked_by=self._why_no_points)
        left = holder(column(row(self.count, ActionButton(draw)), ActionButton(start), self.state, None))
        left.setFixedWidth(LEFT_WIDTH)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(holder(row(left, self.estimates, margin=8, spacing=12)))
        self._pages.addWidget(self.labeller)
        shown.changed.connect(self._turn_page)

    def refresh(self) -> None:
        shown, points = self._shown.current, self._shown.points
        if points:
            self.state.setText(f"{points.labelled} of {len(points.labels)} labelled.\nDrawn from {points.origin}.")
        else:
            self.state.setText(PURPOSE)
        if self._shown.blind or not self._inputs.differs(shown and shown.class_map, points):
            return
        self._lane.cancel()
        if shown and points and points.labelled:
            work = partial(review_points, self.session.project, shown.stored, shown.class_map.grid)
            self._lane.request(work, self._show, self._fail)
        else:
            self.estimates.show_table(None, self._shown.why_none() or ("Now label the points." if points else ADVICE))

    def _turn_page(self) -> None:
        self._pages.setCurrentIndex(self._shown.blind)
        self._refresh_if_visible()

    def _show(self, found: Review) -> None:
        table = None
        if found.estimates:
            table, (overall, margin) = estimates_table(found.estimates), found.estimates.overall
            table = replace(table, note=f"Overall accuracy {overall:.1%} ± {margin:.1%}. {table.note}")
        self.estimates.show_table(table, found.notes[-1])

    def _fail(self, error: BaseException) -> None:
        self.estimates.show_table(None, explain(error))

    def _draw(self) -> None:
        shown, points = self._shown.current, self._shown.points
        question = f"Replace the sample? It has {points and points.labelled} labelled points. Undo brings it back."
        if shown and (not (points and points.labelled) or dialogs.confirm(self, question, "Replace")):
            work = partial(draw_points, self.session.project, shown.stored, shown.class_map.grid, self.count.value())
            self.session.jobs.start("Drawing the sample", work, partial(self._keep, shown.stored.scene_id))

    def _keep(self, scene_id: str, points: Points) -> None:
        self.session.edit("Draw a sample", edits.change_scene(self.session.project, scene_id, points=points))

    def _why_not_draw(self) -> str | None:
        return self._shown.why_none() or self.session.jobs.why_busy()

    def _why_no_points(self) -> str | None:
        return self.session.why_current_not_open() if self._shown.points else "Draw a sample first."
