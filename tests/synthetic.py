"""Small scenes of square fields, whose materials have known spectra."""

import numpy as np
from spectral import envi

from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass, default_colour
from spdda_engine.scene.scene import Scene

WAVELENGTHS = np.linspace(430, 1300, 24)


def reflectance(material, wavelengths):
    """Each material has a broad peak of its own."""
    return 0.15 + 0.3 * np.exp(-0.5 * ((wavelengths - 450 - 170 * material) / 160) ** 2)


def field_ids(classes=3, fields=(4, 4), side=12, seed=0):
    """Classes from 1, wall to wall, each on the same number of fields."""
    count = fields[0] * fields[1]
    layout = np.random.default_rng(seed).permutation(np.arange(count) % classes + 1).reshape(fields)
    return layout.repeat(side, axis=0).repeat(side, axis=1).astype(np.uint8)


def cube_of(ids, wavelengths=WAVELENGTHS, seed=0, noise=0.004):
    random = np.random.default_rng(seed)
    shade = random.uniform(0.8, 1.2, (*ids.shape, 1))
    clean = shade * reflectance(ids[..., None].astype(float), np.asarray(wavelengths))
    return (clean + noise * random.normal(size=clean.shape)).astype(np.float32)


def scene_of(ids, wavelengths=WAVELENGTHS, seed=0, name="scene"):
    return Scene.from_array(cube_of(ids, wavelengths, seed), np.asarray(wavelengths), name)


def interiors(ids, side=12):
    """Without the fields' borders, so that each is a region of its own."""
    inside = np.arange(max(ids.shape)) % side
    inside = (inside > 1) & (inside < side - 2)
    return ids * (inside[: ids.shape[0], None] & inside[: ids.shape[1]])


def labels_of(scene, ids, names=None):
    values = np.unique(ids[ids > 0]).tolist()
    classes = [LabelClass(value, names and names[value], default_colour(n)) for n, value in enumerate(values)]
    return ClassMap(scene.grid, ids, tuple(classes))


def write_envi(path, array, wavelengths=None, **fields):
    if wavelengths is not None:
        fields |= {"wavelength": list(wavelengths), "wavelength units": "Nanometers"}
    envi.save_image(str(path), array, metadata={key.replace("_", " "): value for key, value in fields.items()})
    return path
