"""ENVI's text headers, and how they pair with data files."""

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spdda_engine.arrays import Floats
from spdda_engine.errors import SpddaError
from spdda_engine.files import beside
from spdda_engine.scene.formats.text import parse_number, read_text

DATA_SUFFIXES = (".img", ".dat", ".bsq", ".bil", ".bip", ".raw", ".bin", ".cube", ".hyspex", ".envi", ".sli")
DATA_TYPES = {1: "u1", 2: "i2", 3: "i4", 4: "f4", 5: "f8", 12: "u2", 13: "u4", 14: "i8", 15: "u8"}


@dataclass(frozen=True)
class Header:
    """Fields in ENVI's terms, which other formats borrow too."""

    path: Path
    fields: Mapping[str, str]  # by `field_name`; lists have lost their braces

    def text(self, key: str) -> str:
        return self.fields.get(key, "").strip()

    def items(self, key: str) -> list[str]:
        return [" ".join(item.split()) for item in self.text(key).removesuffix(",").split(",") if self.text(key)]

    def numbers(self, key: str, count: int | None = None) -> Floats | None:
        words = re.findall(r"[^\s,;{}\[\]()'\"]+", self.text(key))
        if not words:
            return None
        try:
            numbers = np.array(words, float)
        except ValueError as error:
            raise self.fault(f"'{key}' holds something that is not a number ({str(error)[-40:]})") from error
        if count is not None and len(numbers) != count:
            raise self.fault(f"'{key}' lists {len(numbers)} values, where {count} are needed")
        return numbers

    def number(self, key: str) -> float | None:
        if (number := parse_number(self.text(key))) is not None:
            return number
        numbers = self.numbers(key)
        return None if numbers is None else float(numbers[0])

    def whole(self, key: str, default: int | None = None, least: int = 0) -> int:
        number = self.number(key) if self.text(key) else default
        if number is None:
            raise self.fault(f"'{key}' is missing")
        if not (float(number).is_integer() and number >= least):
            raise self.fault(f"'{key}' is {self.text(key)}, but must be a whole number from {least} up")
        return int(number)

    def fault(self, cause: str) -> SpddaError:
        return SpddaError(f"In {self.path.name}, {cause}. Correct it, or export the file again.")


def field_name(key: str) -> str:
    return " ".join(key.replace("_", " ").lower().split())


def read_header(path: Path) -> Header | None:
    """None if the file is not ENVI's: Esri and others use the same suffix."""
    text = re.sub(r"(?m)^[ \t]*;.*", "", read_text(path))
    if not re.search(r"\A\s*ENVI|^[ \t]*samples\s*=", text, re.I | re.M):
        return None
    fields: dict[str, str] = {}
    header = Header(path, fields)
    lines = iter(text.split("\n"))
    for line in lines:
        key, equals, value = line.partition("=")
        key, parts = field_name(key), [value.strip()]
        if line.lstrip().startswith("{") and fields and not fields[last := next(reversed(fields))]:
            key, equals, parts = last, "=", [line.strip()]  # the list starts on the line after its name
        if parts[0].startswith("{"):
            while "}" not in parts[-1]:
                if (more := next(lines, None)) is None:
                    raise header.fault(f"'{key}' has no closing brace, so the header may be cut off")
                parts.append(more)
            value = "\n".join(parts)[1:].rpartition("}")[0]
        else:
            value = re.split(r"\s;", value)[0].strip().strip('"')
        if not equals:
            continue
        if key in _LAYOUT and fields.get(key, value).lower() != value.lower():
            raise header.fault(f"'{key}' is given twice, as {fields[key]} and as {value}")
        fields[key] = value
    return header


_LAYOUT = {"samples", "lines", "bands", "data type", "interleave", "byte order", "header offset"}


def write_header(path: Path, fields: Mapping[str, str | int | float | Iterable[object]]) -> None:
    lines = ["ENVI"]
    for key, value in fields.items():
        if not isinstance(value, str | int | float):
            # GDAL gives up at a very long line. Lists break only between items, where spaces are not kept anyway.
            items = ", ".join(str(item).replace(" ", "\0") for item in value)
            wrapped = textwrap.fill(items, 2000, break_long_words=False, break_on_hyphens=False, subsequent_indent=" ")
            value = "{" + wrapped.replace("\0", " ") + "}"
        lines.append(f"{key} = {value}")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def headers_of(data: Path) -> list[Path]:
    """The headers that may describe a file, likeliest first."""
    unpacked = data.with_suffix("") if data.suffix.lower() == ".gz" else data
    return beside(data, *(f"{name}.hdr" for name in (data.name, data.stem, unpacked.stem)))


def data_files_of(header: Path) -> list[Path]:
    """The files with ENVI's usual suffixes that a header may describe, leaving out those with their own header."""
    names = [header.stem + suffix + packing for suffix in ("", *DATA_SUFFIXES) for packing in ("", ".gz")]
    return [data for data in beside(header, *names) if headers_of(data)[0].samefile(header)]
