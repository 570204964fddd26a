"""What a training of a project would use, worked out before it starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from spdda_engine.adaptation.matching import ModelBands, choose_bands, match_bands
from spdda_engine.adaptation.quantity import check_quantity, quantity_of
from spdda_engine.arrays import Floats
from spdda_engine.errors import SpddaError
from spdda_engine.mapping.cautions import training_cautions
from spdda_engine.project.project import Project
from spdda_engine.project.readiness import why_not_train
from spdda_engine.project.scenes import SceneEntry
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.spectra import band_states, positions

BandUse = Literal["used", "not needed", "noise", "missing"]


@dataclass(frozen=True, eq=False)
class Plan:
    project: Project
    sources: Mapping[SceneEntry, Scene]
    targets: Mapping[SceneEntry, Scene]  # those that could be opened
    meant_for: tuple[Scene, ...]
    bands: ModelBands  # before a recipe thins them out
    notes: tuple[str, ...]

    def band_uses(self) -> dict[str, dict[BandUse, Floats]]:
        """For each scene that shares the model's axis, by name, where on it the bands of each use lie."""
        return {
            entry.name: _band_uses(scene, self.bands)
            for entry, scene in {**self.sources, **self.targets}.items()
            if _is_on_axis(scene, self.bands) or len(scene.bands) == len(self.bands.source_centres)
        }


def plan_training(project: Project, opened: Mapping[SceneEntry, Scene | None] | None = None) -> Plan:
    """Scenes that are not `opened` yet are opened here. A target that does not fit is passed over, with a note."""
    if reason := why_not_train(project):
        raise SpddaError(reason)
    opened = opened or {}
    sources = {entry: opened.get(entry) or entry.open() for entry in project.sources}
    first, *others = sources.values()
    bands, quantity = choose_bands(first, others), quantity_of(first)
    targets: dict[SceneEntry, Scene] = {}
    meant_for: list[Scene] = []
    notes = []
    for entry in project.targets:
        try:
            targets[entry] = scene = opened.get(entry) or entry.open()
            check_quantity(scene, quantity)
            if project.any_sensor:
                match_bands(scene, bands)
            else:
                bands = choose_bands(first, [*meant_for, scene, *others])
                meant_for.append(scene)
        except SpddaError as error:
            notes.append(f"The model will not be able to map {entry.name}. {error}")
    notes += training_cautions(first, list(targets.values()))
    return Plan(project, sources, targets, tuple(meant_for), bands, tuple(notes))


def _is_on_axis(scene: Scene, bands: ModelBands) -> bool:
    return bands.has_wavelengths and scene.bands.wavelengths is not None


def _band_uses(scene: Scene, bands: ModelBands) -> dict[BandUse, Floats]:
    axis = np.array(bands.source_centres) if bands.has_wavelengths else np.arange(1.0, len(bands.source_centres) + 1)
    centres = np.array(bands.centres) if bands.has_wavelengths else np.interp(bands.centres, bands.source_centres, axis)
    places = positions(scene.bands) if _is_on_axis(scene, bands) else axis
    clean, used = np.array(band_states(scene)) == "used", np.zeros(len(places), bool)
    try:
        match = match_bands(scene, bands)
        used[match.bands], missing = True, centres[~match.covered]
    except SpddaError:
        missing = centres
    return {"used": places[used], "not needed": places[clean & ~used], "noise": places[~clean], "missing": missing}
