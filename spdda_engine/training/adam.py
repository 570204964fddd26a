"""Fused AdamW. torch's optimiser classes load its whole compiler when first used, which takes seconds."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class Adam:
    def __init__(self, parameters: Iterable[Tensor], weight_decay: float) -> None:
        self.weight_decay = weight_decay
        self.states = [(p, torch.zeros_like(p), torch.zeros_like(p), p.new_zeros(())) for p in parameters]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Apply the gradients, and clear them."""
        reached = [(p, p.grad, *state) for p, *state in self.states if p.grad is not None]
        parameters, gradients, means, squares, steps = map(list, zip(*reached, strict=True))
        adamw(
            parameters, gradients, means, squares, [], steps, fused=True, amsgrad=False, maximize=False,
            beta1=0.9, beta2=0.999, eps=1e-8, lr=rate, weight_decay=self.weight_decay,
        )  # fmt: skip
        for parameter in parameters:
            parameter.grad = None
