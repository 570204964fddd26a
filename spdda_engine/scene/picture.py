"""Scenes, class maps and other rasters as pictures, window by window."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from spdda_engine.arrays import Array, Floats, Integers
from spdda_engine.labels.classes import LabelClass
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.scene import Scene

# Takes rows and columns (inside the raster; start, stop and step all given). Returns rows × columns × RGBA, uint8.
Painter = Callable[[slice, slice], Array]

PRESETS = {"True colour": (640, 550, 470), "Colour infrared": (850, 650, 550), "Short-wave infrared": (2200, 1650, 850)}
PRESET_REACH_NM = 60
SAMPLED_LINES, SAMPLED_PER_LINE = 48, 256
BINS = 64
VIRIDIS = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")
METRES_PER_DEGREE = 111_320


@dataclass(frozen=True, slots=True)
class Look:
    """How a scene is shown."""

    bands: tuple[int, ...] = ()  # red, green and blue, or one band in grey; none for the first preset that fits
    cut: tuple[float, float] = (2, 98)  # the percentiles of each band that are shown as black and as white


@dataclass(frozen=True, eq=False)
class Picture:
    """A `Painter` of a scene, transparent where there is no data. Making one reads nothing."""

    scene: Scene
    look: Look = Look()
    stretch_like: "Picture | None" = None  # use that picture's limits, so that equal values have equal colours

    def __call__(self, rows: slice, cols: slice) -> Array:
        values, valid = self.scene.read(rows, cols, np.array(self.bands))
        low, high = self.limits
        rgba = np.empty((*valid.shape, 4), np.uint8)
        rgba[..., :3] = ((values - low) * (255 / (high - low))).clip(0, 255)
        rgba[..., 3] = 255 * valid
        return rgba

    @cached_property
    def bands(self) -> tuple[int, ...]:
        return self.look.bands or default_bands(self.scene)

    @cached_property
    def sample(self) -> Floats:
        """Values of the shown bands from all over the scene."""
        if np.isin(self.bands, self.scene.usable).all() and len(self.scene.sample):
            return self.scene.sample[:, self.scene.usable.searchsorted(self.bands)]
        rows, cols = self.scene.grid.shape
        spread = slice(None, None, -(-rows // SAMPLED_LINES)), slice(None, None, -(-cols // SAMPLED_PER_LINE))
        values, valid = self.scene.read(*spread, np.array(self.bands))
        return values[valid] if valid.any() else values[0]

    @cached_property
    def limits(self) -> Floats:
        """For each shown band, the values of black and of white: 2 × bands."""
        if self.stretch_like:
            return self.stretch_like.limits
        low, high = np.percentile(self.sample, self.look.cut, axis=0)
        return np.array([low, np.where(high > low, high, low + np.abs(low) + 1)], np.float32)

    def histograms(self) -> tuple[Floats, Integers, Integers]:
        """The bins' centres; for each shown band its counts; and the same counts, but 0 outside its limits."""
        edges = np.histogram_bin_edges(self.sample, BINS, range=tuple(np.percentile(self.sample, (0.1, 99.9))))
        centres, (low, high) = (edges[1:] + edges[:-1]) / 2, self.limits[..., None]
        counts = np.array([np.histogram(values, edges)[0] for values in self.sample.T])
        return centres, counts, counts * ((low <= centres) & (centres <= high))


def presets(scene: Scene) -> dict[str, tuple[int, ...]]:
    """The bands of each preset that the scene covers."""
    if scene.bands.wavelengths is None or not len(scene.usable):
        return {}
    distances = {name: abs(scene.bands.wavelengths[scene.usable] - np.c_[list(nm)]) for name, nm in PRESETS.items()}
    return {
        name: tuple(scene.usable[distance.argmin(axis=1)].tolist())
        for name, distance in distances.items()
        if distance.min(axis=1).max() <= PRESET_REACH_NM
    }


def default_bands(scene: Scene) -> tuple[int, ...]:
    usable = scene.usable if len(scene.usable) else np.arange(len(scene.bands))
    spread = tuple(usable[int(share * len(usable))].item() for share in (0.6, 0.35, 0.1))
    return next(iter(presets(scene).values()), spread)


def class_colours(classes: Sequence[LabelClass]) -> Array:
    """The RGBA of every id. Ids without a class are transparent."""
    colours = np.zeros((2**16, 4), np.uint8)
    for entry in classes:
        colours[entry.id] = (*_rgb(entry.colour), 255)
    return colours


def class_painter(ids: Integers, classes: Sequence[LabelClass]) -> Painter:
    """Paint the given classes, and leave other pixels transparent."""
    colours = class_colours(classes)
    return lambda rows, cols: colours.take(ids[rows, cols], axis=0)


def ramp_painter(
    read: Callable[[slice, slice], Floats], low: float, high: float, ramp: Sequence[str] = VIRIDIS
) -> Painter:
    """Paint values from `low` to `high` along a ramp of colours, and leave NaN transparent."""
    stops, channels = np.linspace(low, high, len(ramp)), np.array([_rgb(colour) for colour in ramp]).T

    def paint(rows: slice, cols: slice) -> Array:
        values = read(rows, cols)
        rgb = [np.interp(np.nan_to_num(values), stops, channel) for channel in channels]
        return np.dstack([*rgb, 255 * ~np.isnan(values)]).astype(np.uint8)

    return paint


@cache
def metres_per_pixel(grid: Grid) -> float | None:
    """The length of a step along a row, in the middle of the grid. None without georeferencing."""
    if grid.crs is None or grid.transform is None:
        return None
    from rasterio.crs import CRS

    crs, east, north = CRS.from_user_input(grid.crs), grid.transform.a, grid.transform.d
    if crs.is_geographic:
        _, latitude = grid.transform @ (grid.cols / 2, grid.rows / 2)
        return METRES_PER_DEGREE * float(np.hypot(east * np.cos(np.radians(latitude)), north))
    return float(np.hypot(east, north) * crs.linear_units_factor[1]) if crs.is_projected else None


def _rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))
