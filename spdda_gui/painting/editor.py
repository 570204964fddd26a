"""What the tools do to the project."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from spdda_engine.arrays import Integers
from spdda_engine.labels.regions import Point, Region, Role, Shape, erased, touching
from spdda_engine.labels.wand import grow
from spdda_engine.project import edits
from spdda_gui.state.session import Session
from spdda_gui.workers.lane import Lane


class RegionEditor(QObject):
    """Edits the current scene's regions that have one of `roles`. New ones get `role` and the current class."""

    changed = Signal()  # the selection, or a tool's setting

    def __init__(self, session: Session, roles: Sequence[Role], parent: QObject) -> None:
        super().__init__(parent)
        self.session, self.roles, self.role = session, tuple(roles), roles[0]
        self.brush_width, self.wand_degrees = 3, 2.5
        self._selected: frozenset[Region] = frozenset()
        self._wand = Lane(self)

    @property
    def shape(self) -> Shape:
        scene = self.session.current_scene
        return scene.shape if scene else (0, 0)

    @property
    def colour(self) -> str:
        current = self.session.current_class
        return current.colour if current else "#ffffff"

    @property
    def regions(self) -> list[Region]:
        """Those that can be edited: a hidden class is safe from the tools."""
        scene, hidden = self.session.current_scene, self.session.hidden_classes
        return [
            one for one in (scene.regions if scene else ()) if one.role in self.roles and one.class_id not in hidden
        ]

    @property
    def selection(self) -> list[Region]:
        return [region for region in self.regions if region in self._selected] if self._selected else []

    def select(self, regions: Iterable[Region]) -> None:
        self._selected = frozenset(regions)
        self.changed.emit()

    def why_no_selection(self) -> str | None:
        return None if self.selection else "Select a region first."

    def add(self, title: str, pixels: Integers, corners: Sequence[Point] = ()) -> None:
        session, scene = self.session, self.session.current_scene
        if scene is None or not len(pixels):
            return
        project = session.project if session.current_class else edits.add_class(session.project)
        class_id = (session.current_class or project.classes[0]).id
        session.edit(title, edits.add_region(project, scene.id, Region(class_id, pixels, self.role, tuple(corners))))
        if class_id in session.hidden_classes:
            session.hide_classes(session.hidden_classes - {class_id})

    def grow_from(self, row: int, col: int) -> None:
        entry, (rows, cols) = self.session.current_scene, self.shape
        if entry and (scene := self.session.scene(entry)) and 0 <= row < rows and 0 <= col < cols:
            self._wand.queue(partial(grow, scene, row, col, self.wand_degrees), partial(self._grown, entry.id))

    def erase(self, pixels: Integers) -> None:
        self.change("Erase", touching(self.regions, self.shape, pixels), lambda region: erased(region, pixels))

    def delete_selection(self) -> None:
        self.change("Delete regions", self.selection, lambda region: None)

    def change(self, title: str, regions: Sequence[Region], successor: Callable[[Region], Region | None]) -> None:
        """What was selected stays selected."""
        if scene := self.session.current_scene:
            changes = {region: successor(region) for region in regions}
            self._selected |= {new for old, new in changes.items() if new and old in self._selected}
            self.session.edit(title, edits.change_regions(self.session.project, scene.id, changes))

    def _grown(self, scene_id: str, pixels: Integers) -> None:
        if (scene := self.session.current_scene) and scene.id == scene_id:
            self.add("Grow a region", pixels)
            self.session.noticed.emit(f"Pixels taken by the wand: {len(pixels):,}. A wider angle takes more.")
