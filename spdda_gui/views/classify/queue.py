"""Classifying and exporting many scenes in one go."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QListWidget, QPlainTextEdit

from spdda_engine.project.queues import Queue
from spdda_engine.project.readiness import why_not_classify
from spdda_engine.project.reviews import cleanup_in_words
from spdda_engine.scene.open import SCENE_PATTERNS
from spdda_gui import dialogs
from spdda_gui.actions import Action, ActionButton, refresh_actions
from spdda_gui.state.watch import Watch
from spdda_gui.views.classify.shown_map import ShownMap
from spdda_gui.views.view import Follower
from spdda_gui.widgets.folder_field import FolderField
from spdda_gui.widgets.job_panel import JobPanel
from spdda_gui.widgets.layout import column, combo_box, form, label, row
from spdda_gui.widgets.run_box import RunBox

if TYPE_CHECKING:
    from spdda_engine.mapping.batch import Batch

SOURCES = "This project’s targets", "Other files and folders"
STOPPED = "Finished maps are kept. Start again to go on from there."


class QueuePanel(Follower):
    def __init__(self, shown: ShownMap) -> None:
        super().__init__(shown.session)
        self._shown, self._listed = shown, Watch()
        self._paths: list[Path] = []
        self.source, self.scenes, self.cleanup = combo_box(), QListWidget(), label()
        self.source.addItems(SOURCES)
        self.source.currentIndexChanged.connect(self._refresh_if_visible)
        self.scenes.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.folder = FolderField("A folder for the maps")
        self.layers = QCheckBox("Also confidence and unknown ground")
        self.overwrite = QCheckBox("Overwrite other maps of the same names")
        self.job = JobPanel(self.session, self._start, self._why_not, STOPPED)
        self.summary = QPlainTextEdit(readOnly=True, placeholderText="How each scene fared appears here.")
        buttons = (
            Action(self, "Add files…", self._add_files),
            Action(self, "Add a folder…", self._add_folder),
            Action(self, "Clear", self._clear, blocked_by=self._why_empty),
        )
        left = column(
            form(("Scenes", self.source)),
            self.scenes,
            row(*map(ActionButton, buttons)),
            form(("Model", RunBox(self.session)), ("Clean-up", self.cleanup), ("Folder", self.folder)),
            column(self.layers, self.overwrite),
            self.job,
            spacing=10,
        )
        layout = row(left, self.summary, spacing=18)
        layout.setStretch(0, 2)
        layout.setStretch(1, 3)
        self.setLayout(layout)

    def refresh(self) -> None:
        project = self.session.project
        names = list(map(str, self._paths)) if self._of_files else [e.name for e in project.targets or project.scenes]
        if self._listed.differs(names):
            self.scenes.clear()
            self.scenes.addItems(names)
        self.cleanup.setText(cleanup_in_words(project.cleanup) or "none")
        self.job.refresh()
        refresh_actions(self)

    @property
    def _of_files(self) -> bool:
        return self.source.currentIndex() == 1

    def _add_files(self) -> None:
        self._add(dialogs.ask_open(self, "Scenes to classify", SCENE_PATTERNS, several=True))

    def _add_folder(self) -> None:
        if folder := dialogs.ask_folder(self, "A folder of scenes"):
            self._add([folder])

    def _add(self, paths: Sequence[Path]) -> None:
        if paths:
            self._paths = list(dict.fromkeys([*self._paths, *paths]))
            self.source.setCurrentIndex(1)
            self.refresh()

    def _clear(self) -> None:
        self._paths = []
        self.refresh()

    def _start(self) -> None:
        session, run, relay = self.session, self.session.current_run, self.session.jobs.relay
        question = "The model is out of date: its scenes, labels or bands have changed. Use it as it is?"
        if not run or (session.project.is_out_of_date(run) and not dialogs.confirm(self, question, "Use it")):
            return
        if folder := self.folder.folder():
            self.summary.clear()
            layers, overwrite = self.layers.isChecked(), self.overwrite.isChecked()
            queue = Queue(session.project, run, folder, session.inputs, layers, overwrite)
            note = self.summary.appendPlainText
            if self._of_files:
                work = partial(queue.map_files, self._paths, relay(note))
            else:
                work = partial(queue.map_targets, relay(self._shown.keep), relay(note))
            self.job.run("Many scenes", work, self._finished)

    def _finished(self, batch: "Batch") -> None:
        counts = f"{len(batch.made)} made, {len(batch.kept)} already there, {len(batch.failures)} failed."
        groups = {
            "Failed": [f"{path.name}: {cause}" for path, cause in batch.failures.items()],
            "Made": [files["map"].name for files in batch.made],
            "Already there": [files["map"].name for files in batch.kept],
            "Passed over, as no scenes": [path.name for path in batch.passed_over],
            "Notes": self.summary.toPlainText().splitlines(),
        }
        parts = ("\n".join([title, *(f"•  {line}" for line in lines)]) for title, lines in groups.items() if lines)
        self.summary.setPlainText("\n\n".join(parts))
        self.job.say(counts)
        self.session.noticed.emit(f"Maps: {counts}")

    def _why_empty(self) -> str | None:
        return None if self._of_files and self._paths else "Add files or a folder."

    def _why_not(self) -> str | None:
        return why_not_classify(self.session.project) or (self._why_empty() if self._of_files else None)
