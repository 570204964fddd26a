"""The generator as published."""

import torch
from torch import Tensor

from spdda_engine.model import casm, sdm
from spdda_engine.model.dice import Dice
from spdda_engine.model.generator import Draw, Extended, Generator
from spdda_engine.model.layers import per_patch

WIDTH, BLOCKS = 48, 10


class PaperGenerator(Generator):
    """The kept channels move up to the front, whatever their wavelength."""

    halo = 2 * BLOCKS + 2
    styles = 0

    def __init__(self, bands: int, casm: bool) -> None:
        super().__init__(bands, casm)
        self.encoder = sdm.encoder(bands, WIDTH, BLOCKS, kernel=3, outputs=bands)

    def draw_keep(self, dice: Dice) -> Tensor:
        return dice.integers((self.bands + 1) // 2, self.bands)

    def encode(self, source: Tensor, draw: Draw) -> Tensor:
        features: Tensor = self.encoder(source)
        return features

    def score(self, features: Tensor) -> Tensor:
        with torch.no_grad():  # choosing the best K passes none
            return super().score(features)

    def mix(self, source: Tensor, features: Tensor, scores: Tensor, sigmas: Tensor, draw: Draw) -> Extended:
        kept = sdm.best_channels(scores, draw.keep)
        order = sdm.kept_first(kept)
        kernels = casm.thresholded_kernels(sigmas) if self.casm else casm.fixed_kernels(sigmas)
        mixer = casm.mixing_matrix(kernels.to(features.dtype), order, draw.keep)
        mask = casm.mixing_matrix(torch.ones_like(kernels[..., :1], dtype=source.dtype), order, draw.keep)
        return Extended(per_patch(features, mixer), per_patch(source, mask), draw.keep, scores, kept, kernels)

    def kept_bands(self, extended: Extended) -> Tensor:
        return extended.patches[0, ..., : int(extended.channels)]
