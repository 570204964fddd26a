"""A model made ready for one scene, giving its verdict on any window."""

from typing import NamedTuple

import torch
from torch import Tensor

from spdda_engine.adaptation.feed import Feed
from spdda_engine.bundle import Model
from spdda_engine.devices import choose_device
from spdda_engine.mapping.familiarity import Familiarity
from spdda_engine.model.classifier import HALO
from spdda_engine.model.layers import crop
from spdda_engine.scene.scene import Scene
from spdda_engine.scene.tiles import grown
from spdda_engine.training.settings import DeviceName

FAMILIAR, DOUBT = 0.5, 1.0  # beyond this strangeness the model's word counts for less, at this rate


class Verdict(NamedTuple):
    probabilities: Tensor  # classes × rows × columns
    strangeness: Tensor  # rows × columns; above 1 is unknown ground
    has_data: Tensor


class Mapper:
    def __init__(self, model: Model, scene: Scene, device: DeviceName) -> None:
        self.device, self.feed = choose_device(device), model.feed(scene)
        self.classifier = model.copy_to(self.device).classifier
        self.familiarity = Familiarity(model.examples, model.example_classes).to(self.device)
        self.trust = model.card.outcome.trust

    @torch.inference_mode()
    def verdict(self, feed: Feed, rows: slice, cols: slice) -> Verdict | None:
        """None for a window without data."""
        spectra, lengths = (part[None] for part in feed.read(grown(rows, HALO), grown(cols, HALO)))
        has_data = crop(lengths, HALO)[0, ..., 0] > 0
        if not has_data.any():
            return None
        spectra = spectra.to(self.device)
        votes, strangeness = self.classifier.probabilities(spectra)[0], crop(self.familiarity(spectra), HALO)[0]
        # A network is surest of all far from what it knows, so there its vote gives way to even odds.
        weight = self.trust / (1 + DOUBT * (strangeness - FAMILIAR).clamp(0, 100))
        return Verdict(torch.addcmul((1 - weight) / len(votes), votes, weight).cpu(), strangeness.cpu(), has_data)
