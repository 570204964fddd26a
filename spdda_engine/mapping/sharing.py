"""Scenes that the workers of a cluster open for themselves."""

from collections.abc import Callable
from dataclasses import dataclass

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
        return cls(opener, opener().checksum)

    def __call__(self) -> Scene:
        with shared_files():
            scene = self.open()
            if scene.checksum != self.checksum:
                raise SpddaError(f"{scene.path} is another scene there.")
        return scene
