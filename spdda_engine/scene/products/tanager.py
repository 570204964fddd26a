"""Planet's Tanager: HDF-EOS, with the band table in the cube's attributes."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from affine import Affine

from spdda_engine.scene.formats.containers import Variables, cube_scene, with_band_table
from spdda_engine.scene.formats.hdf5 import attributes, plain
from spdda_engine.scene.formats.windows import INTERLEAVES
from spdda_engine.scene.scene import Scene

CUBE = r"HDFEOS/(GRIDS|SWATHS)/HYP/Data Fields/(surface_reflectance|toa_radiance)"


def open_tanager(path: Path, file: Any, variables: Variables, name: str) -> Scene:
    own = {key: variable for key, variable in variables.items() if key.startswith(f"{name}@")}
    scene = with_band_table(cube_scene(path, variables[name], INTERLEAVES["bsq"]), own)
    if "SWATHS" in name:
        return replace(scene, notes=(*scene.notes, "A basic product is not on a map grid. The ortho product is."))
    structure = plain(file["HDFEOS INFORMATION/StructMetadata.0"])
    (west, north), (east, south) = (
        map(float, re.findall(rf"{corner}\s*=\s*\((.*?),(.*?)\)", structure)[0])
        for corner in ("UpperLeftPointMtrs", "LowerRightMtrs")
    )
    transform = Affine((east - west) / scene.grid.cols, 0, west, 0, (south - north) / scene.grid.rows, north)
    crs = f"EPSG:{int(attributes(file['HDFEOS/GRIDS/HYP'])['epsg_code'])}"
    return replace(scene, grid=replace(scene.grid, crs=crs, transform=transform))
