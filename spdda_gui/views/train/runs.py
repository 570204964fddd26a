"""The list of runs."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTreeWidgetItem

from spdda_engine.explaining import explain
from spdda_engine.project import edits
from spdda_engine.project.project import Run
from spdda_engine.project.readiness import why_not_classify, why_not_label
from spdda_engine.project.work import model_of
from spdda_gui import dialogs, theme
from spdda_gui.actions import Action, ActionButton
from spdda_gui.state.session import Session
from spdda_gui.views.train.curves import Trace
from spdda_gui.views.train.model_files import ModelFiles
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, row, tool_button
from spdda_gui.widgets.notes import Notes
from spdda_gui.widgets.table import Table, tick
from spdda_gui.workers.lane import Lane

if TYPE_CHECKING:
    from spdda_engine.bundle import Model

OUT_OF_DATE = "Out of date: scenes, labels or bands have changed since. Train again."
FIRST_STEP = "Each training is listed here when it ends. The defaults suit most scenes."
COMPARING = "Tick runs to lay their curves over the chosen one’s."


class RunList(Follower):
    """The chosen row is the model that the other steps use."""

    changed = Signal()  # `traces` may give something else

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._models: dict[str, Model | str | None] = {}  # by run id: the model, why it cannot be read, or None so far
        self._ticked: set[str] = set()
        self._lane, files = Lane(self), ModelFiles(session, self)
        self.table = table = Table("Run", "Recipe", "Validation")
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        table.headerItem().setToolTip(2, "Overall accuracy on held-out regions of the source")
        table.currentItemChanged.connect(self._choose)
        table.itemDoubleClicked.connect(table.rename)
        table.itemChanged.connect(self._edited)
        add = partial(Action, table, blocked_by=self._why_none)
        actions = (
            add("Open a model…", files.open, icon="folder-open-outline", menu="Model", blocked_by=self._why_not_open),
            add(
                "Save the model…", files.save, icon="content-save-outline", menu="Model", blocked_by=self._why_not_save
            ),
            add("Rename the run", table.rename, key="F2", icon="pencil-outline"),
            add("Delete the run", self._delete, icon="trash-can-outline"),
        )
        go_on = Action(self, "Go to Classify", partial(session.step_wanted.emit, "Classify"), blocked_by=self._why_none)
        self.summary, self.warnings, self.hint = Notes(""), Notes(), Notes("hint")
        buttons = row(*map(tool_button, actions), None, ActionButton(go_on), spacing=0)
        layout = column(table, buttons, self.warnings, self.summary, self.hint)
        layout.setContentsMargins(0, 8, 0, 0)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def traces(self, *, with_chosen: bool) -> list[Trace]:
        runs = [self.session.current_run] if with_chosen else []
        runs += (run for run in self.session.project.runs if run.id in self._ticked and run not in runs)
        curves = ((run.name, model.curves) for run in runs if run and (model := self._model(run)))
        return [Trace(name, one, len(one.losses)) for name, one in curves]

    def load(self) -> None:
        """Read the models that are new, in the background."""
        project, known = self.session.project, self._models
        self._models = {run.id: known.get(run.id) for run in project.runs}
        for run in reversed(project.runs):
            if run.id not in known:
                loaded = partial(self._loaded, run.id)
                self._lane.queue(partial(model_of, project, run), loaded, loaded)

    def refresh(self) -> None:
        project, chosen = self.session.project, self.session.current_run
        if self.table.state() != Table.State.EditingState:
            with self.table.filling([(run.name, *self._figures(run)) for run in project.runs]) as items:
                for run, item in zip(project.runs, items, strict=True):
                    tick(item, run.id in self._ticked)
                    stale = project.is_out_of_date(run)
                    mark = theme.icon("alert-outline", theme.current().warning) if stale else None
                    item.setData(0, Qt.ItemDataRole.DecorationRole, mark)
                    item.setToolTip(0, dialogs.plain(f"{run.name}\n{OUT_OF_DATE}" if stale else run.name))
                    if run is chosen:
                        self.table.setCurrentItem(item)
        model, outcome = self._model(chosen), chosen and self._models.get(chosen.id)
        self.summary.show_notes(model.card.summary() if model else [])
        stale_note = OUT_OF_DATE if chosen and project.is_out_of_date(chosen) else None
        failure = outcome if isinstance(outcome, str) else None
        self.warnings.show_notes([stale_note, failure, *(model.card.notes if model else ())])
        self.hint.show_notes([COMPARING if len(project.runs) > 1 else None if chosen else FIRST_STEP])

    def _model(self, run: Run | None) -> "Model | None":
        found = self._models.get(run.id) if run else None
        return None if isinstance(found, str) else found

    def _figures(self, run: Run) -> tuple[str, str]:
        if not (model := self._model(run)):
            return "", ""
        scores = model.card.outcome.validation
        return model.card.settings.recipe, f"{scores.oa:.1%}" if scores else "none"

    def _loaded(self, run_id: str, outcome: "Model | BaseException") -> None:
        self._models[run_id] = explain(outcome) if isinstance(outcome, BaseException) else outcome
        self._refresh_if_visible()
        self.changed.emit()

    def _run_of(self, item: QTreeWidgetItem) -> Run:
        return self.session.project.runs[self.table.indexOfTopLevelItem(item)]

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self.session.choose_run(self._run_of(item).id)

    def _edited(self, item: QTreeWidgetItem) -> None:
        run, name, project = self._run_of(item), item.text(0).strip(), self.session.project
        (self._ticked.add if item.checkState(0) == Qt.CheckState.Checked else self._ticked.discard)(run.id)
        if item.text(0) != run.name:
            name = edits.unused_name(name or run.name, [other.name for other in project.runs if other is not run])
            with self.table.quietly():
                item.setText(0, name)
            self.session.update(edits.put_run(project, replace(run, name=name)))
        self.changed.emit()

    def _delete(self) -> None:
        run = self.session.current_run
        if run and dialogs.confirm(self, f"Delete {run.name} and its maps? This cannot be undone.", "Delete"):
            self.session.update(edits.remove_run(self.session.project, run.id))

    def _why_none(self) -> str | None:
        return why_not_classify(self.session.project)

    def _why_not_open(self) -> str | None:
        return why_not_label(self.session.project)

    def _why_not_save(self) -> str | None:
        return self._why_none() or self.session.jobs.why_busy()
