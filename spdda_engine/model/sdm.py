"""SDM, the spectral diversity module: it scores each channel, and keeps the best."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from spdda_engine.model.layers import Conv, Residual, per_patch


def encoder(bands: int, width: int, blocks: int, kernel: int, outputs: int) -> nn.Sequential:
    residuals = (Residual(width, kernel) for _ in range(blocks))
    return nn.Sequential(Conv(bands, width, kernel), *residuals, Conv(width, outputs, kernel))


class BandScorer(nn.Module):
    """Attention between channels gives the semantic features F_S, and those a score for each channel (Eq. 1)."""

    def __init__(self, bands: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(bands)
        self.query, self.key, self.value = (
            nn.Sequential(nn.Linear(bands, bands), Conv(bands, bands, 3, groups=bands)) for _ in range(3)
        )
        self.sharpness = nn.Parameter(torch.ones(()))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(bands), nn.Linear(bands, bands), nn.GELU(), nn.Linear(bands, bands)
        )

    def forward(self, features: Tensor) -> Tensor:
        normed = self.norm(features)
        query, key = (unit_channels(make(normed)) for make in (self.query, self.key))
        attention = ((query * self.sharpness).mT @ key).softmax(dim=2)
        semantic: Tensor = self.feed_forward(per_patch(self.value(normed), attention)).flatten(1, 2)
        return semantic.mean(dim=1).float() + semantic.amax(dim=1)


def unit_channels(patches: Tensor) -> Tensor:
    """Patches × pixels × channels, each channel at unit length over its patch."""
    pixels = patches.flatten(1, 2)
    # Several times as fast as F.normalize, whose norm is not vectorised along a middle axis.
    return pixels * ((pixels * pixels).sum(dim=1, keepdim=True) + 1e-12).rsqrt()


def best_channels(scores: Tensor, count: Tensor) -> Tensor:
    """Whether each channel is among its patch's `count` best. The count is a tensor, so no shape depends on it."""
    return scores.argsort(dim=1, descending=True, stable=True).argsort(dim=1) < count


def kept_first(kept: Tensor) -> Tensor:
    """Channel numbers: the kept ones in band order, then the rest."""
    return kept.byte().argsort(dim=1, descending=True, stable=True)


def straight_through(kept: Tensor, scores: Tensor) -> Tensor:
    """The mask as it is, with the gradient of a soft one, so that the scores can learn."""
    soft = F.sigmoid(scores - scores.mean(dim=1, keepdim=True))
    return kept + (soft - soft.detach())
