"""EnMAP and DESIS: an ordinary raster, with its band table in METADATA.XML."""

import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from spdda_engine.errors import SpddaError
from spdda_engine.files import beside
from spdda_engine.scene.formats.band_fields import completed
from spdda_engine.scene.formats.header import Header
from spdda_engine.scene.formats.text import read_xml
from spdda_engine.scene.scene import Scene

PART = re.compile(r"(.*)(?:METADATA\.XML|SPECTRAL_IMAGE(?:_COG)?\.\w+)", re.I)
IMAGE_ENDINGS = (".TIF", "_COG.TIF", ".TIFF", "_COG.TIFF", ".BSQ", ".BIL", ".BIP", ".JP2")
FIELDS = {
    "wavelength": "wavelengthCenterOfBand",
    "fwhm": "FWHMOfBand",
    "data gain values": "GainOfBand",
    "data offset values": "OffsetOfBand",
}
NODATA = "-32768"


def open_dlr(path: Path, prefix: str, open_image: Callable[[Path], Scene]) -> Scene:
    images = beside(path, *_image_names(prefix)) if path.suffix.lower() == ".xml" else [path]
    if not images:
        raise SpddaError(f"{path.name} describes {prefix}SPECTRAL_IMAGE, which is missing. Put the two side by side.")
    scene = open_image(images[0])
    for metadata in beside(path, f"{prefix}METADATA.XML")[:1]:
        return _described(scene, metadata, read_xml(metadata))
    if scene.bands.wavelengths is None:
        return replace(scene, notes=(*scene.notes, f"The wavelengths are in {prefix}METADATA.XML, which is missing."))
    return scene


def open_zipped(path: Path) -> Scene:
    from spdda_engine.scene.formats.raster import open_raster

    with zipfile.ZipFile(path) as archive:
        members = {name.upper(): name for name in archive.namelist()}
        prefixes = [name.removesuffix("METADATA.XML") for name in members if name.endswith("METADATA.XML")]
        images = [(prefix, name) for prefix in prefixes for name in _image_names(prefix) if name in members]
        if len(images) != 1 or ".TIF" not in images[0][1][-5:]:
            raise SpddaError(f"{path.name} does not hold one EnMAP product as GeoTIFF. Unpack it, and open the image.")
        metadata = ElementTree.fromstring(archive.read(members[f"{images[0][0]}METADATA.XML"]))
    return _described(open_raster(path, member=members[images[0][1]]), path, metadata)


def _image_names(prefix: str) -> list[str]:
    return [f"{prefix}SPECTRAL_IMAGE{ending}" for ending in IMAGE_ENDINGS]


def _described(scene: Scene, path: Path, metadata: ElementTree.Element) -> Scene:
    bands = metadata.findall(".//bandCharacterisation/bandID")
    if not bands or (scene.bands.wavelengths is not None and len(bands) != len(scene.bands)):
        return scene  # DESIS has all this in a header, and so may an edited image
    fields = {field: " ".join(band.findtext(tag, "") for band in bands) for field, tag in FIELDS.items()}
    return completed(scene, Header(path, fields | {"wavelength units": "nm", "data ignore value": NODATA}))
