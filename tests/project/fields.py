"""Small scenes of three fields side by side, as real ENVI files, and a project of them."""

from dataclasses import replace

import numpy as np
from spectral import envi

from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.regions import Region, polygon_pixels
from spdda_engine.project import edits
from spdda_engine.project.project import Project
from spdda_engine.scene.open import open_scene

ROWS, COLS = SHAPE = 40, 60
TRUTH = np.tile(np.arange(COLS, dtype=np.uint8) // 20 + 1, (ROWS, 1))
CLASSES = LabelClass(1, "Water", "#0072b2"), LabelClass(2, "Forest", "#009e73"), LabelClass(3, "Soil", "#e69f00")
WAVELENGTHS = np.linspace(420, 2400, 34)
MAP_INFO = "{UTM, 1, 1, 380000, 5820000, 30, 30, 33, North, WGS-84}"


def field_cube(wavelengths=WAVELENGTHS, seed=0):
    """Reflectance of water, forest and soil, 20 columns each. The first pixel has no data."""
    water = 0.02 + 0.1 * np.exp(-(wavelengths - 400) / 300)
    forest = 0.05 + 0.4 * np.exp(-(((wavelengths - 1000) / 350) ** 2))
    soil = 0.1 + 0.3 * (wavelengths - 400) / 2000
    random = np.random.default_rng(seed)
    cube = np.array([water, forest, soil])[TRUTH - 1] * random.uniform(0.9, 1.1, (*SHAPE, 1))
    cube += random.normal(0, 0.0005, cube.shape)
    cube[0, 0] = -9999
    return cube.astype(np.float32)


def write_scene(path, wavelengths=WAVELENGTHS, *, seed=0, state_wavelengths=True):
    header = {"data ignore value": -9999, "map info": MAP_INFO}
    if state_wavelengths:
        header |= {"wavelength": wavelengths.round(1).tolist(), "wavelength units": "Nanometers"}
    envi.save_image(str(path), field_cube(wavelengths, seed), metadata=header)
    return path


def write_labels(path, ids=TRUTH, names=("Water", "Forest", "Soil")):
    envi.save_classification(str(path), ids, class_names=["None", *names], metadata={"map info": MAP_INFO})
    return path


def rectangle(class_id, left, top, right, bottom, role="training"):
    corners = (left, top), (right, top), (right, bottom), (left, bottom)
    return Region(class_id, polygon_pixels(corners, SHAPE), role, corners)


def labelled_project(folder):
    """The scene "source" has two training regions of 140 pixels in each field; "target" has reference regions."""
    project = replace(Project(), classes=CLASSES)
    for seed, (name, role) in enumerate((("source", "training"), ("target", "reference"))):
        path = write_scene(folder / f"{name}.hdr", WAVELENGTHS + 5 * seed, seed=seed)
        project = edits.add_scene(project, path, open_scene(path))
        boxes = [(number + 1, 20 * number + 3, top) for number in range(3) for top in (2, 28)]
        regions = tuple(rectangle(class_id, left, top, left + 14, top + 10, role) for class_id, left, top in boxes)
        project = edits.change_scene(project, project.scenes[-1].id, regions=regions)
    return project
