"""The one way in for labels and class maps, whatever their format."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from spdda_engine.errors import SpddaError
from spdda_engine.files import check_input, reading
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.formats.arrays import label_array, label_variables
from spdda_engine.labels.formats.legends import read_legend
from spdda_engine.labels.formats.rasters import raster_labels
from spdda_engine.scene.formats.variables import holds_variables, list_variables
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.open import ENVI_PATTERNS, open_image
from spdda_engine.scene.scene import Scene

VECTOR_SUFFIXES = (".gpkg", ".shp", ".geojson", ".json", ".kml", ".zip")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_FORMATS = (
    ("Label rasters", ("*.tif", "*.tiff", "*.png", "*.gis", "*.vrt", *ENVI_PATTERNS)),
    ("Polygons and points", tuple(f"*{suffix}" for suffix in VECTOR_SUFFIXES)),
    ("ENVI regions of interest", ("*.xml", "*.txt")),
    ("Tables of points", tuple(f"*{suffix}" for suffix in TABLE_SUFFIXES)),
    ("MATLAB, NumPy and HDF5", ("*.mat", "*.npy", "*.npz", "*.h5", "*.nc")),
)
LABEL_PATTERNS: tuple[tuple[str, tuple[str, ...]], ...] = (
    ("Labels", tuple(dict.fromkeys(pattern for _, patterns in _FORMATS for pattern in patterns))),
    *_FORMATS,
    ("All files, such as ENVI data without an extension", ("*",)),
)
# Formats that analysts bring and that nothing here reads, with the way out.
REMEDIES = {
    ".roi": "Open it in ENVI 5, and save the regions as XML.",
    ".evf": "Open it in ENVI, and export it as a shapefile.",
    ".kmz": "Unpack it, and choose the KML file in it.",
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "Save the sheet as CSV."),
}


def open_labels(
    path: Path | str,
    onto: Scene | Grid | None = None,
    *,
    class_field: str | None = None,
    variable: str | None = None,
    unlabelled: Collection[int] | None = None,
) -> ClassMap:
    """Labels on the grid of `onto`, or without it on their own.

    `class_field` names the field, column or array that holds the classes, and `variable` a layer or an array.
    `unlabelled` lists the values of a raster that are no class, in place of 0 and the usual fill values.
    """
    path, grid = Path(path).absolute(), onto.grid if isinstance(onto, Scene) else onto
    check_input(path)
    suffix = path.suffix.lower()
    if suffix in REMEDIES:
        raise SpddaError(f"{path.name} is in a format that SPDDA does not read. {REMEDIES[suffix]}")
    with reading(path):
        if suffix in (*VECTOR_SUFFIXES, *TABLE_SUFFIXES, ".xml", ".dbf", ".shx"):
            return _burnt(path, grid, class_field, variable)
        if holds_variables(path):
            raster = label_array(path, list_variables(path), grid, class_field or variable)
            return raster_labels(raster, {}, grid, unlabelled)
        raster = open_image(path)
        legend, sidecars = read_legend(raster)
        raster = replace(raster, files=tuple(dict.fromkeys(raster.files + sidecars)))
        return raster_labels(raster, legend, grid, unlabelled)


def labels_in(scene: Scene) -> tuple[str, ...]:
    """The variables in the scene's own file that could be its labels."""
    if scene.path not in scene.files:
        return ()
    with reading(scene.path):
        variables = list_variables(scene.path) if holds_variables(scene.path) else {}
        # Mission products keep masks and tables of the scene's size in groups.
        shallow = {name: variable for name, variable in variables.items() if "/" not in name}
        return tuple(label_variables(shallow, scene.grid.shape))


def _burnt(path: Path, grid: Grid | None, class_field: str | None, layer: str | None) -> ClassMap:
    from spdda_engine.labels.formats import features, points, roi

    if path.suffix.lower() == ".xml":
        found = roi.read_roi_xml(path, grid)
    elif path.suffix.lower() in TABLE_SUFFIXES:
        found = roi.read_roi_text(path, grid) if roi.is_roi_text(path) else points.read_points(path, grid, class_field)
    else:
        from spdda_engine.labels.formats.vectors import read_vectors

        found = read_vectors(path, grid, class_field, layer)
    return features.burn(found, grid)
