"""Spectra as they are drawn: in order of wavelength, and broken where bands are missing."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from spdda_engine.arrays import Floats, Integers
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.noise import clean_bands
from spdda_engine.scene.scene import Scene

WIDE_GAP = 3.5  # times the wider of the steps on either side

_in_use: WeakKeyDictionary[Scene, Integers] = WeakKeyDictionary()


class Spectrum(NamedTuple):
    """Values on some of a scene's bands."""

    bands: Bands
    numbers: Integers
    values: Floats
    spread: tuple[Floats, Floats] | None = None  # the lower and upper edges of an envelope

    def evened(self) -> "Spectrum":
        """Scaled to a mean size of 1, so that shapes can be compared whatever the light or the units."""
        size = np.abs(self.values).mean() or 1
        spread = self.spread and (self.spread[0] / size, self.spread[1] / size)
        return self._replace(values=self.values / size, spread=spread)


def bands_in_use(scene: Scene) -> Integers:
    """`clean_bands`, worked out once for each scene."""
    if scene not in _in_use:
        _in_use[scene] = clean_bands(scene) if len(scene.sample) else scene.usable
    return _in_use[scene]


def usual_length(scene: Scene) -> float:
    """The median length of the scene's spectra, on the bands in use."""
    return float(np.median(np.linalg.norm(_sample_in_use(scene), axis=1))) if len(scene.sample) else 1.0


def band_states(scene: Scene) -> list[str]:
    """For each band: used, noise, empty or off."""
    states = np.where(scene.bands.good, "empty", "off")
    states[scene.usable], states[bands_in_use(scene)] = "noise", "used"
    return list(states.tolist())


def evenly_spaced(first: float, last: float, count: int) -> Bands:
    return Bands(np.ones(count, bool), np.linspace(first, last, count))


def positions(bands: Bands) -> Floats:
    """Where each band is drawn: at its wavelength, else at its number from 1."""
    return np.arange(1.0, len(bands) + 1) if bands.wavelengths is None else bands.wavelengths


def laid_out(spectrum: Spectrum) -> Floats:
    """Rows of positions, values and any spread, in order, with NaN at bands left out and in gaps between bands."""
    x = positions(spectrum.bands)
    table = np.full((4 if spectrum.spread else 2, len(x)), np.nan)
    table[0], table[1:, spectrum.numbers] = x, [spectrum.values, *(spectrum.spread or ())]
    table = table[:, np.argsort(x, kind="stable")]
    steps = np.diff(table[0], prepend=table[0, 0], append=table[0, -1])
    gaps = np.flatnonzero(steps[1:-1] > WIDE_GAP * np.maximum(steps[:-2], steps[2:]).clip(np.median(steps))) + 1
    table = np.insert(table, gaps, table[:, gaps], axis=1)
    table[1:, gaps + np.arange(len(gaps))] = np.nan
    return table


def pixel_spectrum(scene: Scene, row: int, col: int) -> Spectrum | None:
    """On the bands in use. None where the pixel has no data."""
    numbers = bands_in_use(scene)
    values, valid = scene.read(slice(row, row + 1), slice(col, col + 1), numbers)
    return Spectrum(scene.bands, numbers, values[0, 0]) if valid[0, 0] else None


def mean_spectrum(scene: Scene, spectra: Floats) -> Spectrum:
    """The mean of spectra on the bands in use, within one standard deviation."""
    mean, deviation = spectra.mean(axis=0), spectra.std(axis=0)
    return Spectrum(scene.bands, bands_in_use(scene), mean, (mean - deviation, mean + deviation))


def scene_spectrum(scene: Scene) -> Spectrum | None:
    return mean_spectrum(scene, _sample_in_use(scene)) if len(scene.sample) else None


def _sample_in_use(scene: Scene) -> Floats:
    return scene.sample[:, np.isin(scene.usable, bands_in_use(scene))]
