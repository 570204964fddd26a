"""Text, XML and tables, as people and spreadsheets save them."""

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize
from xml.etree import ElementTree

from charset_normalizer import from_bytes

from spdda_engine.errors import SpddaError

LARGEST_TEXT = 512 * 2**20
# A header has too few letters outside ASCII to tell more encodings apart than these.
ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "cp1251", "gb2312"]
SEPARATORS = "\t;,| "  # in order of preference, where several make a table


class Row(NamedTuple):
    line: int
    cells: list[str]


def read_text(path: Path) -> str:
    if path.stat().st_size > LARGEST_TEXT:
        raise SpddaError(f"{path.name} is too large to be a header or a table. Check that it is the right file.")
    text = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=1).best()
    if text is None:
        raise SpddaError(f"{path.name} is not text. Check that it is the right file, and save it as UTF-8.")
    return "\n".join(re.split(r"\r*\n|\r", str(text))).strip("\ufeff\x00\x1a")


def read_xml(path: Path) -> ElementTree.Element:
    """The root element, with namespaces taken off the tags."""
    try:
        root = ElementTree.fromstring(read_text(path).strip())
    except ElementTree.ParseError as error:
        raise SpddaError(f"{path.name} is not well-formed XML ({error}). Export it again.") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def split_rows(text: str, separator: str) -> list[Row]:
    """The rows that are neither blank nor comments."""
    lines = io.StringIO(text.replace("\t", " ") if separator == " " else text)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = (Row(reader.line_num, [cell.strip("\0").strip() for cell in cells]) for cells in reader)
    return [row for row in rows if any(row.cells) and not row.cells[0].startswith("# ")]


def parse_number(text: str, grouping: str = "") -> float | None:
    """A number with a decimal point or comma, and perhaps grouped thousands. A lone mark is decimal by default."""
    text = re.sub(r"(?<=\d)[\s'’](?=\d{3}(?!\d))", "", normalize("NFKC", text).strip(" '°")).replace(
        "\N{MINUS SIGN}", "-"
    )
    if mark := grouping_mark(text) or grouping:
        text = re.sub(rf"(?<=\d)[{mark}](?=\d{{3}}(?!\d))", "", text)
    return float(text.replace(",", ".")) if re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", text) else None


def grouping_mark(text: str) -> str:
    """The mark between thousands, where the number leaves no doubt of it."""
    grouped = re.fullmatch(r"[-+]?\d{1,3}([.,])\d{3}(?=[.,])(\1\d{3})*((?!\1)[.,]\d*)?", text)
    return grouped[1] if grouped else ""
