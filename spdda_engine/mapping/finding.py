"""Telling the scenes in a folder from whatever else lies there."""

from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from spdda_engine.errors import ChoiceNeeded, SpddaError
from spdda_engine.files import reading
from spdda_engine.labels.open import open_labels
from spdda_engine.mapping.record import recorded_outputs
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.formats.header import data_files_of
from spdda_engine.scene.open import SCENE_PATTERNS, open_scene
from spdda_engine.scene.products import dlr, hyperion

PICTURE_BANDS = 4  # a picture with transparency has as many as the smallest scene


def find_scenes(paths: Sequence[Path], source_bands: int, job: Job = UNWATCHED) -> tuple[list[Path], list[Path]]:
    """The files and the folders' scenes, without our own maps; and the labels and pictures that were passed over.

    A damaged file counts as a scene, so that it is reported. `source_bands` are those of the model's training scene.
    """
    folders = {path if path.is_dir() else path.parent for path in paths}
    ours = {file for folder in folders for file in recorded_outputs(folder)}
    scenes: list[Path] = []
    others: list[Path] = []
    for path in paths:
        for file in _candidates(path) if path.is_dir() else [path]:
            job.check()
            if file not in ours:
                (scenes if file == path or _is_scene(file, source_bands) else others).append(file)
    return list(dict.fromkeys(scenes)), others


def _candidates(folder: Path) -> list[Path]:
    """Of its own folders, only those of a mission's products are looked into."""
    with reading(folder):
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith("."))
        products, patterns = _products(folder), SCENE_PATTERNS[0][1]
        found = list(products.values())
        for entry in entries:
            if entry.is_dir():
                found += _products(entry).values()
            elif any(entry.name.startswith(prefix) for prefix in products if prefix):
                continue  # a product's masks and previews
            elif any(fnmatch(entry.name.lower(), pattern.lower()) for pattern in patterns):
                found += (entry.suffix.lower() == ".hdr" and data_files_of(entry)) or [entry]
    return [file for file in dict.fromkeys(found) if file.suffix.lower() != ".sli"]


def _products(folder: Path) -> dict[str, Path]:
    """One file of each product, by the start that its files' names share. The metadata, where there are any."""
    files = sorted(folder.glob("[!.]*"), key=lambda file: (file.suffix.lower() in (".xml", ".txt"), file))
    parts = ((dlr.PART.fullmatch(file.name) or hyperion.PART.fullmatch(file.name), file) for file in files)
    return {part[1]: file for part, file in parts if part and (part[1] or file.suffix.lower() != ".xml")}


def _is_scene(file: Path, source_bands: int) -> bool:
    try:
        bands = open_scene(file).bands
    except ChoiceNeeded:
        return True
    except SpddaError:
        with suppress(SpddaError):
            open_labels(file)
            return False
        return True
    if len(bands) == PICTURE_BANDS:
        return bands.wavelengths is not None or source_bands == PICTURE_BANDS
    return len(bands) > PICTURE_BANDS
