"""The names and colours of a raster's classes, from wherever its maker put them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from spdda_engine.files import beside, reading
from spdda_engine.labels.formats.table import Style, hex_colour
from spdda_engine.scene.formats.gdal import literal, open_dataset
from spdda_engine.scene.formats.header import Header, read_header
from spdda_engine.scene.formats.text import parse_number, read_xml
from spdda_engine.scene.scene import Scene

Legend = dict[int, Style]
UNUSED = "(unused)"  # fills the gaps between ids in ENVI's list of names
NAMES_TAG = "CLASS_NAMES"  # keeps the names inside our GeoTIFFs, for when the sidecars are left behind
NAME_COLUMNS = r"class_?names?|names?|labels?|class|category|description|land_?cover"


def read_legend(raster: Scene) -> tuple[Legend, tuple[Path, ...]]:
    """The legend, and the files that it came from. Names and colours each come from the first place that has any."""
    places = list(_places(raster))
    names = next((legend for _, legend in places if any(style.name for style in legend.values())), {})
    colours = {value: style.colour for _, legend in reversed(places) for value, style in legend.items() if style.colour}
    legend = {value: Style(names.get(value, Style()).name, colours.get(value)) for value in {*names, *colours}}
    return legend, tuple(file for file, _ in places)


def _places(raster: Scene) -> Iterator[tuple[Path, Legend]]:
    path = raster.path
    headers = [header for file in raster.files if file.suffix.lower() == ".hdr" and (header := read_header(file))]
    yield from ((header.path, _from_header(header)) for header in headers)
    for name, read in (
        (f"{path.stem}.qml", _from_qgis),
        (f"{path.name}.aux.xml", _from_gdal_sidecar),
        (f"{path.name}.vat.dbf", _from_esri_table),
    ):
        for file in beside(path, name)[:1]:
            with reading(file):
                legend = read(file)
            yield file, legend
    if not headers:
        yield path, _from_raster(path)


def _from_header(header: Header) -> Legend:
    names, lookup = header.items("class names"), header.numbers("class lookup")
    if names and len(names) != header.whole("classes", len(names)):
        raise header.fault(
            f"'class names' lists {len(names)} names for {header.text('classes')} classes, "
            "perhaps because a name holds a comma"
        )
    colours = [] if lookup is None else [hex_colour(parts) for parts in lookup[: len(lookup) // 3 * 3].reshape(-1, 3)]
    legend = {value: Style(None, colour) for value, colour in enumerate(colours)}
    legend |= {value: legend.get(value, Style())._replace(name=name) for value, name in enumerate(names)}
    return {value: style for value, style in legend.items() if style.name != UNUSED}


def _from_qgis(file: Path) -> Legend:
    root = read_xml(file)
    entries = root.findall(".//paletteEntry") or root.findall(".//colorrampshader[@colorRampType='EXACT']/item")
    values = [parse_number(entry.get("value", "")) for entry in entries]
    return {
        int(value): Style(entry.get("label"), entry.get("color", "").lower()[:7] or None)
        for value, entry in zip(values, entries, strict=True)
        if value is not None and value.is_integer()
    }


def _from_gdal_sidecar(file: Path) -> Legend:
    root = read_xml(file)
    legend = {value: Style(name.text) for value, name in enumerate(root.iter("Category")) if name.text}
    table = root.find(".//GDALRasterAttributeTable")
    return legend if table is None else legend | _from_columns(_columns(table), legend)


def _columns(table: Element) -> dict[str, list[str]]:
    by_usage = {"2": "name", "5": "value", "6": "red", "7": "green", "8": "blue"}
    titles = [by_usage.get(f.findtext("Usage", ""), f.findtext("Name", "").lower()) for f in table.iter("FieldDefn")]
    rows = [[cell.text or "" for cell in row] for row in table.iter("Row")]
    return dict(zip(titles, map(list, zip(*rows, strict=True)), strict=False))


def _from_esri_table(file: Path) -> Legend:
    import pyogrio.raw

    about, _, _, columns = pyogrio.raw.read(literal(file), read_geometry=False)
    cells = ([str("" if cell is None else cell) for cell in column] for column in columns)
    return _from_columns(dict(zip(map(str.lower, about["fields"]), cells, strict=True)), {})


def _from_columns(columns: dict[str, list[str]], known: Legend) -> Legend:
    """From an attribute table, whose rows are numbered from 0 unless it has a column of values."""
    names = next((cells for title, cells in columns.items() if re.fullmatch(NAME_COLUMNS, title)), None)
    channels = [columns[channel] for channel in ("red", "green", "blue") if channel in columns]
    levels = [[float(cell or 0) for cell in cells] for cells in channels] if len(channels) == 3 else []
    full = 255 if levels and max(map(max, levels)) <= 1 else 1
    legend = {}
    for row in range(len(next(iter(columns.values()), []))):
        value = int(float(columns["value"][row])) if "value" in columns else row
        name = (names[row] if names else None) or known.get(value, Style()).name
        legend[value] = Style(name, hex_colour(channel[row] * full for channel in levels) if levels else None)
    return legend


def _from_raster(path: Path) -> Legend:
    with open_dataset(path) as dataset:
        palette = dataset.colormap(1) if dataset.colorinterp[0].name == "palette" else {}
        names = json.loads(dataset.tags().get(NAMES_TAG, "{}"))
    return {value: Style(names.get(str(value)), hex_colour(colour)) for value, colour in palette.items()}
