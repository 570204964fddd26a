"""EO-1 Hyperion radiance: one GeoTIFF for each band."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from spdda_engine.arrays import Array, Integers
from spdda_engine.errors import SpddaError
from spdda_engine.scene.formats.text import read_text
from spdda_engine.scene.formats.windows import indexes
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.sensors import nominal_bands

PART = re.compile(r"(EO1H\w+?)_(?:B(\d{3})\w*\.TIFF?|MTL\w*\.(?:TXT|L1T|L1G))", re.I)
VNIR_BANDS = 70
DIVISORS = {"VNIR": 40.0, "SWIR": 80.0}


def open_hyperion(path: Path, scene_id: str) -> Scene:
    """Any of the product's files opens all of it. A band whose file is missing is switched off."""
    from spdda_engine.scene.formats.raster import open_raster

    table = nominal_bands()["Hyperion"]
    matches = {file: PART.fullmatch(file.name) for file in sorted(path.parent.iterdir())}
    parts = {int(match[2] or 0) - 1: file for file, match in matches.items() if match and match[1] == scene_id}
    files, metadata = tuple(parts.values()), parts.pop(-1, None)
    if not parts:
        raise SpddaError(f"The band files that {path.name} lists are missing. Put them beside it.")
    open_band = cache(lambda band: open_raster(parts[band]))
    first: Scene = open_band(min(parts))

    def read(rows: slice, cols: slice, bands: Integers) -> Array:
        out = np.zeros((len(bands), len(indexes(rows)), len(indexes(cols))), first.dtype)
        for plane, band in zip(out, bands.tolist(), strict=True):
            if band in parts:
                if open_band(band).grid != first.grid:
                    raise SpddaError(f"{parts[band].name} is not on the grid of {first.name}. Download them again.")
                plane[:] = open_band(band).reader(rows, cols, np.arange(1))[:, :, 0]
        return out.transpose(1, 2, 0)

    stated = dict(re.findall(r"SCALING_FACTOR_(\w+)\s*=\s*([\d.]+)", read_text(metadata) if metadata else ""))
    vnir, swir = (float(stated.get(detector, usual)) for detector, usual in DIVISORS.items())
    numbers = np.arange(len(table))
    good = table.good & np.isin(numbers, list(parts))
    notes = ["The wavelengths are Hyperion's nominal ones."]
    if lost := table.good.sum() - good.sum():
        notes.append(f"Calibrated bands whose files are missing: {lost}.")
    gain = 1 / np.where(numbers < VNIR_BANDS, vnir, swir)
    bands = replace(table, good=good)
    return Scene(path, first.grid, bands, first.dtype, read, first.nodata, gain, files=files, notes=tuple(notes))
