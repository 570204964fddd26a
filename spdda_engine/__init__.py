"""SPDDA without its window. Each name loads its libraries when first used, so importing the package is instant."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spdda_engine.assessment.accuracy import assess as assess
    from spdda_engine.bundle import load_model as load_model
    from spdda_engine.errors import SpddaError as SpddaError
    from spdda_engine.export.cubes import save_cube as save_cube
    from spdda_engine.export.maps import save_map as save_map
    from spdda_engine.labels.open import open_labels as open_labels
    from spdda_engine.mapping.batch import classify_files as classify_files
    from spdda_engine.mapping.classify import class_probabilities as class_probabilities
    from spdda_engine.mapping.classify import classify as classify
    from spdda_engine.mapping.extended import augment as augment
    from spdda_engine.scene.open import open_scene as open_scene
    from spdda_engine.settings import Settings as Settings
    from spdda_engine.training.refine import refine as refine
    from spdda_engine.training.train import train as train

_HOMES = {
    "Settings": "settings",
    "SpddaError": "errors",
    "assess": "assessment.accuracy",
    "augment": "mapping.extended",
    "class_probabilities": "mapping.classify",
    "classify": "mapping.classify",
    "classify_files": "mapping.batch",
    "load_model": "bundle",
    "open_labels": "labels.open",
    "open_scene": "scene.open",
    "refine": "training.refine",
    "save_cube": "export.cubes",
    "save_map": "export.maps",
    "train": "training.train",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
