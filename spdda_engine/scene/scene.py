"""A hyperspectral image, whatever its format, read window by window."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from spdda_engine.arrays import Array, Floats, Integers, Mask
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.grid import Grid

ALL = slice(None)
SAMPLED_LINES, SAMPLED_PER_LINE = 48, 128
LARGEST_GAP = 0.1  # the share of its bands that a pixel may lack and still have data

# Takes rows and columns (inside the scene; start, stop and step all given) and band numbers. Returns rows × columns ×
# bands in the stored type, in native byte order and any memory order. Several threads may call it at once.
Reader = Callable[[slice, slice, Integers], Array]


class Pixels(NamedTuple):
    values: Floats  # float32, bands last, scaled; 0 where there is no data
    valid: Mask


@dataclass(frozen=True, eq=False)
class Scene:
    path: Path
    grid: Grid
    bands: Bands
    dtype: np.dtype[Any]
    reader: Reader
    nodata: float | None = None
    gain: Floats | float = 1.0  # a value is stored × gain + offset
    offset: Floats | float = 0.0
    files: tuple[Path, ...] = ()  # all that the scene is read from; no export may replace one
    notes: tuple[str, ...] = ()  # what was assumed in opening it

    @classmethod
    def from_array(cls, cube: Array, wavelengths: Floats | None = None, name: str = "array") -> "Scene":
        """Wrap a rows × columns × bands array. Wavelengths are in nm."""
        bands = Bands(np.ones(cube.shape[2], bool), wavelengths)
        return cls(Path(name), Grid(*cube.shape[:2]), bands, cube.dtype, lambda r, c, b: cube[r, c].take(b, axis=2))

    @property
    def name(self) -> str:
        return self.path.name

    def read_stored(self, rows: slice = ALL, cols: slice = ALL, bands: Integers | None = None) -> Array:
        """Rows × columns × bands, as the file holds them. Every band by default."""
        window = slice(*rows.indices(self.grid.rows)), slice(*cols.indices(self.grid.cols))
        return self.reader(*window, np.arange(len(self.bands)) if bands is None else bands)

    def read(self, rows: slice = ALL, cols: slice = ALL, bands: Integers | None = None) -> Pixels:
        """Scaled values, and which pixels have data. The usable bands by default."""
        bands = self.usable if bands is None else bands
        return self._decode(self.read_stored(rows, cols, bands), bands)

    @cached_property
    def usable(self) -> Integers:
        """The numbers of the bands that are neither switched off nor empty."""
        present = (~self._missing(self._stored_sample) & (self._stored_sample != 0)).sum(axis=0)
        return np.flatnonzero(self.bands.good & (present >= LARGEST_GAP * present.max()))

    @cached_property
    def sample(self) -> Floats:
        """Some thousands of spectra from all over the scene, on the usable bands."""
        values, valid = self._decode(self._stored_sample[:, self.usable], self.usable)
        return values[valid]

    @cached_property
    def _stored_sample(self) -> Array:
        row_step, col_step = -(-self.grid.rows // SAMPLED_LINES), -(-self.grid.cols // SAMPLED_PER_LINE)
        spread = self.read_stored(slice(row_step // 2, None, row_step), slice(None, None, col_step))
        return spread.reshape(-1, len(self.bands))

    def _missing(self, stored: Array) -> Mask:
        # A nodata of 0 marks only pixels that are 0 throughout: dark water is 0 in some bands.
        flagged: Mask = stored == self.nodata if self.nodata else np.zeros_like(stored, bool)
        return flagged | ~np.isfinite(stored) if stored.dtype.kind == "f" else flagged

    def _decode(self, stored: Array, bands: Integers) -> Pixels:
        missing = self._missing(stored)
        valid = np.asarray(stored.any(axis=-1))
        with np.errstate(over="ignore", invalid="ignore"):  # only where there is no data
            gain, offset = (np.broadcast_to(term, len(self.bands))[bands] for term in (self.gain, self.offset))
            values = np.multiply(stored, gain, dtype=np.float32)
            if offset.any():
                values += offset
        if missing.any():
            gaps = missing.sum(axis=-1)
            valid &= gaps <= LARGEST_GAP * len(bands)
            patchy = valid & (gaps > 0)
            values[patchy] = _bridge_gaps(values[patchy], missing[patchy])
        values[~valid] = 0
        return Pixels(values, valid)


def _bridge_gaps(spectra: Floats, missing: Mask) -> Floats:
    """Give each missing value that of the last band before it, or of the first band with data."""
    last_present = np.maximum.accumulate(np.where(missing, 0, np.arange(spectra.shape[1])), axis=1)
    return np.take_along_axis(spectra, np.maximum(last_present, missing.argmin(axis=1, keepdims=True)), axis=1)
