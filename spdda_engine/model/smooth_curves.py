"""Smooth curves along the spectrum, the shape that errors of calibration and atmosphere take."""

import torch
from torch import Tensor

CURVES = 8
SCALE_NM = 500.0


def smooth_curves(wavelengths: Tensor, scale_nm: float = SCALE_NM) -> Tensor:
    """Curves × bands. Weighted by normal deviates, they sum to a random curve with a deviation of about 1."""
    phases = (wavelengths - wavelengths.min()) / scale_nm
    frequencies = (torch.arange(CURVES // 2, device=wavelengths.device) + 0.5) * 0.7
    powers = torch.exp(-0.5 * frequencies**2)
    angles, amplitudes = frequencies[:, None] * phases, (powers / powers.sum()).sqrt()[:, None]
    return torch.cat([amplitudes * angles.cos(), amplitudes * angles.sin()])
