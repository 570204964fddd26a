"""A raster's values at the pixel centres of another grid."""

import math
from dataclasses import replace

import numpy as np

from spdda_engine.arrays import Array, Floats, Mask
from spdda_engine.errors import SpddaError
from spdda_engine.scene.grid import Grid, apply
from spdda_engine.scene.scene import Scene

EXACT_POINTS = 250_000  # on larger grids, positions between reprojected ones are interpolated
LARGEST_TILE, LARGEST_WINDOW = 1024, 4096  # sides, in the grid's pixels and in the raster's
NUDGE = 1e-6  # so that a centre on a cell's edge falls the same way whatever the rounding


def values_on(raster: Scene, grid: Grid) -> tuple[Array, Mask | None, list[str]]:
    """The values, where the raster covers the grid (None for everywhere), and what was done."""
    own, notes = raster.grid, []
    if own.transform is None or grid.transform is None or own == grid:
        if own.shape != grid.shape:
            lacking = raster.name if own.transform is None else "the scene"
            hint = "Its rows and columns seem to be swapped. " if own.shape == grid.shape[::-1] else ""
            raise SpddaError(
                f"{raster.name} has {own.rows} rows and {own.cols} columns, but the scene has {grid.rows} and "
                f"{grid.cols}, and {lacking} is not georeferenced. {hint}Use labels of the scene's size."
            )
        return np.ascontiguousarray(raster.read_stored()[:, :, 0]), None, []
    if bool(own.crs) != bool(grid.crs):
        notes.append(f"{raster.name} and the scene were taken to share a coordinate system, since only one has any.")
    values, covered = _sample(raster, grid)
    if not covered.any() and not own.crs and own.shape == grid.shape:  # some programs make up a position
        return values_on(replace(raster, grid=Grid(*own.shape)), grid)
    if not covered.any():
        raise SpddaError(
            f"{raster.name} does not overlap the scene. Check the place and the coordinate system of both."
        )
    if not covered.all():
        values[~covered] = values.flat[covered.argmax()]  # so that no value is seen which the raster does not hold
        notes.append(f"{raster.name} covers {covered.mean():.0%} of the scene.")
    if own.crs != grid.crs or own.transform[:2] + own.transform[3:5] != grid.transform[:2] + grid.transform[3:5]:
        notes.append(f"{raster.name} is on another grid. Each pixel took the label at its centre.")
    return values, covered, notes


def _sample(raster: Scene, grid: Grid) -> tuple[Array, Mask]:
    values, covered = np.zeros(grid.shape, raster.dtype), np.zeros(grid.shape, bool)
    step = math.ceil(math.sqrt(grid.rows * grid.cols / EXACT_POINTS))
    x, y = _positions(raster.grid, grid, np.arange(2) + grid.rows // 2, np.arange(2) + grid.cols // 2, 1)
    finer = np.nanmax([np.ptp(x), np.ptp(y), 1])
    side = int(np.clip(LARGEST_WINDOW / finer, 1, LARGEST_TILE))
    for top in range(0, grid.rows, side):
        for left in range(0, grid.cols, side):
            tile = slice(top, top + side), slice(left, left + side)
            x, y = _positions(raster.grid, grid, np.arange(grid.rows)[tile[0]], np.arange(grid.cols)[tile[1]], step)
            across, down = (x >= 0) & (x < raster.grid.cols), (y >= 0) & (y < raster.grid.rows)
            covered[tile] = across & down
            if covered[tile].any():
                (rows, row_at), (cols, col_at) = _span(y, down), _span(x, across)
                values[tile] = raster.read_stored(rows, cols)[row_at, col_at, 0]
    return values, covered


def _span(positions: Floats, inside: Mask) -> tuple[slice, Array]:
    first, last = int(positions[inside].min()), int(positions[inside].max())
    return slice(first, last + 1), np.where(inside, positions, first).astype(np.intp) - first


def _positions(own: Grid, grid: Grid, rows: Array, cols: Array, step: int) -> tuple[Floats, Floats]:
    """The raster's column and row at the centres of the grid's pixels, as arrays that broadcast to rows × columns."""
    assert own.transform and grid.transform  # noqa: PT018
    if own.crs == grid.crs or not (own.crs and grid.crs):
        t, x, y = ~own.transform @ grid.transform, cols[None] + 0.5, rows[:, None] + 0.5
        return t.a * x + t.c + NUDGE + (t.b * y if t.b else 0), t.e * y + t.f + NUDGE + (t.d * x if t.d else 0)
    from spdda_engine.scene.formats.gdal import reproject

    knots = np.meshgrid(*(np.arange(axis[0], axis[-1] + step + 1, step) + 0.5 for axis in (cols, rows)))
    points = apply(grid.transform, np.reshape(knots, (2, -1)).T)
    with np.errstate(invalid="ignore"):
        moved = apply(~own.transform, reproject(points, grid.crs, own.crs)).T.reshape(2, *knots[0].shape)
        for axis, length in ((1, len(rows)), (2, len(cols))):
            knot, past = np.divmod(np.arange(length), step)
            share = (past / step).reshape((-1, 1) if axis == 1 else -1)
            moved = moved.take(knot, axis) + share * np.diff(moved, axis=axis).take(knot, axis)
    return moved[0] + NUDGE, moved[1] + NUDGE
