"""The project file: a ZIP archive of `project.json` and the models and maps that it names."""

import json
import os
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from pydantic import TypeAdapter

from spdda_engine.errors import SpddaError
from spdda_engine.files import atomic
from spdda_engine.labels.classes import is_colour
from spdda_engine.limits import LARGEST_ID, LARGEST_PROJECT, MOST_PIXELS
from spdda_engine.project.project import Project

SUFFIX = ".spdda-project"
PROJECT_PATTERNS = (("SPDDA project", ("*" + SUFFIX,)),)
VERSION = 1
INDEX = "project.json"


class ElsewhereOnNetwork(SpddaError):
    """Windows signs in to a share as soon as a path on it is looked at, so that needs the user's word."""


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(project: Project, path: Path) -> None:
    """Replace the file in one step, so that a fault leaves the last version whole."""
    folder = path.resolve().parent
    project = replace(
        _with_paths(project, lambda scene: _relative(scene, folder)),
        looks={scene_id: look for scene_id, look in project.looks.items() if project.scene(scene_id)},
        maps=tuple(one for one in project.maps if project.scene(one.scene_id) and project.run(one.run_id)),
    )
    blobs: dict[str, bytes] = {}
    stored = TypeAdapter(Project).dump_python(project, mode="json", context=blobs)
    index = {"version": VERSION, "folder": folder.as_posix(), "project": stored}
    with atomic(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr(INDEX, json.dumps(index), zipfile.ZIP_DEFLATED, 1)
        for name, content in blobs.items():
            archive.writestr(name, content)


def load_project(path: Path, *, any_share: bool = False) -> Project:
    """Read a project. Its scenes are not opened, so a missing one loses nothing."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_PROJECT:
                raise SpddaError(f"{path.name} unpacks to more than a project can hold. Choose another file.")
            index = json.loads(archive.read(INDEX))
            if index["version"] > VERSION:
                raise SpddaError(f"{path.name} was saved by a newer SPDDA. Update SPDDA to open it.")
            blobs = {name: archive.read(name) for name in archive.namelist() if name != INDEX}
        project = TypeAdapter(Project).validate_python(index["project"], context=blobs)
        _check(project)
        folders = path.resolve().parent, Path(index["folder"])
    except OSError as error:
        raise SpddaError(f"{path} cannot be read: {error.strerror}. Check its place and its permissions.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, RuntimeError, TypeError, ValueError) as error:
        raise SpddaError(f"{path.name} is damaged, or is no SPDDA project. Open another copy of it.") from error
    if not any_share and (shares := _shares([*folders, *project.files]) - _shares(folders[:1])):
        raise ElsewhereOnNetwork(f"{path.name} refers to files on the network, in {', '.join(sorted(shares))}.")
    return _with_paths(project, lambda scene: _found(scene, folders))


def _shares(paths: Sequence[Path]) -> set[str]:
    return {drive.casefold() for path in paths if (drive := PureWindowsPath(str(path)).drive).startswith("\\")}


def _found(scene: Path, folders: Sequence[Path]) -> Path:
    """From where the project is or, if it was moved without the scene, from where it was saved."""
    places = [Path(os.path.normpath(folder / scene)) for folder in folders]
    return next(filter(os.path.exists, places), places[0])


def _with_paths(project: Project, convert: Callable[[Path], Path]) -> Project:
    scenes = (
        replace(one, path=convert(one.path), label_files=tuple(map(convert, one.label_files))) for one in project.scenes
    )
    return replace(project, scenes=tuple(scenes))


def _relative(scene: Path, folder: Path) -> Path:
    scene = scene.parent.resolve() / scene.name
    return Path(os.path.relpath(scene, folder)) if scene.anchor == folder.anchor else scene  # else on another drive


def _check(project: Project) -> None:
    """Raise `ValueError` where the parts of a project contradict each other."""
    classes = [*project.classes, *(entry for stored in project.maps for entry in stored.classes)]
    sound = all(0 < entry.id <= LARGEST_ID and is_colour(entry.colour) for entry in classes)
    sound &= all(project.scene(stored.scene_id) and project.run(stored.run_id) for stored in project.maps)
    class_ids = {entry.id for entry in project.classes}
    for scene in project.scenes:
        size, shown = scene.shape[0] * scene.shape[1], project.look(scene.id).bands
        sound &= min(scene.shape) > 0 and size <= MOST_PIXELS
        choices = scene.bands.good, scene.bands.wavelengths, scene.bands.fwhm
        sound &= all(region.class_id in class_ids and region.pixels.max() < size for region in scene.regions)
        sound &= all(choice is None or len(choice) == scene.band_count for choice in choices)
        if points := scene.points:
            places = zip(points.rows, points.cols, points.labels, strict=True)
            sound &= all(0 <= row < scene.shape[0] and 0 <= col < scene.shape[1] for row, col, _ in places)
            sound &= bool(points.labels) and set(points.labels) <= {0, *class_ids}
        sound &= len(shown) in (0, 1, 3) and all(0 <= band < scene.band_count for band in shown)
    if not sound:
        raise ValueError("contradictory")
