"""Radiance or reflectance? Files rarely say, but the atmosphere's absorption lines show only in radiance."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from spdda_engine.arrays import Floats
from spdda_engine.errors import SpddaError
from spdda_engine.scene.scene import Scene

Quantity = Literal["radiance", "reflectance"]


class Line(NamedTuple):
    centre: float  # nm
    shoulders: tuple[float, float]  # clear wavelengths on either side
    widest: float  # band spacing that resolves it
    radiance_below: float  # its floor over its shoulders; corrections leave some of a line, and leaves have their own
    reflectance_above: float


WATER_VAPOUR = Line(940, (870, 1030), 40, 0.66, 0.78), Line(1130, (1050, 1240), 40, 0.6, 0.72)
OXYGEN = (Line(762, (748, 780), 7, 0.72, 0.95),)  # too narrow for most sensors, so it speaks only where water cannot
INFRARED_NM, LAND, LEAST_LAND = 870, 0.45, 0.2  # over water, which is dark there, the lines say nothing


def quantity_of(scene: Scene) -> Quantity | None:
    """None where the bands miss the lines, or the lines leave a doubt."""
    if scene.bands.wavelengths is None or not len(scene.sample):
        return None
    order = np.argsort(scene.bands.wavelengths[scene.usable])
    centres, spectra = scene.bands.wavelengths[scene.usable][order], scene.sample[:, order]
    land = spectra[spectra[:, np.abs(centres - INFRARED_NM).argmin()] > LAND * np.percentile(spectra, 95, axis=1)]
    if len(land) < LEAST_LAND * len(spectra):
        return None
    spectrum = np.median(land[land.mean(axis=1) >= np.median(land.mean(axis=1))], axis=0)
    verdicts = _verdicts(WATER_VAPOUR, centres, spectrum) or _verdicts(OXYGEN, centres, spectrum)
    return verdicts.pop() if len(verdicts) == 1 else None


def _verdicts(lines: Sequence[Line], centres: Floats, spectrum: Floats) -> set[Quantity | None]:
    verdicts: set[Quantity | None] = set()
    for line in lines:
        inside = np.abs(centres - line.centre) <= line.widest / 2
        shoulder = np.interp(line.shoulders, centres, spectrum).mean()
        below, above = (
            np.count_nonzero(np.abs(centres - line.centre - side * line.widest) < line.widest / 2) for side in (-1, 1)
        )
        resolved = inside.any() and below and above and centres[0] <= line.shoulders[0]
        if resolved and shoulder > 0:
            floor = spectrum[inside].min() / shoulder
            verdicts.add(
                "radiance" if floor < line.radiance_below else "reflectance" if floor > line.reflectance_above else None
            )
    return verdicts


def check_quantity(scene: Scene, trained_on: Quantity | None) -> None:
    found = quantity_of(scene) if trained_on else None
    if found and found != trained_on:
        raise SpddaError(
            f"{scene.name} holds {found}, to judge by the atmosphere's absorption lines, but the training scene holds "
            f"{trained_on}. Correct the radiance scene for the atmosphere (level 2), or train on a scene of {found}."
        )
