"""Start and Stop for a job that has a window of its own."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QProgressBar

from spdda_engine.progress import Job
from spdda_gui.actions import Action, ActionButton, refresh_actions
from spdda_gui.state.session import Session
from spdda_gui.views.view import Follower
from spdda_gui.widgets.layout import column, label, row
from spdda_gui.workers.jobs import Task

T = TypeVar("T")


class JobPanel(Follower):
    """`start` is to call `run`. `after_stop` tells the user how to go on."""

    def __init__(
        self, session: Session, start: Callable[[], None], why_not: Callable[[], str | None], after_stop: str
    ) -> None:
        super().__init__(session)
        self._why_not, self._after_stop, self._last_words = why_not, after_stop, ""
        self._task: Task | None = None
        self.progress, self.state = QProgressBar(textVisible=False), label(kind="hint")
        self.state.setMinimumWidth(1)
        go = Action(self, "Start", start, icon="play", blocked_by=self._why_not_start)
        stop = Action(self, "Stop", session.jobs.stop, icon="stop", tip=after_stop, blocked_by=self._why_idle)
        self.setLayout(column(row(ActionButton(go, primary=True), ActionButton(stop)), self.progress, self.state))
        session.jobs.progressed.connect(self._refresh_if_visible)

    @property
    def running(self) -> bool:
        return self.session.jobs.holds(self._task)

    def run(self, title: str, work: Callable[[Job], T], done: Callable[[T], object]) -> None:
        self._task, self._last_words = self.session.jobs.start(title, work, done), ""
        self.refresh()

    def say(self, words: str) -> None:
        self._last_words = words

    def refresh(self) -> None:
        task = self._task
        progress = task.progress if task and self.running else None
        self.progress.setMaximum(progress.total if progress else int(not self.running))
        self.progress.setValue(progress.done if progress else 0)
        if self.running:
            self.state.setText(progress.stage if progress else "Starting…")
        else:
            ending = f"Stopped. {self._after_stop}" if task and task.stop.is_set() else self._last_words
            self.state.setText(self._why_not_start() or ending)
        refresh_actions(self)

    def _why_not_start(self) -> str | None:
        return self._why_not() or self.session.jobs.why_busy()

    def _why_idle(self) -> str | None:
        return None if self.running else "It is not running."
