"""A hyperspectral image, whatever its format, read window by window."""

import hashlib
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
SAMPLED_LINES, SAMPLED_PIXELS, ENOUGH_PIXELS = 48, 6144, 2000
SAMPLED_BYTES, LARGEST_SAMPLED_WINDOW = 256 * 2**20, 32 * 2**20  # limits on what is decoded for the sample
USUAL_FILLS = (-9999, -32768)  # no measurement is one of these, so they mark missing data where a file declares none
HUGE = 1e30  # nor is any as large as this
SPREAD = (0.618034, 0.754878)  # irrational steps, by which the first windows of any number lie evenly over the scene
RARE = (
    0.002  # pixels of 0 are fill, unless the file has another nodata and they are this rare: then they are dark water
)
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
    block: tuple[int, int] | None = None  # the rows and columns that the file decodes together, if more than a line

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
        return self.decode(self.read_stored(rows, cols, bands), bands)

    @cached_property
    def usable(self) -> Integers:
        """The numbers of the bands that are neither switched off nor empty."""
        present = (~self._missing(self._stored_sample) & (self._stored_sample != 0)).sum(axis=0)
        return np.flatnonzero(self.bands.good & (present >= LARGEST_GAP * present.max()))

    @cached_property
    def sample(self) -> Floats:
        """Some thousands of spectra from all over the scene, on the usable bands."""
        values, valid = self.decode(self._stored_sample[:, self.usable], self.usable)
        return values[valid]

    @cached_property
    def checksum(self) -> str:
        """Of the size, the bands and the sample. Projects store it, so it must stay the same between releases."""
        facts = self.grid.shape, self.usable, self.bands.wavelengths
        described = ascii([np.asarray(fact).tolist() for fact in facts])
        return hashlib.sha256(described.encode() + self.sample.tobytes()).hexdigest()

    @property
    def _stored_sample(self) -> Array:
        return self._survey[0]

    @cached_property
    def _survey(self) -> tuple[Array, float]:
        """Pixels with data, and how common pixels of 0 are beside them.

        In a sparse mosaic, the search goes on until it has enough or has been everywhere.
        """
        windows, planned = self._sampling_windows()
        found = []
        kept = lit = black = 0
        for window in windows:
            stored = self.read_stored(*window)
            measured = ~self._missing(stored) & self.bands.good
            rows, cols = np.nonzero((measured & (stored != 0)).any(axis=-1))
            step = max(1, -(-len(rows) * planned // SAMPLED_PIXELS))
            found.append(stored[rows[step // 2 :: step], cols[step // 2 :: step]])
            kept, lit = kept + len(found[-1]), lit + len(rows)
            black += int(measured.any(axis=-1).sum()) - len(rows)
            if len(found) >= planned and kept >= ENOUGH_PIXELS:
                break
        return np.concatenate(found), black / max(lit, 1)

    def _sampling_windows(self) -> tuple[list[tuple[slice, slice]], int]:
        """Lines, or the file's blocks where lines would mean decoding too much; and how many to read at least."""
        (rows, cols), pixel_bytes = self.grid.shape, len(self.bands) * self.dtype.itemsize
        height, width = self.block or (1, cols)
        if height == 1 or min(rows, SAMPLED_LINES * height) * cols * pixel_bytes <= SAMPLED_BYTES:
            height, width, planned = 1, cols, SAMPLED_LINES
        else:
            planned = int(np.clip(SAMPLED_BYTES // (height * width * pixel_bytes), 8, 4 * SAMPLED_LINES))
        step = -(-height * width * pixel_bytes // LARGEST_SAMPLED_WINDOW)
        cells = np.argwhere(np.ones((-(-rows // height), -(-cols // width))))
        corners = cells[np.argsort((cells + 1) @ SPREAD % 1)] * (height, width)
        windows = [(slice(top, top + height, step), slice(left, left + width)) for top, left in corners.tolist()]
        return windows, min(len(windows), planned)

    def _missing(self, stored: Array) -> Mask:
        missing: Mask = ~(np.abs(stored) < HUGE) if stored.dtype.kind == "f" else np.zeros_like(stored, bool)
        # A nodata of 0 marks only pixels that are 0 throughout: dark water is 0 in some bands.
        for fill in USUAL_FILLS if self.nodata is None else (self.nodata,):
            if 0 < abs(fill) < HUGE and (fill > 0 or stored.dtype.kind in "if"):
                missing |= stored == (int(fill) if fill % 1 == 0 else fill)  # a float would widen whole numbers
        return missing

    def decode(self, stored: Array, bands: Integers) -> Pixels:
        missing = self._missing(stored)
        valid = np.asarray(stored.any(axis=-1))
        if self.nodata and not valid.all() and self._survey[1] < RARE:
            valid[...] = True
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
