"""Where on a map a label would help most."""

import numpy as np

from spdda_engine.arrays import Array, Integers

PLACES = 8
CELLS = 100  # along the longer side, at most
SMALLEST_CELL = 3
SPACING = 0.12  # between places, as a share of the side of a square as large as the map
SAME_CLASS = 0.5  # what is left of a class's doubt once it has a place


def suggest_places(ids: Integers, confidence: Integers, corrected: Integers) -> list[tuple[int, int]]:
    """Rows and columns, the most useful first.

    They lie in patches that are doubtful throughout, where one label mends many pixels, and not on mixed pixels along
    an edge. They keep apart from each other and from the `corrected` pixels, and spread over the mapped classes.
    """
    side = max(SMALLEST_CELL, -(-max(ids.shape) // CELLS))
    doubt = np.where(ids > 0, 101 - confidence, 0).astype(np.uint8)
    middles = [np.minimum(np.arange(0, length, side) + side // 2, length - 1) for length in ids.shape]
    classes = ids[np.ix_(*middles)]
    worth = _cell_sums(doubt, side) * (classes > 0).astype(float)
    rows, cols = np.indices(worth.shape)
    reach = max(1.5, SPACING * worth.size**0.5)

    def clear_around(row: int, col: int, cells: float) -> None:
        worth[np.hypot(rows - row, cols - col) <= cells] = 0

    for row, col in np.argwhere(_cell_sums(corrected > 0, side)):
        clear_around(row, col, reach / 2)
    places: list[tuple[int, int]] = []
    while len(places) < PLACES and worth.any():
        row, col = divmod(int(worth.argmax()), worth.shape[1])
        places.append((int(middles[0][row]), int(middles[1][col])))
        worth[classes == classes[row, col]] *= SAME_CLASS
        clear_around(row, col, reach)
    return places


def _cell_sums(values: Array, side: int) -> Integers:
    strips = np.array([values[top : top + side].sum(axis=0, dtype=np.int64) for top in range(0, len(values), side)])
    return np.add.reduceat(strips, np.arange(0, values.shape[1], side), axis=1)
