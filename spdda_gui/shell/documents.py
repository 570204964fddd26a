"""New, open, save and recover. Files are read and written in the background, one after another."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from spdda_engine import home
from spdda_engine.project.project import Project
from spdda_engine.project.storage import PROJECT_PATTERNS, ElsewhereOnNetwork, load_project, save_project
from spdda_gui import dialogs
from spdda_gui.preferences import preferences
from spdda_gui.shell.recovery import Autosave, Draft
from spdda_gui.state.session import Session
from spdda_gui.workers.lane import Lane

Then = Callable[[], object]
MOST_RECENT = 8


class Documents(QObject):
    recent_changed = Signal()

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._lane = Lane(self)
        self.autosave = Autosave(session, self._lane)
        self._written: int | None = None  # when the project's file was changed, as far as this window knows
        self._after_job: Then | None = None
        session.jobs.changed.connect(self._go_on)

    @property
    def name(self) -> str:
        return self._session.path.stem if self._session.path else "Untitled"

    def new(self) -> None:
        self.leave(partial(self._session.replace_project, Project()))

    def ask_open(self) -> None:
        for path in dialogs.ask_open(self._window, "Open a project", PROJECT_PATTERNS):
            self.open(path)

    def open(self, path: Path, then: Then = lambda: None) -> None:
        self.leave(partial(self._read, path.absolute(), then))

    def open_demo(self) -> None:
        self.leave(partial(self._session.jobs.start, "Preparing the demo", _demo, self._session.replace_project))

    def save(self, then: Then | None = None) -> None:
        path = self._session.path
        if path is None:
            return self.save_as(then)
        if _changed_at(path) not in (None, self._written):
            question = f"{path.name} may have been changed since this window read it, perhaps by another window."
            answer = dialogs.ask(self._window, question, "Save a copy…", "Replace it", "Cancel")
            if answer != "Replace it":
                return None if answer == "Cancel" else self.save_as(then)
        return self._write(path, then)

    def save_as(self, then: Then | None = None) -> None:
        if path := dialogs.ask_save(self._window, "Save the project", self.name, PROJECT_PATTERNS):
            self._write(path, then)

    def leave(self, then: Then) -> None:
        """Call `then` once no job runs, and the user has saved or given up any changes. They may cancel."""
        jobs = self._session.jobs
        if jobs.current:
            if dialogs.confirm(self._window, f"A job is running: {jobs.current.title}. Stop it?", "Stop"):
                self._after_job = then
                jobs.stop()
                self._go_on()
        elif self._lane.busy:
            self._lane.queue(lambda: None, lambda _: self._ask_to_save(then))
        else:
            self._ask_to_save(then)

    def finish(self, then: Then) -> None:
        """Remove the autosave, as the window closes."""
        self.autosave.timer.stop()
        self._lane.queue(self.autosave.draft.discard, lambda _: then(), lambda _: then())

    def offer_recovery(self) -> bool:
        """Offer back the work of a window that was killed. Says whether the user took it."""
        if (draft := Draft.abandoned()) is None:
            return False
        question = f"SPDDA closed before {draft.origin.stem if draft.origin else 'a new project'} was saved."
        answer = dialogs.ask(self._window, question + " Recover the work?", "Recover", "Discard it", "Ask next time")
        if answer == "Recover":
            self._lane.queue(partial(load_project, draft.file, any_share=True), partial(self._recovered, draft))
        else:
            (draft.discard if answer == "Discard it" else draft.lock.unlock)()
        return answer == "Recover"

    @staticmethod
    def recent() -> list[Path]:
        return [Path(line) for line in str(preferences().value("recent", "")).splitlines()]

    def _ask_to_save(self, then: Then) -> None:
        question, unsaved = f"Save the changes to {self.name}?", self._session.unsaved
        answer = dialogs.ask(self._window, question, "Save", "Don’t save", "Cancel") if unsaved else None
        if answer == "Save":
            self.save(then)
        elif answer != "Cancel":
            then()

    def _go_on(self) -> None:
        if self._after_job and not self._session.jobs.current:
            then, self._after_job = self._after_job, None
            self.leave(then)

    def _write(self, path: Path, then: Then | None) -> None:
        project = self._session.project
        self._lane.queue(partial(save_project, project, path), lambda _: self._saved(project, path, then))

    def _saved(self, project: Project, path: Path, then: Then | None) -> None:
        self._session.mark_saved(project, path)
        self._session.noticed.emit(f"Saved {path}")
        self._note(path)
        if then:
            self._ask_to_save(then)

    def _read(self, path: Path, then: Then, any_share: bool = False) -> None:
        work = partial(load_project, path, any_share=any_share)
        self._lane.queue(work, partial(self._opened, path, then), partial(self._not_read, path, then))

    def _not_read(self, path: Path, then: Then, error: BaseException) -> None:
        if not isinstance(error, ElsewhereOnNetwork):
            dialogs.show_error(error)
        elif dialogs.confirm(self._window, f"{error} Connect to it?", "Connect"):
            self._read(path, then, any_share=True)

    def _opened(self, path: Path, then: Then, project: Project) -> None:
        self._note(path)
        self._session.replace_project(project, path)
        then()

    def _recovered(self, draft: Draft, project: Project) -> None:
        origin = draft.origin
        changed = origin and _changed_at(origin)
        self._written = changed if changed and changed < draft.file.stat().st_mtime_ns else None
        self.autosave.take_over(draft)
        self._session.replace_project(project, origin, unsaved=True)

    def _note(self, path: Path) -> None:
        self._written = _changed_at(path)
        recent = list(dict.fromkeys([path, *self.recent()]))[:MOST_RECENT]
        preferences().setValue("recent", "\n".join(map(str, recent)))
        self.recent_changed.emit()


def _changed_at(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def _demo(_: object) -> Project:
    from spdda_engine.demo import demo_project

    return demo_project(home.folder() / "demo")
