"""Growing a region by spectral angle."""

import numpy as np

from spdda_engine.arrays import Integers
from spdda_engine.labels.regions import pixel_numbers
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import bands_in_use

REACHES = (24, 72, 216)  # pixels from the seed; the next is tried only if the region touches the edge of the last


def grow(scene: Scene, row: int, col: int, degrees: float) -> Integers:
    """The connected pixels whose spectra lie within the angle of the seed's. None if the seed has no data."""
    from scipy import ndimage

    for reach in REACHES:
        top, left = max(0, row - reach), max(0, col - reach)
        values, valid = scene.read(slice(top, row + reach + 1), slice(left, col + reach + 1), bands_in_use(scene))
        seed, lengths = (row - top, col - left), np.sqrt(np.einsum("rcb,rcb->rc", values, values))
        alike = valid & (values @ values[seed] >= np.cos(np.radians(degrees)) * lengths * lengths[seed])
        alike[seed] = valid[seed]
        fields, _ = ndimage.label(alike)
        rows, cols = np.nonzero(alike & (fields == fields[seed]))
        if not (np.any(abs(rows - seed[0]) == reach) or np.any(abs(cols - seed[1]) == reach)):
            break
    return pixel_numbers(rows + top, cols + left, scene.grid.shape)
