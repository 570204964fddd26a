"""Radiance or reflectance? Files rarely say, but the atmosphere's absorption lines show only in radiance."""

from typing import Literal

import numpy as np

from spdda_engine.errors import SpddaError
from spdda_engine.scene.scene import Scene

Quantity = Literal["radiance", "reflectance"]

# Each line's centre, a clear wavelength on either side, and the widest band spacing that resolves it, in nm.
LINES = ((940.0, 870.0, 1030.0, 40.0), (1130.0, 1050.0, 1240.0, 40.0), (762.0, 748.0, 780.0, 7.0))
RADIANCE_BELOW, REFLECTANCE_ABOVE = 0.68, 0.85
DARKEST_SHOULDER = 0.15  # of the spectrum's peak: over water the infrared says nothing


def quantity_of(scene: Scene) -> Quantity | None:
    """None where the bands miss the lines, or the lines disagree."""
    if scene.bands.wavelengths is None or not len(scene.sample):
        return None
    order = np.argsort(scene.bands.wavelengths[scene.usable])
    centres, brightness = scene.bands.wavelengths[scene.usable][order], scene.sample.mean(axis=1)
    spectrum = np.median(scene.sample[brightness >= np.median(brightness)], axis=0)[order]
    depths = []
    for line, left, right, spacing in LINES:
        inside = np.abs(centres - line) <= spacing / 2
        shoulder = np.interp([left, right], centres, spectrum).mean()
        resolved = centres[0] <= left and line + spacing < centres[-1] and inside.any()
        if resolved and shoulder > DARKEST_SHOULDER * np.percentile(spectrum, 95):
            depths.append(spectrum[inside].min() / shoulder)
    water = depths[:2]  # oxygen's narrow line speaks only where water vapour's cannot
    if water and max(water) < RADIANCE_BELOW:
        return "radiance"
    return "reflectance" if water and min(water) > REFLECTANCE_ABOVE else None


def check_quantity(scene: Scene, trained_on: Quantity | None) -> None:
    found = quantity_of(scene) if trained_on else None
    if found and found != trained_on:
        raise SpddaError(
            f"{scene.name} holds {found}, to judge by the atmosphere's absorption lines, but the training scene holds "
            f"{trained_on}. Correct the radiance scene for the atmosphere (level 2), or train on a scene of {found}."
        )
