"""Two maps against one reference."""

from dataclasses import dataclass

import numpy as np

from spdda_engine.assessment.accuracy import RIGHT, Assessment
from spdda_engine.assessment.tally import strips
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.progress import UNWATCHED, Job

VERDICTS = (
    LabelClass(1, "Both right", "#56b4e9"),
    LabelClass(2, "Only the first right", "#009e73"),
    LabelClass(3, "Only the second right", "#f0e442"),
    LabelClass(4, "Neither right", "#d55e00"),
)


@dataclass(frozen=True, eq=False)
class Comparison:
    first: Assessment
    second: Assessment
    verdicts: ClassMap  # at the reference pixels where both maps have data
    pixels: tuple[int, ...]  # of each of `VERDICTS`


def compare(first: Assessment, second: Assessment, job: Job = UNWATCHED) -> Comparison:
    """The two maps are on one grid, and were assessed against the same labels."""
    if not np.array_equal(first.reference.ids, second.reference.ids):
        raise SpddaError("The two maps were assessed against different labels. Use one reference, on one grid.")
    grid = first.class_map.grid
    ids, pixels = np.zeros(grid.shape, np.uint8), np.zeros(len(VERDICTS) + 1, np.int64)
    for rows in job.track("Comparing", strips(grid)):
        one, other = (side.outcomes((rows, slice(None))) for side in (first, second))
        ids[rows] = (np.uint8(2) * (one != RIGHT.id) + (other != RIGHT.id) + 1) * ((one > 0) & (other > 0))
        pixels += np.bincount(ids[rows].ravel(), minlength=len(pixels))
    files = first.class_map.files + second.class_map.files + first.reference.files
    return Comparison(first, second, ClassMap(grid, ids, VERDICTS, files), tuple(pixels[1:].tolist()))
