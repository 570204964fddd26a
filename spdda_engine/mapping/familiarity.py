"""How far a spectrum lies from everything that the model was trained on."""

import torch
from torch import Tensor, nn

PROTOTYPES, DIMENSIONS = 96, 16
NOISE_FLOOR = 0.5  # of a band's variance within the classes
KNOWN_SHARE = 0.99


class Familiarity(nn.Module):
    """The distance to the nearest of a few labelled spectra, measured against the spread within the classes."""

    centre: Tensor
    projection: Tensor
    prototypes: Tensor

    def __init__(self, examples: Tensor, classes: Tensor) -> None:
        super().__init__()
        members = [examples[classes == number] for number in classes.unique()]
        within = torch.cat([spectra - spectra.mean(dim=0) for spectra in members])
        spread = within.std(dim=0) + 0.02 * examples.std(dim=0) + 1e-5
        variances, directions = torch.linalg.eigh((within / spread).T.cov())
        # Keep the directions in which the classes differ, as well as those in which they vary.
        whitened = directions / (variances.clamp_min(0) + NOISE_FLOOR).sqrt() / spread[:, None]
        leading = torch.linalg.eigh((examples @ whitened).T.cov()).eigenvectors[:, -DIMENSIONS:]
        self.register_buffer("projection", whitened @ leading)
        self.register_buffer("centre", examples.mean(dim=0) @ self.projection)
        each = max(2, PROTOTYPES // len(members))
        chosen = torch.cat([spectra[torch.linspace(0, len(spectra) - 1, each).long()] for spectra in members])
        self.register_buffer("prototypes", chosen @ self.projection - self.centre)

        distances = torch.cdist(
            examples @ self.projection - self.centre, self.prototypes, compute_mode="donot_use_mm_for_euclid_dist"
        )
        nearest_other = distances.where(distances > 1e-3, distances.max()).amin(dim=1)
        self.limit = float(nearest_other.quantile(KNOWN_SHARE)) + 1e-3

    def forward(self, spectra: Tensor) -> Tensor:
        """The strangeness of each spectrum: 1 at the distance within which nearly all training pixels lie."""
        points = torch.addmm(-self.centre[:, None], self.projection.T, spectra.flatten(0, -2).T)
        lengths = self.prototypes.square().sum(dim=1, keepdim=True)
        nearest = torch.addmm(lengths, self.prototypes, points, alpha=-2).amin(dim=0) + points.square().sum(dim=0)
        return (nearest.clamp_min_(0).sqrt_() / self.limit).view(spectra.shape[:-1])
