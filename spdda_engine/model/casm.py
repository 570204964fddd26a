"""CASM, the channel-wise adaptive spectral mixer. Kernels are patches × channels × taps."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from spdda_engine.model.sdm import unit_channels

RADIUS, FIRST_TAP, TAP_STEP = 10, -5.0, 0.5
FIXED_DEVIATION = 2.0


def similarities(features: Tensor) -> Tensor:
    """M: the cosine between each two channels of a patch."""
    unit = unit_channels(features)
    return unit.mT @ unit


def row_deviations(features: Tensor) -> Tensor:
    """σ: the deviation of each row of M."""
    unit = unit_channels(features)
    centred = unit.mT @ (unit - unit.mean(dim=2, keepdim=True))  # M less its row means, without cancellation
    variances = (centred * centred).sum(dim=2).float() / (features.shape[-1] - 1)
    return (variances + 1e-10).sqrt()


def thresholded_kernels(sigmas: Tensor) -> Tensor:
    """The paper's kernels (Eq. 2): a bell whose taps above σ are zeroed, then a softmax."""
    places = FIRST_TAP + TAP_STEP * torch.arange(2 * RADIUS + 1, device=sigmas.device)
    sigmas = sigmas[..., None]
    exponents = (-0.5 / sigmas.square()) * places.square()
    bell = exponents.clamp_min(-60).exp() / (math.sqrt(2 * math.pi) * sigmas)  # smaller taps would be slow denormals
    return (bell * (bell <= sigmas)).softmax(dim=-1)


def gaussian_kernels(deviations: Tensor, distances: Tensor) -> Tensor:
    """Bells that sum to 1 over the taps' distances from their channel."""
    return ((-0.5 / deviations[..., None].square()) * distances.square()).clamp_min(-60).softmax(dim=-1)


def fixed_kernels(sigmas: Tensor) -> Tensor:
    """The stand-in for CASM in the ablations: the same Gaussian for every channel."""
    taps = torch.arange(-RADIUS, RADIUS + 1, device=sigmas.device)
    return gaussian_kernels(torch.full_like(sigmas, FIXED_DEVIATION), taps)


def mixing_matrix(kernels: Tensor, order: Tensor, count: Tensor | int) -> Tensor:
    """Mask and mixer (Eq. 3) as one matrix for each patch.

    Row i mixes channel `order[i]` with its neighbours among the first `count` of `order`. Later rows are zero.
    """
    patches, channels, taps = kernels.shape
    present = torch.arange(channels, device=kernels.device) < count
    reached = F.pad(present, (taps // 2, taps // 2)).unfold(0, taps, 1) & present[:, None]
    sources = F.pad(order, (taps // 2, taps // 2)).unfold(1, taps, 1)
    weights = kernels.gather(1, order[..., None].expand_as(kernels)) * reached
    return weights.new_zeros(patches, channels, channels).scatter_add_(2, sources, weights)
