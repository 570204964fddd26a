"""Every change to a project. Each returns a new project and leaves the old one as it was."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

from spdda_engine.errors import SpddaError
from spdda_engine.labels.classes import LabelClass, default_colour
from spdda_engine.labels.regions import Region, Role
from spdda_engine.limits import LARGEST_ID
from spdda_engine.project.project import Project, Run, StoredMap
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.scene.picture import Look
from spdda_engine.scene.scene import Scene


def add_scene(project: Project, path: Path, scene: Scene, variable: str | None = None) -> Project:
    """Add, last, the scene that was opened from this path."""
    name = unused_name(f"{path.stem} {variable or ''}".strip(), [entry.name for entry in project.scenes])
    entry = SceneEntry(name, path.absolute(), scene.grid.shape, len(scene.bands), variable).following(scene)
    return replace(project, scenes=(*project.scenes, entry))


def change_scene(project: Project, scene_id: str, **changes: Any) -> Project:
    if not project.scene(scene_id):
        return project  # a job may end after its scene was removed
    scenes = (replace(entry, **changes) if entry.id == scene_id else entry for entry in project.scenes)
    return replace(project, scenes=tuple(scenes))


def follow_files(project: Project, files: Mapping[str, Scene | None]) -> Project:
    """Take note of what the opened files hold now. They are given by scene id, without band choices."""
    scenes = tuple(entry.following(file) if (file := files.get(entry.id)) else entry for entry in project.scenes)
    return project if scenes == project.scenes else replace(project, scenes=scenes)


def remove_scene(project: Project, scene_id: str) -> Project:
    """The scene's maps stay in memory, so that undoing this brings them back."""
    return replace(project, scenes=tuple(entry for entry in project.scenes if entry.id != scene_id))


def set_look(project: Project, scene_id: str, look: Look) -> Project:
    return replace(project, looks={**project.looks, scene_id: look})


def add_class(project: Project, like: LabelClass | None = None) -> Project:
    """Add a class, last. It keeps the id, name and colour of `like` as far as they are free."""
    taken = {entry.id for entry in project.classes}
    # An old run or map shows a class under the name that its id has now, so its ids are not given to strangers.
    results: list[Run | StoredMap] = [*project.runs, *project.maps]
    mapped = {entry for made in results for entry in made.classes}
    taken |= {entry.id for entry in mapped if not like or (entry.id, entry.name) != (like.id, like.name)}
    class_id = next(number for number in chain([like.id] if like else [], count(1)) if number not in taken)
    if class_id > LARGEST_ID:
        raise SpddaError(f"A project holds at most {LARGEST_ID:,} classes. Merge or delete some.")
    name = like.name if like else f"Class {class_id}"
    name = name and unused_name(name, [entry.title for entry in project.classes])
    used = {entry.colour for entry in project.classes}
    colours = chain([like.colour] if like else [], map(default_colour, range(len(used) + 1)))
    colour = next((colour for colour in colours if colour not in used), default_colour(class_id))
    return replace(project, classes=(*project.classes, LabelClass(class_id, name, colour)))


def change_class(project: Project, changed: LabelClass) -> Project:
    if any(entry.id != changed.id and entry.title.casefold() == changed.title.casefold() for entry in project.classes):
        raise SpddaError(f"There is already a class called {changed.title}. Choose another name, or merge the two.")
    return _put_class(project, changed)


def remove_class(project: Project, class_id: int, *, merge_into: int | None = None) -> Project:
    """Remove a class. Its regions and its points' labels go with it, unless another class takes them over."""
    for scene in project.scenes:
        own = [region for region in scene.regions if region.class_id == class_id]
        heirs = {region: replace(region, class_id=merge_into) if merge_into else None for region in own}
        project = change_regions(project, scene.id, heirs)
        if scene.points:
            project = change_scene(project, scene.id, points=scene.points.without_class(class_id, merge_into))
    return replace(project, classes=tuple(entry for entry in project.classes if entry.id != class_id))


def add_region(project: Project, scene_id: str, region: Region) -> Project:
    return _set_regions(project, scene_id, (*_regions(project, scene_id), region))


def change_regions(project: Project, scene_id: str, changes: Mapping[Region, Region | None]) -> Project:
    """Put each region's successor in its place. None, or a region without pixels, deletes it."""
    return _set_regions(project, scene_id, (changes.get(region, region) for region in _regions(project, scene_id)))


def import_regions(
    project: Project, scene_id: str, regions: Sequence[Region], pairing: Mapping[LabelClass, int | None], role: Role
) -> Project:
    """Add regions beneath those already there. Each of their classes joins the paired class, or else is added.

    A class that has only a number takes the name of the one that joins it.
    """
    new_ids = {entry.id: paired for entry, paired in pairing.items() if paired}
    for entry, paired in pairing.items():
        own = project.label_class(paired)
        if own and entry.name and not own.name:
            name = unused_name(entry.name, [other.title for other in project.classes if other != own])
            project = _put_class(project, replace(own, name=name))
    taken = {entry.id for entry in project.classes}
    # Classes that can keep their ids go first, so that no renumbered class takes one.
    for entry in sorted((one for one in pairing if one.id not in new_ids), key=lambda one: one.id in taken):
        project = add_class(project, entry)
        new_ids[entry.id] = project.classes[-1].id
    imported = (Region(new_ids[region.class_id], region.pixels, role) for region in regions)
    return _set_regions(project, scene_id, (*imported, *_regions(project, scene_id)))


def protect_label_files(project: Project, scene_id: str, files: Sequence[Path]) -> Project:
    scene = project.scene(scene_id)
    return change_scene(project, scene_id, label_files=tuple({*(scene.label_files if scene else ()), *files}))


def put_run(project: Project, run: Run) -> Project:
    """Add a run, or replace the one with its id."""
    runs = {one.id: one for one in (*project.runs, run)}
    return replace(project, runs=tuple(runs.values()))


def remove_run(project: Project, run_id: str) -> Project:
    """Remove a run and its maps."""
    runs, maps = (run for run in project.runs if run.id != run_id), (m for m in project.maps if m.run_id != run_id)
    return replace(project, runs=tuple(runs), maps=tuple(maps))


def put_map(project: Project, stored: StoredMap) -> Project:
    """Add a map, or replace the one that the same run made of the same scene."""
    maps = {(one.scene_id, one.run_id): one for one in (*project.maps, stored)}
    return replace(project, maps=tuple(maps.values()))


def unused_name(name: str, names: Collection[str]) -> str:
    """In any letter case, since names become those of files."""
    taken, choices = {one.casefold() for one in names}, chain([name], (f"{name} ({number})" for number in count(2)))
    return next(one for one in choices if one.casefold() not in taken)


def _put_class(project: Project, changed: LabelClass) -> Project:
    return replace(project, classes=tuple(changed if entry.id == changed.id else entry for entry in project.classes))


def _regions(project: Project, scene_id: str) -> tuple[Region, ...]:
    scene = project.scene(scene_id)
    return scene.regions if scene else ()


def _set_regions(project: Project, scene_id: str, regions: Iterable[Region | None]) -> Project:
    kept = tuple(region for region in regions if region and len(region.pixels))
    return project if kept == _regions(project, scene_id) else change_scene(project, scene_id, regions=kept)
