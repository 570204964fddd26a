"""Counting over a map strip by strip, since counting widens each pixel to eight bytes."""

from collections.abc import Sequence

import numpy as np

from spdda_engine.arrays import Integers
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.limits import check_classes
from spdda_engine.progress import Job
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.tiles import Window, windows

STRIP_PIXELS = 2**18
EVERYWHERE: Window = (slice(None), slice(None))


def strips(grid: Grid) -> list[slice]:
    return [rows for rows, _ in windows(grid, max(1, STRIP_PIXELS // grid.cols), grid.cols)]


def places(classes: Sequence[LabelClass]) -> Integers:
    """For each id, its class's place from 1. 0 is no data."""
    found = np.zeros(2**16, np.int32)
    found[[entry.id for entry in classes]] = np.arange(1, len(classes) + 1)
    return found


def cross_counts(down: ClassMap, across: ClassMap, job: Job) -> Integers:
    """The pixels of each class of `down` (from row 0) in each class of `across` (from column 1; 0 is no data)."""
    for one in (down, across):
        check_classes(name_of(one), len(one.classes))
    width = len(across.classes) + 1
    row_start, column = (places(down.classes) - 1) * width, places(across.classes)
    counts = np.zeros(len(down.classes) * width, np.int64)
    for rows in job.track("Assessing", strips(down.grid)):
        labelled = down.ids[rows] > 0
        cells = row_start.take(down.ids[rows][labelled]) + column.take(across.ids[rows][labelled])
        counts += np.bincount(cells, minlength=len(counts))
    return counts.reshape(-1, width)


def name_of(class_map: ClassMap, otherwise: str = "the map") -> str:
    return class_map.files[0].name if class_map.files else otherwise
