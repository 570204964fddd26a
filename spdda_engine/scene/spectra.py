"""Spectra as they are drawn: in order of wavelength, and broken where bands are missing."""

from typing import NamedTuple

import numpy as np

from spdda_engine.arrays import Floats, Integers
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.scene import Scene

WIDE_GAP = 3.5  # times the wider of the steps on either side


class Spectrum(NamedTuple):
    """Values on some of a scene's bands."""

    bands: Bands
    numbers: Integers
    values: Floats
    spread: tuple[Floats, Floats] | None = None  # the lower and upper edges of an envelope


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


def pixel_spectrum(scene: Scene, row: int, col: int, numbers: Integers) -> Spectrum | None:
    """None where the pixel has no data."""
    values, valid = scene.read(slice(row, row + 1), slice(col, col + 1), numbers)
    return Spectrum(scene.bands, numbers, values[0, 0]) if valid[0, 0] else None


def mean_spectrum(bands: Bands, numbers: Integers, spectra: Floats) -> Spectrum:
    """The mean, within one standard deviation."""
    mean, deviation = spectra.mean(axis=0), spectra.std(axis=0)
    return Spectrum(bands, numbers, mean, (mean - deviation, mean + deviation))
