"""A model made ready for one scene, giving its verdict on any window."""

import threading
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from spdda_engine.adaptation.feed import Feed
from spdda_engine.arrays import Integers
from spdda_engine.bundle import Model
from spdda_engine.devices import choose_device, cpu_threads, halved, own_stream, sent
from spdda_engine.mapping.familiarity import Familiarity
from spdda_engine.model.classifier import HALO
from spdda_engine.model.layers import crop
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.tiles import Window, grown, parts
from spdda_engine.settings import DeviceName

FAMILIAR, DOUBT = 0.5, 0.5  # beyond this strangeness the model's word counts for less, at this rate


class Verdict(NamedTuple):
    probabilities: Tensor  # classes × rows × columns
    strangeness: Tensor  # rows × columns; above 1 is unknown ground
    has_data: Tensor


class Layers(NamedTuple):
    """As in a `Prediction`."""

    ids: Integers
    confidence: Integers
    unknown: Integers


class Mapper:
    @cpu_threads(1)
    def __init__(self, model: Model, scene: Scene, device: DeviceName) -> None:
        self.device, self.feed = choose_device(device), model.feed(scene)
        self.classifier = model.copy_to(self.device).classifier
        self.familiarity = Familiarity(model.examples, model.example_classes).to(self.device)
        self.class_ids = np.array([entry.id for entry in model.card.classes])
        self.trust = model.card.outcome.trust

    @cpu_threads(1)  # each core takes whole strips, so one reads while another computes
    def strip(self, window: Window, tile_columns: int, stop: threading.Event | None = None) -> Layers:
        """Read in one piece, and mapped tile by tile. A stop leaves the rest at 0."""
        rows, span = window
        feed = self.feed.preloaded(grown(rows, HALO), grown(span, HALO))
        layers = self.blank_layers((rows.stop - rows.start, span.stop - span.start))
        for cols in parts(span, tile_columns):
            if not (stop and stop.is_set()) and (verdict := self.verdict(feed, rows, cols)):
                best, winner = verdict.probabilities.max(dim=0)
                percents = ((100 * values).round().clamp(1, 255).numpy() for values in (best, verdict.strangeness))
                for layer, values in zip(layers, (self.class_ids[winner.numpy()], *percents), strict=True):
                    layer[:, cols.start - span.start : cols.stop - span.start] = values * verdict.has_data.numpy()
        return layers

    def blank_layers(self, shape: tuple[int, int]) -> Layers:
        return Layers(np.zeros(shape, np.min_scalar_type(self.class_ids.max())), *np.zeros((2, *shape), np.uint8))

    @torch.inference_mode()
    def verdict(self, feed: Feed, rows: slice, cols: slice) -> Verdict | None:
        """None for a window without data."""
        spectra, lengths = (part[None] for part in feed.read(grown(rows, HALO), grown(cols, HALO)))
        has_data = crop(lengths, HALO)[0, ..., 0] > 0
        if not has_data.any():
            return None
        with own_stream(self.device):
            votes, strangeness = self._judge(spectra)
        # A network is surest of all far from what it knows, so there its vote gives way to even odds.
        weight = self.trust / (1 + DOUBT * (strangeness - FAMILIAR).clamp(0, 100))
        return Verdict(torch.addcmul((1 - weight) / len(votes), votes, weight), strangeness, has_data)

    def _judge(self, tile: Tensor) -> tuple[Tensor, Tensor]:
        """The classifier's votes and the strangeness. A tile that the GPU has no room for is done in halves."""
        try:
            tile = sent(tile, self.device)
            return self.classifier.probabilities(tile)[0].cpu(), crop(self.familiarity(tile), HALO)[0].cpu()
        except torch.OutOfMemoryError:
            middle = HALO + halved(tile.shape[1] - 2 * HALO, least=1)
        votes, strangeness = zip(
            self._judge(tile[:, : middle + HALO]), self._judge(tile[:, middle - HALO :]), strict=True
        )
        return torch.cat(votes, dim=1), torch.cat(strangeness)
