"""Classifying a whole scene, in one dense pass over tiles."""

from contextlib import closing
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from spdda_engine.arrays import Integers
from spdda_engine.bundle import Model
from spdda_engine.devices import CORES, choose_device, cpu_threads
from spdda_engine.labels.class_map import ClassMap
from spdda_engine.mapping.cautions import cautions
from spdda_engine.model.classifier import HALO
from spdda_engine.model.layers import crop
from spdda_engine.progress import UNWATCHED, Job
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.tiles import Window, ahead, grown, windows
from spdda_engine.training.settings import DeviceName

TILE = (128, 512)


@dataclass(frozen=True, eq=False)
class Prediction(ClassMap):
    confidence: Integers = field(kw_only=True)  # uint8: the chosen class's probability in percent; 0 is no data

    def confidence_layer(self) -> Scene:
        return replace(Scene.from_array(self.confidence[..., None]), grid=self.grid, nodata=0, files=self.files)


def classify(
    model: Model, scene: Scene, *, device: DeviceName = "auto", job: Job = UNWATCHED, tile: tuple[int, int] = TILE
) -> Prediction:
    """The map keeps the class ids of the training labels, and is 0 where the scene has no data."""
    where = choose_device(device)
    feed, classifier = model.feed(scene), model.copy_to(where).classifier
    class_ids = np.array([entry.id for entry in model.card.classes])
    ids = np.zeros(scene.grid.shape, np.min_scalar_type(class_ids.max()))
    confidence = np.zeros(scene.grid.shape, np.uint8)

    @torch.inference_mode()
    @cpu_threads(1)  # each core takes whole tiles, so one reads while another computes
    def map_window(window: Window) -> None:
        spectra, lengths = feed.read(*(grown(span, HALO) for span in window))
        has_data = crop(lengths[None], HALO)[0, ..., 0].numpy() > 0
        if has_data.any():
            best, winner = classifier.probabilities(spectra[None].to(where))[0].max(dim=0)
            ids[window] = class_ids[winner.cpu().numpy()] * has_data
            confidence[window] = (100 * best).round().clamp_min(1).byte().cpu().numpy() * has_data

    tiles = windows(scene.grid, *tile)
    with closing(ahead(map_window, tiles, CORES)) as finished:
        for _ in job.track("Classifying", tiles):
            next(finished)
    notes = cautions(model.card.pixel_metres, scene, feed.match)
    return Prediction(scene.grid, ids, model.card.classes, (*scene.files, *model.files), notes, confidence=confidence)
