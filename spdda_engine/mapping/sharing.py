"""Scenes that the workers of a cluster open for themselves."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from spdda_engine.cluster import shared_files
from spdda_engine.errors import SpddaError
from spdda_engine.scene.scene import Scene


@dataclass(frozen=True, slots=True)
class SharedScene:
    """Called on a worker, it opens the scene, and refuses another one that lies under the same path there."""

    open: Callable[[], Scene]
    checksum: str

    @classmethod
    def of(cls, opener: Callable[[], Scene]) -> "SharedScene":
        return cls(opener, sample_checksum(opener()))

    def __call__(self) -> Scene:
        with shared_files():
            scene = self.open()
            if sample_checksum(scene) != self.checksum:
                raise SpddaError(f"{scene.path} is another scene there.")
        return scene


def sample_checksum(scene: Scene) -> str:
    """Of the size, the bands, and some thousands of spectra from all over the scene."""
    facts = scene.grid.shape, scene.usable, scene.bands.wavelengths
    digest = hashlib.sha256(ascii([np.asarray(fact).tolist() for fact in facts]).encode())
    digest.update(scene.sample.tobytes())
    return digest.hexdigest()
