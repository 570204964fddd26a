"""The gain curve between two scenes, found without labels from the materials that both contain.

Matching the scenes' means would mistake other class shares for another calibration. So only mutual nearest
neighbours are compared, and of their difference only the part that the ground itself would not explain is kept.
"""

import torch
from torch import Tensor

NEIGHBOURS, ROUNDS = 10, 5
SMOOTH_GAIN, GAIN_SCALE_NM, BAND_GAIN = 0.05, 420.0, 0.02  # the errors that are expected
GROUND_SHARE = 0.005  # of the source's variance, that remains between matched pixels
GROUND_DISCOUNT = 1.0
DARK_FLOOR = 0.1


def gain_to_source(spectra: Tensor, library: Tensor, wavelengths: Tensor) -> Tensor:
    """The factor for each band that makes a scene's spectra agree with the source's library."""
    distances = (wavelengths[:, None] - wavelengths) / GAIN_SCALE_NM
    expected = SMOOTH_GAIN**2 * torch.exp(-0.5 * distances**2) + BAND_GAIN**2 * torch.eye(len(wavelengths))
    known = _log_shapes(library)
    ground = known.T.cov(correction=0)
    sensor_part = torch.linalg.solve(expected + GROUND_SHARE * ground, expected)
    # Nearness discounts the large, smooth differences, which a wrong gain or a shift of the whole ground would make.
    metric = torch.linalg.cholesky(expected + GROUND_DISCOUNT * ground).inverse().T
    log_gain = torch.zeros_like(wavelengths)
    for _ in range(ROUNDS):
        seen = _log_shapes(spectra * log_gain.exp())
        ours, theirs = _mutual_neighbours(seen @ metric, known @ metric)
        log_gain = (log_gain + (known[theirs] - seen[ours]).quantile(0.5, dim=0)) @ sensor_part
    return log_gain.exp()


def _log_shapes(spectra: Tensor) -> Tensor:
    positive = spectra.clamp_min(0)
    logs = (positive / (positive.mean(dim=1, keepdim=True) + 1e-20) + DARK_FLOOR).log()
    return logs - logs.mean(dim=1, keepdim=True)


def _mutual_neighbours(ours: Tensor, theirs: Tensor) -> tuple[Tensor, Tensor]:
    """The pairs in which each is among the other's nearest. The nearest pair of all is always one."""
    middle = theirs.mean(dim=0)
    distances = torch.cdist(ours - middle, theirs - middle)
    nearest, partners = distances.topk(min(NEIGHBOURS, len(theirs)), dim=1, largest=False, sorted=False)
    limits = distances.T.contiguous().topk(min(NEIGHBOURS, len(ours)), dim=1, largest=False).values[:, -1]
    mutual = nearest <= limits[partners]
    return mutual.nonzero()[:, 0], partners[mutual]
