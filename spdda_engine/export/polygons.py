"""A class map as GeoPackage polygons."""

import shutil
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio.errors
import pyogrio.raw
import shapely
from affine import Affine
from rasterio.features import shapes

from spdda_engine.export.styles import polygon_style
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.formats.fields import OUR_FIELD
from spdda_engine.labels.formats.vectors import STYLES_TABLE
from spdda_engine.progress import Job
from spdda_engine.scene.formats.gdal import offline

LAYER = "classes"
UNPLACED = Affine.scale(1, -1)  # where QGIS draws an image without georeferencing


def write_polygons(class_map: ClassMap, path: Path, job: Job) -> None:
    """One feature for each patch of a class, and one without a shape for each class that has no pixels."""
    patches = job.wait_for(lambda: _patches(class_map))
    rings = [ring for patch, _ in job.track("Tracing polygons", patches) for ring in patch["coordinates"]]
    ids = [int(value) for _, value in patches]
    polygons = shapely.from_ragged_array(
        shapely.GeometryType.POLYGON,
        np.array([point for ring in rings for point in ring]).reshape(-1, 2),
        (np.cumsum([0, *map(len, rings)]), np.cumsum([0, *(len(patch["coordinates"]) for patch, _ in patches)])),
    )
    classes = {entry.id: entry for entry in class_map.classes}
    empty = sorted(classes.keys() - set(ids))
    entries = [classes[value] for value in ids + empty]
    features = {
        "class_id": np.array(ids + empty, np.int32),
        OUR_FIELD: np.array([entry.title for entry in entries], object),
        "colour": np.array([entry.colour for entry in entries], object),
    }
    style = {
        **dict.fromkeys(("f_table_catalog", "f_table_schema", "styleSLD", "description", "owner", "ui"), ""),
        "f_table_name": LAYER,
        "f_geometry_column": "geom",
        "styleName": LAYER,
        "styleQML": polygon_style(class_map.classes, "class_id"),
    }
    style_row = {key: np.array([text], object) for key, text in style.items()}
    style_row |= {"useAsDefault": np.array([True]), "update_time": np.array(["now"], "datetime64[s]")}
    geometries = shapely.to_wkb(np.append(polygons, [None] * len(empty)))
    # Made in a folder with a plain name, since pyogrio reads a meaning into some characters of a path.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):  # of having no CRS
        made = Path(folder, "map.gpkg")
        try:
            pyogrio.raw.write(
                made, geometries, [*features.values()], [*features], layer=LAYER,
                geometry_type="Polygon", crs=class_map.grid.crs, dataset_options={"VERSION": "1.2"},
            )  # fmt: skip
            pyogrio.raw.write(made, None, [*style_row.values()], [*style_row], layer=STYLES_TABLE)
        except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
            raise OSError(str(error)) from None
        shutil.copyfile(made, path)


def _patches(class_map: ClassMap) -> list[tuple[dict[str, Any], float]]:
    with offline():
        return list(shapes(class_map.ids, class_map.ids > 0, transform=class_map.grid.transform or UNPLACED))
