"""ENVI's georeferencing. GDAL knows its projections, but misplaces a rotated grid unless it is tied at the corner."""

import math
import re
import tempfile
import uuid
from pathlib import Path

import rasterio
from affine import Affine

from spdda_engine.scene.formats.gdal import crs_name, offline
from spdda_engine.scene.formats.header import Header, read_header
from spdda_engine.scene.grid import Grid

CRS_FIELDS = ("map info", "projection info", "coordinate system string")


def read_grid(header: Header, rows: int, cols: int) -> Grid:
    transform, crs = read_transform(header), _read_crs(header)
    placeholder = crs is None and transform.almost_equals(Affine.scale(1, transform.e)) and abs(transform.e) == 1
    return Grid(rows, cols) if placeholder else Grid(rows, cols, crs, transform)


def read_transform(header: Header) -> Affine:
    try:
        tie_col, tie_row, x, y, width, height = map(float, header.items("map info")[1:7])
        stated = re.search(r"rotation\s*=\s*([^,\s]+)", header.text("map info"), re.I)
        angle = float(stated[1]) if stated else 0.0
    except ValueError as error:
        raise header.fault("'map info' does not give a tie point and a pixel size") from error
    if not (width and height and math.isfinite(tie_col + tie_row + x + y + width + height + angle)):
        raise header.fault("'map info' gives an impossible position or pixel size")
    if abs(angle) == 180:  # how GDAL writes a grid whose rows run northwards
        angle, height = 0, -height
    turned = Affine.translation(x, y) @ Affine.rotation(angle) @ Affine.scale(width, -height)
    return turned @ Affine.translation(1 - tie_col, 1 - tie_row)


def _read_crs(header: Header) -> str | None:
    """Show GDAL the few fields that matter, as the header of a tiny image."""
    stated = {key: " ".join(header.text(key).split()) for key in CRS_FIELDS}
    if stated["coordinate system string"]:  # it knows which foot it means, and GDAL would overrule it
        stated["map info"] = re.sub(r",\s*units\s*=\s*feet", "", stated["map info"], flags=re.I)
    fields = [f"{key} = {{{value}}}" for key, value in stated.items() if value]
    text = "\n".join(["ENVI", "samples = 2", "lines = 1", "bands = 1", "data type = 1", *fields, ""])
    folder = uuid.uuid4().hex
    with (
        offline(),
        rasterio.MemoryFile(text.encode(), dirname=folder, filename="crs.hdr"),
        rasterio.MemoryFile(bytes(2), dirname=folder, filename="crs.img") as image,
        image.open(driver="ENVI") as dataset,
    ):
        return crs_name(dataset.crs and dataset.crs.to_wkt())


def fits_map_info(grid: Grid) -> bool:
    """ENVI's grids can be turned, but not sheared."""
    t = grid.transform
    return t is None or abs(t.a * t.b + t.d * t.e) <= 1e-9 * abs(t.determinant)


def grid_fields(grid: Grid) -> dict[str, str]:
    if (t := grid.transform) is None:
        return {}
    with tempfile.TemporaryDirectory() as folder, offline():
        image = Path(folder, "crs.img")
        rasterio.open(image, "w", "ENVI", 2, 1, 1, grid.crs, Affine.scale(2, -2), "uint8").close()
        header = read_header(image.with_suffix(".hdr"))
    assert header
    turned = bool(t.b or t.d)
    width = math.hypot(t.a, t.d) if turned else t.a
    projection, *rest = header.items("map info")
    items = [projection, 1, 1, t.c, t.f, width, -t.determinant / width if turned else -t.e, *rest[6:]]
    if turned:
        items.append(f"rotation={math.degrees(math.atan2(t.d, t.a))}")
    fields = {key: header.text(key) for key in CRS_FIELDS} | {"map info": ", ".join(map(str, items))}
    return {key: f"{{{value}}}" for key, value in fields.items() if value}
