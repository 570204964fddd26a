"""The one way in for every scene, whatever its format."""

import re
from collections.abc import Sequence
from pathlib import Path

from spdda_engine.errors import SpddaError
from spdda_engine.files import check_input, reading
from spdda_engine.limits import check_size
from spdda_engine.scene.formats.containers import choose_cube, open_container
from spdda_engine.scene.formats.envi import holds_raw_data, open_envi
from spdda_engine.scene.formats.header import DATA_SUFFIXES, Header, data_files_of, headers_of, read_header
from spdda_engine.scene.formats.variables import holds_variables, is_hdf5, list_variables
from spdda_engine.scene.products import dlr, hyperion
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.wavelengths import give_wavelengths

ENVI_PATTERNS = ("*.hdr", *(f"*{suffix}" for suffix in DATA_SUFFIXES if suffix != ".sli"))
_FORMATS = (
    ("ENVI", ENVI_PATTERNS),
    ("GeoTIFF and other rasters", ("*.tif", "*.tiff", "*.jp2", "*.vrt", "*.lan", "*.pix", "*.ntf")),
    ("MATLAB and NumPy", ("*.mat", "*.npy", "*.npz")),
    ("HDF5 and netCDF: PRISMA, EMIT, AVIRIS, NEON, Tanager", ("*.h5", "*.he5", "*.hdf5", "*.nc")),
    ("EnMAP, DESIS and Hyperion products", ("*METADATA.xml", "*MTL*.txt", "*.zip")),
)
SCENE_PATTERNS: tuple[tuple[str, tuple[str, ...]], ...] = (
    ("Scenes", tuple(pattern for _, patterns in _FORMATS for pattern in patterns)),
    *_FORMATS,
    ("All files, such as ENVI data without an extension", ("*",)),
)
# Formats that describe themselves: a header beside one is at most a sidecar.
RASTER_SUFFIXES = (".tif", ".tiff", ".jp2", ".png", ".jpg", ".vrt", ".pix", ".lan", ".gis", ".ntf", ".nc")
SIDECAR_SUFFIXES = (".hdr", ".sta", ".enp", ".qml", ".xml", ".prj", ".txt", ".log", ".csv", ".png", ".jpg", ".zip")
RASTER_SIGNATURES = (b"II*\0\x08\0\0\0", b"MM\0*\0\0\0\x08", b"II+\0\x08\0\0\0", b"EHFA_HEADER", b"PCIDSK  ", b"HEAD74")


def open_scene(
    path: Path | str, *, variable: str | None = None, wavelengths: Path | str | Sequence[float] | None = None
) -> Scene:
    """Open a scene for reading by window. `wavelengths` is a file or a list, and replaces the scene's own."""
    path = Path(path).absolute()
    if path.is_dir():  # a product as it was delivered
        with reading(path):
            listings = [file for file in path.iterdir() if re.search(r"METADATA\.XML$|_MTL", file.name, re.I)]
        path = listings[0] if len(listings) == 1 else path
    check_input(path)
    with reading(path):
        scene = _open(path, variable)
    check_size(path.name, scene.grid.shape, len(scene.bands))
    return scene if wavelengths is None else give_wavelengths(scene, wavelengths)


def _open(path: Path, variable: str | None) -> Scene:
    if is_hdf5(path):
        from spdda_engine.scene.products.hdf5 import open_hdf5_scene

        return open_hdf5_scene(path, variable)
    if holds_variables(path):
        variables = list_variables(path)
        return open_container(path, variables, *choose_cube(path, variables, variable))
    if part := dlr.PART.fullmatch(path.name):
        return dlr.open_dlr(path, part[1], open_image)
    if part := hyperion.PART.fullmatch(path.name):
        return hyperion.open_hyperion(path, part[1])
    return dlr.open_zipped(path) if path.suffix.lower() == ".zip" else open_image(path)


def open_image(path: Path) -> Scene:
    """An ENVI image, by its header or its data, or a raster that GDAL reads."""
    data = _data_file(path) if path.suffix.lower() == ".hdr" else path
    header = _header_for(data)
    if header and holds_raw_data(header) and not _describes_itself(data):
        return open_envi(data, header)
    if header and not _describes_itself(data):
        raise SpddaError(
            f"{header.path.name} gives the file type {header.text('file type')}, which SPDDA cannot read from "
            f"{data.name}. Save the image as ENVI Standard or GeoTIFF."
        )
    from spdda_engine.scene.formats.raster import open_raster

    return open_raster(data, header)


def _header_for(data: Path) -> Header | None:
    """A file's ENVI header. One that belongs to raw data of the same name is not a raster's sidecar."""
    for file in headers_of(data)[:1]:
        if not _describes_itself(data) or all(other == data for other in data_files_of(file)):
            return read_header(file)
    return None


def _describes_itself(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() in RASTER_SUFFIXES or file.read(16).startswith(RASTER_SIGNATURES)


def _data_file(header: Path) -> Path:
    namesakes = (file for file in header.parent.iterdir() if file.stem == header.stem and file.is_file())
    others = [file for file in namesakes if file.suffix.lower() not in SIDECAR_SUFFIXES]
    found = data_files_of(header) or sorted(others, key=lambda file: file.stat().st_size)[-1:]
    if not found:
        raise SpddaError(
            f"{header.name} is a header, and its data file is missing. "
            f"Put the data beside it, named {header.stem} or {header.stem}.img, or open the data file itself."
        )
    if len(found) > 1 and found[0].name != header.stem and found[1].name != found[0].name + ".gz":
        raise SpddaError(f"{header.name} could describe {found[0].name} or {found[1].name}. Open the data file itself.")
    return found[0]
