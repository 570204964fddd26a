"""Shapefile, GeoPackage, GeoJSON and their like."""

import json
import warnings
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pyogrio
import pyogrio.raw
import shapely

from spdda_engine.arrays import Array
from spdda_engine.errors import ChoiceNeeded, SpddaError
from spdda_engine.files import beside
from spdda_engine.labels.formats.features import Features, to_pixels
from spdda_engine.labels.formats.fields import read_classes
from spdda_engine.labels.formats.table import Style, Value, hex_colour
from spdda_engine.labels.pairing import name_key
from spdda_engine.scene.formats.gdal import OFFLINE, crs_name, is_geographic, literal
from spdda_engine.scene.formats.text import read_text, read_xml
from spdda_engine.scene.grid import Grid

SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")
SHAPEFILE_SIGNATURE = (9994).to_bytes(4)
STYLES_TABLE = "layer_styles"  # where QGIS keeps styles in a GeoPackage

pyogrio.set_gdal_config_options(OFFLINE)  # pyogrio has a GDAL of its own


def read_vectors(path: Path, grid: Grid | None, class_field: str | None, layer: str | None) -> Features:
    files = _shapefile_parts(path) if path.suffix.lower() in SHAPEFILE_PARTS else [path]
    path, source = files[0], _source(files[0])
    with warnings.catch_warnings(action="ignore"):  # of measures and heights, which labels do not need
        layers = dict(pyogrio.list_layers(source).tolist())
        drawn = {name: place for place, (name, kind) in enumerate(layers.items()) if kind}
        fields: dict[str, list[str]] = {
            name: pyogrio.read_info(source, place)["fields"].tolist() if len(drawn) > 1 else []
            for name, place in drawn.items()
        }
        layer, class_field = _choose_layer(path, fields, layer, class_field)
        about, _, geometries, cells = pyogrio.raw.read(source, layer=drawn[layer], force_2d=True)
        stored = pyogrio.raw.read(source, layer=STYLES_TABLE) if STYLES_TABLE in layers else None
    columns = {str(title): column.tolist() for title, column in zip(about["fields"], cells, strict=True)}
    field, values, styles = read_classes(path, columns, class_field)
    sheets = beside(path, f"{path.stem}.qml", f"{path.stem}.{field}.qml")
    for sheet in [*map(read_xml, sheets), *_stored_styles(stored, layer)]:
        styles = _styled(styles, sheet, field)
    shapes, notes = _placed(path, shapely.from_wkb(geometries, on_invalid="fix"), crs_name(about["crs"]), grid)
    if not class_field and len(columns) > 1:
        notes.insert(0, f"The classes were taken from the field {field}.")
    return Features((*files, *sheets), shapes, values, styles, tuple(notes))


def _shapefile_parts(path: Path) -> list[Path]:
    parts = beside(path, *(path.stem + suffix for suffix in SHAPEFILE_PARTS))
    for suffix in SHAPEFILE_PARTS[:3]:
        if suffix not in (part.suffix.lower() for part in parts):
            raise SpddaError(f"{path.stem}{suffix} is missing. A shapefile needs its .shp, .shx and .dbf side by side.")
    with parts[0].open("rb") as file:
        needed = 2 * int.from_bytes(file.read(28)[24:])
    if (size := parts[0].stat().st_size) < needed:  # GDAL would pass over the lost features in silence
        raise SpddaError(f"{parts[0].name} is cut off: it has {size} bytes, but needs {needed}. Copy it again.")
    return parts


def _source(path: Path) -> str | bytes:
    """What GDAL may open. It goes by content, and some of its formats would send it to a server."""
    with path.open("rb") as file:
        start = file.read(20)
    match path.suffix.lower():
        case ".geojson" | ".json":
            return _geojson(path)
        case ".kml" if (root := read_xml(path)).tag == "kml":
            return bytes(ElementTree.tostring(root))
        case ".gpkg" if start.startswith(b"SQLite"):
            # Opening one in write-ahead mode makes journal files, unless they are there with edits that must be read.
            return path.read_bytes() if start[18] == 2 and not beside(path, f"{path.name}-wal") else literal(path)
        case ".shp" if start.startswith(SHAPEFILE_SIGNATURE):
            return literal(path)
        case ".zip":
            with zipfile.ZipFile(path) as archive:
                members = [name for name in archive.namelist() if name.lower().endswith(".shp")]
                members = [name for name in members if archive.open(name).read(4) == SHAPEFILE_SIGNATURE]
            if len(members) != 1:
                raise SpddaError(f"{path.name} does not hold just one shapefile. Unpack it, and choose the labels.")
            return f"/vsizip/{{{path}}}/{members[0]}"
    raise SpddaError(f"{path.name} is not what its suffix says. Export the labels again.")


def _geojson(path: Path) -> bytes:
    try:
        content = json.loads(read_text(path), object_hook=_without_links)
    except json.JSONDecodeError as error:
        raise SpddaError(f"{path.name} is not valid JSON ({error}). Correct it, or export it again.") from error
    for number, feature in enumerate(content.get("features", []), 1):
        if feature.get("type", "Feature") != "Feature":  # GDAL would pass over it in silence
            raise SpddaError(f'Feature {number} of {path.name} has the type "{feature["type"]}". Make it "Feature".')
    return json.dumps(content).encode()


def _without_links(member: dict[str, Any]) -> dict[str, Any]:
    linked = isinstance(crs := member.get("crs"), dict) and str(crs.get("type")).lower() in ("link", "url")
    return member | {"crs": None} if linked else member


def _choose_layer(
    path: Path, fields: dict[str, list[str]], layer: str | None, class_field: str | None
) -> tuple[str, str | None]:
    """The layer and the class field. The field may be given as `layer:field`, or be one that only one layer has."""
    pairs = {f"{name}:{field}": (name, field) for name in fields for field in fields[name]}
    if class_field in pairs:
        return pairs[class_field]
    fitting = [layer] if layer in fields else [name for name in fields if class_field in fields[name]] or list(fields)
    if not fitting:
        raise SpddaError(f"{path.name} has no layer of polygons or points. Choose a file with labels.")
    if len(fitting) > 1:
        raise ChoiceNeeded(f"{path.name} has several layers. Choose one, with its class field.", "class_field", pairs)
    return fitting[0], class_field


def _placed(path: Path, shapes: Array, crs: str | None, grid: Grid | None) -> tuple[Array, list[str]]:
    points = shapely.get_coordinates(shapes)
    if is_geographic(crs) and (np.abs(points) > (360, 90)).any():
        crs = None  # GeoJSON claims degrees, whatever its writer put in it
    if grid and grid.transform:
        notes = [] if crs or not grid.crs else [f"{path.name} was taken to be in the scene's coordinate system."]
        return to_pixels(path, shapes, crs, grid), notes
    if len(points) and points[:, 1].mean() < 0:  # QGIS draws an image without georeferencing below the x axis
        shapes = shapely.transform(shapes, lambda points: points * (1, -1))
    return to_pixels(path, shapes, crs, grid), []


def _stored_styles(table: Any, layer: str) -> list[ElementTree.Element]:
    if table is None:
        return []
    columns = dict(zip(table[0]["fields"], table[3], strict=True))
    sheets = zip(columns["f_table_name"], columns["styleQML"], strict=True)
    return [ElementTree.fromstring(sheet) for owner, sheet in sheets if owner == layer and sheet]


def _styled(styles: dict[Value, Style], sheet: ElementTree.Element, field: str) -> dict[Value, Style]:
    """Fill in the names and colours of a QGIS style, if it sorts features by this field."""
    renderer = sheet.find(".//renderer-v2[@type='categorizedSymbol']")
    if renderer is None or name_key(renderer.get("attr", "")) != name_key(field):
        return styles
    colours = {
        symbol.get("name"): hex_colour((option.get("value") or option.get("v", "")).split(","))
        for symbol in renderer.findall("symbols/symbol")
        for option in symbol.findall("layer/Option/Option[@name='color']") + symbol.findall("layer/prop[@k='color']")
    }
    categories = {name_key(category.get("value", "")): category for category in renderer.iter("category")}
    styled = dict(styles)
    for value, (name, colour) in styles.items():
        if (category := categories.get(name_key(name or str(value)))) is not None:
            styled[value] = Style(name or category.get("label"), colour or colours.get(category.get("symbol")))
    return styled
