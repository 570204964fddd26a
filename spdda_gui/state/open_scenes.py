"""The `Scene` behind each of a project's entries."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from spdda_engine.explaining import explain
from spdda_engine.files import state_of
from spdda_engine.project.scenes import BandChoices, SceneEntry
from spdda_engine.scene.picture import metres_per_pixel
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import bands_in_use
from spdda_gui.workers.lane import Lane

LOOK_AGAIN_MS = 2000

_Key = tuple[str, Path, BandChoices]
_States = dict[Path, tuple[int, int] | None]


class _Opening(NamedTuple):
    file: Scene | None
    outcome: Scene | str  # with the band choices, or why it failed
    states: _States


def warmed(scene: Scene) -> Scene:
    """Work out what is cached, so that the GUI thread can ask for `usable` and `sample` without waiting."""
    _ = bands_in_use(scene), metres_per_pixel(scene.grid), scene.checksum
    return scene


class OpenScenes(QObject):
    """Opens each file in the background and applies its band choices, and does so again when either changes."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._files: dict[tuple[str, Path], Scene] = {}
        self._outcomes: dict[_Key, Scene | str | None] = {}
        self._entries: Sequence[SceneEntry] = ()
        self._states: dict[tuple[str, Path], _States] = {}
        self._lane, self._watching = Lane(self), Lane(self)
        # Polled, since file servers send no notice of changes.
        timer = QTimer(self, interval=LOOK_AGAIN_MS)
        timer.timeout.connect(self._look_again)
        timer.start()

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
        self._states.pop((entry.id, entry.path), None)
        self._outcomes.pop(_key(entry), None)

    def follow(self, entries: Sequence[SceneEntry]) -> None:
        """Open what is new among the entries, and forget the rest."""
        known, self._entries = self._outcomes, entries
        self._outcomes = {key: known.get(key) for key in map(_key, entries)}
        self._files = {key[:2]: self._files[key[:2]] for key in self._outcomes if key[:2] in self._files}
        self._states = {key[:2]: self._states.get(key[:2], {}) for key in self._outcomes}
        for entry in entries:
            if (key := _key(entry)) not in known:
                work = partial(_open, entry, self.as_in_file(entry))
                self._lane.queue(work, partial(self._opened, key))

    def _opened(self, key: _Key, opening: _Opening) -> None:
        if key in self._outcomes:
            if opening.file:
                self._files[key[:2]] = opening.file
            self._outcomes[key] = opening.outcome
            self._states[key[:2]] = self._states[key[:2]] or opening.states
            self.changed.emit()

    def _look_again(self) -> None:
        states = dict(self._states)
        if states and not self._lane.busy:
            self._watching.request(lambda: {key: _states_of(files) for key, files in states.items()}, self._reopen)

    def _reopen(self, states: dict[tuple[str, Path], _States]) -> None:
        changed = {key: now for key, now in states.items() if now and self._states.get(key) not in (None, {}, now)}
        if changed:
            self._states |= changed
            self._files = {key: file for key, file in self._files.items() if key not in changed}
            self._outcomes = {key: outcome for key, outcome in self._outcomes.items() if key[:2] not in changed}
            self.follow(self._entries)
            self.changed.emit()


def _states_of(files: Iterable[Path]) -> _States:
    return {file: state_of(file) for file in files}


def _key(entry: SceneEntry) -> _Key:
    return entry.id, entry.path, entry.bands


def _open(entry: SceneEntry, file: Scene | None) -> _Opening:
    try:
        file = file or entry.open_file()
        _ = file.checksum
        return _Opening(file, warmed(entry.bands.applied_to(file)), _states_of(file.files))
    except Exception as error:
        return _Opening(None, explain(error), _states_of([entry.path]))
