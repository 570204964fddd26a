"""Writing the map, and its confidence, to files."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import spdda_engine as engine
from spdda_engine.progress import Job
from spdda_engine.project.project import Project, StoredMap
from spdda_engine.project.work import prediction_of
from spdda_engine.scene.grid import Grid
from spdda_gui import dialogs
from spdda_gui.actions import Action, ActionButton
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import row

Save = Callable[[Project, StoredMap, Grid, Path, Sequence[Path], Job], tuple[str, ...]]


class Exporter(Follower):
    def __init__(self, shown: ShownMap) -> None:
        super().__init__(shown.session)
        self._shown = shown
        add = partial(Action, self, menu="Map", blocked_by=self._why_not)
        classes = add("Export the map…", self._export_map, key="Ctrl+E", icon="export")
        tip = "A raster of the chosen class’s probability, in percent."
        confidence = ActionButton(add("Export confidence…", self._export_confidence, tip=tip))
        self.setLayout(row(ActionButton(classes), confidence))

    def _export_map(self) -> None:
        from spdda_engine.export.maps import MAP_PATTERNS

        self._export("map", MAP_PATTERNS, _save_map)

    def _export_confidence(self) -> None:
        from spdda_engine.export.cubes import CUBE_PATTERNS

        self._export("confidence", CUBE_PATTERNS[::-1], _save_confidence)

    def _export(self, what: str, patterns: dialogs.Patterns, save: Save) -> None:
        session, entry, stored = self.session, self.session.current_scene, self._shown.stored
        if not (entry and stored and (scene := session.scene(entry))):
            return
        question = "This map is out of date: labels or bands have changed since it was made. Export it as it is?"
        if session.project.is_out_of_date(stored) and not dialogs.confirm(self, question, "Export"):
            return
        if path := dialogs.ask_save(self, f"Export the {what}", f"{entry.name} {what}", patterns):
            work = partial(save, session.project, stored, scene.grid, path, session.inputs)
            session.jobs.start("Exporting", work, partial(self._exported, path))

    def _exported(self, path: Path, notes: tuple[str, ...]) -> None:
        self.session.noticed.emit(f"Exported {path}")
        if notes:
            dialogs.tell(self, "\n".join(notes))

    def _why_not(self) -> str | None:
        return self._shown.why_none() or self.session.why_current_not_open() or self.session.jobs.why_busy()


def _save_map(
    project: Project, stored: StoredMap, grid: Grid, path: Path, inputs: Sequence[Path], job: Job
) -> tuple[str, ...]:
    return engine.save_map(project.class_map(stored, grid), path, overwrite=True, inputs=inputs, job=job)


def _save_confidence(
    project: Project, stored: StoredMap, grid: Grid, path: Path, inputs: Sequence[Path], job: Job
) -> tuple[str, ...]:
    layer = prediction_of(project, stored, grid).confidence_layer()
    engine.save_cube(layer, path, overwrite=True, inputs=inputs, band_names=["Confidence (%)"], job=job)
    return ()
