"""The default recipe's classifier: a small network on each pixel's spectrum, then smoothing that stops at edges.

A network that sees whole patches learns the surroundings of the training fields by heart.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from spdda_engine.model.classifier import Classifier
from spdda_engine.model.layers import bands_first

WIDTH, PROJECTION = 128, 32
DARK_FLOOR = 0.05
WHITENING_FLOOR = 0.15  # of the mean eigenvalue: weaker directions are mostly the sensor's own noise
GUIDES, TOLERANCE = 4, 3.0
REACHES = (1, 2, 3)  # they add up to the patch's halo


class SpectralNet(Classifier):
    centre: Tensor
    whitening: Tensor
    guide: Tensor
    smoothing: Tensor

    def __init__(self, examples: Tensor, classes: int) -> None:
        super().__init__(WIDTH, classes, PROJECTION)
        self.hidden = nn.Linear(examples.shape[1], WIDTH)
        shapes = _compress(examples).double()
        spread = shapes.std(dim=0, correction=0) + 1e-4
        standard = (shapes - shapes.mean(dim=0)) / spread
        energies, directions = torch.linalg.eigh(standard.T @ standard / len(standard))
        gains = (energies + WHITENING_FLOOR * energies.mean() + 1e-6).rsqrt()
        gains /= (gains.square() * energies).mean().sqrt() + 1e-6
        self.register_buffer("centre", shapes.mean(dim=0).float())
        self.register_buffer("whitening", ((directions * gains) @ directions.T / spread[:, None]).float())
        self.register_buffer("guide", (directions[:, -GUIDES:] / spread[:, None]).float())
        self.register_buffer("smoothing", torch.zeros(()))

    def fit_smoothing(self, patches: Tensor, strength: float) -> None:
        steps = (_compress(patches) @ self.guide).diff(dim=2).norm(dim=-1)
        self.guide /= TOLERANCE * steps.median() + 1e-3
        self.smoothing.fill_(strength)

    def embed(self, patches: Tensor, channels: Tensor | int) -> Tensor:
        centres = F.normalize(patches[:, patches.shape[1] // 2, patches.shape[2] // 2])
        return F.relu(self.hidden((_compress(centres) - self.centre) @ self.whitening))

    def probabilities(self, tiles: Tensor) -> Tensor:
        shapes = _compress(tiles).sub_(self.centre)
        hidden = F.linear(shapes, self.hidden.weight @ self.whitening.T, self.hidden.bias).relu_()
        votes = bands_first(self.classes(hidden)).contiguous().softmax(dim=1)
        guides = bands_first(shapes @ self.guide).contiguous()
        # A pixel without data is all zeros, which no neighbour resembles, so it has no say.
        for reach in REACHES:
            for axis in (2, 3):
                votes, guides = self._smooth(votes, guides, axis, reach)
        return votes

    def _smooth(self, votes: Tensor, guides: Tensor, axis: int, reach: int) -> tuple[Tensor, Tensor]:
        """Blend each pixel with the two at this reach along the axis, as far as they are alike."""
        length = votes.shape[axis] - 2 * reach
        steps = guides.narrow(axis, 0, length + reach) - guides.narrow(axis, reach, length + reach)
        links = (steps * steps).sum(dim=1, keepdim=True).clamp_max_(30).neg_().exp_() * self.smoothing
        before, after = links.narrow(axis, 0, length), links.narrow(axis, reach, length)
        blend = torch.addcmul(votes.narrow(axis, reach, length), votes.narrow(axis, 0, length), before)
        blend.addcmul_(votes.narrow(axis, 2 * reach, length), after)
        return blend.div_(1 + before + after), guides.narrow(axis, reach, length)


def _compress(spectra: Tensor) -> Tensor:
    """A square root gives the dark visible bands their say beside the bright infrared."""
    floor = DARK_FLOOR * spectra.shape[-1] ** -0.5
    return torch.div(
        spectra, spectra.abs().add_(floor).sqrt().add(floor**0.5)
    )  # √(x + floor) - √floor, for negative x too
