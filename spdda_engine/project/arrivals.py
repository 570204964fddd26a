"""Files on their way into a project."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from spdda_engine.errors import ChoiceNeeded, SpddaError
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.coverage import labels_with_data
from spdda_engine.labels.open import LABEL_PATTERNS, open_labels
from spdda_engine.labels.regions import Region, split_into_fields
from spdda_engine.scene.open import SCENE_PATTERNS, open_scene
from spdda_engine.scene.scene import Scene


class ArrivingLabels(NamedTuple):
    regions: tuple[Region, ...]
    counts: dict[LabelClass, int]  # pixels that have data
    notes: tuple[str, ...]
    files: tuple[Path, ...]


def scene_unless_labels(path: Path, variable: str | None, beneath: Scene | None) -> Scene | None:
    """Open a file of unknown kind as a scene. None where it holds labels, perhaps for the scene `beneath`."""
    try:
        scene = open_scene(path, variable=variable)
    except ChoiceNeeded:
        raise
    except SpddaError:
        if _fits(path, LABEL_PATTERNS) and (not _fits(path, SCENE_PATTERNS) or _opens_as_labels(path, beneath)):
            return None
        raise
    return scene if len(scene.bands) > 1 else None


def read_labels(
    path: Path, scene: Scene, *, class_field: str | None = None, variable: str | None = None
) -> ArrivingLabels:
    labels = labels_with_data(scene, open_labels(path, scene, class_field=class_field, variable=variable))
    if not (regions := split_into_fields(labels.ids)):
        advice = f"{path.name} labels no pixel of {scene.name} that has data. Check that it belongs to this scene."
        raise SpddaError(" ".join((advice, *labels.notes)))
    return ArrivingLabels(regions, labels.counts(), labels.notes, labels.files)


def _fits(path: Path, formats: Sequence[tuple[str, Sequence[str]]]) -> bool:
    name = Path(path.name.lower())
    return any(name.match(pattern.lower()) for _, patterns in formats for pattern in patterns if pattern != "*")


def _opens_as_labels(path: Path, beneath: Scene | None) -> bool:
    try:
        open_labels(path, beneath)
    except SpddaError as error:
        return isinstance(error, ChoiceNeeded)
    return True
