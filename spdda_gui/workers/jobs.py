"""Long jobs: engine functions that take a `Job`, run one after another in a QThread."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from spdda_engine.errors import Stopped
from spdda_engine.progress import Job, Progress
from spdda_gui.dialogs import show_error

T = TypeVar("T")

REPORT_MS = 100


class Task:
    """One job, from waiting to finished. Its thread writes `progress`; the GUI thread reads it when it has time."""

    def __init__(self, title: str, work: Callable[[Job], Any], done: Callable[[Any], object]) -> None:
        self.title, self.done = title, done
        self.progress: Progress | None = None
        self.outcome: Future[Any] = Future()
        self.stop, self.may_go_on = threading.Event(), threading.Event()
        self.may_go_on.set()
        self._work = work

    def run(self) -> None:
        try:
            self.outcome.set_result(self._work(Job(self._report, self.stop)))
        except BaseException as error:
            self.outcome.set_exception(error)

    def _report(self, progress: Progress) -> None:
        self.progress = progress
        self.may_go_on.wait()


class _Thread(QThread):
    task: Task | None = None

    def run(self) -> None:
        if self.task:
            self.task.run()


class Jobs(QObject):
    """The status bar shows the running job with its progress and Stop button. The window waits for it to close."""

    changed = Signal()  # a job has started or ended, or was paused, resumed or asked to stop
    progressed = Signal()  # ten times a second while a job runs

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.current: Task | None = None
        self._waiting: deque[Task] = deque()
        self._relayed: deque[Callable[[], object]] = deque()
        self._thread = _Thread(self)
        self._thread.finished.connect(self._finish)
        self._timer = QTimer(self, interval=REPORT_MS)
        self._timer.timeout.connect(self._deliver)

    def start(self, title: str, work: Callable[[Job], T], done: Callable[[T], object]) -> Task:
        """Run `work(job)` once earlier jobs have ended, then `done(result)` on the GUI thread.

        `Stopped` ends a job quietly, and any other error is shown. `jobs.current is task` while it runs.
        """
        task = Task(title, work, done)
        self._waiting.append(task)
        if not self.current:
            self._start_next()
            self.changed.emit()
        return task

    def relay(self, slot: Callable[[T], object]) -> Callable[[T], None]:
        """A function for a job to call with intermediate results. Each reaches `slot` on the GUI thread, in order."""
        relayed = self._relayed
        return lambda value: relayed.append(partial(slot, value))

    def holds(self, task: Task | None) -> bool:
        """Whether it is running or waiting."""
        return task is not None and (task is self.current or task in self._waiting)

    @property
    def paused(self) -> bool:
        return self.current is not None and not self.current.may_go_on.is_set()

    def toggle_pause(self) -> None:
        """Hold the job at its next report, or let it go on."""
        if self.current and not self.current.stop.is_set():
            (self.current.may_go_on.set if self.paused else self.current.may_go_on.clear)()
            self.changed.emit()

    def stop(self) -> None:
        """Ask the running job to stop, and drop those that wait."""
        self._waiting.clear()
        if self.current:
            self.current.stop.set()
            self.current.may_go_on.set()
            self.changed.emit()

    def why_busy(self) -> str | None:
        return f"Wait for the running job: {self.current.title}." if self.current else None

    def why_idle(self) -> str | None:
        return None if self.current else "No job is running."

    def _start_next(self) -> None:
        self.current = self._thread.task = self._waiting.popleft() if self._waiting else None
        if self.current:
            self._thread.start()
            self._timer.start()

    def _deliver(self) -> None:
        for _ in range(len(self._relayed)):
            if self._relayed:  # a slot's dialog may have let the rest through
                self._relayed.popleft()()
        self.progressed.emit()

    def _finish(self) -> None:
        self._thread.wait()
        self._timer.stop()
        task = self.current
        assert task is not None
        error = task.outcome.exception()
        try:
            self._deliver()
        finally:
            self._start_next()
        try:
            if error is None:
                task.done(task.outcome.result())
        finally:
            self.changed.emit()
        if error and not isinstance(error, Stopped):
            show_error(error)
