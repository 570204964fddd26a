"""Opening scenes."""

from collections import deque
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from spdda_engine.errors import ChoiceNeeded, SpddaError
from spdda_engine.project import edits
from spdda_engine.scene.open import SCENE_PATTERNS, open_scene
from spdda_engine.scene.scene import Scene
from spdda_gui import dialogs
from spdda_gui.state.session import Session
from spdda_gui.workers.lane import Lane


class SceneImporter(QObject):
    """Opens files one after another."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._paths: deque[Path] = deque()
        self._lane = Lane(self)

    def ask(self) -> None:
        self.open(dialogs.ask_open(self._window, "Open scenes", SCENE_PATTERNS, several=True))

    def open(self, paths: Sequence[Path]) -> None:
        self._paths += paths
        self._next()

    def _next(self) -> None:
        if self._paths and not self._lane.busy:
            self._read(self._paths.popleft())

    def _read(self, path: Path, variable: str | None = None) -> None:
        self._session.noticed.emit(f"Opening {path.name}…")
        work = partial(open_scene, path, variable=variable)
        self._lane.queue(work, partial(self._add, path, variable), partial(self._failed, path))

    def _add(self, path: Path, variable: str | None, scene: Scene) -> None:
        session = self._session
        try:
            project = edits.add_scene(session.project, path, scene, variable)
        except SpddaError as error:
            return self._failed(path, error)
        session.opened.adopt(project.scenes[-1], scene)
        session.edit("Add a scene", project)
        session.choose_scene(project.scenes[-1].id)
        session.noticed.emit(f"Opened {path.name}")
        return self._next()

    def _failed(self, path: Path, error: BaseException) -> None:
        self._session.noticed.emit("")
        if not isinstance(error, ChoiceNeeded):
            dialogs.show_error(error)
        elif variable := dialogs.choose(self._window, f"Which variable of {path.name} is the scene?", error.choices):
            self._read(path, variable)
        self._next()
