"""PRISMA level 2: one cube for each detector, longest wavelength first."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from affine import Affine

from spdda_engine.arrays import Array, Integers
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.formats.containers import Variables, cube_scene
from spdda_engine.scene.formats.hdf5 import attributes
from spdda_engine.scene.formats.windows import INTERLEAVES
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.scene import Scene

CUBE = r"HDFEOS/SWATHS/PRS_L2[BCD]_HCO/Data Fields/VNIR_Cube"
DETECTORS = ("vnir", "swir")
PIXEL, FULL_SCALE = 30, 65535


def open_prisma(path: Path, file: Any, variables: Variables, name: str) -> Scene:
    stated = attributes(file)
    cubes = [cube_scene(path, variables[name.replace("VNIR", part.upper())], INTERLEAVES["bil"]) for part in DETECTORS]
    used = [np.flatnonzero(stated[f"list_cw_{part}"])[::-1] for part in DETECTORS]
    detector, slot = np.repeat([0, 1], [len(slots) for slots in used]), np.concatenate(used)

    def each_band(key: str) -> Array:
        values = [stated[key.format(part)] for part in DETECTORS]
        return np.array(
            [np.take(values[part], at, mode="clip") for part, at in zip(detector, slot, strict=True)], float
        )

    def read(rows: slice, cols: slice, bands: Integers) -> Array:
        # Stored order is the fast one to read in.
        order = np.lexsort((slot[bands], detector[bands]))
        parts = [
            cube.reader(rows, cols, slot[bands[order]][detector[bands[order]] == part])
            for part, cube in enumerate(cubes)
        ]
        return np.concatenate([part.transpose(2, 0, 1) for part in parts])[np.argsort(order)].transpose(1, 2, 0)

    low, high = each_band("l2scale{}min"), each_band("l2scale{}max")
    return replace(
        cubes[0],
        grid=_grid(cubes[0].grid, stated) if "L2D" in name else cubes[0].grid,
        bands=Bands(np.ones(len(slot), bool), each_band("list_cw_{}").round(4), each_band("list_fwhm_{}").round(4)),
        reader=read,
        nodata=0,
        gain=(high - low) / FULL_SCALE,
        offset=low,
    )


def _grid(grid: Grid, stated: dict[str, Any]) -> Grid:
    """Readers disagree on whether the corners are pixel centres. The distance between them tells."""
    west, north = (float(stated[f"product_ulcorner_{axis}"]) for axis in ("easting", "northing"))
    pixels_apart = (stated["product_lrcorner_easting"] - west) / PIXEL
    margin = 0 if round(pixels_apart) == grid.cols else PIXEL / 2
    transform = Affine(PIXEL, 0, west - margin, 0, -PIXEL, north + margin)
    return replace(grid, crs=f"EPSG:{int(stated['epsg_code'])}", transform=transform)
