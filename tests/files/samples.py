"""Small files in the real formats, written without the code under test."""

import numpy as np
import pyogrio.raw
import rasterio
import shapely
from affine import Affine

from spdda_engine.scene.grid import Grid

TINY = np.arange(1, 25, dtype="<i2").reshape(3, 4, 2)
UTM = Grid(6, 8, "EPSG:32633", Affine(30, 0, 500_000, 0, -30, 5_800_000))
ORDERS = {"bsq": (2, 0, 1), "bil": (0, 2, 1), "bip": (0, 1, 2)}
ENVI_TYPES = {"u1": 1, "i2": 2, "i4": 3, "f4": 4, "f8": 5, "u2": 12, "u4": 13, "i8": 14, "u8": 15}


def random_cube(shape=(6, 8, 5), dtype="int16"):
    return np.random.default_rng(0).integers(1, 120, shape).astype(dtype)


def write_envi(path, cube=TINY, extra="", header=None, **changes):
    """`changes` replace the header's usual fields; None leaves one out."""
    fields = {
        "samples": cube.shape[1],
        "lines": cube.shape[0],
        "bands": cube.shape[2],
        "data_type": ENVI_TYPES[cube.dtype.str[1:]],
        "interleave": "bsq",
        "byte_order": int(cube.dtype.str[0] == ">"),
    } | changes
    order = ORDERS.get(str(fields["interleave"]).lower(), ORDERS["bsq"])
    path.write_bytes(bytes(fields.get("header_offset", 0)) + cube.transpose(order).tobytes())
    lines = [f"{key.replace('_', ' ')} = {value}" for key, value in fields.items() if value is not None]
    (header or path.with_suffix(".hdr")).write_text("\n".join(["ENVI", *lines, extra, ""]), encoding="utf-8")
    return path


def write_tiff(path, cube, grid=UTM, driver="GTiff", **options):
    cube = np.atleast_3d(cube)
    rows, cols, bands = cube.shape
    with rasterio.open(path, "w", driver, cols, rows, bands, grid.crs, grid.transform, cube.dtype, **options) as raster:
        raster.write(cube.transpose(2, 0, 1))
    return path


def write_vectors(path, shapes, crs=UTM.crs, layer=None, **fields):
    columns = [np.array(cells, object if isinstance(cells[0], str) else None) for cells in fields.values()]
    pyogrio.raw.write(
        path, shapely.to_wkb(shapes), columns, list(fields), layer=layer, geometry_type="Unknown", crs=crs
    )
    return path


def on_map(shape, grid=UTM):
    """From pixel coordinates."""
    return shapely.affinity.affine_transform(shape, grid.transform.to_shapely())


def counts(labels):
    return {entry.title: pixels for entry, pixels in labels.counts().items()}
