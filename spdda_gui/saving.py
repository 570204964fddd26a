"""Writing the pictures and tables that the window itself makes."""

import csv
import io
from collections.abc import Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QImageWriter

from spdda_engine.files import atomic


def png_bytes(image: QImage) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """A table for a spreadsheet, in which no text is taken for a formula."""
    stream = io.StringIO()
    for row in rows:
        cells = ("'" + cell if isinstance(cell, str) and cell.startswith(tuple("=+-@")) else cell for cell in row)
        csv.writer(stream).writerow(cells)
    return stream.getvalue().encode("utf-8-sig")


def write(path: Path, content: bytes) -> None:
    with atomic(path) as temporary:
        temporary.write_bytes(content)
