"""Random numbers from one seed, untouched by whatever other threads draw."""

import torch
from torch import Tensor


class Dice:
    def __init__(self, seed: int, device: torch.device) -> None:
        self.device = device
        self.source = torch.Generator(device).manual_seed(seed)

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.source, device=self.device)

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.source, device=self.device)

    def integers(self, low: int, high: int, *shape: int) -> Tensor:
        return torch.randint(low, high, shape, generator=self.source, device=self.device)

    def permutation(self, length: int) -> Tensor:
        return torch.randperm(length, generator=self.source, device=self.device)
