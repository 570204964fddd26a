"""The map that the view is about. Each of the view's parts follows it."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from spdda_engine.arrays import Integers
from spdda_engine.assessment.areas import Areas, class_areas
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.mapping.cleanup import Cleanup
from spdda_engine.project import edits
from spdda_engine.project.overlays import Overlay
from spdda_engine.project.points import Points
from spdda_engine.project.project import Project, StoredMap
from spdda_engine.scene.grid import Grid
from spdda_gui.state.watch import Watch
from spdda_gui.widgets.map.scene_map import SceneMap
from spdda_gui.workers.lane import Lane


class Unpacked(NamedTuple):
    stored: StoredMap
    raw: ClassMap
    confidence: Integers
    cleanup: Cleanup
    class_map: ClassMap  # after the clean-up
    areas: Areas
    fault: str | None = None  # why the clean-up could not be applied


class ShownMap(QObject):
    """Unpacks and cleans up, in the background, what the current run has made of the current scene."""

    changed = Signal()

    def __init__(self, scene_map: SceneMap) -> None:
        super().__init__(scene_map)
        self.session, self.scene_map = scene_map.session, scene_map
        self.map: Unpacked | None = None
        self.blind = False  # while a sample is labelled, when nothing may give the mapped class away
        self.spotlight: Overlay | None = None  # what a tab shows in place of the chosen layer
        self._spotlight_owner: int | None = None
        self._inputs, self._lane = Watch(), Lane(self)
        scene_map.cleared.connect(self._start_afresh)

    @property
    def stored(self) -> StoredMap | None:
        """It is ahead of `map` while that is being unpacked."""
        entry, run = self.session.current_scene, self.session.current_run
        return self.session.project.map(entry.id, run.id) if entry and run else None

    @property
    def current(self) -> Unpacked | None:
        """`map`, unless that is still of another scene, run or set of corrections."""
        return self.map if self.map and self.map.stored is self.stored else None

    @property
    def points(self) -> Points | None:
        return self.session.current_scene.points if self.session.current_scene else None

    def keep(self, stored: StoredMap) -> None:
        """Put a new map into the project, unless its run was deleted meanwhile."""
        if self.session.project.run(stored.run_id):
            self.session.update(edits.put_map(self.session.project, stored))

    def why_none(self) -> str | None:
        return None if self.stored else "Classify this scene first."

    def why_no_reference(self) -> str | None:
        entry = self.session.current_scene
        return self.why_none() or (None if entry and entry.class_ids("reference") else "Import reference labels first.")

    def set_blind(self, blind: bool) -> None:
        if blind != self.blind:
            self.blind = blind
            self.changed.emit()

    def set_spotlight(self, owner: QObject, overlay: Overlay | None) -> None:
        """None takes back only the owner's own."""
        if overlay or (self.spotlight and id(owner) == self._spotlight_owner):
            self.spotlight, self._spotlight_owner = overlay, id(owner)
            self.changed.emit()

    def refresh(self) -> None:
        stored, grid, project = self.stored, self.scene_map.canvas.grid, self.session.project
        if not self._inputs.differs(stored, project.classes, project.cleanup):
            return
        if stored and grid:
            self._lane.request(partial(_unpack, project, stored, grid), self._show)
        else:
            self._lane.cancel()
            self._show(None)

    def _start_afresh(self) -> None:
        self._lane.cancel()
        self._inputs, self.spotlight = Watch(), None
        self._show(None)
        self.refresh()

    def _show(self, unpacked: Unpacked | None) -> None:
        self.map = unpacked
        self.changed.emit()


def _unpack(project: Project, stored: StoredMap, grid: Grid) -> Unpacked:
    raw, fault = project.raw_map(stored, grid), None
    try:
        class_map = raw if project.cleanup == Cleanup() else project.class_map(stored, grid)
    except SpddaError as error:
        class_map, fault = raw, f"The map is not cleaned up. {error}"
    confidence = stored.layers["confidence"].array()
    return Unpacked(stored, raw, confidence, project.cleanup, class_map, class_areas(class_map), fault)
