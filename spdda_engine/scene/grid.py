"""Where a raster's pixels lie."""

from dataclasses import dataclass

from affine import Affine


@dataclass(frozen=True, slots=True)
class Grid:
    rows: int
    cols: int
    crs: str | None = None  # "EPSG:n", else WKT
    transform: Affine | None = None  # from (column, row), with (0, 0) at the first pixel's outer corner

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.cols
