"""Pictures of large scenes, a tile at a time."""

import time
from bisect import bisect_left, bisect_right
from collections import OrderedDict
from itertools import pairwise, product

import numpy as np

from spdda_engine.arrays import Array
from spdda_engine.scene.picture import Picture

SIDE, LONGEST_SIDE = 256, 1024
MOST_BYTES = 96 * 2**20


class TiledPicture:
    """A `Painter` that remembers its tiles, so that panning reads only new ground. For one thread at a time."""

    def __init__(self, picture: Picture) -> None:
        self._picture, self._grid = picture, picture.scene.grid
        # Whole blocks, since a compressed file decodes all of one to give any of it.
        self._height, self._width = (
            min(-(-SIDE // side) * side, LONGEST_SIDE) for side in picture.scene.block or (1, 1)
        )
        self._tiles: OrderedDict[tuple[range, range], Array] = OrderedDict()
        self._bytes = 0

    def __call__(self, rows: slice, cols: slice) -> Array:
        return self.within(float("inf"), rows, cols)[0]

    def within(self, seconds: float, rows: slice, cols: slice) -> tuple[Array, bool]:
        """As much of the picture as the time allows, from the middle out, and whether that is all of it."""
        wanted = [range(span.start, span.stop, span.step) for span in (rows, cols)]
        rgba, whole, deadline = np.zeros((*map(len, wanted), 4), np.uint8), True, time.monotonic() + seconds
        down, across = (
            _spans(wanted[0], self._height, self._grid.rows),
            _spans(wanted[1], self._width * cols.step, self._grid.cols),
        )
        in_time = True
        for tile in product(down, across):
            if tile not in self._tiles and not in_time:
                whole = False
                continue
            if tile not in self._tiles:
                self._remember(tile)
                in_time = time.monotonic() < deadline
            self._tiles.move_to_end(tile)
            target = tuple(map(_overlap, wanted, tile))
            rgba[target] = self._tiles[tile][tuple(map(_overlap, tile, wanted))]
        return rgba, whole

    def _remember(self, tile: tuple[range, range]) -> None:
        while self._bytes > MOST_BYTES:
            self._bytes -= self._tiles.popitem(last=False)[1].nbytes
        self._tiles[tile] = self._picture(*(slice(span.start, span.stop, span.step) for span in tile))
        self._bytes += self._tiles[tile].nbytes


def _spans(wanted: range, side: int, length: int) -> list[range]:
    """The tiles' lines along one axis, the middle tile first. They are in step with the wanted lines."""
    lines = range(wanted.start % wanted.step, length, wanted.step)
    edges = range(wanted.start // side * side, wanted[-1] + side + 1, side)
    spans = (lines[_overlap(lines, range(start, stop))] for start, stop in pairwise(edges))
    return sorted(filter(None, spans), key=lambda span: abs(span[0] + span[-1] - wanted[0] - wanted[-1]))


def _overlap(lines: range, other: range) -> slice:
    """Which of the lines lie from the first to the last of the other."""
    return slice(bisect_left(lines, other[0]), bisect_right(lines, other[-1]))
