"""Where a raster's pixels lie."""

from dataclasses import dataclass

import numpy as np
from affine import Affine

from spdda_engine.arrays import Floats


@dataclass(frozen=True, slots=True)
class Grid:
    rows: int
    cols: int
    crs: str | None = None  # "EPSG:n", else WKT
    transform: Affine | None = None  # from (column, row), with (0, 0) at the first pixel's outer corner

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.cols


def apply(transform: Affine, points: Floats) -> Floats:
    """Transform an array of x, y pairs."""
    x, y = points.T
    return np.column_stack(
        [x * transform.a + y * transform.b + transform.c, x * transform.d + y * transform.e + transform.f]
    )
