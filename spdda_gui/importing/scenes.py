"""Opening files that were chosen, dropped, or named on the command line."""

from collections import deque
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from spdda_engine.errors import ChoiceNeeded, SpddaError
from spdda_engine.labels.open import labels_in
from spdda_engine.project import edits
from spdda_engine.project.arrivals import scene_unless_labels
from spdda_engine.scene.open import SCENE_PATTERNS
from spdda_engine.scene.scene import Scene
from spdda_gui import dialogs
from spdda_gui.importing.labels import LabelImporter
from spdda_gui.state.open_scenes import warmed
from spdda_gui.state.session import Session
from spdda_gui.workers.lane import Lane


class SceneImporter(QObject):
    """Takes files one after another. Labels go onto the scene before them, else the first after, else the current."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._labels = LabelImporter(session, window)
        self._paths: deque[Path] = deque()
        self._waiting_labels: deque[Path] = deque()
        self._busy = self._scene_came = False
        self._lane = Lane(self)
        session.replaced.connect(self._abandon)

    def ask(self) -> None:
        self.open(dialogs.ask_open(self._window, "Open scenes", SCENE_PATTERNS, several=True))

    def open(self, paths: Sequence[Path]) -> None:
        self._paths += paths
        if not self._busy:
            self._next()

    def _abandon(self) -> None:
        self._lane.cancel()
        self._paths.clear()
        self._waiting_labels.clear()
        self._busy = self._scene_came = False

    def _next(self) -> None:
        self._busy = True
        if self._waiting_labels and (self._scene_came or not self._paths):
            self._take_labels(self._waiting_labels.popleft())
        elif self._paths:
            self._read(self._paths.popleft())
        else:
            self._busy = self._scene_came = False

    def _read(self, path: Path, variable: str | None = None) -> None:
        session, entry = self._session, self._session.current_scene
        session.noticed.emit(f"Opening {path.name}…")
        work = partial(_open, path, variable, session.opened.as_in_file(entry) if entry else None)
        self._lane.queue(work, partial(self._opened, path, variable), partial(self._failed, path))

    def _opened(self, path: Path, variable: str | None, found: tuple[Scene | None, tuple[str, ...]]) -> None:
        (scene, own_labels), session = found, self._session
        session.noticed.emit("")
        if scene is None:
            self._waiting_labels.append(path)
            return self._next()
        try:
            project = edits.add_scene(session.project, path, scene, variable)
        except SpddaError as error:
            return self._failed(path, error)
        self._scene_came = True
        session.opened.adopt(project.scenes[-1], scene)
        session.edit("Add a scene", project)
        session.choose_scene(project.scenes[-1].id)
        question = f"{path.name} also holds labels: {', '.join(own_labels)}. Import them?"
        if own_labels and dialogs.ask(self._window, question, "Import", "Not now") == "Import":
            return self._labels.open(path, then=self._next)
        return self._next()

    def _take_labels(self, path: Path) -> None:
        if self._session.current_scene:
            self._labels.open(path, then=self._next)
        else:
            cause = f"{path.name} holds labels or a single band, not a hyperspectral scene."
            self._failed(path, SpddaError(f"{cause} Open the scene first, then its labels."))

    def _failed(self, path: Path, error: BaseException) -> None:
        self._session.noticed.emit("")
        if not isinstance(error, ChoiceNeeded):
            dialogs.show_error(error)
        elif variable := dialogs.choose(self._window, str(error), error.choices):
            return self._read(path, variable)
        return self._next()


def _open(path: Path, variable: str | None, beneath: Scene | None) -> tuple[Scene | None, tuple[str, ...]]:
    scene = scene_unless_labels(path, variable, beneath)
    return (warmed(scene), labels_in(scene)) if scene else (None, ())
