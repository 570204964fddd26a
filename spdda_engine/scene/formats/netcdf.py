"""Georeferencing in netCDF: the CF conventions, and GDAL's additions to them."""

from dataclasses import replace
from typing import Any

import numpy as np
from affine import Affine

from spdda_engine.scene.formats.hdf5 import attributes
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.scene import Scene

MAPPINGS = ("transverse_mercator", "projection", "crs", "spatial_ref")
AXES = (("x", "y"), ("easting", "northing"), ("lon", "lat"), ("longitude", "latitude"))


def placed(scene: Scene, file: Any, name: str) -> Scene:
    """The scene, georeferenced as its variable is, if it is."""
    mappings = (attributes(file[name]).get("grid_mapping", MAPPINGS[0]), *MAPPINGS)
    stated = next((attributes(file[mapping]) for mapping in mappings if mapping in file), {})
    grid, (rows, cols) = stated_grid(stated, *scene.grid.shape), scene.grid.shape
    for x, y in AXES:
        across, down = _axis(file.get(x), cols), _axis(file.get(y), rows)
        crs = grid.crs or ("EPSG:4326" if x.startswith("lon") else None)
        if across and down and crs:
            # The coordinates win where a crop or a flip has left the stated transform behind.
            by_axes = Affine(across[1], 0, across[0], 0, down[1], down[0])
            agrees = grid.transform and (~by_axes @ grid.transform).almost_equals(Affine.identity(), 0.6)
            return replace(scene, grid=grid if agrees else Grid(rows, cols, crs, by_axes))
    return replace(scene, grid=grid if grid.transform else scene.grid)


def stated_grid(stated: dict[str, Any], rows: int, cols: int) -> Grid:
    """From the attributes of a grid mapping."""
    definition, terms = stated.get("crs_wkt") or stated.get("spatial_ref"), stated.get("geotransform")
    if definition is None:
        return Grid(rows, cols)
    from spdda_engine.scene.formats.gdal import crs_name

    terms = terms.replace(",", " ").split() if isinstance(terms, str) else terms
    return Grid(rows, cols, crs_name(definition), None if terms is None else Affine.from_gdal(*map(float, terms)))


def _axis(dataset: Any, length: int) -> tuple[float, float] | None:
    """The outer edge and the step of evenly spaced pixel centres."""
    if getattr(dataset, "shape", None) != (length,) or length < 2:
        return None
    centres = np.asarray(dataset, float)
    step = float(centres[-1] - centres[0]) / (length - 1)
    even = step and np.allclose(centres, centres[0] + step * np.arange(length), rtol=0, atol=abs(step) / 2)
    return (float(centres[0]) - step / 2, step) if even else None
