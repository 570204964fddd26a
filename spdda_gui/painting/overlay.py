"""A scene's regions on its map."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.regions import Role
from spdda_engine.project.project import Project
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.scene.grid import Grid
from spdda_gui.state.watch import Watch
from spdda_gui.widgets.map.scene_map import SceneMap
from spdda_gui.workers.lane import Lane

DEPTH = 10
FAINT = 0.4  # for regions that are left out

Counts = Mapping[Role, Mapping[LabelClass, int]]


class RegionOverlay(QObject):
    """Solid for training and corrections, striped for reference, and faint for what is left out."""

    counted = Signal()

    def __init__(self, scene_map: SceneMap, roles: Sequence[Role]) -> None:
        super().__init__(scene_map)
        self.counts: Counts = {}  # pixels on the current scene
        self._map, self._roles, self._opacity = scene_map, roles, 0.8
        self._lane, self._counting, self._inputs = Lane(self), Lane(self), Watch()
        scene_map.cleared.connect(self._start_afresh)

    def refresh(self) -> None:
        session, grid = self._map.session, self._map.canvas.grid
        entry, project = session.current_scene, session.project
        if entry and grid and self._inputs.differs(entry.regions, project.classes, session.hidden_classes):
            self._lane.request(partial(_rasters, project, entry, grid, self._roles), self._show)

    def set_opacity(self, opacity: float) -> None:
        self._opacity = opacity
        for role in self._roles:
            if layer := self._map.canvas.layer(role.capitalize()):
                self._map.canvas.set_layer(role.capitalize(), replace(layer, opacity=self._opacity_of(role)))

    def _opacity_of(self, role: Role) -> float:
        return self._opacity * (FAINT if role == "left out" else 1)

    def _start_afresh(self) -> None:
        self._lane.cancel()
        self._counting.cancel()
        self._inputs = Watch()
        self._show({})
        self.refresh()

    def _show(self, rasters: Mapping[Role, ClassMap]) -> None:
        for role in self._roles:
            style = {"opacity": self._opacity_of(role), "striped": role == "reference", "outlined": role != "left out"}
            self._map.show_classes(role.capitalize(), rasters.get(role), depth=DEPTH, **style)
        self._counting.request(lambda: {role: one.counts() for role, one in rasters.items()}, self._take_counts)

    def _take_counts(self, counts: Counts) -> None:
        self.counts = counts
        self.counted.emit()


def _rasters(project: Project, entry: SceneEntry, grid: Grid, roles: Sequence[Role]) -> Mapping[Role, ClassMap]:
    return {role: project.labels(entry, grid, role) for role in roles if entry.class_ids(role)}
