"""Class maps, with their ids, names, colours and position."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import rasterio
from rasterio.enums import Resampling

from spdda_engine.export.envi import Fields, envi_type, list_item, write_envi_header
from spdda_engine.export.outputs import ENVI_SUFFIXES, GEOTIFF_SUFFIXES, check_export, data_path
from spdda_engine.export.styles import gdal_sidecar, raster_style
from spdda_engine.files import atomic
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.formats.legends import NAMES_TAG, UNUSED
from spdda_engine.labels.formats.table import id_type, rgb
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.formats.gdal import offline

MAP_PATTERNS: tuple[tuple[str, tuple[str, ...]], ...] = (
    ("GeoTIFF", ("*.tif", "*.tiff")),
    ("ENVI Classification", ("*.img", "*.dat", "*.bsq")),
    ("GeoPackage polygons", ("*.gpkg",)),
    ("PNG picture with a legend", ("*.png",)),
)
SUFFIXES = (*GEOTIFF_SUFFIXES, *ENVI_SUFFIXES, ".gpkg", ".png")
TILE = 256
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")  # which XML cannot hold, or does not keep


def check_map_output(path: Path | str, *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse an unusable name before the work starts."""
    _check(data_path(path, SUFFIXES), overwrite, inputs)


def save_map(
    class_map: ClassMap, path: Path | str, *, overwrite: bool = False, inputs: Iterable[Path] = (), job: Job = UNWATCHED
) -> tuple[str, ...]:
    """Write the format that the suffix names. Returns notes for the user."""
    path = data_path(path, SUFFIXES)
    stale, suffix = _check(path, overwrite, (*inputs, *class_map.files)), path.suffix.lower()
    classes = tuple(_writable(entry, suffix) for entry in class_map.classes)
    notes = [
        f"The class “{old.name}” is called “{new.name}” in {path.name}, whose format cannot hold its name as it is."
        for old, new in zip(class_map.classes, classes, strict=True)
        if old != new
    ]
    class_map = replace(class_map, ids=class_map.ids.astype(id_type(classes), copy=False), classes=classes)
    with atomic(path, stale=stale) as draft:
        for _ in job.track(f"Writing {path.name}", [draft]):
            if suffix == ".png":
                from spdda_engine.export.legend_picture import write_picture

                notes += write_picture(class_map, draft)
            elif suffix == ".gpkg":
                from spdda_engine.export.polygons import write_polygons

                write_polygons(class_map, draft, job)
            elif suffix in GEOTIFF_SUFFIXES:
                _write_geotiff(class_map, draft)
            else:
                _write_envi(class_map, draft)
    return tuple(notes)


def _check(path: Path, overwrite: bool, inputs: Iterable[Path]) -> list[Path]:
    suffix = path.suffix.lower()
    written = [".qml"] if suffix in GEOTIFF_SUFFIXES else [".hdr"] if suffix in ENVI_SUFFIXES else []
    return check_export(path, written, overwrite=overwrite, inputs=inputs)


def _writable(entry: LabelClass, suffix: str) -> LabelClass:
    name = entry.name and UNPRINTABLE.sub(" ", entry.name)
    return replace(entry, name=list_item(name) if name and suffix in ENVI_SUFFIXES else name)


def _write_geotiff(class_map: ClassMap, path: Path) -> None:
    grid, classes = class_map.grid, class_map.classes
    # Made in memory, since GDAL does not report a full disk when it closes a file.
    with offline(), rasterio.MemoryFile() as memory:
        with memory.open(
            "GTiff", grid.cols, grid.rows, 1, grid.crs, grid.transform, class_map.ids.dtype, nodata=0,
            tiled=True, blockxsize=TILE, blockysize=TILE, compress="deflate", zlevel=3, bigtiff="if_safer",
        ) as dataset:  # fmt: skip
            dataset.write_colormap(1, {0: (0, 0, 0, 0)} | {entry.id: (*rgb(entry.colour), 255) for entry in classes})
            dataset.update_tags(**{NAMES_TAG: json.dumps({entry.id: entry.title for entry in classes})})
            dataset.write(class_map.ids, 1)
            levels = max(1, (max(grid.shape) // TILE).bit_length())
            dataset.build_overviews([2 << level for level in range(levels)], Resampling.mode)
        path.write_bytes(memory.getbuffer())
    path.with_name(f"{path.name}.aux.xml").write_text(gdal_sidecar(class_map.counts()), encoding="utf-8")
    path.with_suffix(".qml").write_text(raster_style(classes), encoding="utf-8")


def _write_envi(class_map: ClassMap, path: Path) -> None:
    known = {0: LabelClass(0, "Unclassified", "#000000")} | {entry.id: entry for entry in class_map.classes}
    table = [known.get(value, LabelClass(value, UNUSED, "#000000")) for value in range(max(known) + 1)]
    dtype = envi_type(class_map.ids.dtype)
    fields: Fields = {
        "file type": "ENVI Classification",
        "classes": len(table),
        "class names": [entry.title for entry in table],
        "class lookup": [level for entry in table for level in rgb(entry.colour)],
        "data ignore value": 0,
    }
    write_envi_header(path, class_map.grid, 1, dtype, "bsq", fields)
    path.write_bytes(class_map.ids.astype(dtype, order="C", copy=False).data)
