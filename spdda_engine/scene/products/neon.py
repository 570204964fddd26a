"""NEON's airborne reflectance, under a group that is named after the site."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from spdda_engine.scene.formats.band_fields import with_wavelengths
from spdda_engine.scene.formats.containers import Variables, cube_scene
from spdda_engine.scene.formats.hdf5 import attributes, plain
from spdda_engine.scene.formats.header import Header
from spdda_engine.scene.formats.map_info import read_transform
from spdda_engine.scene.formats.windows import INTERLEAVES
from spdda_engine.scene.scene import Scene

CUBE = r"[^/]+/Reflectance/Reflectance_Data"


def open_neon(path: Path, file: Any, variables: Variables, name: str) -> Scene:
    scene, group = cube_scene(path, variables[name], INTERLEAVES["bip"]), file[name].parent
    spectral, place = group["Metadata/Spectral_Data"], group["Metadata/Coordinate_System"]
    centres, good = np.ravel(spectral["Wavelength"]), scene.bands.good.copy()
    for key, window in attributes(group).items():
        if key.startswith("band_window"):  # where water vapour absorbs
            good &= (centres < min(window)) | (centres > max(window))
    transform = read_transform(Header(path, {"map info": plain(place["Map_Info"])}))
    grid = replace(scene.grid, crs=f"EPSG:{int(plain(place['EPSG Code']))}", transform=transform)
    scene = replace(
        scene, grid=grid, bands=replace(scene.bands, good=good), gain=1 / np.asarray(scene.gain, float)
    )  # NEON's scale divides
    return with_wavelengths(scene, centres, np.ravel(spectral["FWHM"]) if "FWHM" in spectral else None, "nm")
