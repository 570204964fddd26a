"""The map against its scene's reference labels."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHeaderView

from spdda_engine.assessment.accuracy import Assessment
from spdda_engine.assessment.tables import classes_table
from spdda_engine.explaining import explain
from spdda_engine.project.work import Scoring, score_map
from spdda_gui.actions import Action, ActionButton
from spdda_gui.importing.labels import LabelImporter
from spdda_gui.state.watch import Watch
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, row
from spdda_gui.widgets.notes import Notes
from spdda_gui.widgets.results import Results
from spdda_gui.widgets.table import Table
from spdda_gui.workers.lane import Lane

FIGURES = (
    ("Overall accuracy", "{.oa:.1%}"),
    ("Mean class accuracy", "{.aa:.1%}"),
    ("Weighted F1", "{.f1:.3f}"),
    ("Kappa", "{.kappa:.3f}"),
)
NO_REFERENCE = "Scores need reference labels for this scene. They never train the model."
NEEDS = "It takes a map, and reference labels for its scene."


class Accuracy(Follower):
    """The view refreshes it even while another tab covers it, since those follow its `scoring`."""

    scored = Signal()

    def __init__(self, shown: ShownMap) -> None:
        super().__init__(shown.session)
        self.scoring: Scoring | None = None
        self._shown, self._inputs, self._lane = shown, Watch(), Lane(self)
        self.table = Table("Score", "Source labels only", "With corrections")
        self.table.setSelectionMode(Table.SelectionMode.NoSelection)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.classes = Results(self.session)  # the view places it
        self.hint, self.notes = Notes("hint"), Notes()
        ask = partial(LabelImporter(self.session, self).ask, "reference")
        closed = self.session.why_current_not_open
        bring = Action(self, "Import reference labels…", ask, icon="import", blocked_by=closed)
        beside = column(self.hint, self.notes, row(ActionButton(bring), None), None)
        layout = row(self.table, beside, margin=10, spacing=14)
        layout.setStretch(0, 3)
        layout.setStretch(1, 2)
        self.setLayout(layout)

    @property
    def assessment(self) -> Assessment | None:
        """Of the map on show."""
        return (self.scoring.corrected or self.scoring.source_only) if self.scoring else None

    def refresh(self) -> None:
        project, entry, shown = self.session.project, self.session.current_scene, self._shown.map
        if shown and not self._shown.current:
            return
        if not self._inputs.differs(shown and shown.class_map, entry and entry.regions):
            return
        if shown:
            self._lane.request(partial(score_map, project, shown.stored, shown.class_map.grid), self._show, self._fail)
        else:
            self._lane.cancel()
            self._show(None)

    def _show(self, scoring: Scoring | None) -> None:
        self.scoring, entry = scoring, self.session.current_scene
        columns = [found and found.scores for found in scoring or (None, None)]
        self.table.fill([(title, *(form.format(one) if one else "–" for one in columns)) for title, form in FIGURES])
        if scoring:
            pixels = f"On {scoring.source_only.confusion.sum():,} reference pixels"
            self.hint.show_notes([f"{pixels}, none of them corrected." if scoring.corrected else f"{pixels}."])
        else:
            self.hint.show_notes([self._shown.why_none() if entry and entry.class_ids("reference") else NO_REFERENCE])
        self.notes.show_notes(self.assessment.notes if self.assessment else ())
        self.classes.show_table(classes_table(self.assessment) if self.assessment else None, NEEDS)
        self.scored.emit()

    def _fail(self, error: BaseException) -> None:
        self._show(None)
        self.notes.show_notes([explain(error)])
