"""ENVI's regions of interest, as XML or as text."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from spdda_engine.arrays import Array, Floats
from spdda_engine.errors import SpddaError
from spdda_engine.labels.formats.features import Features, to_pixels
from spdda_engine.labels.formats.table import Style, Value, hex_colour
from spdda_engine.labels.pairing import name_key
from spdda_engine.scene.formats.gdal import crs_name
from spdda_engine.scene.formats.text import read_text, read_xml
from spdda_engine.scene.grid import Grid

Region = tuple[str, str | None, list[shapely.Geometry]]  # name, "red,green,blue", shapes in pixels


def read_roi_xml(path: Path, grid: Grid | None) -> Features:
    root = read_xml(path)
    if root.tag != "RegionsOfInterest":
        raise SpddaError(f"{path.name} is not an ENVI ROI file. Choose a file with labels.")
    regions = [
        (region.get("name", ""), region.get("color"), list(_shapes(path, region, grid)))
        for region in root.iter("Region")
    ]
    notes = ["Regions defined by band thresholds were left out."] if root.find(".//ThresholdDef") is not None else []
    return _features(path, regions, notes)


def is_roi_text(path: Path) -> bool:
    return bool(re.search(r"^; *ROI name:", read_text(path), re.M))


def read_roi_text(path: Path, grid: Grid | None) -> Features:
    """The regions are described first, and their points follow in the same order, counting from 1."""
    text = read_text(path)
    names, colours, counts = (re.findall(rf"^; *ROI {key}:(.*)", text, re.M) for key in ("name", "rgb value", "npts"))
    _check_size(path, re.search(r"File Dimension: *(\d+) *x *(\d+)", text), grid)
    heading = re.search(r"^;( *(?:ID +)?)(?:File )?X[\s,]+(?:File )?Y\b", text.replace(",", " "), re.M)
    if not heading:
        raise SpddaError(f"{path.name} does not give its points' X and Y. Export it again with the point locations.")
    first = int("ID" in heading[1])
    lines = [line.replace(",", " ").split() for line in text.split("\n") if line.strip() and line.strip()[0] != ";"]
    ends = np.cumsum([int(count) for count in counts])
    if len(lines) != ends[-1]:
        raise SpddaError(f"{path.name} has {len(lines)} points, but announces {ends[-1]}. Export it again.")
    points = np.array([line[first : first + 2] for line in lines], float) - 0.5
    shapes = [[shapely.multipoints(part)] for part in np.split(points, ends[:-1])]
    return _features(path, list(zip(names, colours or [None] * len(names), shapes, strict=True)), [])


def _features(path: Path, regions: list[Region], notes: list[str]) -> Features:
    """Regions of one name make one class."""
    styles: dict[Value, Style] = {}
    numbers: dict[str, int] = {}
    values: list[Value | None] = []
    for name, colour, shapes in regions:
        number = numbers.setdefault(name_key(name), len(numbers) + 1)
        styles.setdefault(number, Style(name.strip(), hex_colour(re.findall(r"\d+", colour)) if colour else None))
        values += [number] * len(shapes)
    every: Array = np.array([shape for _, _, shapes in regions for shape in shapes], object)
    return Features((path,), every, values, styles, tuple(notes))


def _shapes(path: Path, region: Element, grid: Grid | None) -> Iterator[shapely.Geometry]:
    for geometry in region.iter("GeometryDef"):
        shapes = np.array([_shape(item) for item in geometry if item.tag != "CoordSysStr"], object)
        system = geometry.findtext("CoordSysStr", "").strip()
        yield from shapes if system.lower() in ("", "none") else to_pixels(path, shapes, crs_name(system), grid)
    for pixels in region.iter("PixelDef"):
        _check_size(path, re.search(r"dims=(\d+),(\d+)", pixels.findtext("SpatialRef", "")), grid)
        yield from (shapely.multipoints(points + 0.5) for points in _coordinates(pixels))


def _shape(item: Element) -> shapely.Geometry:
    parts = _coordinates(item)
    if item.tag == "Polygon":
        return shapely.Polygon(parts[0], parts[1:]) if parts and len(parts[0]) > 2 else shapely.Polygon()
    return shapely.MultiLineString(parts) if "line" in item.tag.lower() else shapely.multipoints(np.concatenate(parts))


def _coordinates(item: Element) -> list[Floats]:
    return [np.array((listed.text or "").split(), float).reshape(-1, 2) for listed in item.iter("Coordinates")]


def _check_size(path: Path, stated: re.Match[str] | None, grid: Grid | None) -> None:
    if stated and grid and (int(stated[2]), int(stated[1])) != grid.shape:
        raise SpddaError(
            f"{path.name} was drawn on an image of {stated[1]} columns and {stated[2]} rows, but the scene has "
            f"{grid.cols} and {grid.rows}. Use that image, or export the regions as a shapefile."
        )
