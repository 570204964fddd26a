"""SSCOM, the spatial-spectral co-optimisation mechanism: the losses that keep augmented patches realistic."""

from functools import cache

import torch
from torch import Tensor

SSIM_WINDOW, SSIM_DEVIATION = 11, 1.5
LUMINANCE_FLOOR, CONTRAST_FLOOR = 0.01**2, 0.03**2
STEEPNESS = 15.0


def spatial_fidelity(source: Tensor, extended: Tensor) -> Tensor:
    """L_SF (Eq. 5), between two batches of grey images."""
    gap = source - extended
    slopes = torch.cat([gap.diff(dim=1).flatten(), gap.diff(dim=2).flatten()])
    return _dissimilarity(torch.stack([source, extended], dim=-1)).mean() + slopes.abs().mean()


def spectral_continuity(extended: Tensor, count: Tensor) -> Tensor:
    """L_SC (Eq. 6), between the even and odd channels among the first `count`."""
    pairs = extended.shape[-1] // 2
    present = torch.arange(pairs, device=extended.device) < count // 2
    even = extended[..., :-1] if extended.shape[-1] % 2 else extended
    return (_dissimilarity(even) * present).sum() / present.sum()


def adaptive_weight(fidelity: Tensor, continuity: Tensor) -> Tensor:
    """λ (Eq. 7), which passes no gradient."""
    return 1 + torch.tanh((continuity - STEEPNESS * fidelity / 2) * STEEPNESS * fidelity).detach()


def _dissimilarity(patches: Tensor) -> Tensor:
    """MSE + (1 - SSIM) for each pair of channels: the first with the second, the third with the fourth..."""
    windows = _windows(patches.shape[1], patches.device).to(patches.dtype)
    # Moments are taken about each patch's mean, which keeps them accurate in bfloat16.
    level = windows[-1:] @ patches.detach().flatten(1, 2)
    pixels = patches.flatten(1, 2) - level
    gap = torch.sub(*_pairs(pixels))
    means, squares, gap_squares = ((windows @ moment).float() for moment in (pixels, pixels * pixels, gap * gap))
    variances, gap_variance = squares - means.square(), gap_squares - torch.sub(*_pairs(means)).square()
    first, second = _pairs(means + level)
    # SSIM in terms of the gap between the images, which MSE needs as well.
    bias = (first - second).square()
    luminance = 1 - bias / (first.square() + second.square() + LUMINANCE_FLOOR)
    structure = 1 - gap_variance / (torch.add(*_pairs(variances)) + CONTRAST_FLOOR)
    return (gap_variance + bias)[:, -1].mean(dim=0) + 1 - (luminance * structure)[:, :-1].mean(dim=(0, 1))


def _pairs(channels: Tensor) -> tuple[Tensor, ...]:
    return channels.view(*channels.shape[:-1], -1, 2).unbind(dim=-1)


@cache
def _windows(side: int, device: torch.device) -> Tensor:
    """One row of pixel weights for each place of SSIM's window in a patch, and a last for the whole patch."""
    width = min(side, SSIM_WINDOW)
    bell = torch.exp(-0.5 * ((torch.arange(width) - width // 2) / SSIM_DEVIATION) ** 2)
    places = range(side - width + 1)
    lines = torch.stack([torch.nn.functional.pad(bell / bell.sum(), (at, side - width - at)) for at in places])
    return torch.cat([torch.kron(lines, lines), torch.full((1, side * side), side**-2.0)]).to(device)
