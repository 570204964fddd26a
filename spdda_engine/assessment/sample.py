"""A stratified random sample of a map's pixels, with its classes as the strata."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spdda_engine.arrays import Floats, Integers
from spdda_engine.assessment.areas import Areas, class_areas, pixel_areas
from spdda_engine.assessment.tally import name_of, places, strips
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.progress import UNWATCHED, Job

POINTS, MOST_POINTS = 500, 100_000
FEWEST, ENOUGH = 2, 50  # points in a class: for any variance, and for a rare class's accuracy


@dataclass(frozen=True, eq=False)
class Sample:
    """The points come in random order, so that the first so many are a random sample too."""

    rows: Integers
    cols: Integers
    seal: str  # checksums of the map and of the points as they were drawn

    def is_of(self, class_map: ClassMap) -> bool:
        return self.seal.startswith(_map_seal(class_map))

    @property
    def is_whole(self) -> bool:
        return self.seal.endswith(_points_seal(self.rows, self.cols))

    def reference(self, class_map: ClassMap, labels: Sequence[int], classes: Sequence[LabelClass]) -> ClassMap:
        """`labels` has the id of each point's true class, or 0."""
        ids = np.zeros(class_map.grid.shape, np.uint16)
        ids[self.rows, self.cols] = labels
        return ClassMap(class_map.grid, ids, tuple(classes))


def draw_sample(class_map: ClassMap, points: int = POINTS, seed: int = 0, job: Job = UNWATCHED) -> Sample:
    """Every class gets 50 points, or an equal share if there are too few. The rest go by area."""
    areas = class_areas(class_map, job)
    wanted = np.r_[0, _allocate(areas, points, name_of(class_map))]
    seal, place, ground = _map_seal(class_map), places(class_map.classes), pixel_areas(class_map.grid)
    random = np.random.default_rng([seed, *seal.encode()])  # unrelated to any use of this seed in making the map
    # Each pixel waits a random time, the shorter the larger it is, and the first of each class are taken.
    pixels, times = np.empty(0, np.int64), np.empty(0)
    latest = np.where(wanted > 0, np.inf, -1)
    for rows in job.track("Drawing the sample", strips(class_map.grid)):
        waits = random.standard_exponential(class_map.ids[rows].shape)
        if ground and ground.vary:
            waits /= ground.along(rows)
        early = np.flatnonzero(waits < latest.take(place.take(class_map.ids[rows])))
        pixels, times = np.r_[pixels, early + rows.start * class_map.grid.cols], np.r_[times, waits.flat[early]]
        kept, latest = _first(place[class_map.ids.flat[pixels]], times, wanted, latest)
        pixels, times = pixels[kept], times[kept]
    down, across = np.divmod(random.permutation(pixels), class_map.grid.cols)
    return Sample(down, across, seal + _points_seal(down, across))


def _first(strata: Integers, times: Floats, wanted: Integers, latest: Floats) -> tuple[Integers, Floats]:
    """The positions of each stratum's earliest, and the time that a pixel must now beat."""
    order = np.lexsort((times, strata))
    room = wanted[strata[order]] - (np.arange(len(order)) - np.searchsorted(strata[order], strata[order]))
    latest = latest.copy()
    latest[strata[order[room == 1]]] = times[order[room == 1]]
    return order[room > 0], latest


def _allocate(areas: Areas, points: int, name: str) -> Integers:
    strata = int(np.count_nonzero(areas.pixels))
    if not strata:
        raise SpddaError(f"There is no pixel with a class in {name}. Choose another map.")
    if not FEWEST * strata <= points <= MOST_POINTS:
        raise SpddaError(
            f"A sample of the {strata} classes in {name} takes {FEWEST * strata} to {MOST_POINTS} points, not {points}."
        )
    least = np.minimum(min(ENOUGH, points // strata), areas.pixels)
    by_area = np.diff(np.round(areas.shares.cumsum() * (points - least.sum())), prepend=0).astype(int)
    return np.asarray(np.minimum(least + by_area, areas.pixels))


def _map_seal(class_map: ClassMap) -> str:
    digest = hashlib.sha256(str(class_map.grid.shape).encode())
    for rows in strips(class_map.grid):
        digest.update(class_map.ids[rows].astype("<u2").tobytes())
    return f"spdda-{digest.hexdigest()[:12]}-"


def _points_seal(rows: Integers, cols: Integers) -> str:
    return hashlib.sha256(np.array([rows, cols], "<i8").tobytes()).hexdigest()[:12]
