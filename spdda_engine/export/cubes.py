"""Scenes, stored or computed, streamed to ENVI or GeoTIFF."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.dtypes import in_dtype_range
from rasterio.windows import Window

from spdda_engine.arrays import Array
from spdda_engine.errors import SpddaError
from spdda_engine.export.envi import envi_type, list_item, write_envi_header
from spdda_engine.export.outputs import ENVI_SUFFIXES, GEOTIFF_SUFFIXES, check_export, data_path
from spdda_engine.files import atomic
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.formats.gdal import offline
from spdda_engine.scene.formats.raster import check_complete
from spdda_engine.scene.formats.windows import INTERLEAVES
from spdda_engine.scene.scene import Scene

CUBE_PATTERNS: tuple[tuple[str, tuple[str, ...]], ...] = (
    ("ENVI", ("*.img", "*.dat", "*.bsq", "*.bil", "*.bip")),
    ("GeoTIFF", ("*.tif", "*.tiff")),
)
SUFFIXES = (*GEOTIFF_SUFFIXES, *ENVI_SUFFIXES)
BLOCK_BYTES, STRIP_ROWS = 32 * 2**20, 16
Blocks = Iterator[tuple[int, Array]]  # each block's first row, and its pixels


def check_cube_output(path: Path | str, *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse an unusable name before the work starts."""
    _check(data_path(path, SUFFIXES), overwrite, inputs)


def save_cube(
    scene: Scene,
    path: Path | str,
    *,
    overwrite: bool = False,
    inputs: Iterable[Path] = (),
    band_names: Sequence[str] | None = None,
    job: Job = UNWATCHED,
) -> None:
    """Write the stored values with all that describes them. ENVI files are BSQ unless they end in .bil or .bip."""
    path = data_path(path, SUFFIXES)
    stale = _check(path, overwrite, (*inputs, *scene.files))
    line_bytes = scene.grid.cols * len(scene.bands) * scene.dtype.itemsize
    height = max(1, BLOCK_BYTES // line_bytes // STRIP_ROWS) * STRIP_ROWS
    tops = job.track(f"Writing {path.name}", range(0, scene.grid.rows, height))
    blocks = ((top, scene.read_stored(slice(top, top + height))) for top in tops)
    with atomic(path, stale=stale) as draft:
        (_write_geotiff if path.suffix.lower() in GEOTIFF_SUFFIXES else _write_envi)(scene, blocks, draft, band_names)


def _check(path: Path, overwrite: bool, inputs: Iterable[Path]) -> list[Path]:
    written = [".hdr"] if path.suffix.lower() in ENVI_SUFFIXES else []
    return check_export(path, written, overwrite=overwrite, inputs=inputs)


def _band_lists(scene: Scene) -> dict[str, list[float]]:
    bands = scene.bands
    lists = {"wavelength": bands.wavelengths, "fwhm": bands.fwhm, "bbl": None if bands.good.all() else 1 * bands.good}
    return {key: values.tolist() for key, values in lists.items() if values is not None}


def _scale(scene: Scene) -> list[list[float]]:
    return [np.broadcast_to(term, len(scene.bands)).astype(float).tolist() for term in (scene.gain, scene.offset)]


def _write_envi(scene: Scene, blocks: Blocks, path: Path, band_names: Sequence[str] | None) -> None:
    interleave = path.suffix[1:].lower() if path.suffix[1:].lower() in INTERLEAVES else "bsq"
    dtype, (gain, offset) = envi_type(scene.dtype), _scale(scene)
    fields: dict[str, Any] = _band_lists(scene)
    if "wavelength" in fields:
        fields["wavelength units"] = "Nanometers"
    if set(gain) != {1} or any(offset):
        fields |= {"data gain values": gain, "data offset values": offset}
    if scene.nodata is not None:
        fields["data ignore value"] = float(scene.nodata)
    if band_names:
        fields["band names"] = [list_item(name) for name in band_names]
    write_envi_header(path, scene.grid, len(scene.bands), dtype, interleave, fields)
    with path.open("wb") as file:
        for top, block in blocks:
            stored = np.ascontiguousarray(block.transpose(INTERLEAVES[interleave]), dtype)
            if interleave != "bsq":
                file.write(stored.data)
                continue
            for band, plane in enumerate(stored):
                file.seek((band * scene.grid.rows + top) * plane[0].nbytes)
                file.write(plane.data)


def _write_geotiff(scene: Scene, blocks: Blocks, path: Path, band_names: Sequence[str] | None) -> None:
    grid, lists = scene.grid, _band_lists(scene)
    dtype = scene.dtype if scene.dtype.str[1:] not in ("b1", "f2") else envi_type(scene.dtype)
    nodata = scene.nodata if scene.nodata is not None and in_dtype_range(scene.nodata, dtype) else None
    with offline():
        with rasterio.open(
            path, "w", "GTiff", grid.cols, grid.rows, len(scene.bands), grid.crs, grid.transform, dtype, nodata,
            interleave="band", blockysize=STRIP_ROWS, photometric="minisblack", bigtiff="if_safer",
            compress="deflate", zlevel=1, predictor=3 if dtype.kind == "f" else 2,
        ) as dataset:  # fmt: skip
            dataset.scales, dataset.offsets = _scale(scene)
            for band in range(len(scene.bands)):
                unit = {"wavelength_units": "Nanometers"} if "wavelength" in lists else {}
                dataset.update_tags(band + 1, **unit, **{key: values[band] for key, values in lists.items()})
                dataset.set_band_description(band + 1, band_names[band] if band_names else "")
            for top, block in blocks:
                dataset.write(
                    block.transpose(2, 0, 1).astype(dtype, copy=False), window=Window(0, top, grid.cols, len(block))
                )
        try:  # GDAL does not report a full disk when it closes a file
            with rasterio.open(path) as dataset:
                check_complete(path, dataset)
                dataset.read(window=Window(0, grid.rows - 1, 1, 1))
        except SpddaError:
            raise OSError("it came out cut off") from None
