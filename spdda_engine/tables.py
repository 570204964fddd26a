"""Tables of results: one form for the terminal, the report, the window and spreadsheets."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from spdda_engine.files import atomic, check_output, make_folder

Cell = str | float | None
TEXT, COUNT, SHARE, INDEX, AREA = "", ",", ".1%", ".3f", ",.2f"  # the usual formats of a column
FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True, slots=True)
class Table:
    name: str  # of its file, without the suffix
    title: str
    columns: Sequence[tuple[str, str]]  # each one's heading, and the format of its numbers
    rows: Sequence[Sequence[Cell]]  # None or NaN where a figure does not exist
    note: str = ""

    @property
    def header(self) -> list[str]:
        return [heading for heading, _ in self.columns]

    @property
    def full_header(self) -> list[str]:
        """With each ± named after the column before it, for programs."""
        header = self.header
        return [f"{header[at - 1]} ±" if heading == "±" else heading for at, heading in enumerate(header)]

    def shown(self) -> list[list[str]]:
        """The cells, rounded for reading."""
        return [[_shown(cell, style) for cell, (_, style) in zip(row, self.columns, strict=True)] for row in self.rows]

    def csv(self) -> bytes:
        """Unrounded, with shares as fractions of 1."""
        return csv_bytes([self.full_header, *self.rows])


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """For a spreadsheet: no text is taken for a formula, and the byte order mark tells Excel that it is UTF-8."""
    stream = io.StringIO()
    csv.writer(stream).writerows(map(_inert, row) for row in rows)
    return stream.getvalue().encode("utf-8-sig", "replace")


def check_tables_output(folder: Path, names: Iterable[str], *, overwrite: bool, inputs: Sequence[Path] = ()) -> None:
    """Makes the folder if need be."""
    make_folder(folder)
    for name in names:
        check_output(folder / f"{name}.csv", overwrite=overwrite, inputs=inputs)


def save_tables(folder: Path, tables: Sequence[Table], replaced: Iterable[str] = ()) -> None:
    """Tables with a name in `replaced` are removed first, so that none is left over from other work."""
    stale = [folder / f"{name}.csv" for name in set(replaced) - {table.name for table in tables}]
    for table in tables:
        with atomic(folder / f"{table.name}.csv", stale=stale) as draft:
            draft.write_bytes(table.csv())


def known(cell: object) -> object:
    """None in place of NaN, which neither JSON nor a spreadsheet reads."""
    return None if isinstance(cell, float) and math.isnan(cell) else cell


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS) else known(cell)


def _shown(cell: Cell, style: str) -> str:
    return "–" if known(cell) is None else cell if isinstance(cell, str) else format(cell, style)
