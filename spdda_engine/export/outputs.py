"""The files that an export replaces or removes, besides the one that it is asked for."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from spdda_engine.errors import SpddaError
from spdda_engine.files import beside, check_output, is_among

GEOTIFF_SUFFIXES = (".tif", ".tiff")
ENVI_SUFFIXES = (".img", ".dat", ".bsq", ".bil", ".bip", ".hdr")
AFTER_NAME = (".aux.xml", ".ovr", ".msk", ".vat.dbf", ".vat.cpg", ".hdr", ".enp", "-wal", "-shm", "-journal")
AFTER_STEM = (".qml", ".hdr", ".tfw", ".pgw", ".wld", ".sta", ".clr", ".stac.json")
OWNER_SUFFIXES = {"", ".raw", ".shp", ".gpkg", ".geojson", ".jp2", ".vrt", *GEOTIFF_SUFFIXES, *ENVI_SUFFIXES} - {".hdr"}


def data_path(path: Path | str, suffixes: Sequence[str]) -> Path:
    """The file that takes the pixels: an ENVI image may be asked for by its header."""
    path = Path(path).absolute()
    if path.suffix.lower() not in suffixes:
        raise SpddaError(f"The name {path.name} does not tell which format to write. End it in {', '.join(suffixes)}.")
    if path.suffix.lower() != ".hdr":
        return path
    return path.with_suffix("" if Path(path.stem).suffix.lower() in ENVI_SUFFIXES else ".img")


def check_export(path: Path, written: Sequence[str], *, overwrite: bool, inputs: Iterable[Path]) -> list[Path]:
    """Check an output, and its sidecars with the suffixes `written`. Returns the old sidecars, which must go."""
    inputs = [found for file in map(Path, inputs) if file.exists() for found in (file, *_headers(file))]
    check_output(path, overwrite=overwrite, inputs=inputs)
    stale = beside(path, *(path.name + suffix for suffix in AFTER_NAME))
    others = _namesakes(path)
    for sidecar in beside(path, *(path.stem + suffix for suffix in AFTER_STEM)):
        if sidecar.suffix.lower() in written:
            owners = [other for other in others if _describes(sidecar, other)]
            check_output(sidecar, overwrite=overwrite or not owners, inputs=inputs)
            if owners and sidecar.suffix.lower() == ".hdr":
                raise SpddaError(
                    f"{path.name} needs {sidecar.name}, which is the header of {owners[0].name}. Choose another name."
                )
            stale.append(sidecar)
        elif not others and not is_among(sidecar, inputs):
            stale.append(sidecar)
    for sidecar in stale:
        check_output(sidecar, overwrite=True, inputs=inputs)
    return stale


def _headers(file: Path) -> list[Path]:
    return beside(file.absolute(), f"{file.name}.hdr", f"{file.stem}.hdr")[:1]


def _namesakes(path: Path) -> list[Path]:
    """Other datasets with the same stem, which would use the same sidecars."""
    found = beside(path, *(path.stem + suffix for suffix in sorted(OWNER_SUFFIXES)))
    return [file for file in found if not is_among(file, [path])]


def _describes(sidecar: Path, dataset: Path) -> bool:
    raw = dataset.suffix.lower() in ("", ".raw", *ENVI_SUFFIXES)
    return raw or sidecar.suffix.lower() != ".hdr"
