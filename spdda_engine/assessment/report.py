"""A review as one HTML file that needs nothing else."""

import base64
import io
import os
import platform
import shlex
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from importlib import metadata
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import jinja2
import numpy as np
from PIL import Image

from spdda_engine.assessment.review import Review
from spdda_engine.assessment.tables import review_tables
from spdda_engine.assessment.tally import name_of
from spdda_engine.errors import SpddaError
from spdda_engine.files import atomic, check_output
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.scene.picture import class_colours

if TYPE_CHECKING:
    from spdda_engine.bundle import Model

PICTURE_SIDE = 1600
SPARSE, SPARSE_SIDE = 0.01, 200  # a few points are drawn larger, or they would not show
PAGE_WIDTH, FEWEST_COLUMNS, MOST_COLUMNS = 80, 10, 16  # in digits; and of figures that share that width
LIBRARIES = ("spdda", "torch", "numpy", "rasterio")


class Figure(NamedTuple):
    title: str
    png: bytes
    legend: Sequence[LabelClass] = ()


def check_report_output(path: Path | str, *, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise SpddaError(f"A report is a web page, so end {Path(path).name} in .html. A browser can print it to PDF.")
    check_output(path, overwrite=overwrite, inputs=inputs)


def save_report(
    review: Review,
    path: Path | str,
    model: "Model | None" = None,
    commands: Sequence[Sequence[str]] = (),
    *,
    overwrite: bool = False,
) -> None:
    """`commands` are the arguments of each `spdda` command that repeats the work, such as the card's."""
    first, both = review.assessment, review.comparison
    inputs = both.verdicts.files if both else first.class_map.files + first.reference.files
    check_report_output(path, overwrite=overwrite, inputs=inputs + (model.files if model else ()))
    with atomic(path) as draft:
        draft.write_bytes(report_html(review, model, commands).encode("utf-8", "replace"))


def report_html(review: Review, model: "Model | None" = None, commands: Sequence[Sequence[str]] = ()) -> str:
    first = review.assessment
    training = None
    if model:
        from spdda_engine.assessment.training_report import describe_training

        training = describe_training(model, first.class_map)
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return _template().render(
        map_name=name_of(first.class_map),
        labels_name=name_of(first.reference, "the reference"),
        grid=first.class_map.grid,
        today=date.today().isoformat(),
        review=review,
        maps=_figures(review),
        tables=review_tables(review),
        columns_on_a_page=_columns_on_a_page,
        training=training,
        commands=[join(["spdda", *arguments]) for arguments in commands if arguments],
        commands_make_map=any("classify" in arguments[:1] for arguments in commands),
        versions={name: metadata.version(name) for name in LIBRARIES} | {"Python": platform.python_version()},
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (files("spdda_resources") / "report" / name).read_text("utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    return environment.get_template("report.html")


def _figures(review: Review) -> Iterator[Figure]:
    first = review.assessment
    yield _figure(name_of(first.class_map, "Map"), first.class_map)
    yield _figure("Errors", first.error_map(), sparse=True)
    if both := review.comparison:
        yield _figure(name_of(both.second.class_map, "Second map"), both.second.class_map)
        yield _figure("Which map is right", both.verdicts, sparse=True)


def _columns_on_a_page(rows: Sequence[Sequence[str]]) -> int:
    widest = max((len(cell) for row in rows for cell in row[1:]), default=1)
    return min(max(PAGE_WIDTH // (widest + 1), FEWEST_COLUMNS), MOST_COLUMNS)


def _figure(title: str, class_map: ClassMap, sparse: bool = False) -> Figure:
    ids = class_map.ids
    if sparse and np.count_nonzero(ids) < SPARSE * ids.size:
        step = -(-max(ids.shape) // SPARSE_SIDE)
        for axis in (0, 1):  # the highest id of a block is its worst outcome
            ids = np.maximum.reduceat(ids, np.arange(0, ids.shape[axis], step), axis)
        title += f", as the worst in each block of {step} × {step} pixels" if step > 1 else ""
    step, zoom = -(-max(ids.shape) // PICTURE_SIDE), max(1, PICTURE_SIDE // 2 // max(ids.shape))
    # Enlarged here, since PDF viewers blur a small picture.
    shown, stream = ids[::step, ::step].repeat(zoom, 0).repeat(zoom, 1), io.BytesIO()
    Image.fromarray(class_colours(class_map.classes).take(shown, axis=0)).save(stream, "PNG", compress_level=3)
    return Figure(title, stream.getvalue(), class_map.classes)
