"""Band tables and scales, from the fields of a header."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from spdda_engine.arrays import Floats
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.formats.header import Header, field_name
from spdda_engine.scene.scene import Scene

# Each unit's length in nm, and its spellings. Spectrometers work from 100 nm to 100 µm, so no two can be confused.
UNITS = {
    "nanometres": (1.0, r"n"),
    "micrometres": (1e3, r"mic|u|.m$"),
    "millimetres": (1e6, r"mil|mm"),
    "metres": (1e9, r"met|m$"),
}
# ENVI's fields, and the names that GDAL, STAC and netCDF give them on each band.
BAND_TAGS = {
    "wavelength": (
        *("wavelength", "central wavelength um", "center wavelength", "central wavelength"),
        *("eo:center wavelength", "netcdf dim wavelength"),
    ),
    "fwhm": ("fwhm", "fwhm um", "full width half max", "eo:full width half max"),
    "bbl": ("bbl",),
}
NAMED_WAVELENGTH = re.compile(r"(\d+(?:\.\d+)?)[ _]*(nanomet|nm\b|micro|[uµμ]m\b)|^\s*(\d+\.\d+|\d{3,4})\s*$", re.I)


def with_wavelengths(scene: Scene, centres: Floats, fwhm: Floats | None = None, unit: str = "") -> Scene:
    bands, notes = in_nanometres(Bands(scene.bands.good, centres, fwhm), unit)
    return replace(scene, bands=bands, notes=scene.notes + notes)


def in_nanometres(stated: Bands, unit: str = "") -> tuple[Bands, tuple[str, ...]]:
    """Convert a band table, and say what was assumed. The size of the values outranks the stated unit."""
    centres, unit = np.array(stated.wavelengths, float), unit.strip().lower()
    known = np.isfinite(centres) & (centres > 0)
    if not known.any() or unit == "index" or np.array_equal(centres - min(centres[0], 1), np.arange(len(centres))):
        return Bands(stated.good), ("The listed wavelengths are only band numbers, so they were left out.",)
    fwhm = None if stated.fwhm is None or not (stated.fwhm[known] > 0).all() else np.array(stated.fwhm, float)
    if re.match(r"wavenumber|cm-1|1/cm", unit):
        centres[known] = 1e7 / centres[known]
        fwhm, unit = None if fwhm is None else fwhm * centres**2 / 1e7, "nm"
    elif unit.startswith(("ang", "å")):
        centres, fwhm, unit = centres / 10, None if fwhm is None else fwhm / 10, "nm"
    typical = np.median(centres[known])
    name = next((name for name, (length, _) in UNITS.items() if typical * length >= 100), "metres")
    length, spellings = UNITS[name]
    if fwhm is not None:  # some headers give centres and widths in different units
        fwhm = np.round(np.nan_to_num(fwhm) * (1e3 if np.median(fwhm[known]) < 0.1 and length == 1 else length), 6)
        fwhm /= 1e3 if np.median(fwhm[known]) > typical * length else 1
    agrees = re.match(spellings, unit) and not (name == "micrometres" and unit.startswith(("nm", "mm", "un")))
    notes = () if agrees else (f"The wavelengths were taken to be in {name}, by their size.",)
    return Bands(stated.good & known, np.round(np.where(known, centres, 0) * length, 6), fwhm), notes


def stated_bands(header: Header, count: int, band_names: Sequence[str] = ()) -> tuple[Bands, tuple[str, ...]]:
    """The band table. Without a list of wavelengths, they are looked for in the bands' names."""
    # Scripts that take bands out tend to forget these two lists, and a scene can do without them.
    lists = {key: values for key in ("bbl", "fwhm") if (values := header.numbers(key)) is not None}
    stale = tuple(
        f"The list '{key}' was ignored, since it does not have one value for each band."
        for key in lists
        if len(lists[key]) != count
    )
    flags, fwhm = (lists[key] if len(lists.get(key, ())) == count else None for key in ("bbl", "fwhm"))
    good = np.ones(count, bool) if flags is None or not flags.any() else flags != 0
    centres = header.numbers("wavelength" if header.text("wavelength") else "wavelengths", count)
    unit = header.text("wavelength units") or header.text("wavelength unit")
    if centres is None:
        named = [match for name in band_names or header.items("band names") if (match := NAMED_WAVELENGTH.search(name))]
        if len(named) != count:
            return Bands(good), stale
        centres, unit = np.array([match[1] or match[3] for match in named], float), named[0][2] or unit
    bands, guesses = in_nanometres(Bands(good, centres, fwhm), unit)
    return bands, stale + guesses


def band_lists(tags: Sequence[Mapping[str, object]]) -> dict[str, str]:
    """A header's fields, from the tags of each band."""
    bands = [{field_name(key): str(value) for key, value in band.items()} for band in tags]
    fields = {}
    for field, spellings in BAND_TAGS.items():
        if key := next((key for key in spellings if all(band.get(key) for band in bands)), None):
            fields[field] = ",".join(band[key].split()[0] for band in bands)
    if unit := bands[0].get("wavelength units", "um" if "central wavelength um" in bands[0] else ""):
        fields["wavelength units"] = unit
    return fields


def described(scene: Scene, header: Header, band_names: Sequence[str] = ()) -> Scene:
    """The scene with the bands, scale and nodata that the header states. It keeps what the header leaves out."""
    count = len(scene.bands)
    bands, notes = stated_bands(header, count, band_names)
    known = scene.bands if bands.wavelengths is None else bands
    gain, offset = _scale(header, count) or (scene.gain, scene.offset)
    nodata = None if header.text("data ignore value").lower() == "none" else header.number("data ignore value")
    return replace(
        scene,
        bands=replace(known, good=bands.good & scene.bands.good),
        gain=gain,
        offset=offset,
        nodata=scene.nodata if nodata is None else nodata,
        notes=scene.notes + notes,
    )


def completed(scene: Scene, header: Header, band_names: Sequence[str] = ()) -> Scene:
    """The scene with what it lacks filled in from the header. Its own values are likelier to be up to date."""
    new = replace(described(scene, header, band_names), files=tuple(dict.fromkeys([*scene.files, header.path])))
    if scene.bands.wavelengths is not None:
        new = replace(new, bands=scene.bands, notes=scene.notes)
    if np.any(scene.gain != 1) or np.any(scene.offset):
        new = replace(new, gain=scene.gain, offset=scene.offset)
    return new if scene.nodata is None else replace(new, nodata=scene.nodata)


def _scale(header: Header, count: int) -> tuple[Floats | float, Floats | float] | None:
    """Headers often state one scale in two ways, so only the first that does anything is used."""
    for kind in ("data reflectance", "data"):
        gain, offset = (_each_band(header, f"{kind} {term} values", count) for term in ("gain", "offset"))
        gain = gain if gain is not None and gain.any() else None
        if (gain is not None and (gain != 1).any()) or (offset is not None and offset.any()):
            return 1.0 if gain is None else gain, 0.0 if offset is None else offset
    factor = header.number("reflectance scale factor")
    return (1 / factor, 0.0) if factor and factor > 0 and factor != 1 else None


def _each_band(header: Header, key: str, count: int) -> Floats | None:
    values = header.numbers(key)
    return values.repeat(count) if values is not None and len(values) == 1 else header.numbers(key, count)
