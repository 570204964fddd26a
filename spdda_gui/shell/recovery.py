"""The autosave, and the work that a killed window left behind."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from spdda_engine import home
from spdda_engine.explaining import explain
from spdda_engine.project.project import Project
from spdda_engine.project.scenes import new_id
from spdda_engine.project.storage import SUFFIX, save_project
from spdda_gui import saving
from spdda_gui.state.session import Session
from spdda_gui.state.watch import Watch
from spdda_gui.workers.lane import Lane

AUTOSAVE_MS = 3000


class Draft:
    """A copy of unsaved work, with a note of the project file that it belongs to. Its window holds a lock on it."""

    def __init__(self, file: Path) -> None:
        self.file, self._note = file, file.with_suffix(".origin")
        self.lock = QLockFile(str(file.with_suffix(".lock")))
        self.lock.setStaleLockTime(0)  # a lock is stale only when its process has gone

    @classmethod
    def abandoned(cls) -> "Draft | None":
        """Take over the latest draft whose window is no longer running."""
        files = sorted(_folder().glob("*" + SUFFIX), key=lambda file: file.stat().st_mtime, reverse=True)
        return next((draft for draft in map(cls, files) if draft.lock.tryLock(0)), None)

    @property
    def origin(self) -> Path | None:
        return Path(self._note.read_text("utf-8")) if self._note.exists() else None

    def write(self, project: Project, origin: Path | None) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        if not self.lock.isLocked():
            self.lock.tryLock(0)
        if origin:
            saving.write(self._note, str(origin).encode())
        else:
            self._note.unlink(missing_ok=True)
        save_project(project, self.file)

    def discard(self) -> None:
        self.file.unlink(missing_ok=True)
        self._note.unlink(missing_ok=True)
        self.lock.unlock()


class Autosave(QObject):
    """Keeps the draft within a few seconds of the project while that is unsaved. The user's own file is not touched."""

    def __init__(self, session: Session, lane: Lane) -> None:
        super().__init__(session)
        self.draft = Draft(_folder() / (new_id() + SUFFIX))
        self.timer = QTimer(self, singleShot=True, interval=AUTOSAVE_MS)
        self.timer.timeout.connect(self._write)
        self._session, self._lane, self._state = session, lane, Watch()
        session.changed.connect(self._follow)

    def take_over(self, draft: Draft) -> None:
        self._lane.queue(self.draft.discard, _ignore, self._failed)
        self.draft = draft

    def _follow(self) -> None:
        if not self._state.differs(self._session.project, self._session.unsaved):
            return
        if not self._session.unsaved:
            self.timer.stop()
            self._lane.queue(self.draft.discard, _ignore, self._failed)
        elif not self.timer.isActive():
            self.timer.start()

    def _write(self) -> None:
        if self._lane.busy:
            return self.timer.start()
        work = partial(self.draft.write, self._session.project, self._session.path)
        return self._lane.queue(work, _ignore, self._failed)

    def _failed(self, error: BaseException) -> None:
        self._session.noticed.emit(f"The autosave failed. {explain(error)}")


def _folder() -> Path:
    return home.folder() / "unsaved"


def _ignore(_: None) -> None:
    pass
