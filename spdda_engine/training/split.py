"""Holding labels out for validation: whole regions, grouped by spatial blocks, and never within a training patch."""

from enum import IntEnum

import numpy as np
from scipy import ndimage

from spdda_engine.arrays import Integers
from spdda_engine.model.classifier import HALO, PATCH

HELD_SHARE = 0.2
LEAST_TRAINING_SHARE = 0.35  # of every class
BLOCKS = 40  # that wall-to-wall labels are cut into
MOST_TRIES = 200  # for a class that the blocks left without validation


class Part(IntEnum):
    UNLABELLED = 0
    TRAINING = 1
    GUARD = 2  # too near a held-out pixel to train while validation runs
    HELD_OUT = 3


def split_labels(ids: Integers, seed: int) -> Integers:
    """Each pixel's `Part`. A class with a single region, or too few pixels to spare any, is not held out."""
    split = _Split(ids)
    rows, cols = np.nonzero(ids)
    classes, regions = ids[rows, cols], _regions(ids)[rows, cols]
    side = max(2 * PATCH, int((len(rows) / BLOCKS) ** 0.5))
    blocks_across = ids.shape[1] // side + 1
    divisible = np.bincount(classes[np.unique(regions, return_index=True)[1]])[classes] > 1
    if _neighbour_shares(ids)[1] > 0.5:  # wall to wall, where a class runs together into one vast region
        vast = np.bincount(regions)[regions] > np.maximum(split.totals[classes] / 2, side**2)
        pieces = regions.max() + 1 + (rows // side * blocks_across + cols // side) * len(split.totals) + classes
        regions = np.unique(np.where(vast, pieces, regions), return_inverse=True)[1]
    sizes = np.bincount(regions).clip(1)
    middle_row, middle_col = ((np.bincount(regions, axis) / sizes // side).astype(int) for axis in (rows, cols))
    random = np.random.default_rng(seed)
    for group in _groups((middle_row * blocks_across + middle_col)[regions], np.flatnonzero(divisible), random):
        split.offer(rows[group], cols[group])
    for missed in np.flatnonzero((split.totals > 0) & (split.held == 0)):
        for group in _groups(regions, np.flatnonzero(divisible & (classes == missed)), random)[:MOST_TRIES]:
            if not split.held[missed]:
                split.offer(rows[group], cols[group])
    return split.parts


def coherence(ids: Integers) -> float:
    """How often a labelled neighbour has the same class: near 1 for fields, far less for a mixed town."""
    return _neighbour_shares(ids)[0]


class _Split:
    def __init__(self, ids: Integers) -> None:
        self.ids = ids
        self.parts = (ids > 0).astype(np.uint8)
        self.totals = np.bincount(ids[ids > 0])
        self.training, self.held = self.totals.copy(), np.zeros_like(self.totals)

    def offer(self, rows: Integers, cols: Integers) -> None:
        """Hold these pixels out if that brings the classes nearer their share, and leaves each enough to train on."""
        held = self.held + np.bincount(self.ids[rows, cols], minlength=len(self.totals))
        if self._misfit(held) >= self._misfit(self.held):
            return
        top, left = max(rows.min() - HALO, 0), max(cols.min() - HALO, 0)
        window = np.s_[top : rows.max() + HALO + 1, left : cols.max() + HALO + 1]
        parts = self.parts[window]
        chosen = np.zeros(parts.shape, bool)
        chosen[rows - top, cols - left] = True
        lost = ndimage.maximum_filter(chosen, PATCH) & (parts == Part.TRAINING)
        training = self.training - np.bincount(self.ids[window][lost], minlength=len(self.totals))
        if (training >= LEAST_TRAINING_SHARE * self.totals).all():
            parts[lost], parts[chosen] = Part.GUARD, Part.HELD_OUT
            self.training, self.held = training, held

    def _misfit(self, held: Integers) -> float:
        return float(np.sum(np.abs(held / self.totals.clip(1) - HELD_SHARE) + (held == 0)))


def _regions(ids: Integers) -> Integers:
    """A number for each connected patch of one class."""
    regions, found = np.zeros(ids.shape, np.int64), 0
    for value, box in enumerate(ndimage.find_objects(ids), start=1):
        if box:
            inside = ids[box] == value
            numbers, count = ndimage.label(inside, np.ones((3, 3)))
            regions[box][inside] = numbers[inside] + found
            found += count
    return regions


def _groups(keys: Integers, among: Integers, random: np.random.Generator) -> list[Integers]:
    """The positions in `among` that share a key, in random order."""
    ordered = among[np.argsort(keys[among], kind="stable")]
    groups = np.split(ordered, np.flatnonzero(np.diff(keys[ordered])) + 1) if len(among) else []
    return [groups[place] for place in random.permutation(len(groups))]


def _neighbour_shares(ids: Integers) -> tuple[float, float]:
    """Of a class's labelled neighbours, the mean share with its class; and of all borders, the share that is shared."""
    rows, cols = np.nonzero(ids)
    padded = np.pad(ids, 1)
    own = np.tile(ids[rows, cols], 4)
    next_to = np.concatenate([padded[rows + 1 + r, cols + 1 + c] for r, c in ((0, 1), (1, 0), (0, -1), (-1, 0))])
    pairs = np.bincount(own, next_to > 0)
    alike = np.bincount(own, next_to == own)[pairs > 0] / pairs[pairs > 0]
    return float(alike.mean()) if len(alike) else 0.0, float(np.mean(next_to[next_to != own] > 0))
