"""Turning the slices and band numbers that a reader is given into few, small reads."""

import sys
from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from spdda_engine.arrays import Array, Integers
from spdda_engine.scene.scene import Reader

Axes = tuple[int, int, int]  # which of row (0), column (1) and band (2) each stored axis is, slowest first
INTERLEAVES: dict[str, Axes] = {"bip": (0, 1, 2), "bil": (0, 2, 1), "bsq": (2, 0, 1)}
LARGEST_PIECE = 64 * 2**20


def indexes(window: slice) -> Integers:
    return np.arange(window.start, window.stop, window.step)


def runs(wanted: Integers, gap: int, span: int = sys.maxsize) -> list[slice]:
    """Split indexes into rising runs, with no step above `gap`, that cross no multiple of `span`."""
    steps = np.diff(wanted)
    breaks = np.flatnonzero((steps <= 0) | (steps > gap) | (np.diff(wanted // span) != 0)) + 1
    return [slice(*ends) for ends in pairwise([0, *breaks.tolist(), len(wanted)]) if len(wanted)]


def selector(wanted: Integers) -> slice | Integers:
    """The same indexes as a slice where they are evenly spaced, since a slice copies nothing."""
    step = int(wanted[1] - wanted[0]) if len(wanted) > 1 else 1
    even = len(wanted) and step > 0 and (np.diff(wanted) == step).all()
    return slice(int(wanted[0]), int(wanted[-1]) + 1, step) if even else wanted


def stretches(wanted: Integers) -> list[tuple[slice, slice]]:
    """Indexes as pairs of slices, of the result and of the source. Slices copy far faster than single items."""
    if isinstance(even := selector(wanted), slice):
        return [(slice(None), even)]
    return [(run, slice(wanted[run.start], wanted[run.stop - 1] + 1)) for run in runs(wanted, 1)]


def pick(source: Array, wanted: list[tuple[slice, slice]], out: Array) -> Array:
    """Copy `stretches` of the last axis."""
    for target, part in wanted:
        out[..., target] = source[..., part]
    return out


def array_reader(cube: Array) -> Reader:
    """For a rows × columns × bands array in memory."""

    def read(rows: slice, cols: slice, bands: Integers) -> Array:
        window = cube[rows, cols]
        out = np.empty_like(window, cube.dtype.newbyteorder("="), shape=(*window.shape[:2], len(bands)))
        return pick(window, stretches(bands), out)

    return read


def strided_reader(
    dense: Callable[[slice, slice, Integers], Array], dtype: np.dtype[Any], block: tuple[int, int]
) -> Reader:
    """For a source that reads only whole windows, and decodes them block by block. Unwanted blocks are not read."""

    def read(rows: slice, cols: slice, bands: Integers) -> Array:
        down, across = indexes(rows), indexes(cols)
        shape = len(down), len(across), len(bands)
        if 0 in shape:
            return np.empty(shape, dtype)
        if rows.step == cols.step == 1:
            return dense(rows, cols, bands)
        out = np.empty((len(bands), *shape[:2]), dtype).transpose(1, 2, 0)
        for part in runs(across, block[1]):
            left, right = int(across[part][0]), int(across[part][-1]) + 1
            height = max(1, LARGEST_PIECE // ((right - left) * len(bands) * dtype.itemsize))
            for strip in runs(down, block[0], height // block[0] * block[0] or height):
                window = dense(slice(int(down[strip][0]), int(down[strip][-1]) + 1), slice(left, right), bands)
                out[strip, part] = window[:: rows.step, :: cols.step]
        return out

    return read
