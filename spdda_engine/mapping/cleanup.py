"""Tidying a map: a confidence threshold, then a majority filter, then a minimum mapping unit."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from spdda_engine.arrays import Integers, Mask
from spdda_engine.assessment.areas import pixel_areas
from spdda_engine.errors import SpddaError
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.mapping.unclassified import unclassified_entry
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.tiles import Window, windows

WIDEST_MAJORITY = 99
TILE = (256, 2048)
PLAIN_PASSES = 3
PREVIEW_MARGIN = 256  # around a window, in which its patches' neighbours are sized up


@dataclass(frozen=True, slots=True, kw_only=True)
class Cleanup:
    """The defaults change nothing. Unclassified is filtered like any class; pixels without data never are."""

    min_confidence: int = 0  # percent; pixels below it become unclassified
    majority: int = 1  # the side of the filter's window
    min_pixels: int = 1  # smaller patches join their largest neighbour
    min_hectares: float = 0.0  # likewise

    def __post_init__(self) -> None:
        if not 0 <= self.min_confidence <= 100:
            raise SpddaError(f"The least confidence is a percentage from 0 to 100, not {self.min_confidence}.")
        if self.majority not in range(1, WIDEST_MAJORITY + 1, 2):
            raise SpddaError(f"The majority filter takes an odd side from 3 to {WIDEST_MAJORITY}, not {self.majority}.")
        if self.min_pixels < 1 or not 0 <= self.min_hectares < math.inf:
            raise SpddaError("The minimum mapping unit must be a positive number of pixels or hectares.")

    def smallest_patch(self, grid: Grid) -> int:
        """In pixels. Refuses a unit that the grid cannot have."""
        pixels = self.min_pixels
        if self.min_hectares:
            if not (ground := pixel_areas(grid)):
                raise SpddaError("Hectares need a georeferenced scene. Give the minimum mapping unit in pixels.")
            pixels = max(pixels, math.ceil(round(self.min_hectares / ground.knots.mean(), 6)))
        if pixels > 1 and pixels >= grid.rows * grid.cols:
            raise SpddaError(f"A minimum mapping unit of {pixels} pixels is as large as the map. Choose a smaller one.")
        return pixels

    def classes(self, class_map: ClassMap) -> tuple[LabelClass, ...]:
        """Those of the cleaned map."""
        added = [unclassified_entry(class_map.classes)] if self.min_confidence else []
        return tuple(dict.fromkeys([*class_map.classes, *added]))


def clean(class_map: ClassMap, cleanup: Cleanup, confidence: Integers | None = None, job: Job = UNWATCHED) -> ClassMap:
    """A new map. A threshold needs the prediction's `confidence`."""
    grid = class_map.grid
    ids = _cleaned(class_map, cleanup, confidence, (slice(0, grid.rows), slice(0, grid.cols)), job)
    return ClassMap(grid, ids, cleanup.classes(class_map), class_map.files, class_map.notes)


def clean_window(class_map: ClassMap, cleanup: Cleanup, window: Window, confidence: Integers | None = None) -> Integers:
    """The ids of one window, for a preview, at the cost of that window.

    They are those of `clean`, but for a small patch whose fate hangs on patches that reach beyond the margin.
    """
    smallest, grid = cleanup.smallest_patch(class_map.grid), class_map.grid
    wider, inner = _widened(window, max(smallest, PREVIEW_MARGIN) if smallest > 1 else 0, grid)
    return _cleaned(class_map, cleanup, confidence, wider, UNWATCHED)[inner]


def _cleaned(class_map: ClassMap, cleanup: Cleanup, confidence: Integers | None, window: Window, job: Job) -> Integers:
    if cleanup.min_confidence and confidence is None:
        raise SpddaError("This map has no confidence layer to apply a threshold to. Classify the scene again.")
    smallest, doubtful = cleanup.smallest_patch(class_map.grid), unclassified_entry(class_map.classes)
    dtype = np.min_scalar_type(max((entry.id for entry in cleanup.classes(class_map)), default=0))
    ids = np.empty(class_map.ids[window].shape, dtype)
    for part in job.track("Cleaning up", windows(Grid(*ids.shape), *TILE)):
        down, across = (
            slice(by.start + span.start, by.start + span.stop) for by, span in zip(window, part, strict=True)
        )
        wider, inner = _widened((down, across), cleanup.majority // 2, class_map.grid)
        tile = class_map.ids[wider].astype(dtype)
        if cleanup.min_confidence and confidence is not None:
            tile[(confidence[wider] < cleanup.min_confidence) & (tile > 0)] = doubtful.id
        ids[part] = (_majority(tile, cleanup.majority) if cleanup.majority > 1 else tile)[inner]
    return _sieve(ids, smallest, job) if smallest > 1 else ids


def _widened(window: Window, margin: int, grid: Grid) -> tuple[Window, Window]:
    """The window with as much of a margin as the grid has, and where the window lies in that."""
    wider, inner = [], []
    for span, size in zip(window, grid.shape, strict=True):
        start, stop, step = span.indices(size)
        first = max(start - margin, 0)
        wider.append(slice(first, min(stop + margin, size)))
        inner.append(slice(start - first, stop - first, step))
    return (wider[0], wider[1]), (inner[0], inner[1])


def _majority(ids: Integers, side: int) -> Integers:
    """A tie goes to the pixel's own class, or else to the lowest id."""
    dtype = np.min_scalar_type(2 * side**2 + 1)
    best, winner = np.zeros(ids.shape, dtype), np.zeros_like(ids)
    for value in np.flatnonzero(np.bincount(ids.ravel())[1:]) + 1:
        own: Mask = ids == ids.dtype.type(value)
        padded = np.pad(own, side // 2).astype(dtype)
        lines = sum(padded[shift : shift + ids.shape[0]] for shift in range(side))
        votes = 2 * sum(np.asarray(lines)[:, shift : shift + ids.shape[1]] for shift in range(side)) + own
        winner = np.maximum(winner, (votes > best) * ids.dtype.type(value))  # ids rise, and this does not branch
        best = np.maximum(best, votes)
    return np.asarray(winner * (ids > 0))


def _sieve(ids: Integers, smallest: int, job: Job) -> Integers:
    """GDAL leaves a small patch that has only small neighbours, so it is run until nothing changes.

    Through a wide field of speckle that would take many passes; there the patches are first grown from the smallest up.
    """
    from rasterio.features import sieve

    rising = (2**power for power in range(1, (smallest - 1).bit_length()))
    for size in itertools.chain([smallest] * PLAIN_PASSES, rising, itertools.repeat(smallest)):
        for _ in job.track("Merging small patches", [size]):
            before, ids = ids, sieve(ids, size, mask=ids > 0)
        if size == smallest and np.array_equal(before, ids):
            break
    return ids
