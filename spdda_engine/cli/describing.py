"""The command that describes a scene."""

import math
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import spdda_engine as engine
from spdda_engine.cli.options import ClassField, Json, SceneFile, Variable, Wavelengths
from spdda_engine.cli.terminal import answer, table, tell
from spdda_engine.errors import SpddaError


def info(
    path: SceneFile,
    pixel: Annotated[tuple[int, int] | None, Option(metavar="ROW COL", help="Show its values; counted from 0.")] = None,
    labels: Annotated[Path | None, Option(help="Count these labels on the scene.")] = None,
    variable: Variable = None,
    wavelengths: Wavelengths = None,
    class_field: ClassField = None,
    as_json: Json = False,
) -> None:
    """Describe a scene."""
    from spdda_engine.labels.coverage import labels_with_data

    scene = engine.open_scene(path, variable=variable, wavelengths=wavelengths)
    grid, centres = scene.grid, scene.bands.wavelengths
    tell(scene.notes)
    facts: dict[str, Any] = {
        "rows": grid.rows,
        "cols": grid.cols,
        "bands": len(scene.bands),
        "dtype": scene.dtype.name,
        "wavelengths_nm": None if centres is None else centres.tolist(),
        "crs": grid.crs,
        "transform": grid.transform and list(grid.transform)[:6],
        "nodata": _in_json(scene.nodata),
    }
    lines = [
        f"{scene.name}: {grid.rows} rows, {grid.cols} columns, {len(scene.bands)} bands of {scene.dtype.name}",
        "Wavelengths: " + ("none" if centres is None else f"{centres.min():g} to {centres.max():g} nm"),
        f"CRS: {grid.crs or 'none'}",
        f"Transform: {facts['transform'] or 'none'}",
        f"Nodata: {'none' if scene.nodata is None else scene.nodata}",
    ]
    if pixel:
        row, col = pixel
        if not (0 <= row < grid.rows and 0 <= col < grid.cols):
            raise SpddaError(f"{scene.name} has rows 0 to {grid.rows - 1} and columns 0 to {grid.cols - 1} only.")
        values = scene.read_stored(slice(row, row + 1), slice(col, col + 1))[0, 0].tolist()
        facts["values"] = [_in_json(value) for value in values]
        lines.append(f"Row {row}, column {col}: " + " ".join(f"{value:g}" for value in values))
    if labels:
        found = labels_with_data(scene, engine.open_labels(labels, scene, class_field=class_field))
        tell(found.notes)
        facts["label_counts"] = {}
        for entry, pixels in found.counts().items():
            if pixels:
                facts["label_counts"][entry.title] = facts["label_counts"].get(entry.title, 0) + pixels
        return answer(facts, as_json, *lines, table(["Class", "Pixels"], facts["label_counts"].items()))
    return answer(facts, as_json, *lines)


def _in_json(value: float | None) -> float | str | None:
    """JSON has no NaN or infinity."""
    return value if value is None or math.isfinite(value) else str(value)
