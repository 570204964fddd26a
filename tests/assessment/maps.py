"""Small class maps."""

import numpy as np
from affine import Affine

from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass, default_colour
from spdda_engine.scene.grid import Grid

UTM = "EPSG:32633", Affine(30, 0, 380000, 0, -30, 5820000)


def map_of(ids, names=None, place=(None, None)):
    """`names` is a dictionary by id."""
    ids = np.asarray(ids, np.uint16 if np.max(ids) > 255 else np.uint8)
    names = names or dict.fromkeys(np.unique(ids[ids > 0]).tolist())
    classes = (LabelClass(value, name, default_colour(at)) for at, (value, name) in enumerate(names.items()))
    return ClassMap(Grid(*ids.shape, *place), ids, tuple(classes))


def speckled(ids, share, highest, seed=0):
    """With a share of the pixels given a random value from 1 to the highest."""
    random = np.random.default_rng(seed)
    return np.where(random.random(ids.shape) < share, random.integers(1, highest + 1, ids.shape), ids).astype(ids.dtype)
