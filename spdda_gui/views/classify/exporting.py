"""Writing the map, its layers and its assessment to files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from spdda_engine.assessment.tables import NAMES
from spdda_engine.progress import Job
from spdda_engine.project.exports import Exports, Notes
from spdda_engine.project.readiness import why_not_classify
from spdda_gui import dialogs
from spdda_gui.actions import Action, ActionButton
from spdda_gui.views.classify.comparison import Comparison
from spdda_gui.views.classify.queue import QueuePanel
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import menu_button, row, tool_window

Save = Callable[[Exports, Path, Job], Notes]
STALE = "This map is out of date: scenes, labels or bands have changed since it was made. Export it as it is?"
BY_SAMPLE, BY_REGIONS = "The sample", "The reference labels"


class Exporter(Follower):
    """One button for the map, and a menu for the rest."""

    def __init__(self, shown: ShownMap, comparison: Comparison) -> None:
        super().__init__(shown.session)
        self._shown, self._comparison, self.queue = shown, comparison, QueuePanel(shown)
        add = partial(Action, self, menu="Map", blocked_by=self._why_not)
        classes, cube, unassessed = self._export_classes, self._export_cube, self._why_unassessed
        main = add("Export the map…", partial(classes, "map", Exports.map), key="Ctrl+E", icon="export")
        many = tool_window(self, "Classify many scenes", self.queue, 900, 520)
        self.more = menu_button(
            "More",
            add("Write a report…", self._report, icon="file-document-outline", blocked_by=unassessed),
            add("Export the tables…", self._tables, icon="table", blocked_by=unassessed),
            add("Export the map before clean-up…", partial(classes, "raw map", Exports.raw_map), starts_group=True),
            add("Export confidence…", partial(cube, "confidence", Exports.confidence)),
            add("Export unknown ground…", partial(cube, "unknown ground", Exports.unknown)),
            add("Export the probabilities…", partial(cube, "probabilities", Exports.probabilities)),
            add("Export the errors…", partial(classes, "errors", Exports.errors), blocked_by=self._why_no_errors),
            add("Export the sample…", self._points, blocked_by=self._why_no_points),
            add(
                "Classify many scenes…",
                many,
                icon="layers-triple-outline",
                starts_group=True,
                blocked_by=self._why_no_run,
            ),
        )
        layout = row(ActionButton(main), self.more)
        layout.setStretch(0, 2)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _export_classes(self, what: str, save: Save) -> None:
        from spdda_engine.export.maps import MAP_PATTERNS

        self._export(self._exports(), what, MAP_PATTERNS, save)

    def _export_cube(self, what: str, save: Save) -> None:
        from spdda_engine.export.cubes import CUBE_PATTERNS

        self._export(self._exports(), what, CUBE_PATTERNS[::-1], save)

    def _points(self) -> None:
        from spdda_engine.assessment.sample_files import SAMPLE_PATTERNS

        self._export(self._exports(), "sample", SAMPLE_PATTERNS, Exports.points)

    def _report(self) -> None:
        self._export(self._assessed(), "report", [("Web page", ["*.html"])], Exports.report)

    def _tables(self) -> None:
        if (exports := self._assessed()) and (folder := dialogs.ask_folder(self, "Export the tables into a folder")):
            there = ", ".join(f"{name}.csv" for name in NAMES if (folder / f"{name}.csv").exists())
            if not there or dialogs.confirm(self, f"{folder.name} already has {there}. Replace them?", "Replace"):
                self._start(exports, folder, Exports.tables)

    def _exports(self) -> Exports | None:
        """None if the user draws back."""
        session, stored = self.session, self._shown.stored
        run, scene = session.current_run, session.scene(session.current_scene)
        if not (stored and run and scene):
            return None
        if session.project.is_out_of_date(stored) and not dialogs.confirm(self, STALE, "Export"):
            return None
        against = self._comparison.other if self._comparison.isVisible() else None
        return Exports(session.project, run, stored, scene, session.inputs, against)

    def _assessed(self) -> Exports | None:
        exports, basis = self._exports(), BY_SAMPLE if self._has_labelled_points() else BY_REGIONS
        if exports and basis == BY_SAMPLE and not self._shown.why_no_reference():
            basis = dialogs.ask(self, "What is the map to be assessed against?", BY_SAMPLE, BY_REGIONS, "Cancel")
        return replace(exports, by_sample=basis == BY_SAMPLE) if exports and basis != "Cancel" else None

    def _export(self, exports: Exports | None, what: str, patterns: dialogs.Patterns, save: Save) -> None:
        entry = self.session.current_scene
        if (
            exports
            and entry
            and (path := dialogs.ask_save(self, f"Export the {what}", f"{entry.name} {what}", patterns))
        ):
            self._start(exports, path, save)

    def _start(self, exports: Exports, path: Path, save: Save) -> None:
        self.session.jobs.start("Exporting", partial(save, exports, path), partial(self._exported, path))

    def _exported(self, path: Path, notes: Notes) -> None:
        self.session.noticed.emit(f"Exported {path}")
        if notes:
            dialogs.tell(self, "\n".join(notes))

    def _has_labelled_points(self) -> bool:
        return bool(self._shown.points and self._shown.points.labelled)

    def _why_not(self) -> str | None:
        return self._shown.why_none() or self.session.why_current_not_open() or self.session.jobs.why_busy()

    def _why_no_run(self) -> str | None:
        return why_not_classify(self.session.project)

    def _why_no_errors(self) -> str | None:
        return self._why_not() or self._shown.why_no_reference()

    def _why_no_points(self) -> str | None:
        return self._why_not() or (None if self._shown.points else "Draw a sample first.")

    def _why_unassessed(self) -> str | None:
        assessed = self._has_labelled_points() or not self._shown.why_no_reference()
        return self._why_not() or (None if assessed else "Import reference labels, or label a sample, first.")
