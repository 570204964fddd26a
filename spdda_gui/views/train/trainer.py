"""Starting, pausing and stopping a training."""

import zlib
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar

from spdda_engine import home
from spdda_engine.files import discard
from spdda_engine.progress import Job
from spdda_engine.project import edits
from spdda_engine.project.plan import plan_training
from spdda_engine.project.project import Project, Run
from spdda_engine.project.readiness import why_not_train
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.project.work import train_project
from spdda_engine.scene.scene import Scene
from spdda_gui.actions import Action, ActionButton
from spdda_gui.state.session import Session
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, label, row
from spdda_gui.workers.jobs import Task

if TYPE_CHECKING:
    from spdda_engine.training.loop import Update


class Trainer(Follower):
    """The buttons, and how far the training has come."""

    advanced = Signal()  # `latest` has changed

    def __init__(self, session: Session, why_unsettled: Callable[[], str | None]) -> None:
        super().__init__(session)
        self.latest: Update | None = None  # while a training runs
        self._task: Task | None = None
        self._why_unsettled = why_unsettled
        jobs, add = session.jobs, partial(Action, self, menu="Model")
        start = add("Train", self._start, key="F5", icon="play", blocked_by=self._why_not_train)
        pause = add("Pause", jobs.toggle_pause, icon="pause", blocked_by=self._why_idle, checked=self._is_paused)
        stop = add("Stop", jobs.stop, icon="stop", tip="Keeps the best model so far.", blocked_by=self._why_idle)
        self._pause = pause
        self.progress, self.state = QProgressBar(textVisible=False), label(kind="hint")
        buttons = row(ActionButton(start, primary=True), ActionButton(pause), ActionButton(stop))
        self.setLayout(column(buttons, self.progress, self.state))
        jobs.changed.connect(self._follow_job)

    @property
    def running(self) -> bool:
        return self._task is not None and self._task is self.session.jobs.current

    def refresh(self) -> None:
        update = self.latest
        self.progress.setMaximum(update.steps if update else 0 if self.running else 1)
        self.progress.setValue(update.step if update else 0)
        if update:
            left = "paused" if self._is_paused() else f"{_duration(update.seconds_left)} left"
            self.state.setText(f"Step {update.step:,} of {update.steps:,}, {left}")
        else:
            self.state.setText("Reading the labelled pixels…" if self.running else self._why_not_train() or "Ready.")

    def _start(self) -> None:
        session, project = self.session, self.session.project
        opened = {entry: session.scene(entry) for entry in project.scenes}
        work = partial(_train, project, opened, session.jobs.relay(self._advance))
        self._task = session.jobs.start("Training", work, self._keep)
        session.step_wanted.emit("Train")
        self._refresh_if_visible()

    def _advance(self, update: "Update | None") -> None:
        self.latest = update
        self.session.follow_training(update.model if update else None)
        self._refresh_if_visible()
        self.advanced.emit()

    def _follow_job(self) -> None:
        self._pause.setText("Resume" if self._is_paused() else "Pause")
        if self._task and not self.running:
            self._task = None
            self._advance(None)

    def _keep(self, run: Run) -> None:
        self.session.update(edits.put_run(self.session.project, run))
        self.session.choose_run(run.id)
        self.session.noticed.emit(f"{run.name} is ready. Classify maps scenes with it.")

    def _is_paused(self) -> bool:
        return self.running and self.session.jobs.paused

    def _why_idle(self) -> str | None:
        return None if self.running else "No training is running."

    def _why_not_train(self) -> str | None:
        session, project = self.session, self.session.project
        return (
            why_not_train(project)
            or session.jobs.why_busy()
            or session.why_not_open(*project.sources)
            or self._why_unsettled()
        )


def _train(
    project: Project, opened: Mapping[SceneEntry, Scene | None], watch: Callable[["Update"], None], job: Job
) -> Run:
    # Named after the training, so that no other one, here or in another window, takes its place.
    key = zlib.crc32(f"{project.training_fingerprint} {project.settings}".encode())
    checkpoint = home.folder() / f"{key:08x}.checkpoint"
    run = train_project(plan_training(project, opened), job, watch, checkpoint)
    discard(checkpoint)
    return run


def _duration(seconds: float) -> str:
    if seconds >= 5400:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 60:.0f} min" if seconds >= 90 else f"{seconds:.0f} s"
