"""The gain curve between two scenes, found without labels from the materials that both contain.

Matching the scenes' means would mistake other class shares for another calibration. So only mutual nearest
neighbours are compared, and of their difference only the part that the ground itself would not explain is kept.
"""

import numpy as np
import torch
from torch import Tensor

NEIGHBOURS, ROUNDS = 10, 5
SMOOTH_GAIN, GAIN_SCALE_NM, BAND_GAIN = 0.05, 420.0, 0.02  # the errors that are expected
GROUND_SHARE = 0.005  # of the source's variance, that remains between matched pixels
DARK_FLOOR = 0.1
# Ranges over which a correction is phased in:
OFFSET = (1.2, 1.6)  # the scene's distance from the library, against that between the library's own spectra
VARIETY = (0.15, 0.3)  # the scene's spread against the library's: in one material, gain and ground look the same


def gain_to_source(spectra: Tensor, library: Tensor, wavelengths: Tensor) -> Tensor:
    """The factor for each band that makes a scene's spectra agree with the source's library, or 1 where in doubt."""
    distances = (wavelengths[:, None] - wavelengths) / GAIN_SCALE_NM
    expected = SMOOTH_GAIN**2 * torch.exp(-0.5 * distances**2) + BAND_GAIN**2 * torch.eye(len(wavelengths))
    known, seen = _log_shapes(library), _log_shapes(spectra)
    ground = known.T.cov(correction=0)
    sensor_part = torch.linalg.solve(expected + GROUND_SHARE * ground, expected)
    # Nearness discounts the large, smooth differences, which a wrong gain or a shift of the whole ground would make.
    metric = torch.linalg.cholesky(expected + ground).inverse().T
    offset, variety = _offset(seen @ metric, known @ metric), _spread(seen) / (_spread(known) + 1e-9)
    strength = float(np.interp(offset, OFFSET, (0, 1)) * np.interp(variety, VARIETY, (0, 1)))
    is_light = all(-side.clamp_max(0).sum() < 0.25 * side.abs().sum() for side in (spectra, library))  # not components
    log_gain = torch.zeros_like(wavelengths)
    for _ in range(ROUNDS if strength and is_light else 0):
        seen = _log_shapes(spectra * log_gain.exp())
        ours, theirs = _mutual_neighbours(seen @ metric, known @ metric)
        log_gain = (log_gain + (known[theirs] - seen[ours]).quantile(0.5, dim=0)) @ sensor_part
    return (strength * log_gain).exp()


def _offset(ours: Tensor, theirs: Tensor) -> float:
    """Of the spectra that lie nearest: about 1, or less, for more of the same scene."""
    gaps, nearest = _distances(ours, theirs).min(dim=1)
    own_gaps = _distances(theirs, theirs).fill_diagonal_(torch.inf).amin(dim=1)
    return float((gaps / (own_gaps[nearest] + 1e-2)).quantile(0.15))


def _spread(shapes: Tensor) -> float:
    """The distance within which three quarters of the spectra lie from the typical one."""
    return float((shapes - shapes.median(dim=0).values).norm(dim=1).quantile(0.75))


def _distances(ours: Tensor, theirs: Tensor) -> Tensor:
    middle = theirs.mean(dim=0)  # keeps float32 accurate
    return torch.cdist(ours - middle, theirs - middle)


def _log_shapes(spectra: Tensor) -> Tensor:
    positive = spectra.clamp_min(0)
    logs = (positive / (positive.mean(dim=1, keepdim=True) + 1e-20) + DARK_FLOOR).log()
    return logs - logs.mean(dim=1, keepdim=True)


def _mutual_neighbours(ours: Tensor, theirs: Tensor) -> tuple[Tensor, Tensor]:
    """The pairs in which each is among the other's nearest. The nearest pair of all is always one."""
    distances = _distances(ours, theirs)
    nearest, partners = distances.topk(min(NEIGHBOURS, len(theirs)), dim=1, largest=False, sorted=False)
    limits = distances.T.contiguous().topk(min(NEIGHBOURS, len(ours)), dim=1, largest=False).values[:, -1]
    mutual = nearest <= limits[partners]
    return mutual.nonzero()[:, 0], partners[mutual]
