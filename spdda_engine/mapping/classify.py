"""Classifying a whole scene, in one dense pass over tiles."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import torch

from spdda_engine.arrays import Array, Integers
from spdda_engine.bundle import Model
from spdda_engine.devices import CORES
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.mapping.cautions import cautions
from spdda_engine.mapping.mapper import Layers, Mapper
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.bands import Bands
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.tiles import Window, computed_scene, tracked_ahead, windows
from spdda_engine.settings import DeviceName

TILE = (192, 96)
STRIP_COLUMNS, WORKERS = 2048, min(CORES, 6)  # files are read in strips of tiles, one for each worker
HELD_BYTES, LEAST_SIDE = 384 * 2**20, 64  # of all the workers' strips together
UNKNOWN_ABOVE = 100


@dataclass(frozen=True, eq=False)
class Prediction(ClassMap):
    """The layers are uint8, and 0 where there is no data."""

    confidence: Integers = field(kw_only=True)  # the chosen class's probability, in percent
    unknown: Integers = field(kw_only=True)  # the distance from the training data; above 100 is unknown ground

    def confidence_layer(self) -> Scene:
        return self._layer(self.confidence)

    def unknown_layer(self) -> Scene:
        return self._layer(self.unknown)

    def _layer(self, values: Integers) -> Scene:
        return replace(Scene.from_array(values[..., None]), grid=self.grid, nodata=0, files=self.files)


def classify(
    model: Model, scene: Scene, *, device: DeviceName = "auto", job: Job = UNWATCHED, tile: tuple[int, int] = TILE
) -> Prediction:
    """The map keeps the class ids of the training labels, and is 0 where the scene has no data."""
    mapper, strips = Mapper(model, scene, device), strips_of(scene, tile[0])
    work = partial(mapper.strip, tile_columns=tile[1], stop=job.stop)
    with closing(tracked_ahead("Classifying", work, strips, WORKERS, job)) as finished:
        prediction = assemble(model, mapper, finished)
    job.check()  # the last strips may have been cut short
    return prediction


def strips_of(scene: Scene, most_rows: int) -> list[Window]:
    """As many for each worker. To stay within `HELD_BYTES` they get lower first, and then narrower."""
    grid, room = scene.grid, HELD_BYTES // (WORKERS * len(scene.bands) * scene.dtype.itemsize)
    rows = min(most_rows, max(LEAST_SIDE, room // min(grid.cols, STRIP_COLUMNS)))
    rounds = -(-grid.rows // (rows * WORKERS))
    return windows(grid, -(-grid.rows // (rounds * WORKERS)), min(STRIP_COLUMNS, max(LEAST_SIDE, room // rows)))


def assemble(model: Model, mapper: Mapper, strips: Iterable[tuple[Window, Layers]]) -> Prediction:
    """The strips may come in any order."""
    scene = mapper.feed.scene
    ids, confidence, unknown = layers = mapper.blank_layers(scene.grid.shape)
    for strip, parts in strips:
        for layer, part in zip(layers, parts, strict=True):
            layer[strip] = part
    notes = (*cautions(model.card.pixel_metres, mapper.feed), unknown_line(scene.name, unknown))
    files = (*scene.files, *model.files)
    return Prediction(scene.grid, ids, model.card.classes, files, notes, confidence=confidence, unknown=unknown)


def unknown_line(scene_name: str, unknown: Integers) -> str:
    share = np.count_nonzero(unknown > UNKNOWN_ABOVE) / (np.count_nonzero(unknown) or 1)
    return f"{share:.0%} of {scene_name} is unlike anything that the model was trained on."


def class_probabilities(model: Model, scene: Scene, *, device: DeviceName = "auto") -> Scene:
    """A band for each of the model's classes, from 0 to 1, computed as it is read."""
    mapper = Mapper(model, scene, device)

    def compute(rows: slice, cols: slice) -> Array | None:
        verdict = mapper.verdict(mapper.feed, rows, cols)
        if verdict is None:
            return None
        return (
            verdict.probabilities.where(verdict.has_data, torch.nan)
            .permute(1, 2, 0)[:: rows.step, :: cols.step]
            .numpy()
        )

    return computed_scene(scene, Bands(np.ones(len(model.card.classes), bool)), compute, model.files)
