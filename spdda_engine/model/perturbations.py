"""The fixed augmentations, which a batch gets before any generator sees it."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from spdda_engine.model.dice import Dice
from spdda_engine.model.smooth_curves import CURVES, smooth_curves

Perturbation = Callable[[Tensor], Tensor]

NOISE, NOISE_POOL = 0.04, 2**20
GAIN, HAZE = 0.02, 0.01


def paper_noise(wavelengths: Tensor, library: Tensor, dice: Dice) -> Perturbation:
    """Half the patches get a gain of 0.9 to 1.1, and Gaussian noise."""
    # Each patch takes a random stretch of one pool: fresh deviates would take a sixth of a CPU's step.
    pool = NOISE * dice.normal(NOISE_POOL + 169 * len(wavelengths))

    def perturb(patches: Tensor) -> Tensor:
        count, pixels = len(patches), patches.flatten(1)
        chosen = (dice.uniform(count, 1) < 0.5).float()
        noise = pool.unfold(0, pixels.shape[1], 1).index_select(0, dice.integers(0, NOISE_POOL, count))
        pixels.mul_(1 + chosen * (0.2 * dice.uniform(count, 1) - 0.1)).addcmul_(noise, chosen)
        return patches

    return perturb


def smooth_errors(wavelengths: Tensor, library: Tensor, dice: Dice) -> Perturbation:
    """Smooth gain and offset curves, and a centre blended with its neighbours as in a coarser pixel."""
    curves, typical = smooth_curves(wavelengths), library.mean(dim=0)

    def perturb(patches: Tensor) -> Tensor:
        count, middle = len(patches), patches.shape[1] // 2
        around = patches[:, middle - 1 : middle + 2, middle - 1 : middle + 2].sum(dim=(1, 2))
        patches[:, middle, middle].lerp_(F.normalize(around), dice.uniform(count, 1))
        gain, haze = dice.normal(2, count, 1, 1, CURVES) @ curves
        return torch.addcmul(HAZE * haze * typical, patches, 1 + GAIN * gain)

    return perturb
