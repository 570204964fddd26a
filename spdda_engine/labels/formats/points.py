"""Tables of points, as spreadsheets save them."""

import re
from pathlib import Path

import numpy as np
import shapely

from spdda_engine.arrays import Array, Floats
from spdda_engine.errors import SpddaError
from spdda_engine.labels.formats.features import Features, to_pixels
from spdda_engine.labels.formats.fields import read_classes
from spdda_engine.scene.formats.text import SEPARATORS, Row, grouping_mark, parse_number, read_text, split_rows
from spdda_engine.scene.grid import Grid

# The titles of the two coordinates, without spaces, underscores or a unit in brackets. The first kind found is used.
COORDINATES = {
    "degrees": (r"(decimal)?(lon|long|lng|longitude)(dd|deg|wgs84)?", r"(decimal)?(lat|latitude)(dd|deg|wgs84)?"),
    "map": (
        r"(map|point|utm|coord)?x(coord|coordinate|utm|m)?|(utm)?(east|easting|e)|rechtswert",
        r"(map|point|utm|coord)?y(coord|coordinate|utm|m)?|(utm)?(north|northing|n)|hochwert",
    ),
    "pixels": (r"(pixel)?(col|column|sample)|pixelx", r"(pixel)?(row|line)|pixely"),
}
LAST_HEADING_LINE = 50


def read_points(path: Path, grid: Grid | None, class_field: str | None) -> Features:
    heading, rows, pairs = _table(path)
    kind = next(iter(pairs)) if grid and grid.transform else next(reversed(pairs))
    mark = max(grouping_mark(row.cells[column]) for row in rows for column in pairs[kind])
    points = np.array([[_coordinate(path, row, heading, column, mark) for column in pairs[kind]] for row in rows])
    used = {column for pair in pairs.values() for column in pair}
    columns = {
        title: [row.cells[place] for row in rows] for place, title in enumerate(heading) if title and place not in used
    }
    field, values, styles = read_classes(path, columns, class_field)
    shapes, notes = _placed(path, points, kind, grid)
    if not class_field and len(columns) > 1:
        notes.insert(0, f"The classes were taken from the column {field}.")
    return Features((path,), shapes, values, styles, tuple(notes))


def _table(path: Path) -> tuple[list[str], list[Row], dict[str, tuple[int, int]]]:
    """The heading is the first row that names two coordinates, which also tells the separator."""
    text = read_text(path)
    start = "\n".join(text.split("\n", LAST_HEADING_LINE)[:LAST_HEADING_LINE])
    for separator in SEPARATORS:
        for line, heading in split_rows(start, separator):
            if pairs := _coordinate_columns(heading):
                body = [row for row in split_rows(text, separator) if row.line > line and row.cells != heading]
                return heading, _full_rows(path, body, heading, next(iter(pairs.values()))), pairs
    raise SpddaError(
        f"{path.name} has no row that names two coordinates. "
        "Head their columns x and y, longitude and latitude, or row and col."
    )


def _coordinate_columns(heading: list[str]) -> dict[str, tuple[int, int]]:
    titles = [re.sub(r"[(\[].*|[\W_]", "", title).lower() for title in heading]
    found = {
        kind: [
            next((place for place, title in enumerate(titles) if re.fullmatch(pattern, title)), None)
            for pattern in patterns
        ]
        for kind, patterns in COORDINATES.items()
    }
    return {kind: (x, y) for kind, (x, y) in found.items() if x is not None and y is not None}


def _full_rows(path: Path, body: list[Row], heading: list[str], coordinates: tuple[int, int]) -> list[Row]:
    width = max(place for place, title in enumerate(heading) if title) + 1
    for line, cells in body:
        if any(cells[len(heading) :]):
            raise SpddaError(
                f"Line {line} of {path.name} has more cells than the heading has. "
                "Put quotes round cells that hold the separator, or save the table with semicolons."
            )
    rows = [Row(line, cells + [""] * (width - len(cells))) for line, cells in body]
    # Rows of units, totals and remarks have no number in either coordinate.
    rows = [
        row
        for row in rows
        if any(re.search(r"\d", row.cells[column]) for column in coordinates) and sum(map(bool, row.cells)) > 1
    ]
    if not rows:
        raise SpddaError(f"{path.name} has a heading but no points. Check the file.")
    return rows


def _coordinate(path: Path, row: Row, heading: list[str], column: int, grouping: str) -> float:
    number = parse_number(row.cells[column], grouping)
    if number is None:
        raise SpddaError(
            f"Line {row.line} of {path.name} has '{row.cells[column]}' for {heading[column]}. Give a decimal number."
        )
    return number


def _placed(path: Path, points: Floats, kind: str, grid: Grid | None) -> tuple[Array, list[str]]:
    could_be_degrees = bool((np.abs(points) <= (360, 90)).all())
    if kind == "degrees" and could_be_degrees:
        return to_pixels(path, shapely.points(points), "EPSG:4326", grid), []
    if kind == "pixels" or not (grid and grid.transform):
        return shapely.points(points), ["Rows and columns were taken to count from 0."]
    shapes = to_pixels(path, shapely.points(points), None, grid)
    frame = shapely.box(0, 0, grid.cols, grid.rows)
    if could_be_degrees and grid.crs and not shapely.intersects(shapes, frame).any():
        shapes = to_pixels(path, shapely.points(points), "EPSG:4326", grid)
        if not shapely.intersects(shapes, frame).any():
            raise SpddaError(
                f"The points in {path.name} lie off the scene, both as its map coordinates and as degrees. "
                "If they count pixels, head their columns col and row."
            )
        return shapes, ["x and y were taken to be longitude and latitude."]
    return shapes, ["The points were taken to be in the scene's coordinate system."]
