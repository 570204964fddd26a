"""ENVI's raw cubes."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from spdda_engine.errors import SpddaError
from spdda_engine.files import beside
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.formats.band_fields import band_lists, completed, described
from spdda_engine.scene.formats.header import DATA_TYPES, Header
from spdda_engine.scene.formats.raw import Layout, raw_reader
from spdda_engine.scene.formats.text import read_xml
from spdda_engine.scene.formats.windows import INTERLEAVES
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.scene import Scene

OTHER_FORMATS = r"tiff|pci|erdas|er ?mapper|esri|hdf|cdf|nitf|jp|png|bmp|pds|ceos|sid|ecw|dimap|avhrr|nlaps|spot|meta"
GZIP = b"\x1f\x8b\x08"


def holds_raw_data(header: Header) -> bool:
    """ENVI also writes headers for files of other formats."""
    return not re.search(OTHER_FORMATS, header.text("file type"), re.I)


def open_envi(data: Path, header: Header) -> Scene:
    if "library" in header.text("file type").lower():
        raise SpddaError(f"{data.name} is an ENVI spectral library, not an image. Choose an image.")
    rows, cols, count = (header.whole(key, least=1) for key in ("lines", "samples", "bands"))
    interleave = header.text("interleave").lower() or ("bsq" if count == 1 else data.suffix[1:].lower())
    if interleave not in INTERLEAVES:
        raise header.fault(f"'interleave' is {header.text('interleave') or 'missing'}, but must be bsq, bil or bip")
    layout = _layout(header, (rows, cols, count), interleave)
    size = data.stat().st_size
    with data.open("rb") as file:
        zipped = file.read(3) == GZIP and (header.whole("file compression", 0) == 1 or size != layout.end)
    reader = raw_reader(data, layout, zipped=zipped)
    notes = [] if zipped else _check_surplus(data, layout, size, header)
    if not header.text("byte order") and layout.dtype.itemsize > 1:
        notes.append("The header gives no byte order, so little-endian was assumed.")
    bands, dtype = Bands(np.ones(count, bool)), layout.dtype.newbyteorder("=")
    scene = Scene(data, Grid(rows, cols), bands, dtype, reader, files=(data, header.path), notes=tuple(notes))
    scene = described(scene, header)
    for sidecar in beside(data, f"{data.name}.aux.xml") if scene.bands.wavelengths is None else ():
        with suppress(SpddaError):  # GDAL's sidecar is optional, and often out of date
            bands_there = read_xml(sidecar).iter("PAMRasterBand")
            tags = [{item.get("key", ""): item.text for item in band.iter("MDI")} for band in bands_there]
            scene = completed(scene, Header(sidecar, band_lists(tags))) if tags else scene
    return placed(scene, header)


def placed(scene: Scene, header: Header) -> Scene:
    if not header.text("map info") or header.text("map info").lower().startswith("pixel"):
        return scene
    from spdda_engine.scene.formats.map_info import read_grid

    grid, notes = read_grid(header, *scene.grid.shape), scene.notes
    details = [item.lower() for item in header.items("map info") if "=" not in item]
    if grid.crs and details[-1] in ("north", "south") and not header.text("coordinate system string"):
        notes += (f"The header names no datum, so {grid.crs} was assumed, as GDAL does.",)
    return replace(scene, grid=grid, notes=notes)


def _layout(header: Header, shape: tuple[int, int, int], interleave: str) -> Layout:
    code, order = header.whole("data type"), header.whole("byte order", 0)
    if code not in DATA_TYPES:
        raise header.fault(f"'data type' is {code}, which is not a type of real number")
    if order > 1:
        raise header.fault(f"'byte order' is {order}, but must be 0 or 1")
    major, minor = (header.numbers(f"{kind} frame offsets", 2) for kind in ("major", "minor"))
    before, after = (0, 0) if major is None else map(int, major)
    if (minor is not None and minor.any()) or min(before, after) < 0 or (before + after and interleave == "bsq"):
        raise SpddaError(
            f"{header.path.name} has frame offsets of a kind that programs read in different ways. "
            "Save the image from ENVI as a standard file, which has none."
        )
    axes, dtype = INTERLEAVES[interleave], np.dtype("<>"[order] + DATA_TYPES[code])
    return Layout(
        tuple(shape[axis] for axis in axes), axes, dtype, header.whole("header offset", 0) + before, before + after
    )


def _check_surplus(data: Path, layout: Layout, size: int, header: Header) -> list[str]:
    """Spare bytes are harmless, unless there are just so many that the header must have the wrong shape or type."""
    spare, cube_bytes = size - layout.end, layout.end - layout.offset
    if spare >= cube_bytes > 1 and spare % cube_bytes == 0:
        raise SpddaError(
            f"{data.name} has {size} bytes, but {header.path.name} describes only {layout.end}. "
            "Check the header's data type, samples, lines and bands."
        )
    if spare > layout.padding:
        return [f"The file has {spare} bytes more than its header describes. They were ignored."]
    return []
