"""The paper's studies, on two of the project's scenes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QTabWidget, QWidget

from spdda_engine.progress import Job
from spdda_engine.project.project import Project
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.studies.plan import MOST_SEEDS, SEEDS, STUDIES, Plan
from spdda_engine.tables import Table
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.views.view import Follower
from spdda_gui.widgets.folder_field import FolderField
from spdda_gui.widgets.job_panel import JobPanel
from spdda_gui.widgets.layout import column, combo_box, form, holder, label, row
from spdda_gui.widgets.results import Results

ABOUT = (
    "Each method trains on the source, and is scored on the target’s reference labels. "
    "The recipe and the length are those under Advanced."
)
NO_TARGET = "A study needs a scene with reference labels and no training labels. Import some for a target."
STOPPED = "Finished runs are kept in the folder. Start again to go on from there."
LEFT_WIDTH = 290


class _Outcome(NamedTuple):
    table: Table
    png: bytes
    notes: tuple[str, ...]


class Studies(Follower):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed = Watch()
        self.source, self.target = combo_box(), combo_box()
        self.chosen = {study: QCheckBox(title) for study, title in STUDIES.items()}
        self.chosen["comparison"].setChecked(True)
        self.seeds = QSpinBox(minimum=1, maximum=MOST_SEEDS, value=SEEDS)
        self.folder = FolderField("A folder for the study’s tables, plots and runs")
        self.overwrite = QCheckBox("Overwrite another study’s tables there")
        self.job, self.findings = JobPanel(session, self._start, self._why_not, STOPPED), QTabWidget()
        for box in self.chosen.values():
            box.toggled.connect(self._refresh_if_visible)
        fields = form(
            ("Source", self.source),
            ("Target", self.target),
            ("Studies", column(*self.chosen.values(), spacing=3)),
            ("Seeds", self.seeds),
            ("Folder", self.folder),
        )
        left = holder(column(label(ABOUT, "hint"), fields, self.overwrite, self.job, None, spacing=12))
        left.setFixedWidth(LEFT_WIDTH)
        self.setLayout(row(left, self.findings, spacing=18))
        self._clear()
        session.replaced.connect(self._clear)

    def refresh(self) -> None:
        sources, targets = self.session.project.sources, self._targets
        if self._listed.differs(*([(entry.id, entry.name) for entry in some] for some in (sources, targets))):
            _list(self.source, sources)
            _list(self.target, targets)
        self.job.refresh()

    @property
    def _targets(self) -> list[SceneEntry]:
        return [entry for entry in self.session.project.targets if entry.class_ids("reference")]

    def _start(self) -> None:
        project = self.session.project
        source, target = (project.scene(box.currentData()) for box in (self.source, self.target))
        studies = tuple(study for study, box in self.chosen.items() if box.isChecked())
        plan = Plan(studies, project.settings, self.seeds.value())
        if source and target and (folder := self.folder.folder()):
            work = partial(_conduct, project, source, target, plan, folder, self.overwrite.isChecked())
            self.job.run("Study", work, self._finished)

    def _clear(self) -> None:
        self._show([])

    def _finished(self, outcomes: Sequence[_Outcome]) -> None:
        self._show(outcomes)
        notes = dict.fromkeys(note for outcome in outcomes for note in outcome.notes)
        self.job.say("\n".join(["Done. The folder has each table as CSV, and each plot as PNG.", *notes]))

    def _show(self, outcomes: Sequence[_Outcome]) -> None:
        while page := self.findings.widget(0):
            self.findings.removeTab(0)
            page.deleteLater()
        for table, png, _ in outcomes:
            results = Results(self.session, 0)
            results.show_table(table)
            layout = column(results, _Figure(png), margin=6)
            layout.setStretch(0, 1)
            layout.setStretch(1, 1)
            self.findings.addTab(holder(layout), table.title)
        if not outcomes:
            waiting = label("The tables and plots appear here.", "hint")
            waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
            self.findings.addTab(waiting, "Findings")

    def _why_not(self) -> str | None:
        if not (self._targets and self.session.project.sources):
            return NO_TARGET
        return None if any(box.isChecked() for box in self.chosen.values()) else "Tick a study."


class _Figure(QWidget):
    """A picture on white, as large as fits."""

    def __init__(self, png: bytes) -> None:
        super().__init__()
        self._picture = QPixmap()
        self._picture.loadFromData(png)

    def paintEvent(self, event: QPaintEvent) -> None:
        density = self.devicePixelRatioF()
        fitted = self._picture.scaled(
            self.size() * density, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        fitted.setDevicePixelRatio(density)
        spare = self.size() - fitted.deviceIndependentSize().toSize()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.white)
            painter.drawPixmap(spare.width() // 2, spare.height() // 2, fitted)


def _list(box: QComboBox, entries: Sequence[SceneEntry]) -> None:
    chosen = box.currentData()
    box.clear()
    for entry in entries:
        box.addItem(entry.name, entry.id)
    box.setCurrentIndex(max(box.findData(chosen), 0))


def _conduct(
    project: Project, source: SceneEntry, target: SceneEntry, plan: Plan, folder: Path, overwrite: bool, job: Job
) -> list[_Outcome]:
    from spdda_engine.studies.conduct import conduct
    from spdda_engine.studies.pair import Pair, Side

    pair = Pair(
        Side(source.open, replace(project.labels(source, source.open().grid, "training"), files=project.files)),
        Side(target.open, project.labels(target, target.open().grid, "reference")),
    )
    return [
        _Outcome(one.table(), one.plot(), one.notes)
        for one in conduct(pair, plan, folder, overwrite=overwrite, job=job)
    ]
