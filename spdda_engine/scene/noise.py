"""Bands that are plainly noise, which neither training nor classification uses."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from spdda_engine.arrays import Floats, Integers, Mask
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.scene import Scene

# Where the atmosphere lets almost no sunlight through: water vapour, and both ends of the solar range.
OPAQUE_NM = ((0, 410), (1330, 1470), (1770, 1990), (2420, 2600))
NEIGHBOURS = 3
LEAST_CORRELATION, USUAL_CORRELATION = 0.6, 0.9
SPIKE = 2.0
FEWEST_BANDS = 16  # broader bands than this makes need not resemble their neighbours


def clear_bands(bands: Bands) -> Integers:
    """The good bands outside the opaque ranges. Needs no pixels."""
    if bands.wavelengths is None:
        return np.flatnonzero(bands.good)
    opaque = np.any([(low < bands.wavelengths) & (bands.wavelengths < high) for low, high in OPAQUE_NM], axis=0)
    clear = bands.good & ~opaque
    # An instrument built for those ranges looks through no atmosphere.
    return np.flatnonzero(clear if 2 * clear.sum() >= bands.good.sum() else bands.good)


def clean_bands(scene: Scene) -> Integers:
    """The numbers of the usable bands that are not opaque, not static and not spikes."""
    chosen = np.flatnonzero(np.isin(scene.usable, clear_bands(scene.bands)))
    if scene.bands.wavelengths is not None:
        chosen = chosen[np.argsort(scene.bands.wavelengths[scene.usable[chosen]], kind="stable")]
    spectra = scene.sample[:, chosen]
    if min(spectra.shape) >= FEWEST_BANDS:
        chosen = chosen[~(_static(spectra) | _spikes(spectra))]
    return np.sort(scene.usable[chosen])


def noisy_bands(scene: Scene) -> Integers:
    """Those that their pixels, not their wavelengths, show to be noise."""
    return np.setdiff1d(np.intersect1d(scene.usable, clear_bands(scene.bands)), clean_bands(scene))


def _static(spectra: Floats) -> Mask:
    """Bands whose picture is snow: like none of their neighbours' where most are, and changing from pixel to pixel."""
    low, high = np.percentile(spectra, [1, 99], axis=0)
    centred = spectra.clip(low, high)
    centred -= centred.mean(axis=0)
    unit = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-30)
    apart = np.abs(np.subtract.outer(*2 * [np.arange(unit.shape[1])]))
    likeness = np.where((apart > 0) & (apart <= NEIGHBOURS), unit.T @ unit, 0).max(axis=1)
    pattern = (unit[1:] * unit[:-1]).sum(axis=0)  # the sample runs along the scene's lines
    static: Mask = (
        (likeness < LEAST_CORRELATION)
        & (pattern < np.median(pattern) / 2)
        & (np.percentile(likeness, 25) > USUAL_CORRELATION)
    )
    return static


def _spikes(spectra: Floats) -> Mask:
    """Bands far brighter than those around them. Sunlit ground has troughs, but no such peaks."""
    level = np.abs(np.median(spectra, axis=0))
    around = np.median(sliding_window_view(np.pad(level, NEIGHBOURS, "reflect"), 2 * NEIGHBOURS + 1), axis=1)
    spikes: Mask = level > SPIKE * np.maximum(around, 0.25 * np.median(level))
    return spikes
