"""How real and how diverse an extended scene is."""

from dataclasses import dataclass

import numpy as np

from spdda_engine.arrays import Floats
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.picture import Picture
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.tiles import windows

SIDE, MOST_WINDOWS = 128, 16


@dataclass(frozen=True, slots=True)
class Realism:
    psnr_db: float  # between the two pseudo-colour pictures; higher is more real
    sam_mean: float  # the spectral angle, in radians; lower is more real
    sam_std: float  # higher is more diverse


def realism(source: Scene, extended: Scene, job: Job = UNWATCHED) -> Realism:
    """The scenes have the same bands. Large ones are measured on windows spread over their data."""
    places = windows(source.grid, SIDE, SIDE)
    bands, pairs = np.arange(len(source.bands)), []
    for place in job.track("Measuring realism", np.random.default_rng(0).permutation(len(places)).tolist()):
        rows, cols = places[place]
        before = source.read(rows, cols, bands)
        if before.valid.any():
            pairs.append((before.values[before.valid], extended.read(rows, cols, bands).values[before.valid]))
        if len(pairs) == MOST_WINDOWS:
            break
    real, made = (np.concatenate(side) for side in zip(*pairs, strict=True))
    picture = Picture(source)
    low, high = picture.limits
    shown_real, shown_made = (((side[:, picture.bands] - low) / (high - low)).clip(0, 1) for side in (real, made))
    error = max(float(np.mean((shown_real - shown_made) ** 2)), 1e-12)
    angles = spectral_angles(real, made)
    return Realism(-10 * float(np.log10(error)), float(angles.mean()), float(angles.std()))


def spectral_angles(first: Floats, second: Floats) -> Floats:
    """In radians, along the last axis. Unlike an arc cosine, it is accurate for small angles."""
    a, b = (side / np.maximum(np.linalg.norm(side, axis=-1, keepdims=True), 1e-30) for side in (first, second))
    return np.asarray(2 * np.arctan2(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1)))
