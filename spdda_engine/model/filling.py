"""Estimates of the bands that a sensor lacks, from those that it has."""

import torch
import torch.nn.functional as F
from torch import Tensor

RANK = 16
NOISE = 0.03  # as a share of the typical band: how loosely the bands present are fitted


def principal_spectra(spectra: Tensor) -> Tensor:
    """Bands × components that span a scene's spectra, each scaled by its strength."""
    unit = F.normalize(spectra).double()
    energies, directions = torch.linalg.eigh(unit.T @ unit / len(unit))
    basis: Tensor = directions * energies.clamp_min(0).sqrt()
    return basis[:, -RANK:].float()


def fill_bands(spectra: Tensor, present: Tensor, basis: Tensor) -> Tensor:
    """Complete patches × pixels × bands, where patches × bands is 1 for a band that is present, else 0.

    The estimate is the Gaussian conditional mean. It is linear in the spectra, so it can be folded into a matrix.
    """
    bands, rank = basis.shape
    seen = present[..., None] * basis
    ridge = NOISE**2 / bands * torch.eye(rank, device=basis.device)
    to_components = torch.linalg.inv_ex(basis.T @ seen + ridge).inverse @ seen.mT
    return torch.lerp(spectra @ to_components.mT @ basis.T, spectra, present[:, None])
