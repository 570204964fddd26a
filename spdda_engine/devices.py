"""Where the networks run."""

import shutil

import torch

from spdda_engine.errors import SpddaError
from spdda_engine.training.settings import DeviceName

CPU = torch.device("cpu")
CUDA_REMEDY = "install PyTorch's CUDA build from pytorch.org/get-started"


def choose_device(name: DeviceName = "auto") -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if name == "cuda" and not torch.cuda.is_available():
        raise SpddaError(f"CUDA is not available. Use the CPU or, with an NVIDIA card, {CUDA_REMEDY}.")
    if name == "mps" and not torch.backends.mps.is_available():
        raise SpddaError("Apple's MPS is not available. Use the CPU.")
    return torch.device(name)


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    if device.type == "cpu" and torch.version.cuda is None and shutil.which("nvidia-smi"):
        return f"CPU (to use the NVIDIA card, {CUDA_REMEDY})"
    return device.type.upper()


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
