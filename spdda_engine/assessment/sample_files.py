"""A sample as a table or a layer of points, whose class column is filled in elsewhere.

The map's own class is left out, so that it cannot sway whoever labels the points.
"""

import io
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from spdda_engine.arrays import Array, Floats
from spdda_engine.assessment.areas import longitudes_and_latitudes
from spdda_engine.assessment.sample import Sample
from spdda_engine.assessment.tally import name_of
from spdda_engine.errors import SpddaError
from spdda_engine.export.outputs import check_export, data_path
from spdda_engine.files import atomic, check_input, reading
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.open import TABLE_SUFFIXES
from spdda_engine.scene.formats.text import SEPARATORS, parse_number, read_text, split_rows
from spdda_engine.scene.grid import apply
from spdda_engine.tables import csv_bytes

SAMPLE_PATTERNS = (("Table", ("*.csv",)), ("GeoPackage points", ("*.gpkg",)))
CLASS_FIELD, SEAL_FIELD = "class", "seal"
POSITION_FIELDS = ("point", "row", "col")


def save_sample(
    sample: Sample,
    class_map: ClassMap,
    path: Path | str,
    labels: Sequence[str] | None = None,
    *,
    overwrite: bool = False,
    inputs: Iterable[Path] = (),
) -> None:
    """`labels` has each point's class so far, or an empty text."""
    path, grid, count = data_path(path, (".csv", ".gpkg")), class_map.grid, len(sample.rows)
    stale = check_export(path, (), overwrite=overwrite, inputs=(*inputs, *class_map.files))
    columns: dict[str, Array] = {
        "point": np.arange(1, count + 1),
        CLASS_FIELD: np.array(labels or [""] * count, object),
        "row": sample.rows,
        "col": sample.cols,
        SEAL_FIELD: np.full(count, sample.seal, object),
    }
    centres = np.column_stack([sample.cols, sample.rows]) + 0.5
    placed = None if grid.transform is None else apply(grid.transform, centres)
    with atomic(path, stale=stale) as draft:
        if path.suffix.lower() == ".csv":
            if placed is not None:
                columns["x"], columns["y"] = placed.T.round(9)
            if (degrees := longitudes_and_latitudes(grid, centres)) is not None:
                columns["longitude"], columns["latitude"] = degrees.T.round(9)
            rows = zip(*(column.tolist() for column in columns.values()), strict=True)
            draft.write_bytes(csv_bytes([list(columns), *rows]))
        elif placed is None or grid.crs is None:
            raise SpddaError(f"A GeoPackage needs georeferencing, which {name_of(class_map)} lacks. Save a .csv.")
        else:
            draft.write_bytes(_geopackage(placed, columns, grid.crs))


def open_sample(path: Path | str) -> Sample | None:
    """None for labels that never were a sample. The points' classes are read like any others, by `open_labels`."""
    path = Path(path).absolute()
    check_input(path)
    with reading(path):
        columns = {title.lower(): cells for title, cells in _columns(path).items()}
    seal = next((str(cell) for cell in columns.get(SEAL_FIELD, ()) if str(cell).startswith("spdda-")), None)
    if seal is None:
        return None
    lines = zip(*(columns.get(title, ()) for title in POSITION_FIELDS), strict=False)
    numbers = ([parse_number(str(cell)) for cell in line] for line in lines)
    positions = np.array(sorted(line for line in numbers if None not in line), np.int64).reshape(-1, 3)
    return Sample(positions[:, 1], positions[:, 2], seal)


def _geopackage(points: Floats, columns: Mapping[str, Array], crs: str) -> bytes:
    import pyogrio.raw
    import shapely

    stream = io.BytesIO()
    pyogrio.raw.write(
        stream, shapely.to_wkb(shapely.points(points)), [*columns.values()], [*columns], layer="sample", driver="GPKG",
        geometry_type="Point", crs=crs, dataset_options={"VERSION": "1.2"},
    )  # fmt: skip
    return stream.getvalue()


def _columns(path: Path) -> Mapping[str, Sequence[object]]:
    if path.suffix.lower() == ".gpkg":
        import pyogrio.raw

        with warnings.catch_warnings(action="ignore"):  # that bytes have no suffix
            about, _, _, cells = pyogrio.raw.read(path.read_bytes(), layer=0, read_geometry=False)
        return dict(zip(about["fields"], cells, strict=True))
    text = read_text(path) if path.suffix.lower() in TABLE_SUFFIXES else ""
    for separator in SEPARATORS if SEAL_FIELD in text.lower() else ():
        rows = [row.cells for row in split_rows(text, separator)]
        for start, heading in enumerate(rows):
            if SEAL_FIELD in map(str.lower, heading):
                body = [cells + [""] * len(heading) for cells in rows[start + 1 :]]
                return {title: [cells[place] for cells in body] for place, title in enumerate(heading)}
    return {}
