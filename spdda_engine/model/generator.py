"""What the generators share: SDM's scores and CASM's deviations turn source patches into extended ones."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from torch import Tensor, nn

from spdda_engine.model.casm import row_deviations
from spdda_engine.model.dice import Dice
from spdda_engine.model.sdm import BandScorer


class Draw(NamedTuple):
    """The chance in one augmentation."""

    keep: Tensor  # K, the number of channels that the mask keeps
    style: Tensor  # patches × normal deviates, for a generator that takes any


class Extended(NamedTuple):
    patches: Tensor  # X_ED, always with as many channels as the source
    source: Tensor  # the source on the same channels
    channels: Tensor  # how many of them, from the first, hold data; the rest are zero
    scores: Tensor  # patches × bands, as the mask ranks them
    kept: Tensor  # patches × bands: the mask
    kernels: Tensor  # patches × bands × taps


class Generator(nn.Module, ABC):
    halo: int  # how far from a pixel `encode` looks
    styles: int
    contrast = 1.0  # what SSCOM multiplies the patches by

    def __init__(self, bands: int, casm: bool) -> None:
        super().__init__()
        self.bands, self.casm = bands, casm
        self.scorer = BandScorer(bands)

    def draw(self, patches: int, dice: Dice) -> Draw:
        return Draw(self.draw_keep(dice), dice.normal(patches, self.styles))

    def forward(self, source: Tensor, draw: Draw) -> Extended:
        features = self.encode(source, draw)
        return self.mix(source, features, self.score(features), row_deviations(features), draw)

    def score(self, features: Tensor) -> Tensor:
        scores: Tensor = self.scorer(features)
        return scores

    @abstractmethod
    def draw_keep(self, dice: Dice) -> Tensor:
        """K, for one batch."""

    @abstractmethod
    def encode(self, source: Tensor, draw: Draw) -> Tensor:
        """The features F, in the source's shape."""

    @abstractmethod
    def mix(self, source: Tensor, features: Tensor, scores: Tensor, sigmas: Tensor, draw: Draw) -> Extended:
        """Mask the features and mix their channels."""

    @abstractmethod
    def kept_bands(self, extended: Extended) -> Tensor:
        """The first patch on the bands that its mask kept."""
