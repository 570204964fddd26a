"""The map that the view is about. Each of the view's parts follows it."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.project.project import Project, StoredMap
from spdda_engine.scene.grid import Grid
from spdda_gui.state.watch import Watch
from spdda_gui.widgets.map.scene_map import SceneMap
from spdda_gui.workers.lane import Lane


class Unpacked(NamedTuple):
    stored: StoredMap
    class_map: ClassMap
    counts: Mapping[LabelClass, int]


class ShownMap(QObject):
    """Unpacks, in the background, what the current run has made of the current scene."""

    changed = Signal()

    def __init__(self, scene_map: SceneMap) -> None:
        super().__init__(scene_map)
        self.session, self.scene_map = scene_map.session, scene_map
        self.map: Unpacked | None = None
        self._inputs, self._lane = Watch(), Lane(self)
        scene_map.cleared.connect(self._start_afresh)

    @property
    def stored(self) -> StoredMap | None:
        """It is ahead of `map` while that is being unpacked."""
        entry, run = self.session.current_scene, self.session.current_run
        return self.session.project.map(entry.id, run.id) if entry and run else None

    def why_none(self) -> str | None:
        return None if self.stored else "Classify this scene first."

    def refresh(self) -> None:
        stored, grid, project = self.stored, self.scene_map.canvas.grid, self.session.project
        if not self._inputs.differs(stored, project.classes):
            return
        if stored and grid:
            self._lane.request(partial(_unpack, project, stored, grid), self._show)
        else:
            self._lane.cancel()
            self._show(None)

    def _start_afresh(self) -> None:
        self._lane.cancel()
        self._inputs = Watch()
        self._show(None)
        self.refresh()

    def _show(self, unpacked: Unpacked | None) -> None:
        self.map = unpacked
        self.changed.emit()


def _unpack(project: Project, stored: StoredMap, grid: Grid) -> Unpacked:
    class_map = project.class_map(stored, grid)
    return Unpacked(stored, class_map, class_map.counts())
