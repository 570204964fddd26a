"""Growing a region by spectral angle."""

import numpy as np

from spdda_engine.arrays import Integers
from spdda_engine.labels.regions import pixel_numbers
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import bands_in_use, usual_length

REACHES = (24, 72, 216)  # pixels from the seed; the next is tried only if the region touches the edge of the last
DARK = 0.5  # as a share of the usual brightness


def grow(scene: Scene, row: int, col: int, degrees: float) -> Integers:
    """The connected pixels whose spectra lie within the angle of the seed's. Empty if the seed has no data.

    Between two dark pixels, such as water, the angle is mostly noise, so the darker they are the wider it may be.
    """
    from scipy import ndimage

    dark = DARK * usual_length(scene)
    for reach in REACHES:
        top, left = max(0, row - reach), max(0, col - reach)
        values, valid = scene.read(slice(top, row + reach + 1), slice(left, col + reach + 1), bands_in_use(scene))
        seed, lengths = (row - top, col - left), np.sqrt(np.einsum("rcb,rcb->rc", values, values))
        allowed = np.radians(degrees) * np.maximum(1, dark / np.maximum(lengths, lengths[seed]).clip(1e-20))
        alike = valid & (values @ values[seed] >= np.cos(allowed.clip(0, np.pi)) * lengths * lengths[seed])
        alike[seed] = valid[seed]
        fields, _ = ndimage.label(alike)
        rows, cols = np.nonzero(alike & (fields == fields[seed]))
        if not (np.any(abs(rows - seed[0]) == reach) or np.any(abs(cols - seed[1]) == reach)):
            break
    return pixel_numbers(rows + top, cols + left, scene.grid.shape)
