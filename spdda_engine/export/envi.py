"""Writing ENVI headers."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from spdda_engine.errors import SpddaError
from spdda_engine.scene.formats.header import DATA_TYPES, write_header
from spdda_engine.scene.formats.map_info import fits_map_info, grid_fields
from spdda_engine.scene.grid import Grid

Fields = Mapping[str, str | int | float | Iterable[object]]
NOT_IN_LISTS = str.maketrans("{},", "();")


def envi_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The narrowest of ENVI's types that holds every value of this one, little-endian."""
    return min(
        (np.dtype("<" + code) for code in DATA_TYPES.values() if np.can_cast(dtype, code)),
        key=lambda held: (held.itemsize, held.kind != dtype.kind),
    )


def list_item(name: str) -> str:
    """A name without the commas and braces that would break a header's list."""
    return " ".join(name.translate(NOT_IN_LISTS).split())


def write_envi_header(data: Path, grid: Grid, count: int, dtype: np.dtype[Any], interleave: str, more: Fields) -> None:
    if not fits_map_info(grid):
        raise SpddaError(f"{data.name} cannot be written: ENVI headers cannot describe a sheared grid. Use GeoTIFF.")
    layout: Fields = {
        "samples": grid.cols,
        "lines": grid.rows,
        "bands": count,
        "header offset": 0,
        "file type": "ENVI Standard",
        "data type": next(number for number, code in DATA_TYPES.items() if np.dtype("<" + code) == dtype),
        "interleave": interleave,
        "byte order": 0,
    }
    write_header(data.with_suffix(".hdr"), {**layout, **grid_fields(grid), **more})
