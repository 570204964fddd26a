"""EMIT and AVIRIS in netCDF: cubes that may still be swaths, with a lookup table that places them on the map."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from spdda_engine.arrays import Array, Integers
from spdda_engine.errors import SpddaError
from spdda_engine.scene.formats.containers import Variables, cube_scene, with_band_table
from spdda_engine.scene.formats.hdf5 import attributes
from spdda_engine.scene.formats.netcdf import placed, stated_grid
from spdda_engine.scene.formats.windows import INTERLEAVES
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.scene import Scene

AVIRIS_CUBE = r"(reflectance|radiance)/\1"
FILL = -9999.0
EMIT_OPAQUE = -0.01  # what EMIT puts in the bands that water vapour blocks
LINES_AT_ONCE = 8


def is_emit(file: Any) -> bool:
    return "downtrack" in file or "location/glt_x" in file


def open_emit(path: Path, file: Any, variables: Variables, choice: str | None) -> Scene:
    """On the map, unless the cube is asked for by name: that gives the swath as it is stored."""
    name = choice or next((name for name in ("reflectance", "radiance") if name in variables), "")
    if name not in variables:
        raise SpddaError(f"{path.name} has no {choice or 'reflectance: it may be a mask file'}. Open the RFL file.")
    swath = with_band_table(cube_scene(path, variables[name], INTERLEAVES["bip"]), variables)
    opaque = np.isclose(swath.read_stored(slice(None, None, -(-swath.grid.rows // 8))), EMIT_OPAQUE)
    blocked = opaque.sum(axis=(0, 1)) > 0.9 * opaque.any(axis=2).sum()
    swath = replace(swath, bands=replace(swath.bands, good=swath.bands.good & ~blocked))
    if choice or "location/glt_x" not in variables:
        return replace(swath, notes=(*swath.notes, "This is the swath as stored, which is not on a map grid."))
    lines, samples = variables["location/glt_y"].load(), variables["location/glt_x"].load()
    return _looked_up(swath, lines, samples, stated_grid(attributes(file), *lines.shape), name)


def open_aviris(path: Path, file: Any, variables: Variables, name: str) -> Scene:
    scene = with_band_table(cube_scene(path, variables[name], INTERLEAVES["bsq"]), variables)
    scene = replace(scene, nodata=FILL if scene.nodata is None else scene.nodata)
    table = [variables.get(f"geolocation_lookup_table/{axis}") for axis in ("line", "sample")]
    if not (table[0] and table[1]) or table[0].shape == scene.grid.shape:
        return placed(scene, file, name)
    on_map = placed(replace(scene, grid=Grid(table[0].shape[0], table[0].shape[1])), file, name)
    return _looked_up(scene, table[0].load(), table[1].load(), on_map.grid, name)


def _looked_up(swath: Scene, lines: Array, samples: Array, grid: Grid, name: str) -> Scene:
    """The tables count from 1. A negative entry fills a gap with its nearest pixel."""
    lines, samples = (np.abs(np.nan_to_num(table)).astype(np.int32) - 1 for table in (lines, samples))
    lines[(lines >= swath.grid.rows) | (samples >= swath.grid.cols) | (samples < 0)] = -1
    fill = swath.nodata if swath.nodata is not None else FILL if swath.dtype.kind != "u" else 0

    def read(rows: slice, cols: slice, bands: Integers) -> Array:
        shape, down, across = lines[rows, cols].shape, lines[rows, cols].ravel(), samples[rows, cols].ravel()
        out = np.full((len(down), len(bands)), fill, swath.dtype)
        order = np.argsort(down, kind="stable")[np.count_nonzero(down < 0) :]
        for group in np.split(order, np.flatnonzero(np.diff(down[order] // LINES_AT_ONCE)) + 1) if len(order) else ():
            y, x = down[group], across[group]
            window = swath.read_stored(slice(y[0], y[-1] + 1), slice(x.min(), x.max() + 1), bands)
            out[group] = window[y - y[0], x - x.min()]
        return out.reshape(*shape, len(bands))

    note = f"The swath ({name}, {swath.grid.rows} × {swath.grid.cols}) was placed on the map by its lookup table."
    return replace(swath, grid=grid, reader=read, nodata=fill, block=None, notes=(*swath.notes, note))
