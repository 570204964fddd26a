"""GeoTIFF, and whatever else GDAL opens."""

import json
import threading
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp
from rasterio.errors import RasterioIOError
from rasterio.windows import Window

from spdda_engine.arrays import Array, Integers
from spdda_engine.errors import SpddaError
from spdda_engine.files import beside, watch
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.formats.band_fields import BAND_TAGS, band_lists, completed
from spdda_engine.scene.formats.envi import placed
from spdda_engine.scene.formats.gdal import crs_name, offline, open_dataset
from spdda_engine.scene.formats.header import Header, field_name
from spdda_engine.scene.formats.raw import raw_reader
from spdda_engine.scene.formats.text import read_text
from spdda_engine.scene.formats.windows import strided_reader
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.scene import Reader, Scene


def open_raster(path: Path, sidecar: Header | None = None, member: str | None = None) -> Scene:
    dataset = _open(path, member)
    with offline():
        check_complete(path, dataset)
        if dataset.dtypes[0].startswith("complex") or len(set(dataset.dtypes)) > 1:
            raise SpddaError(f"{path.name} holds complex numbers or mixed types. Save it with one real data type.")
        transform = None if dataset.transform.is_identity else dataset.transform
        crs = crs_name(dataset.crs.to_wkt()) if dataset.crs and transform else None
        loosely_placed = not transform and (dataset.gcps[0] or dataset.rpcs)
        scene = Scene(
            path,
            Grid(dataset.height, dataset.width, crs, transform),
            Bands(np.array([role != ColorInterp.alpha for role in dataset.colorinterp])),
            np.dtype(dataset.dtypes[0]),
            _reader(path, dataset),
            dataset.nodata,
            np.array(dataset.scales),
            np.array(dataset.offsets),
            files=tuple(dict.fromkeys([path, *filter(Path.is_file, map(Path, dataset.files))])),
            notes=("Its control points are not used. Orthorectify it to place it on a map.",) if loosely_placed else (),
            block=dataset.block_shapes[0],
        )
        if dataset.driver == "GTiff" and dataset.count == 1 and dataset.subdatasets:
            return _with_pages(scene, dataset.subdatasets)
        for header, names in _descriptions(path, dataset, sidecar):
            if scene.bands.wavelengths is None or header is sidecar:
                scene = completed(scene, header, names)
            if header is sidecar and not transform:
                scene = placed(scene, header)
        return scene


def _with_pages(scene: Scene, names: list[str]) -> Scene:
    """Cameras and Python's libraries save a cube as a TIFF with one page for each band."""
    pages = []
    for name in names:
        with rasterio.open(name) as page:
            if (page.count, page.shape) == (1, scene.grid.shape):
                pages.append(page.read(1))
    stack = Scene.from_array(np.stack(pages).transpose(1, 2, 0))
    notes = ("Each page of the TIFF was taken as a band.",)
    return replace(stack, path=scene.path, grid=scene.grid, nodata=scene.nodata, files=scene.files, notes=notes)


def _open(path: Path, member: str | None) -> Any:
    try:
        dataset = open_dataset(path, member)
    except RasterioIOError as error:
        if "not recognized" not in str(error):
            raise
        raise SpddaError(
            f"{path.name} is in no raster format that SPDDA knows. "
            f"If it is ENVI data, put its header beside it as {path.stem}.hdr."
        ) from error
    if not dataset.count:
        raise SpddaError(f"{path.name} holds several rasters, or none. Save the one that you need as GeoTIFF.")
    return dataset


def check_complete(path: Path, dataset: Any) -> None:
    """Find a cut-off file now, and not halfway through the work."""
    if dataset.driver == "GTiff" and not dataset.name.startswith("/vsi"):
        row, col = (np.subtract(dataset.shape, 1) // dataset.block_shapes[0]).tolist()
        needed = sum(
            int(dataset.get_tag_item(f"BLOCK_{term}_{col}_{row}", "TIFF", dataset.count) or 0)
            for term in ("OFFSET", "SIZE")
        )
    elif dataset.driver == "EHdr":
        needed = dataset.height * dataset.width * dataset.count * np.dtype(dataset.dtypes[0]).itemsize
    else:
        return
    if (size := path.stat().st_size) < needed:
        raise SpddaError(f"{path.name} is cut off: it has {size} bytes, but needs {needed}. Copy or export it again.")


def _reader(path: Path, dataset: Any) -> Reader:
    if dataset.driver == "GTiff" and not dataset.compression:
        from spdda_engine.scene.formats.plain_tiff import raw_layout

        if layout := raw_layout(path, dataset):
            return raw_reader(path, layout)
    # Threads take turns at one dataset, so that they share its decoded blocks. GDAL decodes on all cores.
    unchanged, lock = watch(path), threading.Lock()

    def dense(rows: slice, cols: slice, bands: Integers) -> Array:
        with lock, unchanged(), offline():
            stored: Array = dataset.read((np.asarray(bands) + 1).tolist(), window=Window.from_slices(rows, cols))
        return stored.transpose(1, 2, 0)

    return strided_reader(dense, np.dtype(dataset.dtypes[0]), dataset.block_shapes[0])


def _descriptions(path: Path, dataset: Any, sidecar: Header | None) -> Iterator[tuple[Header, tuple[str, ...]]]:
    """The places where tools put band tables, most trusted first."""
    on_bands = [
        dataset.tags(band, ns="IMAGERY") | dataset.tags(band, ns="ENVI") | dataset.tags(band)
        for band in dataset.indexes
    ]
    on_file = {field_name(key): value for key, value in (dataset.tags(ns="ENVI") | dataset.tags()).items()}
    whole = Header(path, on_file)
    # A list for the whole file goes stale when bands are taken out.
    lists = [key for key in on_file if key in (*BAND_TAGS, "wavelengths") or key.endswith(" values")]
    fresh = {key: text for key, text in on_file.items() if key not in lists or len(whole.items(key)) == dataset.count}
    names = (name or on_file.get(f"band {band}", "") for band, name in enumerate(dataset.descriptions, 1))
    yield Header(path, fresh | band_lists(on_bands)), tuple(names)
    sizes = {"lines": dataset.height, "samples": dataset.width, "bands": dataset.count}
    if sidecar and all(sidecar.number(key) in (None, size) for key, size in sizes.items()):
        yield sidecar, ()
    for file in beside(path, f"{path.stem}.stac.json", f"{path.name}.stac.json"):
        item = json.loads(read_text(file))
        for owner in (*item.get("assets", {}).values(), item.get("properties", {})):
            if len(bands := owner.get("eo:bands") or owner.get("bands") or []) == dataset.count:
                yield Header(file, band_lists(bands) | {"wavelength units": "um"}), ()
    for file in beside(path, f"{path.stem}.hdr") if dataset.driver == "EHdr" else ():  # Resonon's cameras
        listed = read_text(file).upper().partition("\nWAVELENGTHS\n")[2].partition("WAVELENGTHS_END")[0]
        yield Header(file, {"wavelength": listed}), ()
