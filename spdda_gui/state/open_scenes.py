"""The `Scene` behind each of a project's entries."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from spdda_engine.project.scenes import BandChoices, SceneEntry
from spdda_engine.scene.picture import metres_per_pixel
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import bands_in_use
from spdda_gui.dialogs import explain
from spdda_gui.workers.lane import Lane

_Key = tuple[str, Path, BandChoices]


def warmed(scene: Scene) -> Scene:
    """Work out what is cached, so that the GUI thread can ask for `usable` and `sample` without waiting."""
    _ = bands_in_use(scene), metres_per_pixel(scene.grid)
    return scene


class OpenScenes(QObject):
    """Opens each file once, in the background, and applies the band choices again whenever they change."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._files: dict[tuple[str, Path], Scene] = {}
        self._outcomes: dict[_Key, Scene | str | None] = {}
        self._lane = Lane(self)

    def scene(self, entry: SceneEntry) -> Scene | None:
        outcome = self._outcomes.get(_key(entry))
        return outcome if isinstance(outcome, Scene) else None

    def failure(self, entry: SceneEntry) -> str | None:
        outcome = self._outcomes.get(_key(entry))
        return outcome if isinstance(outcome, str) else None

    def as_in_file(self, entry: SceneEntry) -> Scene | None:
        """The scene without the user's band choices."""
        return self._files.get((entry.id, entry.path))

    def adopt(self, entry: SceneEntry, scene: Scene) -> None:
        """Take a file that is already open."""
        self._files[entry.id, entry.path] = scene
        self._outcomes.pop(_key(entry), None)

    def follow(self, entries: Sequence[SceneEntry]) -> None:
        """Open what is new among the entries, and forget the rest."""
        known = self._outcomes
        self._outcomes = {key: known.get(key) for key in map(_key, entries)}
        self._files = {key[:2]: self._files[key[:2]] for key in self._outcomes if key[:2] in self._files}
        for entry in entries:
            if (key := _key(entry)) not in known:
                work = partial(_open, entry, self.as_in_file(entry))
                self._lane.queue(work, partial(self._opened, key), partial(self._failed, key))

    def _opened(self, key: _Key, scenes: tuple[Scene, Scene]) -> None:
        if key in self._outcomes:
            self._files[key[:2]], self._outcomes[key] = scenes
            self.changed.emit()

    def _failed(self, key: _Key, error: BaseException) -> None:
        if key in self._outcomes:
            self._outcomes[key] = explain(error)
            self.changed.emit()


def _key(entry: SceneEntry) -> _Key:
    return entry.id, entry.path, entry.bands


def _open(entry: SceneEntry, file: Scene | None) -> tuple[Scene, Scene]:
    file = file or entry.open_file()
    return file, warmed(entry.bands.applied_to(file))
