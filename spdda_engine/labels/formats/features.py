"""Shapes with classes, burnt onto a grid."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from rasterio.features import rasterize

from spdda_engine.arrays import Array, Floats, Integers
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.formats.table import Style, Value, class_table, id_type
from spdda_engine.limits import MOST_PIXELS
from spdda_engine.scene.formats.gdal import offline, reproject
from spdda_engine.scene.grid import Grid, apply


@dataclass(frozen=True)
class Features:
    files: tuple[Path, ...]
    shapes: Array  # of shapely's geometries, as x = column and y = row; None where a feature has none
    values: list[Value | None]  # the class of each shape
    styles: dict[Value, Style]  # every class, in order
    notes: tuple[str, ...] = ()


def to_pixels(path: Path, shapes: Array, crs: str | None, grid: Grid | None) -> Array:
    """From map coordinates, which are the scene's own if `crs` is None."""
    if grid is None or grid.transform is None:
        if crs:
            raise SpddaError(
                f"{path.name} has map coordinates, but there is no georeferenced scene to put it on. "
                "Use a georeferenced scene, or labels in pixel coordinates."
            )
        return shapes
    inverse = ~grid.transform

    def move(points: Floats) -> Floats:
        with np.errstate(invalid="ignore"):
            pixels = apply(inverse, reproject(points, crs, grid.crs))
        return np.where(np.isfinite(pixels), pixels, -1e9).round(7)

    moved: Array = shapely.transform(shapes, move)
    return moved


def burn(features: Features, grid: Grid | None) -> ClassMap:
    """A polygon takes the pixels whose centres it holds, and a point the pixel that it falls in."""
    path = features.files[0]
    classes, notes = class_table(path, features.styles)
    ids = np.array([0 if value is None else classes[value].id for value in features.values], id_type(classes.values()))
    drawn = ~(shapely.is_missing(features.shapes) | shapely.is_empty(features.shapes))
    parts, owners = _simple_parts(features.shapes, np.flatnonzero(drawn & (ids > 0)))
    if not len(parts):
        raise SpddaError(f"{path.name} holds no feature with both a shape and a class. Check the file.")
    grid = grid or _grid_around(path, parts)
    left, top, right, bottom = shapely.bounds(parts).T
    near = (right >= 0) & (bottom >= 0) & (left < grid.cols) & (top < grid.rows)
    near[near] = shapely.intersects(parts[near], shapely.box(0, 0, grid.cols, grid.rows))
    if not near.any():
        raise SpddaError(
            f"None of the features in {path.name} lies on the scene. Check the place and the coordinate system of both."
        )
    inside, inside_owners = parts[near], owners[near]
    last, first = _numbered(inside, grid)
    part_ids = np.insert(ids[inside_owners], 0, 0)
    painted = part_ids[last]
    seen = np.zeros(len(inside) + 1, bool)
    seen[last] = seen[first] = True
    seen[1:][~seen[1:]] = [_holds_a_centre(part, grid) for part in inside[~seen[1:]]]
    tallies = {
        "Features without a shape": np.count_nonzero(~drawn),
        "Features without a class": np.count_nonzero(drawn & (ids == 0)),
        "Features outside the scene": len(set(owners) - set(inside_owners)),
        "Points outside the scene, of features partly inside": np.count_nonzero(
            ~near & (shapely.get_dimensions(parts) == 0) & np.isin(owners, inside_owners)
        ),
        "Features that lie between pixel centres, and got no pixel": len(
            set(inside_owners) - set(inside_owners[seen[1:]])
        ),
        "Pixels under features of different classes, where the later one won": np.count_nonzero(
            painted != part_ids[first]
        ),
    }
    notes += [f"{what}: {number}." for what, number in tallies.items() if number]
    empty = set(ids[owners].tolist()) - set(np.unique(painted).tolist())
    if titles := [entry.title for entry in classes.values() if entry.id in empty]:
        notes.append(f"Classes that got no pixel: {', '.join(titles[:20])}{'…' if titles[20:] else '.'}")
    return ClassMap(grid, painted, tuple(classes.values()), features.files, (*features.notes, *notes))


def _simple_parts(shapes: Array, owners: Integers) -> tuple[Array, Integers]:
    """Points, lines and single polygons, so that overlapping parts of a feature do not cancel each other."""
    parts = shapes[owners]
    while (shapely.get_type_id(parts) >= shapely.GeometryType.MULTIPOINT).any():
        parts, index = shapely.get_parts(parts, return_index=True)
        owners = owners[index]
    real = ~shapely.is_empty(parts)
    return parts[real], owners[real]


def _numbered(parts: Array, grid: Grid) -> tuple[Integers, Integers]:
    """For each pixel, the number from 1 of the last part that takes it, and of the first."""
    shapes = [(part.__geo_interface__, number) for number, part in enumerate(parts, 1)]
    with offline():
        last, first = (
            rasterize(order, grid.shape, dtype=np.min_scalar_type(len(parts))) for order in (shapes, shapes[::-1])
        )
    return last, first


def _holds_a_centre(part: shapely.Geometry, grid: Grid) -> bool:
    if shapely.get_dimensions(part) < 2:
        return True
    left, top, right, bottom = np.clip(part.bounds, 0, [grid.cols, grid.rows] * 2).round()
    return bool(shapely.contains_xy(part, np.arange(left, right) + 0.5, np.arange(top, bottom)[:, None] + 0.5).any())


def _grid_around(path: Path, parts: Array) -> Grid:
    cols, rows = (max(1, int(edge) + 1) for edge in shapely.total_bounds(parts)[2:])
    if rows * cols > MOST_PIXELS:
        raise SpddaError(f"{path.name} does not hold pixel coordinates. Open it together with its scene.")
    return Grid(rows, cols)
