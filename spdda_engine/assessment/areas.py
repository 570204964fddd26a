"""How much ground each class covers."""

from dataclasses import dataclass

import numpy as np

from spdda_engine.arrays import Floats, Integers
from spdda_engine.assessment.tally import strips
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.grid import Grid, apply

HECTARE = 10_000  # square metres
KNOTS = 129  # along each side, between which the pixels' areas are interpolated
NEARLY_EQUAL_AREA = 0.005  # as UTM and national grids are: there a pixel has its nominal area, as in a GIS
RADIUS, ECCENTRICITY_SQUARED = 6378137.0, 0.00669437999014  # of WGS 84


@dataclass(frozen=True, eq=False)
class PixelAreas:
    grid: Grid
    knots: Floats  # hectares, at pixels spread evenly from the first to the last; one figure where all are alike

    @property
    def vary(self) -> bool:
        return self.knots.size > 1

    def along(self, rows: slice) -> Floats:
        """The hectares of each pixel in these rows."""
        lines = _between(self.knots, np.linspace(0, 1, self.grid.rows)[rows], axis=0)
        return _between(lines, np.linspace(0, 1, self.grid.cols), axis=1)


@dataclass(frozen=True, eq=False)
class Areas:
    classes: tuple[LabelClass, ...]
    pixels: Integers
    hectares: Floats | None  # None where the map is not georeferenced
    on_ellipsoid: bool  # because its pixels do not have their nominal area

    @property
    def shares(self) -> Floats:
        sizes = self.pixels if self.hectares is None else self.hectares
        return np.asarray(sizes / (sizes.sum() or 1))


def class_areas(class_map: ClassMap, job: Job = UNWATCHED) -> Areas:
    ground, ids = pixel_areas(class_map.grid), [entry.id for entry in class_map.classes]
    size = max(ids, default=0) + 1
    pixels, hectares = np.zeros(size, np.int64), np.zeros(size)
    for rows in job.track("Measuring areas", strips(class_map.grid)):
        strip = class_map.ids[rows].ravel()
        pixels += np.bincount(strip, minlength=size)
        if ground and ground.vary:
            hectares += np.bincount(strip, ground.along(rows).ravel(), size)
    if ground and not ground.vary:
        hectares += pixels * ground.knots.item()
    return Areas(class_map.classes, pixels[ids], hectares[ids] if ground else None, bool(ground and ground.vary))


def pixel_areas(grid: Grid) -> PixelAreas | None:
    """None without georeferencing."""
    from rasterio.crs import CRS

    if grid.crs is None or grid.transform is None:
        return None
    crs, true = CRS.from_user_input(grid.crs), _on_ellipsoid(grid)
    if crs.is_projected:
        nominal = abs(grid.transform.determinant) * crs.linear_units_factor[1] ** 2 / HECTARE
        if true is None or np.allclose(true, nominal, NEARLY_EQUAL_AREA, 0):
            return PixelAreas(grid, np.array([[nominal]]))
    return None if true is None else PixelAreas(grid, true)


def longitudes_and_latitudes(grid: Grid, pixels: Floats) -> Floats | None:
    """Of pairs of column and row. None for a grid that has no place on the Earth."""
    from rasterio._err import CPLE_BaseError

    from spdda_engine.scene.formats.gdal import reproject

    if grid.crs is None or grid.transform is None:
        return None
    try:
        return reproject(apply(grid.transform, pixels), grid.crs, "EPSG:4326")
    except CPLE_BaseError:
        return None


def _on_ellipsoid(grid: Grid) -> Floats | None:
    """Each knot's area is the cross product, in space, of the two lines through its pixel from edge to edge."""
    centres = np.stack(np.meshgrid(*(np.linspace(0.5, side - 0.5, KNOTS) for side in (grid.cols, grid.rows))), -1)
    edges = centres + np.reshape([(-0.5, 0), (0.5, 0), (0, -0.5), (0, 0.5)], (4, 1, 1, 2))
    degrees = longitudes_and_latitudes(grid, edges.reshape(-1, 2))
    if degrees is None:
        return None
    east, north = np.radians(np.where(np.isfinite(degrees), degrees, np.nan)).T
    normal = RADIUS / np.sqrt(1 - ECCENTRICITY_SQUARED * np.sin(north) ** 2)
    axes = np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), (1 - ECCENTRICITY_SQUARED) * np.sin(north)
    left, right, top, bottom = (normal[:, None] * np.column_stack(axes)).reshape(4, KNOTS, KNOTS, 3)
    areas = np.linalg.norm(np.cross(right - left, bottom - top), axis=-1) / HECTARE
    # The corners of a world map may lie off the globe.
    return None if np.isnan(areas).all() else np.nan_to_num(areas, nan=float(np.nanmedian(areas)))


def _between(knots: Floats, shares: Floats, axis: int) -> Floats:
    position = shares * (knots.shape[axis] - 1)
    below, above = (knots.take(side(position).astype(int), axis) for side in (np.floor, np.ceil))
    return np.asarray(below + (above - below) * np.expand_dims(position % 1, 1 - axis))
