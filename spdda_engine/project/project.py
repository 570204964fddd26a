"""The project, with the models and maps made from it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from spdda_engine.labels.class_map import ClassMap
from spdda_engine.labels.classes import LabelClass
from spdda_engine.labels.regions import Role, rasterise
from spdda_engine.mapping.cleanup import Cleanup, clean
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.project.blob import Blob, StoredBlob
from spdda_engine.project.scenes import SceneEntry, new_id
from spdda_engine.scene.grid import Grid
from spdda_engine.scene.picture import Look
from spdda_engine.settings import Settings


@dataclass(frozen=True, eq=False)
class Run:
    """A trained model."""

    name: str
    model: StoredBlob
    fingerprint: str | None  # the project's `training_fingerprint` when the training began; None if opened from a file
    id: str = field(default_factory=new_id)
    classes: tuple[LabelClass, ...] = ()  # those that it maps


@dataclass(frozen=True, eq=False)
class StoredMap:
    """What a run made of a scene, with the scene's corrections if it has any."""

    scene_id: str
    run_id: str
    fingerprint: str  # the scene's `mapping_fingerprint` when the classifying began
    classes: tuple[LabelClass, ...]
    ids: StoredBlob
    layers: Mapping[str, StoredBlob] = field(default_factory=dict)  # more rasters on the grid, such as "confidence"
    notes: tuple[str, ...] = ()
    uncorrected: "StoredMap | None" = None  # where corrections shaped this map, what the run made without them

    @classmethod
    def of(cls, class_map: ClassMap, scene: SceneEntry, run: Run) -> "StoredMap":
        return cls(scene.id, run.id, scene.mapping_fingerprint, class_map.classes, Blob.of_array(class_map.ids))


@dataclass(frozen=True, eq=False)
class Project:
    """Never changed in place, so threads can share it. `edits` makes new ones."""

    classes: tuple[LabelClass, ...] = ()
    scenes: tuple[SceneEntry, ...] = ()
    looks: Mapping[str, Look] = field(default_factory=dict)  # by scene id
    settings: Settings = field(default_factory=Settings.model_construct)
    any_sensor: bool = False  # whether to train without regard to the targets' bands
    runs: tuple[Run, ...] = ()  # oldest first
    maps: tuple[StoredMap, ...] = ()  # at most one for each scene and run
    cleanup: Cleanup = field(default_factory=Cleanup)  # of every map that is shown, scored or exported

    def scene(self, scene_id: str | None) -> SceneEntry | None:
        return next((entry for entry in self.scenes if entry.id == scene_id), None)

    def scene_of(self, stored: StoredMap) -> SceneEntry:
        return next(entry for entry in self.scenes if entry.id == stored.scene_id)

    def label_class(self, class_id: int | None) -> LabelClass | None:
        return next((entry for entry in self.classes if entry.id == class_id), None)

    def run(self, run_id: str | None) -> Run | None:
        return next((run for run in self.runs if run.id == run_id), None)

    def map(self, scene_id: str | None, run_id: str | None) -> StoredMap | None:
        return next((one for one in self.maps if (one.scene_id, one.run_id) == (scene_id, run_id)), None)

    def look(self, scene_id: str) -> Look:
        return self.looks.get(scene_id, Look())

    @property
    def sources(self) -> tuple[SceneEntry, ...]:
        """The scenes that have training regions."""
        return tuple(entry for entry in self.scenes if entry.class_ids("training"))

    @property
    def targets(self) -> tuple[SceneEntry, ...]:
        """The scenes that have none."""
        return tuple(entry for entry in self.scenes if not entry.class_ids("training"))

    @property
    def files(self) -> tuple[Path, ...]:
        """The scenes and the imported labels, which no export may replace."""
        return tuple(file for entry in self.scenes for file in (entry.path, *entry.label_files))

    def likely_role(self, scene: SceneEntry) -> Role:
        """For labels that come to a scene. Those of a target must not slip into the training unasked."""
        return "reference" if self.sources and scene in self.targets else "training"

    def labels(self, scene: SceneEntry, grid: Grid, *roles: Role) -> ClassMap:
        """The pixels of a scene that have one of the roles, with all of the project's classes."""
        return ClassMap(grid, rasterise(scene.regions, scene.shape, roles), self.classes)

    def reference(self, grid: Grid, *maps: StoredMap) -> ClassMap:
        """The reference pixels of the maps' scene, but for those that any of them has seen as a correction."""
        reference = self.labels(self.scene_of(maps[0]), grid, "reference")
        for stored in maps:
            if stored.uncorrected:
                reference.ids[stored.layers["corrections"].array() > 0] = 0
        return reference

    def class_map(self, stored: StoredMap, grid: Grid, job: Job = UNWATCHED) -> ClassMap:
        """The raw map after the project's clean-up, which spares corrected pixels."""
        raw = self.raw_map(stored, grid)
        if self.cleanup == Cleanup():
            return raw
        cleaned = clean(raw, self.cleanup, stored.layers["confidence"].array(), job)
        if stored.uncorrected:
            np.copyto(cleaned.ids, raw.ids, casting="unsafe", where=stored.layers["corrections"].array() > 0)
        return cleaned

    def raw_map(self, stored: StoredMap, grid: Grid) -> ClassMap:
        """A stored map, with the names and colours that its classes have now."""
        classes = tuple(self.label_class(entry.id) or entry for entry in stored.classes)
        return ClassMap(grid, stored.ids.array(), classes)

    @property
    def training_fingerprint(self) -> str:
        return hashlib.sha256(" ".join(entry.training_fingerprint for entry in self.sources).encode()).hexdigest()

    def is_out_of_date(self, result: Run | StoredMap) -> bool:
        """Whether scenes, labels or band choices that it rests on have changed since."""
        if isinstance(result, Run):
            return result.fingerprint not in (None, self.training_fingerprint)
        scene, run = self.scene(result.scene_id), self.run(result.run_id)
        return not scene or not run or self.is_out_of_date(run) or result.fingerprint != scene.mapping_fingerprint
