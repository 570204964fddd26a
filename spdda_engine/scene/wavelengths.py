"""Wavelengths for a scene that has none: from a file, a list, or a known sensor."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from spdda_engine.arrays import Floats
from spdda_engine.errors import SpddaError
from spdda_engine.files import check_input, reading
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.formats.band_fields import in_nanometres, stated_bands
from spdda_engine.scene.formats.header import read_header
from spdda_engine.scene.formats.text import SEPARATORS, parse_number, read_text, split_rows
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.sensors import nominal_bands

WIDEST_BAND = 0.3  # as a share of its centre


def give_wavelengths(scene: Scene, source: Path | str | Sequence[float] | Floats | Bands) -> Scene:
    """The scene with wavelengths from a file, a list or a band table. Its bad bands stay bad."""
    count, notes = len(scene.bands), [note for note in scene.notes if "wavelengths" not in note]
    if isinstance(source, Path | str):
        scene, source = replace(scene, files=(*scene.files, Path(source).absolute())), read_wavelengths(source, count)
    elif not isinstance(source, Bands):
        source = Bands(np.ones(len(source), bool), np.asarray(source, float))
    if len(source) != count or (table := in_nanometres(source)[0]).wavelengths is None:
        raise SpddaError(f"{scene.name} has {count} bands. Give one wavelength for each, in nm or µm.")
    return replace(scene, bands=replace(table, good=table.good & scene.bands.good), notes=tuple(notes))


def known_sensors(count: int) -> dict[str, Bands]:
    """The nominal band tables with this many bands. A flight's own calibration may differ by a few nm."""
    return {f"{name} (nominal)": bands for name, bands in nominal_bands().items() if len(bands) == count}


def read_wavelengths(path: Path | str, count: int) -> Bands:
    """From an ENVI header, a list of numbers, or a table with a row for each band."""
    path = Path(path)
    check_input(path)
    with reading(path):
        header = read_header(path)
        bands = stated_bands(header, count)[0] if header else _from_table(path, count)
    if bands.wavelengths is None:
        raise SpddaError(f"{path.name} lists no wavelengths. Choose a file that has one for each band.")
    return bands


def _from_table(path: Path, count: int) -> Bands:
    text, found = re.sub(r"(?<=\d) ?(nm|[uµμ]m)\b|[\[\]{}]", "", read_text(path)), set()
    cause = ""
    # A comma is tried as a decimal mark, in a lone column, before it is tried as a separator.
    for separator in "\0" + SEPARATORS:
        split = split_rows(text, separator)
        lines, rows = [row.line for row in split], [row.cells for row in split]
        numbers = [[parse_number(cell) for cell in cells] for cells in rows]
        body = [row for row in numbers if any(cell is not None for cell in row)]
        listed: list[list[float | None]] = [[cell] for row in body for cell in row if cell is not None]
        for table in (body, listed):
            if len(table) == count and (bands := _from_columns(table, rows[max(0, numbers.index(body[0]) - 1)])):
                return bands
        found.add(len(body) if len(body) > 1 else len(listed))
        if len(body) == count:
            full = max(sum(cell is not None for cell in row) for row in body)
            gaps = [
                line
                for line, row in zip(lines, numbers, strict=True)
                if 0 < sum(cell is not None for cell in row) < full
            ]
            cause = f"line {gaps[0]} lacks a number" if gaps else "no column has values that could be wavelengths"
    raise SpddaError(
        f"{path.name} does not list {count} wavelengths, one for each band: {cause or f'it has {max(found)}'}. "
        "Give one row for each band, with its centre in nm or µm."
    )


def _from_columns(table: list[list[float | None]], heading: list[str]) -> Bands | None:
    width, good = max(map(len, table)), np.ones(len(table), bool)
    columns = np.array([row + [None] * (width - len(row)) for row in table], float).T
    titles = [title.lower() for title in heading + [""] * width][:width]
    full = [(title, column) for title, column in zip(titles, columns, strict=True) if np.isfinite(column).all()]
    for title, column in full:
        if re.fullmatch(r"bbl|good.*", title):
            good = column != 0
    likely = [(title, column) for title, column in full if _could_be_centres(column) and not _names_width(title)]
    named = [
        column
        for title, column in likely
        if re.search(r"cent|wave|wl|lambda", title) and not re.search(r"min|max", title)
    ]
    if not likely:
        return None
    centres = (
        named[0] if named else max((column for _, column in likely), key=lambda column: float(np.ptp(np.log(column))))
    )
    widths = [column for title, column in full if _names_width(title)]
    if not any(re.search(r"[a-z]{2}", title) for title in titles[1:]):  # by custom, widths follow the centres
        after = [column for _, column in full][[column is centres for _, column in full].index(True) + 1 :]
        widths = [column for column in after[:1] if (column < WIDEST_BAND * centres).all() and (column % 1).any()]
    return in_nanometres(Bands(good, centres, widths[0] if widths else None))[0]


def _names_width(title: str) -> bool:
    return bool(re.search(r"fwhm|width", title))


def _could_be_centres(column: Floats) -> bool:
    """Not band numbers, flags or widths."""
    return bool(column.min() > 100 or (column.min() > 0.1 and column.max() < 20 and (column % 1).any()))
