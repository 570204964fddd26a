"""What the live preview and the separability are worked out from."""

from typing import NamedTuple

from spdda_engine.arrays import Floats
from spdda_engine.labels.regions import rasterise
from spdda_engine.labels.samples import Features
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.scene.scene import Scene
from spdda_gui.state.session import Session


class Sources(NamedTuple):
    """The opened scenes that have training regions, the current one first."""

    entries: tuple[SceneEntry, ...]
    scenes: tuple[Scene, ...]

    @classmethod
    def of(cls, session: Session) -> "Sources":
        entries = sorted(session.project.sources, key=lambda entry: entry is not session.current_scene)
        opened = {entry: scene for entry in entries if (scene := session.scene(entry))}
        return cls(tuple(opened), tuple(opened.values()))

    def samples(self, features: Features) -> dict[int, Floats]:
        rasters = (rasterise(entry.regions, entry.shape, ["training"]) for entry in self.entries)
        return features.by_class(list(zip(self.scenes, rasters, strict=True)))
