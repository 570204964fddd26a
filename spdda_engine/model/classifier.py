"""What the classifiers share."""

from abc import ABC, abstractmethod

import torch
import torch.nn.functional as F
from torch import Tensor, nn

PATCH = 13
HALO = PATCH // 2


class Classifier(nn.Module, ABC):
    """Takes spectra at unit length, and zeros where there is no data."""

    def __init__(self, width: int, classes: int, projection: int) -> None:
        super().__init__()
        self.classes = nn.Linear(width, classes)
        self.projection = nn.Linear(width, projection)

    def forward(self, patches: Tensor, channels: Tensor | int) -> tuple[Tensor, Tensor]:
        """Each patch's class scores and unit-length projection. Only its first `channels` hold data."""
        hidden = self.embed(patches, channels)
        return self.classes(hidden).float(), F.normalize(self.projection(hidden).float())

    def add_classes(self, count: int) -> None:
        """New classes start as the average of the known ones."""
        for name, known in list(self.classes.named_parameters()):
            added = known.mean(dim=0, keepdim=True).repeat_interleave(count, dim=0)
            setattr(self.classes, name, nn.Parameter(torch.cat([known, added]).detach()))
        self.classes.out_features += count

    def fit_smoothing(self, patches: Tensor, strength: float) -> None:
        """For a classifier that smooths its maps: do so across steps like those within these patches, and no larger."""

    @abstractmethod
    def embed(self, patches: Tensor, channels: Tensor | int) -> Tensor:
        """The layer that feeds both heads."""

    @abstractmethod
    def probabilities(self, tiles: Tensor) -> Tensor:
        """Tiles × classes × rows × columns, for every pixel whose patch lies within its tile, in one pass."""
