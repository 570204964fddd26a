"""Class names and colours, in the XML that GDAL and QGIS read."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.formats.table import rgb

# Each column's name, with GDAL's codes for its type and its use.
TABLE_COLUMNS = (("Value", 0, 5), ("Count", 1, 1), ("Name", 2, 2), ("Red", 0, 6), ("Green", 0, 7), ("Blue", 0, 8))
QGIS_VERSION = "3.22.0"


def gdal_sidecar(counts: Mapping[LabelClass, int]) -> str:
    root = Element("PAMDataset")
    band = SubElement(root, "PAMRasterBand", band="1")
    titles, names = {entry.id: entry.title for entry in counts}, SubElement(band, "CategoryNames")
    for value in range(max(titles, default=0) + 1):
        SubElement(names, "Category").text = titles.get(value, "")
    table = SubElement(band, "GDALRasterAttributeTable", tableType="thematic")
    for index, column in enumerate(TABLE_COLUMNS):
        definition = SubElement(table, "FieldDefn", index=str(index))
        for tag, text in zip(("Name", "Type", "Usage"), column, strict=True):
            SubElement(definition, tag).text = str(text)
    for index, (entry, pixels) in enumerate(counts.items()):
        row = SubElement(table, "Row", index=str(index))
        for cell in (entry.id, pixels, entry.title, *rgb(entry.colour)):
            SubElement(row, "F").text = str(cell)
    return _text(root)


def raster_style(classes: Sequence[LabelClass]) -> str:
    root = Element("qgis", version=QGIS_VERSION)
    renderer = SubElement(SubElement(root, "pipe"), "rasterrenderer", type="paletted", band="1", opacity="1")
    palette = SubElement(renderer, "colorPalette")
    for entry in classes:
        SubElement(palette, "paletteEntry", value=str(entry.id), color=entry.colour, label=entry.title, alpha="255")
    return _text(root)


def polygon_style(classes: Sequence[LabelClass], field: str) -> str:
    root = Element("qgis", version=QGIS_VERSION)
    renderer = SubElement(root, "renderer-v2", type="categorizedSymbol", attr=field)
    categories, symbols = SubElement(renderer, "categories"), SubElement(renderer, "symbols")
    for entry in classes:
        SubElement(categories, "category", value=str(entry.id), symbol=str(entry.id), label=entry.title, render="true")
        symbol = SubElement(symbols, "symbol", name=str(entry.id), type="fill", alpha="1")
        options = SubElement(SubElement(symbol, "layer", {"class": "SimpleFill"}), "Option", type="Map")
        for name, value in (("color", ",".join(map(str, (*rgb(entry.colour), 255)))), ("outline_style", "no")):
            SubElement(options, "Option", name=name, value=value, type="QString")
    return _text(root)


def _text(root: Element) -> str:
    """Without a declaration, at which GDAL would ignore its sidecar."""
    indent(root)
    return tostring(root, encoding="unicode") + "\n"
