"""GDAL, kept off the network and within bounded memory."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import rasterio.warp
from rasterio.crs import CRS
from rasterio.errors import NotGeoreferencedWarning

from spdda_engine.arrays import Floats
from spdda_engine.errors import SpddaError
from spdda_engine.scene.formats.text import read_xml

CACHE_BYTES = 512 * 2**20  # holds a row of tiles of a wide scene, with all its bands
OFFLINE = {
    "CPL_VSIL_CURL_ALLOWED_FILENAME": "none",
    "GDAL_HTTP_PROXY": "offline://",  # not an address, so every request fails before it is made
    "GDAL_HTTPS_PROXY": "offline://",
    "CPL_VSIL_GZIP_WRITE_PROPERTIES": "NO",
}
WEB_DRIVERS = {"DAAS", "EEDA", "EEDAI", "GTI", "HTTP", "NGW", "OGCAPI", "PLMOSAIC", "STACIT", "STACTA"}
WEB_DRIVERS |= {"KMLSUPEROVERLAY", "WCS", "WMS", "WMTS"}
DEEPEST_VRT = 8

rasterio.env.set_gdal_config("GDAL_CACHEMAX", CACHE_BYTES)
warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)  # such scenes are ordinary here


@contextmanager
def offline() -> Iterator[Any]:
    with rasterio.Env(**OFFLINE, GDAL_NUM_THREADS="ALL_CPUS") as environment:
        yield environment


def open_dataset(path: Path, member: str | None = None, depth: int = 0) -> Any:
    """Open a raster, or a member of a zip file. ENVI data is not left to GDAL, which pads a short file with zeros."""
    if b"<VRTDataset" in _start(path):
        _check_sources(path, depth)
    with offline() as environment:
        drivers = [name for name in environment.drivers() if name not in {*WEB_DRIVERS, "ENVI"}]
        return rasterio.io.DatasetReader(f"/vsizip/{{{path}}}/{member}" if member else path, driver=drivers)


def literal(path: Path) -> str:
    """A path for pyogrio, which would take the part before a "!" for an archive."""
    return f"/vsisubfile/0,{path}" if "!" in str(path) else str(path)


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1024).partition(b"\0")[0]


def _check_sources(vrt: Path, depth: int) -> None:
    for element in read_xml(vrt).iter():
        if element.tag.lower() in ("sourcefilename", "sourcedataset"):
            name = re.sub(r'^\w+:"(.*)":.*', r"\1", element.text or "")
            source = vrt.parent / name if element.get("relativeToVRT") == "1" else Path(name)
            if depth == DEEPEST_VRT or name.startswith(("//", "\\\\")) or not source.is_file():
                raise SpddaError(f"{vrt.name} refers to {name}, which is not a local raster. Put a copy beside it.")
            if re.search(rb"<[A-Za-z_]{7}", _start(source)):  # a VRT, or the description of a web service
                open_dataset(source, depth=depth + 1).close()


@cache
def crs_name(definition: str | None) -> str | None:
    """A coordinate system as a `Grid` holds it."""
    if not definition:
        return None
    with offline():
        crs = CRS.from_user_input(definition)
        if not (crs.is_projected or crs.is_geographic):
            return None
        code = crs.to_epsg()
        return f"EPSG:{code}" if code else "EPSG:4326" if crs.to_authority() == ("OGC", "CRS84") else str(crs.to_wkt())


def is_geographic(crs: str | None) -> bool:
    return bool(crs and CRS.from_user_input(crs).is_geographic)


def reproject(points: Floats, source: str | None, target: str | None) -> Floats:
    """Move x, y pairs between coordinate systems. Those that the target cannot hold become infinite."""
    if not (source and target and len(points)) or source == target:
        return points
    with offline():
        return np.column_stack(rasterio.warp.transform(source, target, points[:, 0], points[:, 1]))
